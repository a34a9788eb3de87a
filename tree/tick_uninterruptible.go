package tree

// A control that wants another child must wait while an Uninterruptible runs under it. It asks again
// on every tick. In the tick in which that ends, its result goes up as usual, but nothing more may
// start under the waiting control: the cursor stops before the next node, and the control has its
// way in the next tick.

// A waitingControl is the outermost one that is waiting above the current node. It stops counting
// when its child ends, or the tick of its branch does.
type waitingControl struct {
	branch   *branch
	instance uint32
	node     nodeID
	endedIn  uint32 // the instance of the Uninterruptible that has ended
}

// mustWait reports whether the current control may not abort its running child yet.
func (c *Context) mustWait() (waits bool) {
	if !c.tree.mayResist || !c.tree.nodes[c.node].isAbove(c.branch.at) {
		return false
	}
	c.store.visitRunning(c.instance, c.branch, func(n runningNode) {
		isUnder := n.instance != c.instance || n.id > c.node
		waits = waits || isUnder && n.tree.nodes[n.id].behavior.isUninterruptible
	})
	if waits {
		c.agent.wakeNow()
		if !c.is(controlWaits) {
			c.mode, c.waiting = c.mode|controlWaits, waitingControl{branch: c.branch, instance: c.id, node: c.node}
		}
	}
	return waits
}

// giveWay follows the end of an Uninterruptible's child.
func (c *Context) giveWay() {
	if c.is(controlWaits) {
		c.mode, c.waiting.endedIn = c.mode|givingWay, c.id
	}
}

// stopsBefore reports whether the tick of a branch ends before the node n, and if so puts the cursor there.
func (c *Context) stopsBefore(n *node, b *branch) bool {
	isUnder := c.id == c.waiting.endedIn
	if c.id == c.waiting.instance {
		isUnder = c.tree.nodes[c.waiting.node].isAbove(n.id)
	}
	if !isUnder || b.at >= n.id {
		return false
	}
	for flow := range c.tree.flowsAbove(n.id) { // a node that has not started has no marks above it
		c.setMark(flow, false)
	}
	*b, c.wake = branch{at: n.id, last: Running, flags: notStarted}, 0
	c.mode &^= givingWay
	c.leaveBranch(b)
	return true
}

// isWaiting reports whether a control of the current tree is the one that is waiting.
func (c *Context) isWaiting(control nodeID) bool {
	return c.is(controlWaits) && c.waiting.instance == c.id && c.waiting.node == control
}

// leaveBranch follows a tick that leaves the branch b running.
func (c *Context) leaveBranch(b *branch) {
	if c.waiting.branch == b {
		c.stopWaiting()
	}
}

func (c *Context) stopWaiting() { c.mode &^= controlWaits | givingWay }
