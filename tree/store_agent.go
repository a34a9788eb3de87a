package tree

import (
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// An agent is what is kept of one entity outside the heap. Every frame reads all
// of them, so it is held to 64 bytes.
type agent struct {
	wake   Time // it has nothing to do before this
	entity donburi.Entity
	tree   *Tree
	group  uint32
	flags  agentFlags
	queued uint8  // how many events are in its queue
	marks  uint16 // how many it holds: see tick_skips.go

	entry           *donburi.Entry
	root            branch
	instance        uint32
	interval, phase uint16 // if it is paced
	rand            uint64
}

type agentFlags uint8

const (
	runsOnce agentFlags = 1 << iota
	leaving             // its last hooks are running, or have run
	removed             // it is leaving because its entity or component is
	paused
	paced   // it has an interval
	newPace // it has had no turn since that was set
	overdue // it gets a turn out of step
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
	a.wake = 0
	if a.isDone() {
		a.wake = Never
	}
}

// A branch is the state of one branch of a tree: see node. The running atom's
// position says which child is current in every flow above it.
type branch struct {
	at    nodeID       // the running atom, if any
	last  Status       // what the branch last returned
	block alloc.Handle // only a cache of the index's answer for at; may be zero
}

// branchesIn returns the branches in a block. Invariant: it is a block of b.
func (b *behavior) branchesIn(block unsafe.Pointer) []branch {
	return unsafe.Slice((*branch)(unsafe.Add(block, b.branchesAt)), b.branches)
}
