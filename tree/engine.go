package tree

import "github.com/kaiware-bt/kaiware/alloc"

// A branch is the state of one branch of a tree: see node. The running atom's
// position says which child is current in every flow above it.
type branch struct {
	at    nodeID       // the running atom, if any
	last  Status       // what the branch last returned
	block alloc.Handle // only a cache of the index's answer for at; may be zero
}

// run ticks the branch b, whose top node is root.
func (c *Context) run(root nodeID, b *branch) Status {
	nodes := c.tree.nodes
	for into := root; ; {
		id := nodes[into].first
		if b.at != 0 && b.at < nodes[into].end {
			if b.at >= into {
				id = resume(nodes, into, b.at)
			} else {
				c.abort(b, into) // a reactive node has ended without it
			}
		}

		if c.traced {
			c.traceEnter(root, into, id, b)
		}
		n := &nodes[id]
		c.position = position{node: id}
		var status Status
		switch n.kind {
		case conditionKind:
			status = successIf(n.test(c))
		case doKind:
			status = n.do(c)
		default:
			if id != b.at {
				c.start(id)
			} else if c.block = b.block; c.block == 0 {
				c.block = c.find(id)
			}
			status = n.update(c, c.runner.heap.Pointer(c.block))
		}
		c.stopIfEnded()

		if status == Running {
			if !c.patient || n.anchor != 0 {
				c.agent.wake = 0
			}
			if c.traced {
				c.traceResult(id, Running)
			}
			if id != b.at {
				c.takeOver(b)
			}
			return Running
		}
		if status > Skipped || status == Idle {
			c.failStatus(status)
		}
		if id == b.at {
			*b = branch{}
		}
		if n.kind == statefulKind {
			c.end(id, c.block, status)
		}

		var next jump
		if status == Skipped || c.agent.marks > 0 || c.traced {
			next = c.climb(id, status, b)
		} else {
			next = n.next[(status-Success)&1]
		}
		if into = next.into; into == 0 {
			if b.at != 0 {
				c.abort(b, 0)
			}
			b.last = next.result
			return next.result
		}
	}
}

// resume returns the atom at which a tick enters the subtree that holds the
// running one. That is the running atom itself, unless a reactive node between
// the two must begin at its first child.
func resume(nodes []node, into, running nodeID) nodeID {
	for nodes[running].anchor >= into {
		running = nodes[running].anchor
	}
	return nodes[running].first
}

// takeOver makes the current node the running atom of b, and aborts the last.
func (c *Context) takeOver(b *branch) {
	loser := *b
	*b = branch{at: c.node, last: Running, block: c.block}
	if loser.at != 0 {
		c.abort(&loser, b.at)
	}
}
