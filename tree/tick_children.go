package tree

import (
	"errors"
	"fmt"
)

// A stateful node with children, such as Parallel or a user's Composite, ticks them
// itself. Each is the top of a branch, whose cursor lies in the node's block.

var (
	errTickInTerminate = errors.New("cannot tick a child in OnTerminate")
	errTickInBuiltIn   = errors.New("cannot tick a child of a built-in node")
	errAbortInTest     = errors.New("cannot abort a child from inside its condition; return false instead")
)

// Children returns how many children the current node has.
func (c *Context) Children() int { return len(c.tree.nodes[c.node].children) }

// TickChild ticks the current node's child i, counted from 0, and returns its
// status. It starts a new run of the child unless that is running.
func (c *Context) TickChild(i int) Status {
	c.stopIfEnded()
	defer c.endOnPanic()
	switch {
	case c.canReachChild(i):
	case c.tree.nodes[c.node].kind == statefulKind:
		c.Fail(errTickInTerminate)
	default:
		c.Fail(errTickInBuiltIn)
	}
	child := c.child(i)
	if c.arrived > 0 || c.agent.due <= c.now { // a second tick in one frame must see its events and deadlines too
		child.branch.flags |= visitParents
	}
	return c.tickChild(child)
}

// AbortChild aborts the current node's child i, if that is running.
func (c *Context) AbortChild(i int) {
	c.stopIfEnded()
	defer c.endOnPanic()
	switch n := &c.tree.nodes[c.node]; {
	case c.canReachChild(i):
		c.abortChild(c.child(i))
	case !c.isInControl() || !c.tree.holds(n.children[i], c.branch.at):
	case n.behavior.control.polling == noPolling || n.behavior.control.tests != nil:
		c.Fail(errAbortInTest)
	default:
		c.abortRunningChild()
	}
}

// ChildStatus returns the last status of the current node's child i in this
// run of the node: Idle until the child's first tick, and in OnTerminate.
func (c *Context) ChildStatus(i int) Status {
	switch {
	case c.canReachChild(i):
		return c.child(i).status()
	case !c.isInControl():
		return Idle
	case c.tree.nodes[c.node].isAbove(c.branch.at):
		return Running
	}
	return c.childResult
}

// isInControl reports whether the hook is a function that a step of a built-in parent has
// called, such as that of a Service.
func (c *Context) isInControl() bool {
	return c.tree.nodes[c.node].kind == controlKind && c.ending == 0 && !c.is(ended)
}

// canReachChild reports whether the current node is stateful, and not yet ending. If it
// has no such child at all, that is a fault.
func (c *Context) canReachChild(i int) bool {
	if n := c.Children(); uint(i) >= uint(n) {
		c.Fail(fmt.Errorf("has no child %d: it has %d, counted from 0", i, n))
	}
	return c.block != 0 && c.tree.nodes[c.node].kind == statefulKind
}

// A childBranch is one child of a stateful node, and its state.
type childBranch struct {
	top    nodeID
	branch *branch
}

// child returns child i of the current node. A node that runs one child at a time
// has one branch for them all, and must end each before it ticks another.
func (c *Context) child(i int) childBranch {
	n := &c.tree.nodes[c.node]
	branches := n.behavior.branchesIn(c.heap.Pointer(c.block))
	return childBranch{n.children[i], &branches[min(i, len(branches)-1)]}
}

// status returns what the child last returned.
func (child childBranch) status() Status { return child.branch.last }

func (child childBranch) isRunning() bool { return child.branch.at != 0 }

func (c *Context) tickChild(child childBranch) Status {
	caller, resumedAt := c.position, c.resumedAt
	status := c.run(child.top, child.branch)
	c.position, c.resumedAt = caller, resumedAt
	return status
}

func (c *Context) abortChild(child childBranch) {
	if child.isRunning() {
		caller := c.position
		c.abort(child.branch, 0)
		c.position = caller
	}
}

// tickAndWait ticks a child of a node that has nothing to do while that child runs.
func (c *Context) tickAndWait(child childBranch) Status {
	c.WakeAt(Never)
	return c.tickChild(child)
}
