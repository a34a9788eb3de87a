package tree

import (
	"math/rand/v2"
	"slices"
	"time"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/column"
)

// Hooks nest: one that removes an entity runs that entity's OnTerminate hooks.
// Each level of nesting has a Context of its own, and is a barrier to panics.

// A clock is the game time of one world.
type clock struct {
	now   Time
	step  time.Duration // the length of the latest frame
	frame uint64
}

// A worker ticks agents, one at a time.
type worker struct {
	number int // among those of its world
	store  *store
	clock  *clock

	tracer    tracer
	tracesAll bool // whether every agent is traced, and not only the watched

	// makeRoom and explain are for an error from the store: see world_room.go.
	makeRoom func(error) bool
	explain  func(error) error

	entryOf func(donburi.Entity) *donburi.Entry // of a live entity

	newContext func() *Context
	contexts   []*Context // by level of nesting
	depth      int        // how many are in use

	columns []*column.Column // by the id of the component type
	stored  []eventTarget    // see storeEvents
	starts  []pendingStart

	next  uint32 // the place in the roster of the next agent that it will give a turn
	ticks int    // in this frame

	pending pendingEffects

	// writeQueue, if not nil, takes the writes to shared variables, and the worker may only read those.
	writeQueue interface {
		writeLater(v *variable, group uint32) unsafe.Pointer
	}
}

// pendingEffects are what has to wait until no hook is running.
type pendingEffects struct {
	any bool // whether there may be some

	frees   []pendingFree
	changes []worldChange
	errors  []error
}

// A pendingFree is memory that a hook of its agent may still be using: a block, the
// instance of a graft, or else all that the agent has.
type pendingFree struct {
	agent *agent
	block alloc.Handle
	graft instance
}

func (w *worker) freeLater(f pendingFree) {
	w.pending.frees, w.pending.any = append(w.pending.frees, f), true
}

// A worldChange is a function that an entity has deferred or, if that is nil, its despawning.
type worldChange struct {
	entity donburi.Entity
	do     func(donburi.World)
}

func (w *worker) changeLater(change worldChange) {
	w.pending.changes, w.pending.any = append(w.pending.changes, change), true
}

// report queues an error, so that OnError is never called inside a hook.
func (w *worker) report(err error) {
	w.pending.errors, w.pending.any = append(w.pending.errors, err), true
}

// inHook reports whether any hook is running.
func (w *worker) inHook() bool { return w.depth > 0 }

// isServing reports whether one of a's hooks is running.
func (w *worker) isServing(a *agent) bool {
	return slices.ContainsFunc(w.contexts[:w.depth], func(c *Context) bool { return c.agent == a })
}

// arrivedAt returns how many of a's queued events belong to a tick that is under way.
func (w *worker) arrivedAt(a *agent) (arrived uint8) {
	for _, c := range w.contexts[:w.depth] {
		if c.agent == a {
			arrived = max(arrived, c.arrived)
		}
	}
	return arrived
}

// enter opens a level. Defer its leave.
func (w *worker) enter() *Context {
	if w.depth == len(w.contexts) {
		c := w.newContext()
		c.worker, c.store, c.level, c.rand = w, w.store, w.depth, rand.New(agentSource{c})
		w.contexts = append(w.contexts, c)
	}
	c := w.contexts[w.depth]
	c.heap, c.now, c.step = w.store.heap, w.clock.now, w.clock.step
	w.depth++
	return c
}

// serve points c at the top of an agent's tree. If it then needsSlowSetup, slowSetup
// must follow. They are separate so that the usual case is inlined.
func (c *Context) serve(a *agent, delta time.Duration) {
	c.agent, c.instance, c.delta, c.mode, c.componentType = a, a.own(), delta, 0, nil
	c.recent.block = 0
}

func (c *Context) needsSlowSetup(a *agent) bool {
	return a.marks > 0 || a.is(watched) || c.worker.tracesAll || a.entry.Entity() != a.entity
}

func (c *Context) slowSetup() {
	a := c.agent
	if a.marks > 0 {
		c.mode |= marked
	}
	if a.is(watched) || c.worker.tracesAll {
		c.mode |= traced
		c.worker.tracer.beginTick(c)
	}
	if a.entry.Entity() != a.entity {
		a.entry = c.worker.entryOf(a.entity) // mends what a World.Entry(stale) has done
	}
}

// beginDueTick prepares the tick of an agent whose due time has come. The tick visits
// every running control, and those with a deadline set due anew.
func (c *Context) beginDueTick() {
	a := c.agent
	a.due, a.flags = Never, a.flags&^(asleep|needsRecheck)
	a.root.flags |= visitParents
	if a.queued > 0 {
		c.deliverEvents()
	}
}

// leave closes a level, and ends its agent's run if that was interrupted.
func (c *Context) leave() {
	c.recovered(recover())
	if c.ending != 0 {
		c.worker.freeLater(pendingFree{agent: c.agent, block: c.ending})
		c.ending = 0
	}
	if c.is(ended) {
		c.sweep()
	}
	if c.arrived > 0 {
		c.dropEvents()
	}
	c.worker.writeStarts()
	c.agent, c.mode = nil, 0
	c.worker.depth--
}

// interrupt ends the run of an agent that is inside a hook, as soon as that
// returns. It reports whether the agent was.
func (w *worker) interrupt(a *agent) (inHook bool) {
	for _, c := range w.contexts[:w.depth] {
		if c.agent == a {
			c.mode |= ended
			inHook = true
		}
	}
	return inHook
}

// recheck is Context.recheck, on a level of its own.
func (w *worker) recheck(a *agent) {
	c := w.enter()
	defer c.leave()
	c.serveSlowly(a)
	c.recheck()
}

// serveSlowly is serve for anything but a tick.
func (c *Context) serveSlowly(a *agent) {
	c.serve(a, c.step)
	c.slowSetup()
}

// halt aborts the run of an agent that has one, on a level of its own.
func (w *worker) halt(a *agent) {
	inHook := w.interrupt(a)
	c := w.enter()
	defer c.leave()
	c.serveSlowly(a)
	if inHook {
		c.mode |= ended // so leave sweeps
		return
	}
	c.position = position{}
	c.abort(&a.root, 0)
	a.wakeNow()
}
