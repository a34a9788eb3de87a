package tree

// run ticks the branch b, whose top node is root.
func (c *Context) run(root nodeID, b *branch) Status {
	next := &c.tree.nodes[root].enter
	for next.first != nil {
		n := next.first
		if b.at != 0 && b.at < next.end {
			if b.at >= next.into {
				n = c.tree.resume(next.into, b.at)
			} else {
				c.abort(b, next.into) // a reactive node has ended without it
			}
		}
		if c.is(traced) {
			c.worker.tracer.enter(c, root, next.into, n.id, b.at)
		}

		c.node = n.id
		var status Status
		switch n.kind {
		case conditionKind:
			// Ticks are mostly conditions, and those leave nothing to clear up.
			switch holds := n.test(c); {
			case c.mode != 0:
				status = successIf(holds)
			case holds:
				next = n.onSuccess
				continue
			default:
				next = n.onFailure
				continue
			}
		case doKind:
			c.wakeSet, c.block = false, 0
			status = n.do(c)
		default:
			c.wakeSet = false
			if n.id != b.at {
				c.start(n.id)
			} else if c.block = b.block; c.block == 0 {
				c.block = c.find(n.id)
				b.block = c.block
			}
			status = n.update(c, c.heap.Pointer(c.block))
		}
		c.stopIfEnded()

		if status == Running {
			if !c.wakeSet || n.recheckFrom != 0 {
				c.agent.wake = 0
			}
			if c.is(traced) {
				c.worker.tracer.result(c, n.id, Running)
			}
			if n.id != b.at {
				c.takeOver(b)
			}
			return Running
		}
		if status > Skipped || status == Idle {
			c.failStatus(status)
		}
		if n.id == b.at {
			*b = branch{}
		}
		if n.kind == statefulKind {
			c.end(n.id, c.block, status)
		}
		switch {
		case status == Skipped || c.mode != 0:
			next = c.climb(n.id, status, b)
		case status == Success:
			next = n.onSuccess
		default:
			next = n.onFailure
		}
	}
	if b.at != 0 {
		c.abort(b, 0)
	}
	b.last = next.result
	return next.result
}

// resume returns the atom at which a tick enters the subtree that holds the
// running one. That is the running atom itself, unless a reactive node between
// the two must begin at its first child.
func (t *Tree) resume(into, running nodeID) *node {
	n := &t.nodes[running]
	for n.recheckFrom >= into {
		n = &t.nodes[n.recheckFrom]
	}
	return n.enter.first
}

// takeOver makes the current node the running atom of b, and aborts the last.
func (c *Context) takeOver(b *branch) {
	loser := *b
	*b = branch{at: c.node, last: Running, block: c.block}
	if loser.at != 0 {
		c.abort(&loser, b.at)
	}
}
