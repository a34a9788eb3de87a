package tree

import "github.com/kaiware-bt/kaiware/alloc"

// Running returns the paths of the agent's running nodes that have no running
// child, in the order of the tree.
func (h Agent) Running() []string {
	a := h.record()
	if a == nil {
		return nil
	}
	return h.runner.appendRunning(nil, a.tree, a.instance, a.root)
}

func (r *Runner) appendRunning(paths []string, t *Tree, instance uint32, b branch) []string {
	if b.at == 0 {
		return paths
	}
	before := len(paths)
	if block := r.heap.Find(alloc.Key{Instance: instance, Node: uint32(b.at)}); block != 0 {
		for _, child := range t.info[b.at].behavior.branchesIn(r.heap.Pointer(block)) {
			paths = r.appendRunning(paths, t, instance, child)
		}
	}
	if len(paths) == before {
		paths = append(paths, t.path(b.at))
	}
	return paths
}
