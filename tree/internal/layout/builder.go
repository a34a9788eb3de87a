package layout

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// The limits on a tree. A node that stands in several places counts in each.
const (
	MaxNodes = math.MaxUint16 - 1
	MaxDepth = 512
)

// A Builder lays a tree out, one node after another, and collects its mistakes.
type Builder struct {
	*Tree

	IsMuted bool // while it is set, mistakes are dropped

	Mistakes   []error
	errorBytes int               // in the mistakes so far
	shadowed   map[Identity]bool // the variables to which a SubTree gives another meaning
	eventUses  []eventUse
	tooDeep    bool
	tooLarge   bool
}

var lastSerial atomic.Uint64

// NewBuilder returns a builder that fills in t.
func NewBuilder(t *Tree) *Builder {
	t.Nodes, t.Top, t.QueueLimit, t.GraftSlots = []Node{{Traits: Traits{Data: &Data{}}}}, &Scope{}, defaultQueueLimit, map[string]NodeID{}
	return &Builder{Tree: t, shadowed: map[Identity]bool{}}
}

// maxErrorBytes bounds the error of a large tree with long labels, since each mistake repeats a path.
const maxErrorBytes = 4 << 20

// Reject records a mistake in a node. An id of zero stands for an option of Compile.
func (k *Builder) Reject(id NodeID, mistake string) {
	if k.IsMuted || k.errorBytes > maxErrorBytes {
		return
	}
	if path := k.Path(id); path != "" {
		mistake = path + ": " + mistake
	}
	k.Mistakes = append(k.Mistakes, errors.New("tree: "+mistake))
	if k.errorBytes += len(mistake); k.errorBytes > maxErrorBytes {
		k.Mistakes = append(k.Mistakes, errors.New("tree: any further mistakes are left out"))
	}
}

// Open appends a node, whose children must be added next, and returns its id. It returns zero if the node would
// exceed MaxNodes or MaxDepth.
func (k *Builder) Open(of Traits, parent NodeID, in *Scope, depth int) NodeID {
	if !k.hasRoom(parent, depth) {
		return 0
	}
	if n := len(k.Nodes); n == cap(k.Nodes) { // append would copy a large tree five times over
		k.Nodes = slices.Grow(k.Nodes, n)
	}
	id, up := NodeID(len(k.Nodes)), &k.Nodes[parent]
	n := Node{Traits: of, Scope: in, ID: id, Parent: parent, Index: uint16(len(up.Children)), inFlow: parent != 0 && up.Kind == FlowKind}
	switch {
	case n.inFlow:
		n.ParentInBranch, n.Control = parent, up.Control
	case up.Kind == ControlKind:
		n.ParentInBranch, n.Control = parent, parent
	}
	up.Children = append(up.Children, id)
	k.Nodes = append(k.Nodes, n)

	if of.Data.Memory.Type != nil {
		k.WithMemory = append(k.WithMemory, id)
	}
	if slot := of.Data.GraftSlot; slot != "" {
		k.Grafts, k.GraftSlots[slot] = append(k.Grafts, id), cmp.Or(k.GraftSlots[slot], id)
		k.Nodes[id].SlotHolder = k.GraftSlots[slot]
		k.Nodes[k.GraftSlots[slot]].SlotNodeCount++
	}
	k.MayClaim = k.MayClaim || of.Data.Claiming != nil || of.Data.GraftSlot != ""
	k.MayDiscard = k.MayDiscard || of.Data.Discard != nil || of.Data.GraftSlot != ""
	k.MayHaveUninterruptible = k.MayHaveUninterruptible || of.Data.IsUninterruptible || of.Data.GraftSlot != ""
	return id
}

// hasRoom reports whether the limits allow parent another child.
func (k *Builder) hasRoom(parent NodeID, depth int) bool {
	switch {
	case k.Len() == MaxNodes:
		if !k.tooLarge {
			k.Reject(parent, fmt.Sprintf("takes the tree past the limit of %d nodes", MaxNodes))
		}
		k.tooLarge = true
	case depth > MaxDepth:
		if !k.tooDeep {
			k.Reject(parent, fmt.Sprintf("takes the tree past the limit of %d levels", MaxDepth))
		}
		k.tooDeep = true
	default:
		return true
	}
	return false
}

// Close is called after a node's last child has been added. It fills in the fields that depend on the children.
func (k *Builder) Close(id NodeID) {
	n := &k.Nodes[id]
	n.End, n.maySkip = NodeID(len(k.Nodes)), n.Kind != ConditionKind
	n.MayHaveUninterruptible = n.Data.IsUninterruptible || n.Data.GraftSlot != ""
	for _, child := range n.Children {
		n.MayHaveUninterruptible = n.MayHaveUninterruptible || k.Nodes[child].MayHaveUninterruptible
		n.maySkip = n.maySkip && (n.Kind != FlowKind || k.Nodes[child].maySkip)
	}
	if n.Data.HasBlock() || n.MarksSkips() {
		k.WithData = append(k.WithData, id)
	}
}

// Finish completes the tree once the root is closed. It returns all the mistakes, joined.
func (k *Builder) Finish() error {
	k.layOutVariables()
	k.EventsInHeap = min(k.QueueLimit, maxEventsInHeap)
	if len(k.Mistakes) > 0 {
		return errors.Join(k.Mistakes...)
	}
	k.Nodes = slices.Clone(k.Nodes) // sheds spare room
	k.findRetriedNodes()
	k.noteEventWrites()
	k.StartSlots, _ = k.assignStartSlots(RootID, 0)
	k.Serial, k.demands = lastSerial.Add(1), sync.OnceValue(k.sumDemands)
	if len(k.Grafts) > 0 {
		k.MayTestVariables, k.TestedShared = true, math.MaxUint32
	}
	return nil
}

// findRetriedNodes sets each node's IsRetried, and the tree's RetriesClaims.
func (k *Builder) findRetriedNodes() {
	for id := RootID + 1; int(id) < len(k.Nodes); id++ {
		n := &k.Nodes[id]
		up := &k.Nodes[n.Parent]
		n.IsRetried = up.IsRetried || up.Flow.Reactive && n.End < up.End
		k.RetriesClaims = k.RetriesClaims || n.IsRetried && n.Data.Claiming != nil
	}
}

// NoteVariableTest says that an agent can sleep under a VariableTest of the tree.
func (k *Builder) NoteVariableTest() {
	if !k.MayTestVariables {
		k.MayTestVariables = true
		for _, s := range k.Slots {
			if !s.IsOwn {
				k.TestedShared |= s.Bit()
			}
		}
	}
}
