package tree

import (
	"cmp"
	"maps"

	"github.com/yohamta/donburi"
)

// observers are the watches, profile and breakpoint of one world. They are its tracer.
type observers struct {
	worker *worker

	watches map[donburi.Entity]*watch
	onStart func(donburi.Entity, NodeRef)
	profile *profile // nil unless it is on

	ticks [][]*tracedTick // by worker, and level of nesting
}

// A tracedTick is what is known of the tick that one Context is serving.
type tracedTick struct {
	watch  *watch  // of its agent, if it has one
	aborts int     // how many are under way, one inside another
	cause  NodeRef // of the outermost
}

// changed follows a change to onStart or profile, which concern every agent.
func (o *observers) changed() { o.worker.tracesAll = o.profile != nil || o.onStart != nil }

func (o *observers) tickOf(c *Context) *tracedTick { return o.ticks[c.worker.number][c.level] }

func (o *observers) beginTick(c *Context) {
	for levels := &o.ticks[c.worker.number]; len(*levels) <= c.level; {
		*levels = append(*levels, new(tracedTick))
	}
	w := o.watches[c.agent.entity]
	*o.tickOf(c) = tracedTick{watch: w}
	if w != nil {
		w.tick++
		if w.behind {
			w.catchUp(c.agent)
		}
	}
}

func (o *observers) enter(c *Context, into, id, running nodeID) {
	if o.profile != nil {
		o.profile.charge(c.tree, c.tree.info[c.tree.topOf(id)].parent)
	}
	if !c.tree.holds(id, running) {
		o.start(c, into, id, running)
	}
	if o.profile != nil {
		o.profile.costsOf(c.tree)[id].Ticks++
	}
}

// start notes the start of id, after those of the flows above it, up to into, that
// do not already hold the running node.
func (o *observers) start(c *Context, into, id, running nodeID) {
	if parent := c.tree.info[id].parent; id > into && !c.tree.holds(parent, running) {
		o.start(c, into, parent, running)
	}
	if w := o.tickOf(c).watch; w != nil {
		w.started(refTo(c.tree, id))
	}
	if o.onStart != nil {
		c.position = position{node: id}
		o.onStart(c.agent.entity, refTo(c.tree, id))
		o.profile.charge(c.tree, 0)
		c.stopIfEnded()
	}
}

func (o *observers) result(c *Context, id nodeID, status Status) {
	if c.tree.nodes[id].kind != flowKind {
		o.profile.charge(c.tree, id)
	}
	if w := o.tickOf(c).watch; w != nil {
		w.returned(refTo(c.tree, id), status)
	}
}

// beginAbort finds the cause, unless this is part of a larger abort. It is the node
// spared, or the outermost control that has started along with that. If none is
// spared, it is the current node.
func (o *observers) beginAbort(c *Context, id, spared nodeID) {
	tick := o.tickOf(c)
	tick.aborts++
	if tick.aborts > 1 || c.is(migrating) {
		return
	}
	for above := c.tree.nodes[spared].control; above != 0 && !c.tree.holds(above, id); above = c.tree.nodes[above].control {
		spared = above
	}
	tick.cause = refTo(c.tree, cmp.Or(spared, c.node))
}

func (o *observers) aborted(c *Context, id nodeID) {
	if tick := o.tickOf(c); tick.watch != nil {
		tick.watch.aborted(refTo(c.tree, id), tick.cause)
	}
}

func (o *observers) endAbort(c *Context) { o.tickOf(c).aborts-- }

func (o *observers) logged(c *Context, line string) {
	if w := o.tickOf(c).watch; w != nil {
		w.flush()
		w.records.Add(Record{Time: c.now, Node: refTo(c.tree, c.node), Message: line})
	}
}

func (o *observers) swept(c *Context) {
	if w := o.tickOf(c).watch; w != nil {
		w.swept()
	}
}

// agentChanged brings any watch in line with an agent that it has not been following.
func (o *observers) agentChanged(a *agent) {
	w := o.watches[a.entity]
	a.set(watched, w != nil)
	if w == nil {
		return
	}
	w.behind = o.worker.isServing(a) // in the middle of a tick, what is running is not yet settled
	if !w.behind {
		w.catchUp(a)
	}
}

func (o *observers) entityRemoved(e donburi.Entity) { delete(o.watches, e) }

// treeReplaced lets go of replaced trees, so that a game which reloads often stays flat.
func (o *observers) treeReplaced(isReplaced func(*Tree) bool) {
	if o.profile != nil {
		maps.DeleteFunc(o.profile.costs, func(t *Tree, _ []Cost) bool { return isReplaced(t) })
	}
	for _, w := range o.watches {
		maps.DeleteFunc(w.nodes, func(n NodeRef, t *nodeTrace) bool { return t.status != Running && isReplaced(n.tree) })
	}
}
