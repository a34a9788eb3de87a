package tree

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A control that wants another child must wait while an Uninterruptible runs under it. It asks again on every
// tick. In the tick in which the Uninterruptible ends, its result goes up as usual, but nothing more may start
// under the waiting control: the cursor stops before the next node, and the control changes child in the next
// tick. Nor may another Uninterruptible start meanwhile, or the wait might never end.

// waits say which controls have had to wait in this tick.
type waits struct {
	// The outermost control that is waiting above the current node. It stops counting when its child
	// ends, or the tick of its branch does.
	outermost controlID
	branch    *store.Branch
	endedIn   uint32 // the instance of the Uninterruptible that has ended

	all              []controlID // every control that has waited since outermost began to
	endsWait         bool        // whether the control whose child has just ended was waiting
	graftIsUnderWait bool        // whether the current graft is under a waiting control, and so may start no Uninterruptible
}

type controlID struct {
	instance uint32
	node     layout.NodeID
}

// mustWait reports whether an Uninterruptible keeps the current control from aborting its running child. If so,
// it records the wait, and keeps the agent awake.
func (c *Context) mustWait() (waits bool) {
	if n := &c.tree.Nodes[c.node]; !n.MayHaveUninterruptible || c.is(rechecking) || !n.IsAbove(c.branch.At) {
		return false
	}
	c.store.VisitRunning(c.instance(), c.branch, func(n store.RunningNode) {
		isUnder := n.Instance != c.instance() || n.ID > c.node
		waits = waits || isUnder && n.Tree.Nodes[n.ID].Data.IsUninterruptible
	})
	if waits {
		c.agent.WakeNow()
		if !c.is(controlWaits) {
			c.waits.outermost, c.waits.branch, c.waits.all, c.waits.graftIsUnderWait = controlID{c.instanceID, c.node}, c.branch, c.waits.all[:0], false
			c.mode |= controlWaits
			c.useCarefulProgram()
		}
		c.waits.all = append(c.waits.all, controlID{c.instanceID, c.node})
	}
	return waits
}

// giveWay is called when an Uninterruptible's child has ended. If a control was waiting, nothing more may start
// under it in this tick.
func (c *Context) giveWay() {
	if c.is(controlWaits) {
		c.mode, c.waits.endedIn = c.mode|givingWay, c.instanceID
	}
}

// givingWayBefore wraps a node's entry, so that the node starts in the next tick if a waiting control forbids
// it now.
func (k *assembler) givingWayBefore(id layout.NodeID, next *instruction) *instruction {
	isUninterruptible := k.nodes[id].Data.IsUninterruptible
	return calling(id, func(c *Context) *instruction {
		if (c.is(givingWay) && c.isGivingWay(id) || isUninterruptible && c.isUnderWaitingControl(id)) && c.stopsBefore(id) {
			return yield
		}
		return next
	})
}

// stoppingWait returns an instruction for the end of a control's child. It ends any wait of the control, and
// goes to next.
func stoppingWait(control layout.NodeID, next *instruction) *instruction {
	return calling(control, func(c *Context) *instruction {
		if c.waits.endsWait = c.hasWaited(control); c.isWaiting(control) {
			c.stopWaiting()
		}
		return next
	})
}

// isGivingWay reports whether a node is under the waiting control, after an Uninterruptible has ended.
func (c *Context) isGivingWay(id layout.NodeID) bool {
	if waiting := c.waits.outermost; c.instanceID == waiting.instance {
		return c.tree.Nodes[waiting.node].IsAbove(id)
	}
	return c.instanceID == c.waits.endedIn
}

// isUnderWaitingControl reports whether a node is under a waiting control, with no Uninterruptible between them.
func (c *Context) isUnderWaitingControl(id layout.NodeID) bool {
	if !c.is(controlWaits) {
		return false
	}
	for id = c.tree.Nodes[id].Parent; id != 0; id = c.tree.Nodes[id].Parent {
		if c.tree.Nodes[id].Data.IsUninterruptible {
			return false
		}
		if c.hasWaited(id) {
			return true
		}
	}
	return c.waits.graftIsUnderWait
}

// hasWaited reports whether a control of the current tree has had to wait in this tick.
func (c *Context) hasWaited(control layout.NodeID) bool {
	return c.is(controlWaits) && slices.Contains(c.waits.all, controlID{c.instanceID, control})
}

// stopsBefore reports whether the tick of the branch can end before a node, and if so puts the cursor there.
func (c *Context) stopsBefore(id layout.NodeID) bool {
	if c.branch.At >= id {
		return false
	}
	for flow := range c.tree.FlowsAbove(id) { // a node that has not started has no marks above it
		c.unmark(flow)
	}
	c.mode &^= givingWay
	c.yieldBefore(id)
	return true
}

// isWaiting reports whether a control of the current tree is the outermost waiting control.
func (c *Context) isWaiting(control layout.NodeID) bool {
	return c.is(controlWaits) && c.waits.outermost == controlID{c.instanceID, control}
}

// leaveBranch is called when a tick leaves the current branch running. It ends the wait of a control in that
// branch.
func (c *Context) leaveBranch() {
	if c.waits.branch == c.branch {
		c.stopWaiting()
	}
}

func (c *Context) stopWaiting() { c.mode &^= controlWaits | givingWay }
