package tree

// ForgetHandles empties the cache of every running branch of the agent, so that
// its next tick has only the index to go by.
func (h Agent) ForgetHandles() {
	a, heap := h.record(), h.runner.heap
	if a == nil {
		return
	}
	a.root.block = 0
	c := Context{runner: h.runner, instance: a.instance}
	for _, id := range a.tree.withData {
		if block := c.find(id); block != 0 {
			branches := a.tree.info[id].behavior.branchesIn(heap.Pointer(block))
			for i := range branches {
				branches[i].block = 0
			}
		}
	}
}

// BlockBytes returns what HeapFor allows one agent between ticks and during one,
// before it rounds up to pages.
func (t *Tree) BlockBytes() (held, peak int) {
	const entryBytes = 12
	bytes := func(d demand) (total int) {
		for class, n := range d {
			total += n * (class.Size() + entryBytes)
		}
		return total
	}
	between, during := t.demandOf(rootID)
	return bytes(between), bytes(during)
}
