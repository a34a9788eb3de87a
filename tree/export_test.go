package tree

// ForgetHandles empties the cache of every running branch of the agent, so that
// its next tick has only the index to go by.
func (h Agent) ForgetHandles() {
	a := h.record()
	if a == nil {
		return
	}
	a.root.block, a.variables = 0, 0
	for in := range h.runner.store.instancesOf(a) {
		for _, id := range in.tree.withData {
			block := h.runner.store.find(in.dataKey(id))
			if block == nil {
				continue
			}
			branches := in.tree.info[id].behavior.branchesIn(block)
			for i := range branches {
				branches[i].block = 0
			}
			if g := in.tree.graftIn(id, block); g != nil {
				g.root.block = 0
			}
		}
	}
}

// BlockBytes returns what HeapFor allows one agent between ticks and during one,
// before it rounds up to pages.
func (t *Tree) BlockBytes() (held, peak int) {
	between, during := t.demandOf(rootID)
	return between.bytes(), during.bytes()
}

// LastingBytes is like BlockBytes, for what one agent holds outside runs.
func (t *Tree) LastingBytes() int {
	each, _ := t.lastingDemand()
	return each.bytes()
}

func (d demand) bytes() (total int) {
	const entryBytes = 16
	for class, n := range d {
		total += n * (class.Size() + entryBytes)
	}
	return total
}
