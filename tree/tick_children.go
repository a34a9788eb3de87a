package tree

import (
	"errors"
	"fmt"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A stateful node with children, such as Parallel or a user's Composite, ticks them
// itself. Each is the top of a branch, whose cursor lies in the node's block.

var (
	errTickInTerminate = errors.New("cannot tick a child in OnTerminate")
	errTickInBuiltIn   = errors.New("cannot tick a child of a built-in node")
	errAbortInTest     = errors.New("cannot abort a child from inside its condition; return false instead")
)

// Children returns how many children the current node has.
func (c *Context) Children() int { return len(c.tree.Nodes[c.node].Children) }

// TickChild ticks the current node's child i, counted from 0, and returns its status. It starts a new run of
// the child unless that is running. It is for the hooks of a [Composite] or a [Decorator], other than
// OnTerminate. Any other use, or an i out of range, aborts the agent with an error.
func (c *Context) TickChild(i int) Status {
	c.stopIfEnded()
	defer c.endOnPanic()
	switch {
	case c.canReachChild(i):
	case c.tree.Nodes[c.node].Kind == layout.StatefulKind:
		c.Fail(errTickInTerminate)
	default:
		c.Fail(errTickInBuiltIn)
	}
	child := c.child(i)
	if len(c.arrived) > 0 || Time(c.agent.Due) <= c.now { // a second tick in one frame must see its events and deadlines too
		child.branch.Flags |= store.VisitParents
	}
	return c.tickChild(child)
}

// AbortChild aborts the current node's child i, if that is running.
func (c *Context) AbortChild(i int) {
	c.stopIfEnded()
	defer c.endOnPanic()
	switch n := &c.tree.Nodes[c.node]; {
	case c.canReachChild(i):
		c.abortChild(c.child(i))
	case !c.isInControl() || !c.tree.Holds(n.Children[i], c.branch.At):
	case behaviorOf(c.tree, n.ID).control.polling == noPolling || behaviorOf(c.tree, n.ID).control.tests != nil:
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
	case c.tree.Nodes[c.node].IsAbove(c.branch.At):
		return Running
	}
	return c.childResult
}

// isInControl reports whether the hook is a function that a step of a built-in parent has called, such as a
// Service's function.
func (c *Context) isInControl() bool {
	return c.tree.Nodes[c.node].Kind == layout.ControlKind && c.ending == 0 && !c.is(ended)
}

// canReachChild reports whether the current node is stateful, and not yet ending. It is a fault if the node has
// no child i.
func (c *Context) canReachChild(i int) bool {
	if n := c.Children(); uint(i) >= uint(n) {
		c.Fail(fmt.Errorf("has no child %d: it has %d, counted from 0", i, n))
	}
	return c.block != 0 && c.tree.Nodes[c.node].Kind == layout.StatefulKind
}

// A childBranch is one child of a stateful node, and its state.
type childBranch struct {
	top    layout.NodeID
	branch *store.Branch
}

// child returns child i of the current node. A node that runs one child at a time
// has one branch for them all, and must end each before it ticks another.
func (c *Context) child(i int) childBranch {
	n := &c.tree.Nodes[c.node]
	branches := store.BranchesIn(n.Data, c.heap.Pointer(c.block))
	return childBranch{n.Children[i], &branches[min(i, len(branches)-1)]}
}

// status returns what the child last returned.
func (child childBranch) status() Status { return Status(child.branch.Last) }

func (child childBranch) isRunning() bool { return child.branch.At != 0 }

// A parentState is the part of a Context that a child's tick changes, and that the parent needs back.
type parentState struct {
	position
	branch    *store.Branch
	resumedAt layout.NodeID
}

func (c *Context) saveParent() parentState { return parentState{c.position, c.branch, c.resumedAt} }

func (c *Context) restoreParent(w parentState) {
	c.position, c.branch, c.resumedAt = w.position, w.branch, w.resumedAt
}

func (c *Context) tickChild(child childBranch) Status {
	parent := c.saveParent()
	c.branch = child.branch
	status := c.run(child.top)
	c.restoreParent(parent)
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
