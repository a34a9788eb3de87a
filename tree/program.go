package tree

import (
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A program is a tree as ticks run it. Each node has compiled itself to a few instructions, which
// say where its results lead, and one loop runs those: see execute.
//
// Between ticks an agent is known only by the ids of its running nodes. So a tree can have several
// programs, and an agent can go from one to another whenever a node starts.
type program []*site // by node id

// A variant names one of a tree's programs. Each variant does all that the earlier ones do.
type variant uint8

const (
	usualVariant   variant = iota
	carefulVariant         // keeps the marks of skipped flows, and gives way after an Uninterruptible
	tracedVariant          // tells observers of each step
)

// programFor returns the program for a tick in a mode.
func (t *Tree) programFor(m mode) program {
	v := carefulVariant
	switch {
	case m&traced != 0:
		v = tracedVariant
	case m&careful == 0:
		return t.usual
	}
	if t.others[v].Load() == nil {
		p := assemble(t, v, nil)
		t.others[v].CompareAndSwap(nil, &p)
	}
	return *t.others[v].Load()
}

type opcode uint8

const (
	opTest       opcode = iota // call test; go to next if it is true, or else to other. A condition has the status Success
	opDo                       // tick a Do; go to next if it succeeds, or else to its exit
	opAction                   // start a stateful node and update it
	opStart                    // call a control's start, and make its move
	opChildEnded               // tell a control that its child has given status, and make its move
	opEnd                      // end a control's run with status
	opAbort                    // abort what runs in the range, but spare node and its ancestors
	opResume                   // go on with what runs in the range or, if nothing does, go to next
	opCall                     // go to the instruction that call returns
	opFinish                   // end the branch with status
	opYield                    // end the branch's tick; the cursor says what is running
)

// An instruction is one step of a program.
type instruction struct {
	op       opcode
	status   Status
	node     layout.NodeID
	from, to layout.NodeID // a range of nodes; for opChildEnded, from is the child's index

	next, other *instruction
	site        *site // of node

	// At most one of these is set.
	test func(*Context) bool
	do   func(*Context) Status
	call func(*Context) *instruction
}

// exits are where the results of a node lead.
type exits [Skipped - Success + 1]*instruction

func (e *exits) after(result Status) *instruction { return e[result-Success] }

// exitsBy returns the exits that a function gives for each result.
func exitsBy(exit func(result Status) *instruction) exits {
	return exits{exit(Success), exit(Failure), exit(Skipped)}
}

var (
	finish = exitsBy(func(result Status) *instruction { return &instruction{op: opFinish, status: result} })
	yield  = &instruction{op: opYield}
)

// A site is one node in a program.
type site struct {
	// These copy plan.first and duePlan.first, which saves a load in every tick.
	firstRetest, firstDueRetest *retest

	update func(*Context, unsafe.Pointer) Status // of a stateful node
	do     func(*Context) Status                 // of a Do

	id, end layout.NodeID
	control layout.NodeID // the nearest control above it in its branch, or zero

	keepsAwake   bool // see layout.Node.KeepsAwake
	isTimer      bool // whether it is a control with a deadline
	hasTimer     bool // whether a control above it in its branch has a deadline
	isLeaf       bool // whether it has no branches under it, of its own tree or a graft
	endOnlyFrees bool // whether ending it only frees its block: it has no hook to call, and no branches

	entry    *instruction
	exits    exits
	behavior *behavior
	outer    *site // the nearest ancestor in its branch that an abort must visit

	data   alloc.Place
	memory *alloc.Place // nil unless it remembers something between runs

	// plan is how a tick begins while the node is running. duePlan takes its place when a deadline
	// has come or the agent has been woken.
	plan, duePlan *plan
}

// holds reports whether id lies in the node's subtree.
func (s *site) holds(id layout.NodeID) bool { return s.id <= id && id < s.end }

// A plan is all that the nodes above a running node have to do in a tick, outermost first. If each
// retest gives the answer that it wants, the running node is ticked.
type plan struct {
	first *retest // nil if there are none

	// A long plan is not copied for each node, but is outer followed by retests. Its first is then
	// resumeLongPlan, which sends the tick through Context.resume.
	outer   *plan
	retests []retest
}

// A retest is a condition under a reactive flow, or a test or a poll of a control.
type retest struct {
	test func(*Context) bool
	next *retest      // in its plan
	exit *instruction // where the tick goes if the answer is not want

	node  layout.NodeID // the current node during the test
	owner layout.NodeID // the parent that has put it in the plan

	// For a test of a control: the running child, and the index among its tests.
	child uint16
	index int32

	// results are the node's results for the answers false and true, for counting outcomes. Idle means that the
	// result is counted elsewhere.
	results [2]Status

	want    bool // the answer that lets the running node go on
	isAsked bool // whether a trace shows its answer

	onlyWhenDue bool
	keepsAwake  bool
}

// questionOf returns the question under which traces show a retest.
func (t *Tree) questionOf(r *retest) question {
	if steps := t.code[r.node].behavior.control; steps != nil && r.isAsked {
		return steps.question(int(r.child), int(r.index))
	}
	return question{child: ownTest}
}
