package layout

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A Tree is a compiled tree as data: its nodes, variables and events, and none of its hooks. Once it
// is built it never changes.
type Tree struct {
	Name   string
	Serial uint64 // unique among all the trees of the process

	// Nodes is the tree in depth-first order, from the root's id. A subtree is
	// therefore a range of ids.
	Nodes      []Node
	WithData   []NodeID // the nodes that can have a block, children first
	WithMemory []NodeID // the nodes that can remember something between runs

	Top            *Scope
	Slots          []*Slot // every variable
	Own            []*Slot // the slots that are not shared
	OwnByName      []*Slot
	VariablesType  reflect.Type // of the block that holds the own slots
	VariablesClass alloc.Class
	Shortcuts      Shortcuts

	Accesses []Access // in the order of their nodes

	// Parse reads text as the tree's file would, and reports whether it could. It is nil for a tree without a file.
	Parse func(text string, into reflect.Value) bool

	Events       IdentityMap[Listener]
	QueueLimit   int
	EventsInHeap int // how many of an agent's waiting events HeapFor allows for

	StartSlots int // how many start slots its nodes use: see store.StartTimes
	Grafts     []NodeID
	GraftSlots map[string]NodeID // the first Graft node with each name

	// MayTestVariables says whether an agent can sleep under a VariableTest, perhaps of a graft.
	// TestedShared has the bit of each shared variable that such a test may read.
	MayTestVariables bool
	TestedShared     uint32

	// MayClaim and MayHaveUninterruptible say whether the tree can run a node that claims a place, or an
	// Uninterruptible. A Graft node sets both, since any tree may be grafted.
	MayClaim, MayHaveUninterruptible bool
	MayDiscard                       bool // the same, for a node with a Discard
	RetriesClaims                    bool // whether a node that claims a place IsRetried

	demands func() demands // see HeapFor

	// Saving caches what package persist works out about the tree on first need.
	Saving struct {
		Once   sync.Once
		Schema any
	}
}

// A NodeID is a position in a tree's array. Zero means no node.
type NodeID uint16

// RootID is the id of every tree's root.
const RootID NodeID = 1

// A Kind says how the engine runs a node.
type Kind uint8

// The kinds of node. From DoKind on, they can be running.
const (
	FlowKind      Kind = iota // only routes its children's results: see Flow
	ConditionKind             // a function that says yes or no
	DoKind                    // a function that returns a Status
	StatefulKind              // hooks with runtime data, which tick any children themselves
	ControlKind               // a built-in parent that decides which one child runs
)

// A Flow is the whole behavior of a node that only routes its children's results.
type Flow struct {
	// GoOn is the result, besides Skipped, that moves on to the next child.
	GoOn Status

	// OnSuccess and OnFailure are the node's result when it ends on a child's Success, and on a child's Failure.
	OnSuccess, OnFailure Status

	// Reactive says that every tick begins at the first child.
	Reactive bool
}

// Result returns the node's result when it ends on a child's Success or Failure.
func (f Flow) Result(child Status) Status {
	if child == Success {
		return f.OnSuccess
	}
	return f.OnFailure
}

// Traits are the properties of a node that do not depend on where it stands in a tree.
type Traits struct {
	Name         string   // "Sequence", or what a user called their own node
	RegisteredAs string   // its name in tree files, if that differs from Name
	Label        string   // from Named
	StableID     string   // from WithID
	Params       []string // for people to read
	Data         *Data
	Kind         Kind
	Flow         Flow
}

// ShownName is the name by which people know the node.
func (s *Traits) ShownName() string { return cmp.Or(s.RegisteredAs, s.Name) }

// Title is the node's step in a path.
func (s *Traits) Title() string { return cmp.Or(s.Label, s.ShownName()) }

// String is the node's line in a listing.
func (s *Traits) String() string {
	line := s.ShownName()
	if len(s.Params) > 0 {
		line += "(" + strings.Join(s.Params, ", ") + ")"
	}
	if s.Label != "" {
		line += fmt.Sprintf(" %q", s.Label)
	}
	return line
}

// A Node is one node of a compiled tree.
//
// A branch is a part of a tree that has one cursor. It begins at the root, or at a
// child of a stateful node, and reaches down through flows and controls. Its leaves
// are conditions, Do nodes and stateful nodes, and at most one of them is running.
type Node struct {
	Traits
	Scope    *Scope
	Children []NodeID

	ID             NodeID
	End            NodeID // just past the node's subtree
	Parent         NodeID
	ParentInBranch NodeID // zero at the top of a branch
	Control        NodeID // the nearest control above it in its branch, or zero
	Index          uint16 // among its siblings
	StartSlot      uint16 // where an agent keeps the time at which it started: see store.StartTimes

	SlotHolder    NodeID // of a Graft node: the first Graft node of its slot, whose memory holds the grafted tree
	SlotNodeCount uint16 // of a SlotHolder: how many Graft nodes name the slot

	inFlow                 bool // whether its parent is a flow
	maySkip                bool // whether it can give Skipped
	MayHaveUninterruptible bool // whether it or a node under it is an Uninterruptible or a Graft
	IsRetried              bool // whether a reactive flow above it starts it again while a later child runs
	KeepsAwake             bool // whether a node above it has more to do in each tick than to repeat a VariableTest
}

// IsAbove reports whether id lies in the subtree of n, and is not n itself.
func (n *Node) IsAbove(id NodeID) bool { return id > n.ID && id < n.End }

// MarksSkips reports whether the node is a flow that can need a mark: an empty block, which says that
// all its children have been skipped so far.
func (n *Node) MarksSkips() bool { return n.Kind == FlowKind && n.maySkip && len(n.Children) > 1 }

// MarkClass is the class of a mark.
var MarkClass, _ = alloc.ClassOf(reflect.TypeFor[struct{}]())

// Len returns the number of nodes.
func (t *Tree) Len() int { return max(len(t.Nodes)-1, 0) }

// Holds reports whether id lies in the subtree at root.
func (t *Tree) Holds(root, id NodeID) bool { return root <= id && id < t.Nodes[root].End }

// ChildHolding returns the index of the child of parent whose subtree holds id.
func (t *Tree) ChildHolding(parent, id NodeID) int {
	children := t.Nodes[parent].Children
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

// Path names a node by the way down to it, as in guard/Fallback/Timeout[1].
func (t *Tree) Path(id NodeID) string {
	var steps []string
	for ; id != 0; id = t.Nodes[id].Parent {
		step := t.Nodes[id].Title()
		if id != RootID {
			step += fmt.Sprintf("[%d]", t.Nodes[id].Index)
		}
		steps = append(steps, step)
	}
	if t.Name != "" {
		steps = append(steps, t.Name)
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// FlowsAbove yields a node's ancestors, nearest first, for as long as they are flows.
func (t *Tree) FlowsAbove(id NodeID) iter.Seq[NodeID] {
	return func(yield func(NodeID) bool) {
		for t.Nodes[id].inFlow && yield(t.Nodes[id].Parent) {
			id = t.Nodes[id].Parent
		}
	}
}

// TopOf returns the highest of FlowsAbove, or id itself if its parent is no flow.
func (t *Tree) TopOf(id NodeID) NodeID {
	for t.Nodes[id].inFlow {
		id = t.Nodes[id].Parent
	}
	return id
}

// FirstUnder returns the first node of a subtree that is no flow.
func (t *Tree) FirstUnder(id NodeID) NodeID {
	for t.Nodes[id].Kind == FlowKind {
		id++
	}
	return id
}

// IsGraft reports whether a node is a Graft.
func (t *Tree) IsGraft(id NodeID) bool { return t.Nodes[id].Data.GraftSlot != "" }
