package tree

// The tick of one branch. Most ticks find the running leaf still the right one, and
// run handles those by itself: it makes the tests of the leaf's plan, and updates it.
// When anything else happens, follow takes over from that point, and jumps from node
// to node until one is running or the branch has a result.
//
// Neither visits a flow, and they visit a control only when it has something to decide.

// run ticks the branch b, whose top node is top.
func (c *Context) run(top nodeID, b *branch) Status {
	c.resumedAt = b.at
	if b.at == 0 || c.mode != 0 {
		return c.follow(&c.tree.nodes[top].enter, b)
	}
	n := &c.tree.nodes[b.at]
	p := n.plans[usualPlan]
	if b.flags != 0 {
		if b.is(notStarted) {
			return c.follow(&c.tree.nodes[top].enter, b)
		}
		p = n.plans[duePlan]
	}
	c.branch = b
	for t := p.first; t != nil; t = t.next {
		c.node = t.node
		if t.test(c) != t.want {
			return c.follow(c.retestChanged(t, b), b)
		}
		c.stopIfEnded()
	}
	if p.continueAt != nil {
		return c.follow(p.continueAt, b)
	}

	var status Status
	b.flags = 0
	switch {
	case b.block != 0:
		c.position = position{node: b.at, block: b.block}
		status = n.update(c, c.heap.Pointer(b.block))
	case n.kind == doKind:
		c.position = position{node: b.at}
		status = n.do(c)
	default: // its handle is not cached
		return c.follow(&n.enter, b)
	}
	switch {
	case status != Running || c.is(ended):
		return c.follow(c.endLeaf(&c.tree.nodes[c.node], status, b), b)
	case c.wakeSet:
		c.noteWake(&c.tree.nodes[c.node])
	default:
		c.wake = 0
	}
	return Running
}

// retestChanged returns where the branch goes on when a retest has not given the answer that it wants.
func (c *Context) retestChanged(t *retest, b *branch) *jump {
	c.stopIfEnded()
	n := &c.tree.nodes[t.node]
	switch {
	case n.kind == conditionKind:
		return n.after(successIf(!t.want))
	case n.kind == controlKind:
		return c.testChanged(n, int(t.index), b)
	case c.retestResult.status == Running:
		c.keepRunning(n, b)
		return &branchExits[Running]
	}
	return c.endLeaf(n, c.retestResult.status, b)
}

// retestDo ticks the current node, which is a Do, and keeps its status for retestChanged.
func (c *Context) retestDo(do func(*Context) Status) Status {
	c.position = position{node: c.node}
	c.retestResult.status = do(c)
	return c.retestResult.status
}

// follow ticks the branch b from a jump on.
func (c *Context) follow(next *jump, b *branch) Status {
	visitAll := b.is(visitParents) || c.is(traced)
	b.flags &^= visitParents
	for {
		n := next.first
		if n == nil {
			if next.into == 0 {
				break
			}
			next = c.childEnded(next.into, next.result, b)
			continue
		}
		if b.at != 0 && b.at < next.end {
			if b.at >= next.into {
				n = c.tree.resumeAt(next.into, b.at, visitAll)
				if b.is(notStarted) && n.id == b.at {
					b.moveUp(n.control, Idle) // as if the node before it had just ended
					c.resumedAt = n.control
					if n.kind == flowKind {
						next = c.routeResult(n, Success, b)
						continue
					}
				}
			} else if c.tree.nodes[b.at].end <= next.into {
				c.abort(b, next.into) // a reactive flow has ended without it
			}
		}
		if c.is(traced | givingWay) {
			if c.is(givingWay) && c.stopsBefore(n, b) {
				return Running
			}
			if c.is(traced) {
				c.worker.tracer.enter(c, next.into, n.id, b.at)
			}
		}

		var status Status
		switch n.kind {
		case conditionKind:
			if b.at < n.id && c.mode == 0 {
				next = c.testConditions(n)
				continue
			}
			c.node = n.id
			status = successIf(n.test(c))
			if !c.is(traced | ended) { // no flow above a condition can have a mark
				next = n.after(status)
				continue
			}
		case doKind:
			c.position = position{node: n.id}
			status = n.do(c)
			if status == Success && c.mode == 0 && n.id != b.at { // so there is nothing to end
				next = &n.onSuccess
				continue
			}
		case controlKind:
			next = c.visitControl(n, b)
			continue
		default:
			if n.id == b.at {
				c.resume(n, b, visitAll)
			} else {
				c.start(n)
			}
			status = n.update(c, c.heap.Pointer(c.block))
		}
		if status == Running {
			c.stopIfEnded()
			if n.id == b.at && c.mode == 0 {
				c.noteWake(n)
			} else {
				c.keepRunning(n, b)
			}
			return Running
		}
		next = c.endLeaf(n, status, b)
	}
	if next.result != Running {
		if b.at != 0 {
			c.abort(b, 0)
		}
		b.last = next.result
	}
	return next.result
}

// testConditions ticks the condition n and those that follow it directly, and returns
// the next jump. No node after n may be running.
func (c *Context) testConditions(n *node) *jump {
	for {
		c.node = n.id
		holds := n.test(c)
		c.stopIfEnded()
		if holds {
			if !n.onSuccess.toCondition {
				return &n.onSuccess
			}
			n = n.onSuccess.first
		} else {
			if !n.onFailure.toCondition {
				return &n.onFailure
			}
			n = n.onFailure.first
		}
	}
}

// resume makes the stateful node at the cursor the current one.
func (c *Context) resume(n *node, b *branch, visitAll bool) {
	if b.block == 0 {
		b.block = c.find(n.id)
	}
	c.position = position{node: n.id, block: b.block}
	if !visitAll {
		return
	}
	// The node may not tick every child now, so each branch keeps the flag until it is ticked.
	data := c.heap.Pointer(b.block)
	branches := n.behavior.branchesIn(data)
	for i := range branches {
		branches[i].flags |= visitParents
	}
	if g := c.tree.graftIn(n.id, data); g != nil {
		g.root.flags |= visitParents
	}
}

// keepRunning follows a tick in which the current node n returned Running. It moves
// the cursor there, and aborts whatever had been running in its place.
func (c *Context) keepRunning(n *node, b *branch) {
	c.noteWake(n)
	if c.is(traced | controlWaits) {
		if c.is(traced) {
			c.worker.tracer.result(c, n.id, Running)
		}
		c.leaveBranch(b)
	}
	loser := *b
	if c.store.keepsStarts() {
		c.noteStart(n, loser)
	}
	*b = branch{at: n.id, last: Running, block: c.block}
	if loser.at != 0 && !c.tree.holds(loser.at, n.id) {
		c.abortFrom(loser, n.id)
	}
}

// endLeaf ends the run of the current node n, which is no control, and returns where
// its result leads.
func (c *Context) endLeaf(n *node, result Status, b *branch) *jump {
	c.stopIfEnded()
	if result > Skipped || result == Idle {
		c.failStatus(result)
	}
	if n.id == b.at {
		b.moveUp(n.control, Idle)
	}
	if n.kind == statefulKind {
		c.end(n, c.block, result)
	}
	return c.routeResult(n, result, b)
}

// routeResult returns where the result of n leads.
func (c *Context) routeResult(n *node, result Status, b *branch) *jump {
	if result == Skipped || c.mode != 0 {
		return c.climb(n.id, result, b)
	}
	return n.after(result)
}
