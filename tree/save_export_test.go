package tree

// StrayInstances returns how many of the ids that the agent's runner has issued
// are not just one of these: free, an agent's, a graft's, a shared variable's.
func (h Agent) StrayInstances() (stray int) {
	r := h.runner
	owners := map[uint32]int{}
	for shard, ids := range r.store.IDs {
		for n := range ids.Issued {
			owners[(n+1)*uint32(len(r.store.IDs))+uint32(shard)] = 0
		}
		for _, id := range ids.Free {
			owners[id]++
		}
	}
	for a := range r.agents.all() {
		owners[a.Instance]++
		for in := range r.store.InstancesOf(a) {
			if in.ID != a.Instance {
				owners[in.ID]++
			}
		}
	}
	for _, v := range r.store.Shared.Values {
		owners[v.Instance]++
	}
	for _, n := range owners {
		if n != 1 {
			stray++
		}
	}
	return stray
}
