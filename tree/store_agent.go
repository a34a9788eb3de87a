package tree

import (
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// An agent is what is kept of one entity outside the heap. Every frame reads all
// of them, so it is held to 64 bytes.
type agent struct {
	// due is when the agent's controls must next be visited: no deadline of theirs is
	// earlier, and it is zero once an event or the game has woken it. An agent that is asleep has nothing at
	// all to do before then.
	due Time

	entity donburi.Entity
	tree   *Tree
	group  uint32
	flags  agentFlags
	queued uint8  // how many events are in its queue
	marks  uint16 // how many it holds: see tick_skips.go

	entry     *donburi.Entry
	root      branch
	instance  uint32
	variables alloc.Handle // only a cache of the index's answer; zero if that is not known
	rand      uint64
}

// noVariables is the cached answer for an agent that has no block of variables. It
// is below every real handle.
const noVariables alloc.Handle = 1

type agentFlags uint8

const (
	runsOnce agentFlags = 1 << iota
	leaving             // its last hooks are running, or have run
	removed             // it is leaving because its entity or component is
	paused
	paced // it has an interval
	asleep
	needsRecheck // see tick_sleep.go
	watched
)

func (a *agent) is(flags agentFlags) bool { return a.flags&flags != 0 }

func (a *agent) set(flag agentFlags, on bool) {
	a.flags &^= flag
	if on {
		a.flags |= flag
	}
}

// isDone reports whether the agent has no more ticks to come.
func (a *agent) isDone() bool {
	return a.tree == nil || a.tree.nodes == nil || a.is(leaving) || a.is(runsOnce) && a.root.last.finished()
}

// wakeNow makes the agent tick on its next turn, unless it is done.
func (a *agent) wakeNow() {
	if a.isDone() {
		a.due, a.flags = Never, a.flags&^needsRecheck|asleep
	} else {
		a.due, a.flags = 0, a.flags&^(asleep|needsRecheck)
	}
}

// sleepUntil puts a running agent to sleep.
func (a *agent) sleepUntil(t Time) {
	a.due, a.flags = t, a.flags|asleep
	if a.tree.mayTestVariables {
		a.flags |= needsRecheck
	}
}

func (a *agent) isAsleepAt(t Time) bool { return a.is(asleep) && a.due > t }

// A branch is the state of one branch of a tree: see node. Its cursor is at the
// running leaf, and that says which child is current in every flow and control
// above. While a control has no running child, the cursor is at the control.
type branch struct {
	at    nodeID // the cursor; zero if nothing is running
	last  Status // what the branch last returned
	flags branchFlags
	block alloc.Handle // of the node at the cursor; only a cache, and may be zero
}

type branchFlags uint8

const (
	// visitParents says that the next tick must visit every control above the cursor.
	visitParents branchFlags = 1 << iota
	// childWasRunning says that the cursor has just come up from a child of the control.
	childWasRunning
	// notStarted says that a migration has put the cursor at a node that the next tick is to start.
	// The controls above it are running. If it is a flow, that has nothing left to run, and is to succeed.
	notStarted
)

func (b *branch) is(flag branchFlags) bool { return b.flags&flag != 0 }

// moveUp moves the cursor to a control above it. If that is zero, the branch is left
// with nothing running, and the given status.
func (b *branch) moveUp(control nodeID, status Status) {
	if control == 0 {
		*b = branch{last: status}
	} else {
		*b = branch{at: control, last: Running, flags: childWasRunning}
	}
}

// branchesIn returns the branches in a block. Invariant: it is a block of b.
func (b *behavior) branchesIn(block unsafe.Pointer) []branch {
	return unsafe.Slice((*branch)(unsafe.Add(block, b.branchesAt)), b.branches)
}
