package tree

import (
	"errors"
	"fmt"
)

var errTickInTerminate = errors.New("cannot tick a child in OnTerminate")

// Children returns how many children the current node has.
func (c *Context) Children() int { return len(c.tree.info[c.node].children) }

// TickChild ticks the current node's child i, counted from 0, and returns its
// status. It starts a new run of the child unless that is running.
func (c *Context) TickChild(i int) Status {
	c.stopIfEnded()
	if c.tree.info[c.node].behavior.custom {
		defer c.endOnPanic()
	}
	child, b := c.child(i)
	if b == nil {
		c.Fail(errTickInTerminate)
	}
	caller := c.position
	if b.at != 0 && !c.tree.holds(child, b.at) {
		c.abort(b, child) // a sibling that shares the branch gives way
	}
	status := c.run(child, b)
	c.position = caller
	return status
}

// AbortChild aborts the current node's child i, if that is running.
func (c *Context) AbortChild(i int) {
	c.stopIfEnded()
	if c.tree.info[c.node].behavior.custom {
		defer c.endOnPanic()
	}
	if child, b := c.child(i); b != nil && c.tree.holds(child, b.at) {
		caller := c.position
		c.abort(b, 0)
		c.position = caller
	}
}

// ChildStatus returns the last status of the current node's child i in this
// run of the node: Idle until the child's first tick, and in OnTerminate.
func (c *Context) ChildStatus(i int) Status {
	if _, b := c.child(i); b != nil {
		return b.last
	}
	return Idle
}

// child returns child i and its branch, which is nil in OnTerminate. A node
// that runs one child at a time has one branch for them all.
func (c *Context) child(i int) (nodeID, *branch) {
	info := &c.tree.info[c.node]
	if uint(i) >= uint(len(info.children)) {
		c.Fail(fmt.Errorf("has no child %d: it has %d, counted from 0", i, len(info.children)))
	}
	if c.block == 0 {
		return info.children[i], nil
	}
	branches := info.behavior.branchesIn(c.heap.Pointer(c.block))
	return info.children[i], &branches[min(i, len(branches)-1)]
}

func (c *Context) isRunning(i int) bool {
	child, b := c.child(i)
	return c.tree.holds(child, b.at)
}

// relay ticks child i of a node that has nothing to do while that child runs.
func (c *Context) relay(i int) Status {
	c.WakeAt(Never)
	return c.TickChild(i)
}
