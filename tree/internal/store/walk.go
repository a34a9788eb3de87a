package store

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// The walks over what an agent has. They follow its branches, and so take time in
// proportion to what is running, however large the tree is.

// A RunningNode is a running node that is no flow.
type RunningNode struct {
	Instance
	ID         layout.NodeID
	Block      alloc.Handle // zero if it has none
	NotStarted bool         // only for VisitCursors
	Child      int          // of a control: the index of its running child, or -1
}

// VisitRunning calls visit for each running node in and under b, parents first.
func (st *Store) VisitRunning(in Instance, b *Branch, visit func(RunningNode)) {
	st.visitBranch(in, b, false, visit)
}

// VisitCursors is VisitRunning that also visits the nodes which are to start in the next tick. The flows
// above such a node are running.
func (st *Store) VisitCursors(in Instance, b *Branch, visit func(RunningNode)) {
	st.visitBranch(in, b, true, visit)
}

func (st *Store) visitBranch(in Instance, b *Branch, withNotStarted bool, visit func(RunningNode)) {
	if b.At == 0 {
		return
	}
	if b.Is(NotStarted) {
		if above := in.Tree.Nodes[b.At].Control; above != 0 {
			st.visitDownTo(RunningNode{Instance: in, ID: above, Child: in.Tree.ChildHolding(above, b.At)}, visit)
		}
		if withNotStarted {
			visit(RunningNode{Instance: in, ID: b.At, Child: -1, NotStarted: true})
		}
		return
	}
	block, _ := st.visitDownTo(RunningNode{Instance: in, ID: b.At, Child: -1}, visit)
	if block == 0 {
		return
	}
	data := st.Heap.Pointer(block)
	branches := BranchesIn(in.Tree.Nodes[b.At].Data, data)
	for i := range branches {
		st.visitBranch(in, &branches[i], withNotStarted, visit)
	}
	if g := GraftIn(in.Tree, b.At, data); g != nil {
		st.visitBranch(g.Instance, &g.Root, withNotStarted, visit)
	}
}

// visitDownTo visits the controls above n in its branch and then n, and returns n's block. Inside a hook, one
// of those controls may just have ended and lost its block; the walk stops after visiting that control.
func (st *Store) visitDownTo(n RunningNode, visit func(RunningNode)) (block alloc.Handle, goOn bool) {
	if above := n.Tree.Nodes[n.ID].Control; above != 0 {
		parent := RunningNode{Instance: n.Instance, ID: above, Child: n.Tree.ChildHolding(above, n.ID)}
		if _, goOn := st.visitDownTo(parent, visit); !goOn {
			return 0, false
		}
	}
	hasBlock := n.Tree.Nodes[n.ID].Data.HasBlock()
	if hasBlock {
		n.Block = st.Heap.Find(n.DataKey(n.ID))
	}
	visit(n)
	return n.Block, n.Block != 0 || !hasBlock
}

// An OwnedBlock is one block of an agent.
type OwnedBlock struct {
	Handle alloc.Handle
	Data   unsafe.Pointer // to the value in it
	Type   reflect.Type   // of that value; nil for a mark
}

// VisitBlocks calls visit for every block of an agent, except the blocks of its events. The agent must not be
// in the middle of a tick.
func (st *Store) VisitBlocks(a *Agent, visit func(OwnedBlock)) {
	st.visitLasting(a.Own(), visit)
	st.VisitRunning(a.Own(), &a.Root, func(n RunningNode) {
		in, id, block := n.Instance, n.ID, n.Block
		if a.Marks > 0 {
			for flow := range st.MarksAbove(in, id) {
				st.visitKey(in.DataKey(flow), nil, visit)
			}
		}
		if block == 0 {
			return
		}
		node, data := in.Tree.Nodes[id].Data, st.Heap.Pointer(block)
		visit(OwnedBlock{block, data, node.Type})
		if g := GraftIn(in.Tree, id, data); g != nil {
			st.visitLasting(g.Instance, visit)
		}
	})
}

// visitLasting calls visit for each block that an instance keeps between runs.
func (st *Store) visitLasting(in Instance, visit func(OwnedBlock)) {
	if in.Tree == nil {
		return
	}
	if len(in.Tree.Own) > 0 {
		st.visitKey(in.Key(VariablesKey), in.Tree.VariablesType, visit)
	}
	for _, id := range in.Tree.WithMemory {
		st.visitKey(in.MemoryKey(id), in.Tree.Nodes[id].Data.Memory.Type, visit)
	}
}

func (st *Store) visitKey(key alloc.Key, typ reflect.Type, visit func(OwnedBlock)) {
	if block := st.Heap.Find(key); block != 0 {
		visit(OwnedBlock{Handle: block, Data: st.Heap.Pointer(block), Type: typ})
	}
}

// MarksAbove yields each flow of FlowsAbove that holds a mark.
func (st *Store) MarksAbove(in Instance, id layout.NodeID) iter.Seq[layout.NodeID] {
	return func(yield func(layout.NodeID) bool) {
		for flow := range in.Tree.FlowsAbove(id) {
			if in.Tree.Nodes[flow].MarksSkips() && st.Find(in.DataKey(flow)) != nil && !yield(flow) {
				return
			}
		}
	}
}
