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
	c.store.setStart(c.agent, c.instance, n.startSlot, c.now)
}
