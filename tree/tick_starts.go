package tree

// noteStart keeps the time of the highest node above n that has started in this tick, if there is
// one: see store_starts.go. n has just returned Running, and was is its branch from before that.
func (c *Context) noteStart(n *node, was branch) {
	t, kept := c.tree, c.resumedAt
	if control := &t.nodes[was.at]; control.kind == controlKind && control.isAbove(n.id) && !was.is(childWasRunning) {
		kept = was.at // it has started a child, perhaps the same one again
	}
	var highest nodeID
	for id := n.id; id != 0 && !t.holds(id, kept); id = t.info[id].parent {
		if id != n.id && t.nodes[id].kind == statefulKind { // which is in another branch
			break
		}
		highest = id
	}
	if highest != 0 {
		c.store.setStart(c.agent, c.instance, highest, c.now)
	}
}
