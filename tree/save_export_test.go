package tree

// StrayInstances returns how many of the ids that the agent's runner has issued
// are not just one of these: free, an agent's, a graft's, a shared variable's.
func (h Agent) StrayInstances() (stray int) {
	r := h.runner
	owners := map[uint32]int{}
	for shard, ids := range r.store.ids {
		for n := range ids.issued {
			owners[(n+1)*uint32(len(r.store.ids))+uint32(shard)] = 0
		}
		for _, id := range ids.free {
			owners[id]++
		}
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
	for _, n := range owners {
		if n != 1 {
			stray++
		}
	}
	return stray
}
