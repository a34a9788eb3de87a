package tree

// StrayInstances returns how many of the ids that the agent's runner has issued
// are not just one of these: free, an agent's, a graft's, a shared variable's.
func (h Agent) StrayInstances() (stray int) {
	r := h.runner
	owners := make([]int, r.store.lastInstance+1)
	for _, id := range r.store.freeInstances {
		owners[id]++
	}
	for a := range r.agents.all() {
		owners[a.instance]++
		for in := range r.store.instancesOf(a) {
			if in.id != a.instance {
				owners[in.id]++
			}
		}
	}
	for _, v := range r.store.shared.values {
		owners[v.instance]++
	}
	for _, n := range owners[1:] {
		if n != 1 {
			stray++
		}
	}
	return stray
}
