package tree

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A nodeID is a position in a tree's array. Zero means no node.
type nodeID uint16

const rootID nodeID = 1

// A node is the part of a compiled node that ticks need.
//
// A branch is a part of a tree that has one cursor. It begins at the root, or at a
// child of a stateful node, and reaches down through flows and controls. Its leaves
// are conditions, Do nodes and stateful nodes, and at most one of them is running.
type node struct {
	kind kind
	id   nodeID
	end  nodeID // just past the node's subtree

	parentInBranch nodeID // zero at the top of one
	startSlot      uint16 // see store_starts.go
	above

	// Only the one for its kind is set.
	update func(*Context, unsafe.Pointer) Status
	do     func(*Context) Status
	test   func(*Context) bool

	enter                jump // into this node
	onSuccess, onFailure jump

	behavior *behavior
	scope    *scope
	children []nodeID
}

// above is what a tick must know of the nodes above one node, in its branch. Each id
// is that of the nearest such node, or zero.
type above struct {
	control         nodeID
	everyTickParent nodeID // has something to do on every tick: a reactive flow, or a control that tests or polls
	dueTickParent   nodeID // is one of those, or any other control
	keepsAwake      bool   // whether one of those does more than repeat a VariableTest in the plan
	hasTimer        bool   // whether a control has a deadline

	// plans are how a tick begins while the node is running: most ticks, and those that
	// must visit the parents.
	plans [2]plan
}

// The indexes of a node's plans.
const usualPlan, duePlan = 0, 1

// A plan is a list of tests, outermost first. If each gives the answer that it wants,
// the tick goes on at continueAt or, if that is nil, at the running node.
type plan struct {
	first      *retest
	continueAt *jump
}

// A retest is a leaf under a reactive flow, or one of the tests of a control.
type retest struct {
	test  func(*Context) bool
	next  *retest
	node  nodeID
	want  bool
	index int8 // for the control's testChanged
}

// A jump says where a branch goes on: into a subtree, or else up with a result.
type jump struct {
	first *node // the first in the subtree that is no flow; nil for up

	// into and end are the subtree's range. On the way up, into is the child of a
	// control that has ended, or zero if the whole branch has.
	into, end nodeID
	result    Status

	toCondition bool // whether first is one
}

// branchExits are the jumps out of a branch, by result.
var branchExits = [...]jump{Running: {result: Running}, Success: {result: Success}, Failure: {result: Failure}, Skipped: {result: Skipped}}

// after returns the jump that follows a node's Success or Failure.
func (n *node) after(result Status) *jump {
	if result == Success {
		return &n.onSuccess
	}
	return &n.onFailure
}

// resumeAt returns the node at which a tick enters a subtree that holds the running
// node. That is the running node itself, unless one between the two comes first.
func (t *Tree) resumeAt(into, running nodeID, visitAll bool) *node {
	last := &t.nodes[running]
	if last.parentToTick(visitAll) < into {
		return last
	}
	for n := &t.nodes[into]; ; {
		child := &t.nodes[n.children[t.childHolding(n.id, running)]]
		if child.parentToTick(visitAll) == n.id {
			return n.enter.first
		}
		n = child
	}
}

func (a *above) parentToTick(visitAll bool) nodeID {
	if visitAll {
		return a.dueTickParent
	}
	return a.everyTickParent
}

// isAbove reports whether id lies in the subtree of n, and is not n itself.
func (n *node) isAbove(id nodeID) bool { return id > n.id && id < n.end }

// childHolding returns the index of the child of parent whose subtree holds id.
func (t *Tree) childHolding(parent, id nodeID) int {
	children := t.nodes[parent].children
	low, high := 0, len(children) // the answer is from low to just before high
	for high-low > 1 {
		if middle := (low + high) / 2; children[middle] <= id {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// nodeInfo is the part of a compiled node that most ticks do without.
type nodeInfo struct {
	traits
	parent             nodeID
	children           uint16 // how many
	index              uint16 // among its siblings
	inFlow             bool   // whether its parent is a flow
	maySkip            bool   // whether it can give Skipped
	onlyTestsVariables bool   // whether its subtree is all flows, and conditions that are a VariableTest

	slotHolder nodeID              // of a Graft node: the node whose memory is its slot
	slotPlaces uint16              // of that node: how many Graft nodes have the slot
	poll       func(*Context) bool // of the child of a control that polls: see pollAsTest
	tests      *childTests         // of the child of a control, if it has any
}

// holds reports whether id lies in the subtree at root.
func (t *Tree) holds(root, id nodeID) bool { return root <= id && id < t.nodes[root].end }

// path names a node by the way down to it, as in guard/Fallback/Timeout[1].
func (t *Tree) path(id nodeID) string {
	var steps []string
	for ; id != 0; id = t.info[id].parent {
		step := t.info[id].title()
		if id != rootID {
			step += fmt.Sprintf("[%d]", t.info[id].index)
		}
		steps = append(steps, step)
	}
	if t.name != "" {
		steps = append(steps, t.name)
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// flowsAbove yields the flows between a node and the next that is no flow, nearest first.
func (t *Tree) flowsAbove(id nodeID) iter.Seq[nodeID] {
	return func(yield func(nodeID) bool) {
		for t.info[id].inFlow && yield(t.info[id].parent) {
			id = t.info[id].parent
		}
	}
}

// topOf returns the last of flowsAbove, or else id.
func (t *Tree) topOf(id nodeID) nodeID {
	for t.info[id].inFlow {
		id = t.info[id].parent
	}
	return id
}

func (t *Tree) isGraft(id nodeID) bool { return t.info[id].behavior.graftSlot != "" }

var markClass, _ = alloc.ClassOf(reflect.TypeFor[struct{}]())

// marksSkips reports whether the node is a flow that can need a mark.
func (info *nodeInfo) marksSkips() bool {
	return info.kind == flowKind && info.maySkip && info.children > 1
}
