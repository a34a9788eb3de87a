package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// Question returns which of an item's tests a TestAnswered step is about, in its author's words. It is
// "" for the one test of a Case and the like.
func (o *Outline) Question(step tree.TraceStep) string {
	item := &o.Items[o.ItemOf(step.Node)]
	switch {
	case step.Name == "":
		return ""
	case step.Node == item.Node:
		return "→ " + step.Name
	case item.Source.Element != "":
		return "_" + strings.ToLower(step.Name[:1]) + step.Name[1:]
	}
	return step.Name
}

// Fault returns the first line of the error of a FaultReported step.
func Fault(step tree.TraceStep) string {
	line, _, _ := strings.Cut(fmt.Sprint(step.Value), "\n")
	return line
}

// HasTransition reports whether a State, or its machine, has a transition for an event.
func (o *Outline) HasTransition(state tree.NodeRef, event string) bool {
	params := slices.Concat(o.Items[o.ItemOf(state)].Params, o.Items[o.ItemOf(state.Parent())].Params)
	for _, p := range params {
		for arrow := range strings.SplitSeq(p.Value, ";") {
			cause, _, isArrow := strings.Cut(arrow, "->")
			name, _, _ := strings.Cut(cause, " if ")
			if isArrow && !p.IsCondition && strings.TrimSpace(name) == event {
				return true
			}
		}
	}
	return false
}

// AbortedState takes steps that begin with an abort. If a state machine has made that, it returns the
// State that the machine has left, and otherwise the zero NodeRef.
func AbortedState(steps []tree.TraceStep) tree.NodeRef {
	for _, s := range steps {
		if s.Status != tree.Aborted || s.By != steps[0].By || s.By.IsZero() {
			break
		}
		if s.Node.Parent() == s.By && s.Node.Name() == "State" {
			return s.Node
		}
	}
	return tree.NodeRef{}
}
