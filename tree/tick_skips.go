package tree

// A sequence or fallback is skipped when all its children are, and the cursor cannot
// say whether all have been so far. So for as long as they have, the flow has runtime
// data: an empty block, called a mark.

// climb hands a result up through the flows above id, one at a time, to find
// where the branch goes on. The compiled jumps are short cuts for this, which
// hold while there are no marks to keep.
func (c *Context) climb(id nodeID, result Status, b *branch) *jump {
	t, origin := c.tree, id
	for ; ; id = t.info[id].parent {
		if c.is(traced) {
			c.worker.tracer.result(c, id, result)
		}
		parent := t.info[id].parent
		if t.nodes[parent].kind == controlKind {
			return c.childEnded(id, result, b)
		}
		if !t.info[id].inFlow {
			return &branchExits[result]
		}
		flow, sibling := t.info[parent].flow, t.nodes[id].end
		allSkipped := result == Skipped && (id == parent+1 || c.isMarked(parent))
		if sibling < t.nodes[parent].end && (result == flow.goOn || result == Skipped) {
			c.setMark(parent, allSkipped)
			return &t.nodes[sibling].enter
		}
		if t.holds(parent, b.at) {
			c.abort(b, origin)
		}
		c.setMark(parent, false)
		if !allSkipped {
			if result == Skipped {
				result = flow.goOn
			}
			result = flow.result(result)
		}
	}
}

func (c *Context) isMarked(id nodeID) bool {
	return c.agent.marks > 0 && c.tree.info[id].marksSkips() && c.find(id) != 0
}

func (c *Context) setMark(id nodeID, on bool) {
	switch {
	case !c.tree.info[id].marksSkips() || on == c.isMarked(id):
	case on:
		c.node = id
		c.recent = recentBlock{c.dataKey(id), c.allocate(markClass, c.dataKey(id))}
		c.agent.marks++
		c.mode |= marked
	default:
		c.free(c.find(id))
		c.agent.marks--
	}
}
