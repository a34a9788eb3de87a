package tree

import (
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A control that wants another child must wait while an Uninterruptible runs under it. It asks again
// on every tick. In the tick in which that ends, its result goes up as usual, but nothing more may
// start under the waiting control: the cursor stops before the next node, and the control has its
// way in the next tick.

// A waitingControl is the outermost one that is waiting above the current node. It stops counting
// when its child ends, or the tick of its branch does.
type waitingControl struct {
	branch   *store.Branch
	instance uint32
	node     layout.NodeID
	endedIn  uint32 // the instance of the Uninterruptible that has ended
}

// mustWait reports whether the current control may not abort its running child yet.
func (c *Context) mustWait() (waits bool) {
	if !c.tree.MayResist || !c.tree.Nodes[c.node].IsAbove(c.branch.At) {
		return false
	}
	c.store.VisitRunning(c.instance(), c.branch, func(n store.RunningNode) {
		isUnder := n.Instance != c.instance() || n.ID > c.node
		waits = waits || isUnder && n.Tree.Nodes[n.ID].Data.IsUninterruptible
	})
	if waits {
		c.agent.WakeNow()
		if !c.is(controlWaits) {
			c.mode, c.waiting = c.mode|controlWaits, waitingControl{branch: c.branch, instance: c.instanceID, node: c.node}
			c.takeCare()
		}
	}
	return waits
}

// giveWay follows the end of an Uninterruptible's child.
func (c *Context) giveWay() {
	if c.is(controlWaits) {
		c.mode, c.waiting.endedIn = c.mode|givingWay, c.instanceID
	}
}

// givingWayBefore returns the entry of a node that may have to wait for the next tick.
func (k *assembler) givingWayBefore(id layout.NodeID, next *instruction) *instruction {
	return calling(id, func(c *Context) *instruction {
		if c.is(givingWay) && c.stopsBefore(id) {
			return yield
		}
		return next
	})
}

// stoppingWait returns the instruction that follows the end of a control's child.
func stoppingWait(control layout.NodeID, next *instruction) *instruction {
	return calling(control, func(c *Context) *instruction {
		if c.isWaiting(control) {
			c.stopWaiting()
		}
		return next
	})
}

// stopsBefore reports whether the tick of the branch ends before a node, and if so puts the cursor there.
func (c *Context) stopsBefore(id layout.NodeID) bool {
	isUnder := c.instanceID == c.waiting.endedIn
	if c.instanceID == c.waiting.instance {
		isUnder = c.tree.Nodes[c.waiting.node].IsAbove(id)
	}
	if !isUnder || c.branch.At >= id {
		return false
	}
	for flow := range c.tree.FlowsAbove(id) { // a node that has not started has no marks above it
		c.unmark(flow)
	}
	*c.branch, c.wake = store.Branch{At: id, Last: layout.Running, Flags: store.NotStarted}, 0
	c.mode &^= givingWay
	c.leaveBranch()
	return true
}

// isWaiting reports whether a control of the current tree is the one that is waiting.
func (c *Context) isWaiting(control layout.NodeID) bool {
	return c.is(controlWaits) && c.waiting.instance == c.instanceID && c.waiting.node == control
}

// leaveBranch follows a tick that leaves the current branch running.
func (c *Context) leaveBranch() {
	if c.waiting.branch == c.branch {
		c.stopWaiting()
	}
}

func (c *Context) stopWaiting() { c.mode &^= controlWaits | givingWay }
