package tree

import (
	"math/rand/v2"
	"slices"
	"time"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/column"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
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
	store *store.Store
	clock *clock

	observers *observers
	counts    *outcomeCounts // nil unless outcomes are counted
	tracesAll bool           // whether every agent is traced, and not only the watched

	// makeRoom and explain are for an error from the store: see world_room.go.
	makeRoom      func(error) bool
	explainNoRoom func(error) error

	entryOf func(donburi.Entity) *donburi.Entry // of a live entity

	newContext func() *Context
	contexts   []*Context // by level of nesting
	depth      int        // how many of contexts are in use

	route  store.Route   // caches the look-ups for the last event that it sent
	stored []eventTarget // see storeEvents
	starts []pendingStart

	next  uint32 // the place in the roster of the next agent that it will give a turn
	ticks int    // in this frame

	pending  pendingEffects
	defaults map[*layout.Variable]unsafe.Pointer // see copyOfDefault

	// writeQueue takes the writes to shared variables, which the worker may then only read. It is nil for the
	// worker of the game's goroutine.
	writeQueue interface {
		writeLater(v *layout.Variable, group uint32) unsafe.Pointer
	}
}

// pendingEffects are what has to wait until no hook is running.
type pendingEffects struct {
	any bool // false only if all three lists are empty

	frees   []pendingFree
	changes []worldChange
	errors  []error
}

func (w *worker) notePending() {
	if w.pending.any = true; w.inHook() {
		w.contexts[0].mode |= needsCleanUp
	}
}

// A pendingFree is memory to free once its agent's hooks have returned. It is a block, the instance of a graft
// or, if both are zero, all that the agent has.
type pendingFree struct {
	agent *store.Agent
	block alloc.Handle
	graft store.Instance
}

func (w *worker) freeLater(f pendingFree) {
	w.pending.frees = append(w.pending.frees, f)
	w.notePending()
}

// A worldChange is a function that an entity's hook has deferred or, if do is nil, the despawning of the
// entity.
type worldChange struct {
	entity donburi.Entity
	do     func(donburi.World)
}

func (w *worker) changeLater(change worldChange) {
	w.pending.changes = append(w.pending.changes, change)
	w.notePending()
}

// report queues an error, so that OnError is never called inside a hook.
func (w *worker) report(err error) {
	w.pending.errors = append(w.pending.errors, err)
	w.notePending()
}

// inHook reports whether any hook is running.
func (w *worker) inHook() bool { return w.depth > 0 }

// isServing reports whether one of a's hooks is running.
func (w *worker) isServing(a *store.Agent) bool {
	return slices.ContainsFunc(w.contexts[:w.depth], func(c *Context) bool { return c.agent == a })
}

func (c *Context) isServing(e donburi.Entity) bool {
	return c.agent != nil && c.agent.Entity == e && !c.agent.Is(store.Leaving)
}

// eventsInTick returns how many of a's queued events belong to a tick that is under way.
func (w *worker) eventsInTick(a *store.Agent) (arrived int) {
	for _, c := range w.contexts[:w.depth] {
		if c.agent == a {
			arrived = max(arrived, len(c.arrived))
		}
	}
	return arrived
}

// enter returns the Context for one more level of nesting. The caller must defer its leave.
func (w *worker) enter() *Context {
	if w.depth == len(w.contexts) {
		c := w.newContext()
		c.worker, c.store, c.level, c.rand = w, w.store, w.depth, rand.New(agentSource{c})
		c.onFull = c.makeRoomFor
		w.contexts = append(w.contexts, c)
	}
	c := w.contexts[w.depth]
	c.heap, c.now, c.step, c.delta, c.slack = w.store.Heap, w.clock.now, w.clock.step, w.clock.step, usualAllowance(w.clock.step)
	c.blocks = c.heap.Locator()
	c.blocks.OnFull = c.onFull
	w.depth++
	return c
}

// serveNext is the fast path of serve, for an agent that has the same tree as the last one, and needs no
// special mode.
func (c *Context) serveNext(a *store.Agent) {
	c.agent, c.branch, c.location, c.instanceID = a, &a.Root, column.LocationOf(a.Entry), a.Instance
}

// serve points c at the root of an agent's tree, and sets the mode for its tick.
func (c *Context) serve(a *store.Agent, delta time.Duration) {
	c.serveNext(a)
	c.tree, c.program, c.shortcuts = a.Tree, treeOf(a.Tree).usual, &a.Tree.Shortcuts
	if c.delta, c.mode = delta, 0; delta != c.step || c.mayBePostponed() {
		c.mode = needsCleanUp
	}
	if c.counter = c.worker.counts; c.counter != nil {
		c.mode, c.counts = c.mode|counted, c.counter.of(a.Tree)
	}
	if a.Marks > 0 {
		c.useCarefulProgram()
	}
	if a.Is(store.Watched) || c.worker.tracesAll {
		c.mode |= traced
		c.enterInstance(c.instance())
		c.beginObservedTick()
	}
	if a.Entry.Entity() != a.Entity {
		a.Entry = c.worker.entryOf(a.Entity) // mends what a World.Entry(stale) has done
	}
}

// beginDueTick prepares the tick of an agent whose Due time has come. The tick visits every running control,
// and each control with a deadline sets Due anew.
func (c *Context) beginDueTick() {
	a := c.agent
	a.Due, a.Flags = layout.Never, a.Flags&^(store.Asleep|store.NeedsRecheck)
	a.Root.Flags |= store.VisitParents
	if a.HasEvents {
		c.deliverEvents()
	}
}

// leave closes a level, and ends its agent's run if that was interrupted.
func (c *Context) leave() {
	c.handlePanic(recover())
	if c.ending != 0 {
		c.worker.freeLater(pendingFree{agent: c.agent, block: c.ending})
		c.ending = 0
	}
	if c.is(ended) {
		c.sweep()
	}
	if len(c.arrived) > 0 {
		c.dropEvents()
	}
	c.worker.writeStarts()
	clear(c.observed.observers)
	c.agent, c.tree, c.mode, c.childResult = nil, nil, 0, Idle
	c.worker.depth--
}

// interrupt reports whether an agent is inside a hook. If so, its run ends as soon as that hook returns.
func (w *worker) interrupt(a *store.Agent) (inHook bool) {
	for _, c := range w.contexts[:w.depth] {
		if c.agent == a {
			c.mode |= ended
			inHook = true
		}
	}
	return inHook
}

// recheck is Context.recheck, on a level of its own.
func (w *worker) recheck(a *store.Agent) {
	c := w.enter()
	defer c.leave()
	c.serve(a, c.step)
	c.recheck()
}

// abortRun aborts an agent's run, on a new level of nesting. The agent must be running, or inside a hook.
func (w *worker) abortRun(a *store.Agent) {
	inHook := w.interrupt(a)
	c := w.enter()
	defer c.leave()
	c.serve(a, c.step)
	if inHook {
		c.mode |= ended // so leave sweeps
		return
	}
	c.position = position{}
	c.abort(&a.Root, 0)
	a.WakeNow()
}
