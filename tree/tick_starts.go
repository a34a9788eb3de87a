package tree

// noteStart keeps the time of the highest node that has started in this tick, of n and those above it
// in its branch: see store_starts.go. n has just returned Running, and was is the branch from before.
func (c *Context) noteStart(n *node, was branch) {
	nodes, kept := c.tree.nodes, c.resumedAt
	if was.at != 0 && !was.is(childWasRunning) && nodes[was.at].isAbove(n.id) {
		kept = was.at // a control, which has started a child, perhaps the same one again
	}
	if n.id == kept || n.isAbove(kept) {
		return
	}
	for n.parentInBranch != 0 && (kept < n.parentInBranch || kept >= nodes[n.parentInBranch].end) {
		n = &nodes[n.parentInBranch]
	}
	in, w := c.startColumns(), c.worker
	if int(n.startSlot) >= in.count {
		c.store.setOtherStart(c.agent, c.instance, n.startSlot, c.now)
	} else if w.starts = append(w.starts, pendingStart{uint32(in.first) + uint32(n.startSlot), uint32(c.agent.entity.Id())}); len(w.starts) == startsAtOnce {
		w.writeStarts()
	}
}

// startColumns returns those of the current instance.
func (c *Context) startColumns() startColumns {
	switch c.id {
	case c.agent.instance:
		return ownColumns(c.agent)
	case c.graftColumns.instance:
		return c.graftColumns
	}
	return startColumns{instance: c.id} // a graft that is being aborted
}

// A pendingStart is a write of the present time to a column. Each misses the processor's cache, and
// many in a row take a quarter of the time that they would one by one between ticks.
type pendingStart struct{ column, entity uint32 }

const startsAtOnce = 512

// writeStarts comes when a level is left, and before the slots are read or reset.
func (w *worker) writeStarts() {
	for _, start := range w.starts {
		w.store.starts.columns[start.column][start.entity] = w.clock.now
	}
	w.starts = w.starts[:0]
}
