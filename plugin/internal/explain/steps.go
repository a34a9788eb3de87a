package explain

import (
	"fmt"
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
