package tree

import "github.com/yohamta/donburi"

// A tracer is told what traced agents do. It is all that the engine knows of
// watches, profiles and breakpoints. A traced tick visits every parent instead of
// jumping past it; nobody else pays for that.
type tracer interface {
	// beginTick comes before all else in a tick, or in an abort from outside.
	beginTick(c *Context)

	// enter comes before the tick of the node id, which has been reached by way of the
	// subtree at into. running is the cursor of its branch.
	enter(c *Context, into, id, running nodeID)

	// result follows the tick of a node, or the end of a flow.
	result(c *Context, id nodeID, status Status)

	// beginAbort and endAbort surround a call of abortFrom. In between, aborted follows
	// the end of each node.
	beginAbort(c *Context, id, spared nodeID)
	aborted(c *Context, id nodeID)
	endAbort(c *Context)

	// logged gives the line of a Log node, which is the current one.
	logged(c *Context, line string)

	// swept follows the end of a run that was interrupted inside a hook.
	swept(c *Context)

	// agentChanged says that a has joined, got a new tree or been restored.
	agentChanged(a *agent)

	// treeReplaced says that there is one more tree of which isReplaced is true.
	treeReplaced(isReplaced func(*Tree) bool)

	// entityRemoved says that e is gone for good.
	entityRemoved(e donburi.Entity)
}
