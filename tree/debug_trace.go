package tree

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// observers are the watches, traces, profile and breakpoint of one world. They are its tracer.
type observers struct {
	worker *worker

	watches  map[donburi.Entity]*watch
	traces   map[donburi.Entity][]*Trace
	searches []*Trace // those of TraceFirst that have no agent yet
	onStart  func(donburi.Entity, NodeRef)
	profile  *profile // nil unless it is on

	ageKeepers int           // see KeepAges
	surveyed   []RunningNode // spare room for Survey

	ticks [][]*tracedTick // by worker, and level of nesting
}

// A tracedTick is what is known of the tick that one Context is serving.
type tracedTick struct {
	watch  *watch  // of its agent, if it has one
	aborts int     // how many are under way, one inside another
	cause  NodeRef // of the outermost

	traces     []*Trace
	isSearched bool         // whether there were searches when it began,
	steps      []TraceStep  // for which it keeps these
	reads      []NamedValue // since the current test or node began
	running    []NodeRef    // each before those under it
	faulty     NodeRef      // the node of the latest fault
}

func (t *tracedTick) wantsSteps() bool { return t.isSearched || t.traces != nil }

func (t *tracedTick) takeReads() (reads []NamedValue) {
	reads, t.reads = append(reads, t.reads...), t.reads[:0]
	return reads
}

// changed follows a change to onStart, profile or searches, which concern every agent.
func (o *observers) changed() {
	o.worker.tracesAll = o.profile != nil || o.onStart != nil || len(o.searches) > 0
}

func (o *observers) follows(e donburi.Entity) bool { return o.watches[e] != nil || o.traces[e] != nil }

func (o *observers) tickOf(c *Context) *tracedTick { return o.ticks[c.worker.number][c.level] }

func (o *observers) beginTick(c *Context) {
	for levels := &o.ticks[c.worker.number]; len(*levels) <= c.level; {
		*levels = append(*levels, new(tracedTick))
	}
	tick := o.tickOf(c)
	*tick = tracedTick{isSearched: len(o.searches) > 0, steps: tick.steps[:0], reads: tick.reads[:0], running: tick.running[:0]}
	if c.agent.is(watched) {
		tick.watch, tick.traces = o.watches[c.agent.entity], o.traces[c.agent.entity]
	}
	if w := tick.watch; w != nil {
		w.tick++
		if w.behind {
			w.catchUp(c.agent)
		}
	}
	if tick.wantsSteps() {
		o.worker.store.visitRunning(c.agent.own(), &c.agent.root, tick.addRunning)
	}
}

// addRunning adds a node, after the flows between it and its control.
func (t *tracedTick) addRunning(n runningNode) {
	at := len(t.running)
	t.running = append(t.running, refTo(n.tree, n.id))
	for flow := range n.tree.flowsAbove(n.id) {
		t.running = slices.Insert(t.running, at, refTo(n.tree, flow))
	}
}

func (o *observers) enter(c *Context, into, id, running nodeID) {
	if o.profile != nil {
		o.profile.charge(c.tree, c.tree.info[c.tree.topOf(id)].parent)
	}
	if !c.tree.holds(id, running) {
		o.start(c, into, id, running)
	}
	o.beginTest(c)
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
	if o.tickOf(c).wantsSteps() {
		o.addStep(c, TraceStep{Kind: NodeStarted, Node: refTo(c.tree, id)})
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
	tick := o.tickOf(c)
	if tick.watch != nil {
		tick.watch.returned(refTo(c.tree, id), status)
	}
	if status != Running && tick.wantsSteps() {
		o.addStep(c, TraceStep{Kind: NodeEnded, Node: refTo(c.tree, id), Status: status, Reads: tick.takeReads()})
	}
	tick.reads = tick.reads[:0]
}

// maxReads bounds what is kept of a node that reads a great deal.
const maxReads = 32

func (o *observers) wantsReads(c *Context) bool { return o.tickOf(c).wantsSteps() }

func (o *observers) read(c *Context, name string, v any) {
	tick := o.tickOf(c)
	if len(tick.reads) == maxReads || slices.ContainsFunc(tick.reads, func(other NamedValue) bool { return other.Name == name }) {
		return
	}
	if kind := reflect.ValueOf(v).Kind(); kind > reflect.Complex128 && kind != reflect.String { // it may have slices or maps
		v = value.CopyIfSmall(reflect.ValueOf(v)).Interface()
	}
	tick.reads = append(tick.reads, NamedValue{name, v})
}

func (o *observers) beginTest(c *Context) {
	tick := o.tickOf(c)
	tick.reads = tick.reads[:0]
}

func (o *observers) answered(c *Context, id nodeID, name string, answer any) {
	o.addStep(c, TraceStep{Kind: TestAnswered, Node: refTo(c.tree, id), Name: name, Value: answer, Reads: o.tickOf(c).takeReads()})
}

func (o *observers) eventsArrived(c *Context) {
	for place := uint8(0); place < c.arrived && o.tickOf(c).wantsSteps(); place++ {
		e, payload := c.eventAt(place)
		o.addStep(c, TraceStep{Kind: EventArrived, Name: e.name, Value: copyOf(e.typ, payload)})
	}
}

func (o *observers) faulted(c *Context, err error) {
	tick := o.tickOf(c)
	tick.faulty = refTo(c.tree, c.node)
	o.addStep(c, TraceStep{Kind: FaultReported, Node: tick.faulty, Value: err, Reads: tick.takeReads()})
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
	tick := o.tickOf(c)
	if tick.watch != nil {
		tick.watch.aborted(refTo(c.tree, id), tick.cause)
	}
	o.addStep(c, TraceStep{Kind: NodeEnded, Node: refTo(c.tree, id), Status: Aborted, By: tick.cause})
	tick.reads = tick.reads[:0]
}

func (o *observers) endAbort(c *Context) { o.tickOf(c).aborts-- }

func (o *observers) logged(c *Context, line string) {
	if w := o.tickOf(c).watch; w != nil {
		w.flush()
		w.records.Add(Record{Time: c.now, Node: refTo(c.tree, c.node), Message: line})
	}
	o.addStep(c, TraceStep{Kind: MessageLogged, Node: refTo(c.tree, c.node), Value: line})
}

func (o *observers) swept(c *Context, at NodeRef) {
	tick := o.tickOf(c)
	if tick.watch != nil {
		tick.watch.swept()
	}
	if !slices.Contains(tick.running, at) { // the position is left over from another run
		at = NodeRef{}
	}
	cause := cmp.Or(tick.faulty, at)
	for len(tick.running) > 0 { // each step takes its node off the list
		o.addStep(c, TraceStep{Kind: NodeEnded, Node: tick.running[len(tick.running)-1], Status: Aborted, By: cause})
	}
}

func (o *observers) agentChanged(a *agent) {
	if st := o.worker.store; st.keepsStarts() {
		o.worker.writeStarts()
		st.resetStarts(a, o.worker.clock.now)
	}
	o.updateWatch(a)
}

// updateWatch brings any watch in line with an agent that it has not been following.
func (o *observers) updateWatch(a *agent) {
	w := o.watches[a.entity]
	a.set(watched, o.follows(a.entity))
	if w == nil {
		return
	}
	w.behind = o.worker.isServing(a) // in the middle of a tick, what is running is not yet settled
	if !w.behind {
		w.catchUp(a)
	}
}

func (o *observers) entityRemoved(e donburi.Entity) {
	delete(o.watches, e)
	delete(o.traces, e)
}

// treeReplaced lets go of replaced trees, so that a game which reloads often stays flat.
func (o *observers) treeReplaced(isReplaced func(*Tree) bool) {
	if o.profile != nil {
		maps.DeleteFunc(o.profile.costs, func(t *Tree, _ []Cost) bool { return isReplaced(t) })
	}
	for _, w := range o.watches {
		maps.DeleteFunc(w.nodes, func(n NodeRef, t *nodeTrace) bool { return t.status != Running && isReplaced(n.tree) })
	}
}
