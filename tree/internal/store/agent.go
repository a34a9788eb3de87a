package store

import (
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// An Agent is what is kept of one entity outside the heap. Every frame reads all
// of them, so it is held to 72 bytes.
type Agent struct {
	// Due is when the agent's controls must next be visited: no later than their earliest deadline, and zero
	// once an event or the game has woken it. A sleeping agent has nothing to do before then.
	Due layout.Time

	Entity    donburi.Entity
	Component *Role // the component with which it joined; another pointer means a new agent
	Tree      *layout.Tree
	Group     uint32
	Flags     agentFlags
	HasEvents bool   // in its queue
	Marks     uint16 // how many skip marks it holds: see afterSkip in package tree

	Entry     *donburi.Entry
	Root      Branch
	Instance  uint32       // the instance id of its own tree
	Variables alloc.Handle // only a cache of the index's answer; zero if that is not known
	Rand      uint64       // the state of its random stream
}

// A Role is the contents of an agent's BTAgent component. Invariant: it is laid out like
// components.BTAgentData.
type Role struct {
	Tree  *layout.Tree
	Group uint32
	Once  bool
}

// HasRole reports whether r is the agent's own component, and still has the Tree, Group and Once that the
// record has.
func (a *Agent) HasRole(r *Role) bool {
	return a.Component == r && a.Tree == r.Tree && a.Group == r.Group && (a.Flags&RunsOnce != 0) == r.Once
}

// NoVariables is the cached answer for an agent that has no block of variables. It
// is below every real handle.
const NoVariables alloc.Handle = 1

type agentFlags uint8

// The flags of an agent.
const (
	RunsOnce agentFlags = 1 << iota
	Leaving             // its last hooks are running, or have run
	Removed             // it is leaving because its entity or component is being removed
	Paused
	Paced // it has an interval
	Asleep
	NeedsRecheck // a variable that its tests read may have changed: see tick_sleep.go in package tree
	Watched
)

// Is reports whether the agent has any of the flags.
func (a *Agent) Is(flags agentFlags) bool { return a.Flags&flags != 0 }

// Set turns a flag on or off.
func (a *Agent) Set(flag agentFlags, on bool) {
	a.Flags &^= flag
	if on {
		a.Flags |= flag
	}
}

// IsDone reports whether the agent has no more ticks to come.
func (a *Agent) IsDone() bool {
	return a.Tree == nil || a.Tree.Nodes == nil || a.Is(Leaving) || a.Is(RunsOnce) && a.Root.Last.IsFinished()
}

// WakeNow makes the agent tick on its next turn, unless it is done.
func (a *Agent) WakeNow() {
	if a.IsDone() {
		a.Due, a.Flags = layout.Never, a.Flags&^NeedsRecheck|Asleep
	} else {
		a.Wake()
	}
}

// Wake is WakeNow for an agent that is not done.
func (a *Agent) Wake() { a.Due, a.Flags = 0, a.Flags&^(Asleep|NeedsRecheck) }

// SleepUntil puts a running agent to sleep.
func (a *Agent) SleepUntil(t layout.Time) {
	a.Due, a.Flags = t, a.Flags|Asleep
	if a.Tree.MayTestVariables {
		a.Flags |= NeedsRecheck
	}
}

// IsAsleepAt reports whether the agent has nothing to do at a time.
func (a *Agent) IsAsleepAt(t layout.Time) bool { return a.Is(Asleep) && a.Due > t }

// A Branch is the state of one branch of a tree. Its cursor is at the
// running leaf, and that says which child is current in every flow and control
// above. While a control has no running child, the cursor is at the control.
type Branch struct {
	At    layout.NodeID // the cursor; zero if nothing is running
	Last  layout.Status // what the branch last returned
	Flags branchFlags
	Block alloc.Handle // caches the block of the node at the cursor; zero if not known
}

type branchFlags uint8

const (
	// VisitParents says that the next tick must visit every control above the cursor.
	VisitParents branchFlags = 1 << iota
	// ChildWasRunning says that the cursor has just come up from a child of the control.
	ChildWasRunning
	// NotStarted says that the cursor has been left at a node that the next tick is to start. The controls above
	// that node are running. If the node is a flow, it has nothing left to run, and succeeds in the next tick.
	NotStarted
)

// Is reports whether the branch has a flag.
func (b *Branch) Is(flag branchFlags) bool { return b.Flags&flag != 0 }

// MoveUp moves the cursor to a control above it. If that is zero, the branch is left
// with nothing running, and the given status.
func (b *Branch) MoveUp(control layout.NodeID, status layout.Status) {
	if control == 0 {
		*b = Branch{Last: status}
	} else {
		*b = Branch{At: control, Last: layout.Running, Flags: ChildWasRunning}
	}
}

// BranchesIn returns the branches in a node's block. Invariant: b describes that node.
func BranchesIn(b *layout.Data, block unsafe.Pointer) []Branch {
	return (*[layout.MaxNodes]Branch)(unsafe.Add(block, b.BranchesAt))[:b.Branches:b.Branches]
}
