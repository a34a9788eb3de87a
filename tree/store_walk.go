package tree

import (
	"iter"

	"github.com/kaiware-bt/kaiware/alloc"
)

// blockOf returns the block of the running atom of b, or zero if it has none.
func (r *Runner) blockOf(in instance, b *branch) alloc.Handle {
	switch {
	case in.tree.nodes[b.at].kind != statefulKind:
		return 0
	case b.block != 0 && r.depth == 0: // inside a hook, the node may just have ended
		return b.block
	}
	return r.heap.Find(in.key(uint32(b.at)))
}

// visitRunning calls visit for each running atom in and under b, parents first.
func (r *Runner) visitRunning(in instance, b *branch, visit func(instance, nodeID, alloc.Handle)) {
	if b.at == 0 {
		return
	}
	block := r.blockOf(in, b)
	if visit(in, b.at, block); block == 0 {
		return
	}
	data := r.heap.Pointer(block)
	branches := in.tree.info[b.at].behavior.branchesIn(data)
	for i := range branches {
		r.visitRunning(in, &branches[i], visit)
	}
	if g := in.tree.graftIn(b.at, data); g != nil {
		r.visitRunning(g.instance, &g.root, visit)
	}
}

// flowsAbove yields the flows above a node in its branch, nearest first.
func (t *Tree) flowsAbove(id nodeID) iter.Seq[nodeID] {
	return func(yield func(nodeID) bool) {
		for t.info[id].inFlow && yield(t.info[id].parent) {
			id = t.info[id].parent
		}
	}
}

// topOf returns the top node of the branch that holds a node.
func (t *Tree) topOf(id nodeID) nodeID {
	for t.info[id].inFlow {
		id = t.info[id].parent
	}
	return id
}

// marksAbove yields those of the flows above a node that have a mark.
func (r *Runner) marksAbove(in instance, id nodeID) iter.Seq[nodeID] {
	return func(yield func(nodeID) bool) {
		for flow := range in.tree.flowsAbove(id) {
			if in.tree.info[flow].marksSkips() && r.find(in.key(uint32(flow))) != nil && !yield(flow) {
				return
			}
		}
	}
}
