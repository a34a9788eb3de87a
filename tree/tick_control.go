package tree

import "unsafe"

// The engine's side of a control: when each of its steps is called, and what comes
// of the move that the step returns.

// enterControl makes the control n, in the branch b, the current node.
func (c *Context) enterControl(n *node, b *branch) {
	c.position, c.branch, c.childResult = position{node: n.id}, b, Idle
}

// visitControl starts the control n or, if it is running, lets it decide how to go on.
func (c *Context) visitControl(n *node, b *branch) *jump {
	c.enterControl(n, b)
	steps := n.behavior.control
	switch {
	case b.at == n.id:
		c.recent = recentBlock{c.dataKey(n.id), b.block}
		return c.makeMove(n, steps.resume(c), b)
	case n.isAbove(b.at):
		return c.retestControl(n, b)
	case steps.start == nil:
		return &c.tree.nodes[n.id+1].enter
	}
	switch m := steps.start(c); {
	case m.status == Idle:
		c.noteDeadline(steps)
		return &c.tree.nodes[n.children[m.child]].enter
	case m.status != Running && c.block == 0: // it has decided not to run
		return c.routeResult(n, m.status, b)
	default:
		return c.makeMove(n, m, b)
	}
}

// retestControl repeats the tests of the current control n, whose child is running.
func (c *Context) retestControl(n *node, b *branch) *jump {
	child := n.children[c.tree.childHolding(n.id, b.at)]
	if poll := c.tree.info[child].poll; poll != nil && !c.ask(poll) {
		return c.testChanged(n, pollIndex, b)
	}
	if tests := c.tree.info[child].tests; tests != nil {
		for i, test := range tests.whileFalse {
			if c.retest(n, child, i, test) {
				return c.testChanged(n, i, b)
			}
		}
		if tests.whileTrue != nil && !c.retest(n, child, -1, tests.whileTrue) {
			return c.testChanged(n, -1, b)
		}
	}
	return &c.tree.nodes[child].enter
}

// retest makes one of those tests.
func (c *Context) retest(n *node, child nodeID, index int, test func(*Context) bool) bool {
	if c.is(traced) {
		return askTraced(c, n.behavior.control.question(int(c.tree.info[child].index), index), test)
	}
	return c.ask(test)
}

// testChanged lets the control n act on a test that no longer lets its child go on.
func (c *Context) testChanged(n *node, test int, b *branch) *jump {
	c.enterControl(n, b)
	if test != pollIndex {
		return c.makeMove(n, n.behavior.control.testChanged(c, c.tree.childHolding(n.id, b.at), test), b)
	}
	return c.makeMove(n, c.retestResult, b)
}

// poll polls the current control, if it is time to, and reports whether that stays with
// its running child. If not, its move is in c.retestResult.
func (c *Context) poll(steps *control, child int) bool {
	c.block = 0
	switch steps.polling {
	case pollOnEvents:
		if c.arrived == 0 {
			return true
		}
	case pollWhenDue:
		if due := *dataOf[Time](c); c.now < due {
			c.agent.due = min(c.agent.due, due)
			return true
		}
	}
	c.retestResult = steps.poll(c, child)
	// If the poll has aborted the child, the cursor is at the control, and the child must start anew.
	// If it waits, the tick must leave its plan, so as to end by way of keepRunning.
	if c.retestResult != toChild(child) || c.branch.at == c.node || c.isWaiting(c.node) {
		return false
	}
	c.noteDeadline(steps)
	return true
}

// noteDeadline makes the agent due by the deadline of the current control, if that has one.
func (c *Context) noteDeadline(steps *control) {
	if steps.polling == pollWhenDue {
		c.agent.due = min(c.agent.due, *dataOf[Time](c))
	}
}

// childEnded gives the result of a child to its parent, which is a control.
func (c *Context) childEnded(child nodeID, result Status, b *branch) *jump {
	info := &c.tree.info[child]
	n := &c.tree.nodes[info.parent]
	if n.isAbove(b.at) {
		c.abort(b, n.id) // a reactive flow has ended without it
	}
	c.enterControl(n, b)
	c.childResult = result
	if c.isWaiting(n.id) {
		c.stopWaiting()
	}
	m := returning(result)
	if step := n.behavior.control.childEnded; step != nil {
		m = step(c, int(info.index), result, b.at != n.id || !b.is(childWasRunning))
	}
	return c.makeMove(n, m, b)
}

// makeMove carries out a move of the current control n, and returns where that leads.
func (c *Context) makeMove(n *node, m move, b *branch) *jump {
	switch m.status {
	case Idle:
		c.noteDeadline(n.behavior.control)
		child := &c.tree.nodes[n.children[m.child]]
		if n.isAbove(b.at) && (b.at < child.id || b.at >= child.end) {
			c.abort(b, child.id)
		}
		if b.at == n.id {
			b.flags &^= childWasRunning
		}
		return &child.enter
	case Running:
		c.keepRunning(n, b)
		return &branchExits[Running]
	}
	block := c.block
	if running := *b; running.at >= n.id && running.at < n.end {
		b.moveUp(n.control, Idle)
		if running.at != n.id {
			c.abortFrom(running, n.id)
		}
	}
	if n.behavior.hasBlock() {
		if block == 0 {
			block = c.find(n.id)
		}
		c.end(n, block, m.status)
	}
	return c.routeResult(n, m.status, b)
}

// newData makes the zeroed runtime data of the current control, for this run.
// Invariant, here and in dataOf: S is what keepData was given.
func newData[S any](c *Context) *S { return (*S)(c.newBlock()) }

// dataOf returns the runtime data of the current control.
func dataOf[S any](c *Context) *S { return (*S)(c.findBlock()) }

func (c *Context) findBlock() unsafe.Pointer {
	if c.block == 0 {
		c.block = c.find(c.node)
	}
	return c.heap.Pointer(c.block)
}

// abortRunningChild aborts the child of the current control now, if one is running. A
// step needs it only to do something between that and its move.
func (c *Context) abortRunningChild() {
	if caller, b := c.position, c.branch; c.tree.nodes[c.node].isAbove(b.at) {
		c.abort(b, c.node)
		c.position, c.branch, c.childResult = caller, b, Aborted
	}
}
