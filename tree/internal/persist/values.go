package persist

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A patch may leave an agent past a node that writes a variable, and ahead of one that reads it. The reader would then
// get a default that no run gives it. So a node that can write again does so, once the agents have moved. Failing
// that, the agent goes back to the writer's branch, as a loss.
//
// values_missed.go finds those writes, and values_needs.go the ones that matter at each place. This file acts on them.

// patchedValues is what a patch knows of the new tree's writes.
type patchedValues struct {
	missedWrites []layout.Access // the writes that a run of the old tree may not have made, in the order of their nodes
	accessesTo   map[*layout.Slot][]layout.Access
	isKept       map[*layout.Slot]bool // whether the old tree had the variable, with the same shape
	mayBeCutOff  []bool                // by new node: whether an earlier sibling may fail

	// These are filled as they are asked for.
	needsAt     map[anchor][]need
	stateWrites map[machineWrite]*stateWrite
}

// supplyValues has an instance's missed writes repeated, or moves its anchors back to them. Its variables must be staged.
func (m *migration) supplyValues(old *oldInstance) {
	first := len(m.Starts)
	for i := 0; i < len(old.anchors); i++ {
		if unmet := m.supply(old, old.needs(m.positionOf(old, old.anchors[i])), first); unmet != nil {
			m.goBack(old, unmet)
			m.Starts, i = m.Starts[:first], -1
		}
	}
	for i := range old.memories {
		memory := &old.memories[i]
		if _, isRunning := old.indexOfRun(memory.node); !isRunning {
			memory.obstacle = m.supplyRemembered(old, memory.node, m.numberIn(memory.value), first)
		}
	}
	if len(m.Starts) > first {
		m.stageDefaults(old)
	}
}

// positionOf returns an anchor or, for a parent that is between two children, the child that it is about to start.
func (m *migration) positionOf(old *oldInstance, at anchor) anchor {
	run, n := old.runFor(at.node), &old.tree.Nodes[at.node]
	if !at.goesOn || run == nil || run.hasChild || n.Data.Custom || n.Data.Migrate == nil || run.data.Form == nil {
		return at
	}
	var data struct{ child, state int } // the save format's names
	_ = m.converter.Convert(run.data, reflect.TypeOf(data), unsafe.Pointer(&data))
	return anchor{node: cmp.Or(old.childInPlaceOf(run.node, data.child+data.state), at.node)}
}

// childInPlaceOf returns the new child with which an old parent goes on, in place of the child with an index. It may be zero.
func (p *patch) childInPlaceOf(parent, index int) layout.NodeID {
	was := &p.nodes[parent]
	change, n := was.change(-1), &p.tree.Nodes[was.to]
	child := change.Current(index)
	if n.IsMachine() {
		child = change.NewIndexOf(index)
	}
	if child < 0 {
		return 0
	}
	return n.Children[child]
}

// supply adds a Start for each need that the agent has, unless m.Starts[first:] has one. It stops at a need whose
// write cannot be repeated, and returns that need.
func (m *migration) supply(old *oldInstance, needs []need, first int) *need {
	var isWanted map[*layout.Slot]bool // true if a repeated node reads the variable, and false if it only writes it
	for i := range needs {
		n := &needs[i]
		wanted, isDecided := isWanted[n.Slot]
		hasValue := m.hasValue(old, n.Slot)
		isRunning := n.canRepeat && len(old.tree.Nodes[n.Node].Children) > 0 && (n.Slot.IsOwn || !hasValue)
		isLacking := (wanted || !isDecided && n.isRead) && !hasValue
		switch {
		case n.ifFinished != 0 && !old.hasFinished(n.ifFinished), !isRunning && !isLacking:
			continue
		case !n.canRepeat:
			return n
		case isWanted == nil:
			isWanted = map[*layout.Slot]bool{}
		}
		isWanted[n.Slot] = false
		start := Start{Entity: m.agent.Entity, Instance: old.instance(), Node: n.Node}
		for _, a := range old.tree.AccessesOf(n.Node) {
			if a.Kind == layout.Reads {
				isWanted[a.Slot] = true
			} else if !isRunning && m.hasValue(old, a.Slot) {
				start.Keep = append(start.Keep, a.Slot)
			}
		}
		if !slices.ContainsFunc(m.Starts[first:], func(s Start) bool { return s.Node == n.Node }) {
			m.Starts = append(withRoom(m.Starts), start)
		}
	}
	return nil
}

// hasValue reports whether a variable of the present agent, or of its group or world, has been written.
func (m *migration) hasValue(old *oldInstance, s *layout.Slot) bool {
	if s.IsOwn {
		return s.IsWritten(old.newVariables)
	}
	return !old.isTrial && m.hasShared(s.Variable, m.agent.Group)
}

// hasFinished reports whether a child of a parallel node keeps a result.
func (old *oldInstance) hasFinished(child layout.NodeID) bool {
	return old.isTrial || slices.ContainsFunc(old.results, func(r oldResult) bool { return old.tree.Holds(child, old.nodes[r.child].firstMatch) })
}

// supplyRemembered is supply for the nodes that an old node's memory keeps from running again. If they must run after all, it returns why.
func (m *migration) supplyRemembered(old *oldInstance, id, remembered, first int) (obstacle string) {
	if unmet := m.supply(old, old.needsOfMemory(id, remembered), first); unmet != nil {
		return old.reasonToGoBack(unmet)
	}
	return ""
}

func (p *patch) reasonToGoBack(n *need) string {
	return fmt.Sprintf("variable %q has no value until %s has run", n.Slot.FullName, p.tree.Path(n.Node))
}

// goBack moves the anchors that lie past a need to where that can be met.
func (m *migration) goBack(old *oldInstance, n *need) {
	t, top, endsARun := old.tree, n.restartAt, false
	if !slices.ContainsFunc(old.anchors, func(a anchor) bool { return t.Holds(top, a.node) }) {
		top = t.Nodes[top].Parent
	}
	for i := range old.runs {
		run := &old.runs[i]
		was := &old.nodes[run.node]
		isInTransition := t.Nodes[top].IsMachine() && !run.hasChild // which its data would still carry out
		if t.Holds(top, cmp.Or(was.to, was.restartAt.node)) && (was.to != top || top == n.restartAt || isInTransition) {
			run.goesBackTo, run.reason, endsARun = n.restartAt, old.reasonToGoBack(n), true
		}
	}
	if was := old.oldOf[top]; !endsARun && was != 0 { // it was between two children
		m.lose(old.lossAt(was, LostMemory, old.reasonToGoBack(n)), codec.Old{})
	}
	at := max(slices.IndexFunc(old.anchors, func(a anchor) bool { return t.Holds(top, a.node) }), 0)
	old.anchors = slices.DeleteFunc(old.anchors, func(a anchor) bool { return t.Holds(top, a.node) })
	old.anchors = slices.Insert(old.anchors, at, anchor{node: n.restartAt})
}
