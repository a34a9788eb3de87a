package tree

// While an agent is traced, the engine climbs through flows instead of jumping,
// and tells this file of every start and end. Nobody else pays for that.

import (
	"cmp"
	"time"
)

// traceTick comes before all else in a tick or a halt.
func (c *Context) traceTick() {
	if c.watch, c.aborting = c.runner.watches[c.agent.entity], false; c.watch != nil {
		if c.watch.tick++; c.watch.behind {
			c.watch.catchUp(c.agent)
		}
	}
}

// traceEnter comes before the tick of the atom id, which the branch b, whose top
// is root, has reached by way of the subtree at into.
func (c *Context) traceEnter(root, into, id nodeID, b *branch) {
	c.charge(c.tree.info[root].parent)
	if id != b.at {
		c.traceStart(into, id, b.at)
	}
	if c.runner.costs != nil {
		c.runner.costsOf(c.tree)[id].Ticks++
	}
}

// traceStart notes the start of id, after those of the flows above it, up to
// into, that do not already hold the running atom.
func (c *Context) traceStart(into, id, running nodeID) {
	if parent := c.tree.info[id].parent; id > into && !c.tree.holds(parent, running) {
		c.traceStart(into, parent, running)
	}
	if c.watch != nil {
		c.watch.started(c.place(id))
	}
	if onStart := c.runner.onStart; onStart != nil {
		c.position = position{node: id}
		onStart(c.agent.entity, c.place(id))
		c.charge(0)
		c.stopIfEnded()
	}
}

// traceResult follows the tick of an atom, or the end of a flow.
func (c *Context) traceResult(id nodeID, status Status) {
	if c.tree.nodes[id].kind != flowKind {
		c.charge(id)
	}
	if c.watch != nil {
		c.watch.returned(c.place(id), status)
	}
}

// traceAbort is Context.abort for a traced agent. The cause is the node spared,
// or else the current one, unless this is part of a larger abort.
func (c *Context) traceAbort(b *branch, spared nodeID) {
	id, outermost := b.at, !c.aborting
	if outermost {
		c.cause, c.aborting = c.place(cmp.Or(spared, c.node)), true
	}
	c.abortNodes(b, spared)
	if c.watch != nil {
		c.watch.aborted(c.place(id), c.cause)
		for flow := range c.tree.flowsAbove(id) {
			if !c.tree.holds(flow, spared) {
				c.watch.aborted(c.place(flow), c.cause)
			}
		}
	}
	c.aborting = !outermost
}

// charge puts the time since the last call down to a node, if there is one.
func (c *Context) charge(id nodeID) {
	r := c.runner
	if r.costs == nil {
		return
	}
	now := time.Since(r.epoch) // only ever measured, never acted on
	if id != 0 {
		r.costsOf(c.tree)[id].Time += now - r.charged
	}
	r.charged = now
}

func (c *Context) place(id nodeID) NodeRef { return refTo(c.tree, id) }
