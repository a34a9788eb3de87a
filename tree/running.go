package tree

// Running returns the paths of the agent's running nodes that have no running
// child, in the order of the tree.
func (h Agent) Running() []string {
	a := h.record()
	if a == nil {
		return nil
	}
	return h.runner.appendRunning(nil, a.own(), a.root)
}

func (r *Runner) appendRunning(paths []string, in instance, b branch) []string {
	if b.at == 0 {
		return paths
	}
	before, path := len(paths), in.tree.path(b.at)
	if block := r.find(in.key(uint32(b.at))); block != nil {
		for _, child := range in.tree.info[b.at].behavior.branchesIn(block) {
			paths = r.appendRunning(paths, in, child)
		}
		if g := in.tree.graftIn(b.at, block); g != nil {
			for _, inner := range r.appendRunning(nil, g.instance, g.root) {
				paths = append(paths, path+"/"+inner)
			}
		}
	}
	if len(paths) == before {
		paths = append(paths, path)
	}
	return paths
}
