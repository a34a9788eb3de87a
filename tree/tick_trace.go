package tree

import "github.com/yohamta/donburi"

// A tracer is told what traced agents do. It is all that the engine knows of
// watches, traces, profiles and breakpoints. A traced tick visits every parent instead of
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

	// wantsReads reports whether read, beginTest and answered are of any use in this tick. The
	// last two surround a test that belongs to the node id.
	wantsReads(c *Context) bool
	read(c *Context, name string, value any)
	beginTest(c *Context)
	answered(c *Context, id nodeID, name string, answer any)

	// eventsArrived says that this tick has events.
	eventsArrived(c *Context)

	// faulted gives an error of the current node, which will go to OnError.
	faulted(c *Context, err error)

	// swept follows the end of a run that was interrupted inside a hook. at was the current node.
	swept(c *Context, at NodeRef)

	// agentChanged says that a has joined, got a new tree, or been restored or migrated.
	agentChanged(a *agent)

	// treeReplaced says that there is one more tree of which isReplaced is true.
	treeReplaced(isReplaced func(*Tree) bool)

	// entityRemoved says that e is gone for good.
	entityRemoved(e donburi.Entity)
}
