package tree

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// The walks over what an agent has. They follow its branches, and so take time in
// proportion to what is running, however large the tree is.

// A runningNode is a running node that is no flow.
type runningNode struct {
	instance
	id    nodeID
	block alloc.Handle // zero if it has none
	child int          // of a control: the one that is running, or -1
}

// visitRunning calls visit for each running node in and under b, parents first.
func (st *store) visitRunning(in instance, b *branch, visit func(runningNode)) {
	if b.at == 0 {
		return
	}
	if b.is(notStarted) {
		if above := in.tree.nodes[b.at].control; above != 0 {
			st.visitDownTo(runningNode{instance: in, id: above, child: in.tree.childHolding(above, b.at)}, visit)
		}
		return
	}
	block, _ := st.visitDownTo(runningNode{instance: in, id: b.at, child: -1}, visit)
	if block == 0 {
		return
	}
	data := st.heap.Pointer(block)
	branches := in.tree.info[b.at].behavior.branchesIn(data)
	for i := range branches {
		st.visitRunning(in, &branches[i], visit)
	}
	if g := in.tree.graftIn(b.at, data); g != nil {
		st.visitRunning(g.instance, &g.root, visit)
	}
}

// visitDownTo visits the controls above n in its branch and then n, and returns n's
// block. Inside a hook one of them may just have ended, and it stops after that one.
func (st *store) visitDownTo(n runningNode, visit func(runningNode)) (block alloc.Handle, goOn bool) {
	if above := n.tree.nodes[n.id].control; above != 0 {
		parent := runningNode{instance: n.instance, id: above, child: n.tree.childHolding(above, n.id)}
		if _, goOn := st.visitDownTo(parent, visit); !goOn {
			return 0, false
		}
	}
	hasBlock := n.tree.nodes[n.id].behavior.hasBlock()
	if hasBlock {
		n.block = st.heap.Find(n.dataKey(n.id))
	}
	visit(n)
	return n.block, n.block != 0 || !hasBlock
}

// runningBlock returns the block of a node, or zero if it has none or the instance is not the agent's.
func (st *store) runningBlock(a *agent, in instance, id nodeID) alloc.Handle {
	for other := range st.instancesOf(a) {
		if other == in {
			return st.heap.Find(in.dataKey(id))
		}
	}
	return 0
}

// An ownedBlock is one block of an agent.
type ownedBlock struct {
	handle alloc.Handle
	data   unsafe.Pointer // to the value in it
	typ    reflect.Type   // of that value; nil for a mark
	node   *behavior      // whose runtime data it is, if any
}

// visitBlocks calls visit for every block of an agent that is not in the middle
// of a tick.
func (st *store) visitBlocks(a *agent, visit func(ownedBlock)) {
	st.visitLasting(a.own(), visit)
	for place := range a.queued {
		e, payload := st.queuedEvent(a, place)
		visit(ownedBlock{handle: st.heap.Find(a.eventKey(place)), data: payload, typ: e.typ})
	}
	st.visitRunning(a.own(), &a.root, func(n runningNode) {
		in, id, block := n.instance, n.id, n.block
		if a.marks > 0 {
			for flow := range st.marksAbove(in, id) {
				st.visitKey(in.dataKey(flow), nil, visit)
			}
		}
		if block == 0 {
			return
		}
		node, data := in.tree.info[id].behavior, st.heap.Pointer(block)
		visit(ownedBlock{block, data, node.data, node})
		if g := in.tree.graftIn(id, data); g != nil {
			st.visitLasting(g.instance, visit)
		}
	})
}

// visitLasting calls visit for each block that an instance keeps between runs.
func (st *store) visitLasting(in instance, visit func(ownedBlock)) {
	if in.tree == nil {
		return
	}
	if len(in.tree.own) > 0 {
		st.visitKey(in.key(variablesKey), in.tree.variablesType, visit)
	}
	for _, id := range in.tree.withMemory {
		st.visitKey(in.memoryKey(id), in.tree.info[id].behavior.memory.typ, visit)
	}
}

func (st *store) visitKey(key alloc.Key, typ reflect.Type, visit func(ownedBlock)) {
	if block := st.heap.Find(key); block != 0 {
		visit(ownedBlock{handle: block, data: st.heap.Pointer(block), typ: typ})
	}
}

// marksAbove yields those of the flows above a node that have a mark.
func (st *store) marksAbove(in instance, id nodeID) iter.Seq[nodeID] {
	return func(yield func(nodeID) bool) {
		for flow := range in.tree.flowsAbove(id) {
			if in.tree.info[flow].marksSkips() && st.find(in.dataKey(flow)) != nil && !yield(flow) {
				return
			}
		}
	}
}
