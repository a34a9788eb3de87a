package tree

// An agent sleeps while all its running nodes only wait, and all the tests above them only read
// variables. A write from the game wakes it. Other writes merely mark it for a recheck: its own
// in the tick that put it to sleep, and anyone's to a shared variable. A recheck repeats those
// tests, and the agent is ticked only if an answer has changed.

// noteWake works out how long the running node n lets the agent sleep.
func (c *Context) noteWake(n *node) {
	if !c.wakeSet || n.keepsAwake {
		c.wake = 0
	} else if n.hasTimer {
		c.wakeForTimers(n)
	}
}

// wakeForTimers keeps the agent from sleeping past any deadline above n in its branch.
func (c *Context) wakeForTimers(n *node) {
	for n.hasTimer && c.wake > c.now {
		n = &c.tree.nodes[n.control]
		if n.behavior.control.polling == pollWhenDue {
			c.wake = min(c.wake, *(*Time)(c.store.find(c.dataKey(n.id)))) // invariant: see pollWhenDue
		}
	}
}

// recheck repeats the tests under which the agent fell asleep, and wakes it if one no longer
// gives the same answer.
func (c *Context) recheck() {
	a, same := c.agent, true
	a.set(needsRecheck, false)
	c.store.visitRunning(a.own(), &a.root, func(running runningNode) {
		if same && running.child < 0 {
			c.instance = running.instance
			same = c.testsAreUnchanged(&running.tree.nodes[running.id])
		}
	})
	c.instance = a.own()
	if !same {
		a.wakeNow()
	}
}

func (c *Context) testsAreUnchanged(n *node) bool {
	if n.keepsAwake {
		return true // a user's composite has left it out of its last tick, or the agent would be awake
	}
	for t := n.plans[usualPlan].first; t != nil; t = t.next {
		c.position = position{node: t.node}
		if c.repeat(t, n) != t.want {
			return false
		}
	}
	c.position = position{node: n.id}
	waitsFor := n.behavior.waitsFor
	return waitsFor == nil || !c.askAbout(question{child: ownTest}, waitsFor)
}

// repeat makes one test of the plan of n.
func (c *Context) repeat(t *retest, n *node) bool {
	if owner := &c.tree.nodes[t.node]; owner.kind == controlKind && c.is(traced) {
		return c.retest(owner, owner.children[c.tree.childHolding(owner.id, n.id)], int(t.index), t.test)
	}
	return c.askAbout(question{child: ownTest}, t.test)
}
