package tree

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// The walks over what an agent has. They follow its branches, and so take time in
// proportion to what is running, however large the tree is.

// visitRunning calls visit for the running node of b and of each branch under it,
// parents first. The block is zero if the node has no runtime data.
func (st *store) visitRunning(in instance, b *branch, visit func(instance, nodeID, alloc.Handle)) {
	if b.at == 0 {
		return
	}
	var block alloc.Handle
	if in.tree.nodes[b.at].kind == statefulKind {
		block = st.heap.Find(in.dataKey(b.at)) // not b.block: inside a hook, the node may just have ended
	}
	visit(in, b.at, block)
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
	st.visitRunning(a.own(), &a.root, func(in instance, id nodeID, block alloc.Handle) {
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
