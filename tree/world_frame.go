package tree

import (
	"errors"
	"fmt"
	"time"

	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/tree/internal/column"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// frame is how far the present frame has got.
type frame struct {
	running bool
	ecs     *ecs.ECS // the ECS that drives the frame, if any
	end     uint32   // the first place in the roster that is not part of it

	ticked, putOff int // how many agents the last finished frame ticked, and put off

	migrations []treePair // that were asked for in a frame or a hook, and wait for the end of a frame
}

// Step lets dt pass and gives each agent its turn. The ECS may be nil.
func (r *Runner) Step(dt time.Duration, game *ecs.ECS) {
	r.requireIdle("Step")
	if r.closed {
		r.Close() // for what a hook that closed it left pending
		return
	}
	if err := r.checkStep(dt); err != nil {
		r.Report(err)
		return
	}
	r.runFrame(dt, game)
	r.runWaitingMigrations()
}

func (r *Runner) runFrame(dt time.Duration, game *ecs.ECS) {
	r.beginBudget()
	r.frame.running = true
	defer func() { r.frame.running = false }()
	r.clock = clock{now: r.clock.now.Add(dt), step: dt, frame: r.clock.frame + 1}
	r.frame.ecs, r.shortage, r.users = game, shortage{}, nil
	r.resumeLaterErrors()
	if len(r.pool.segments) > 0 { // a panic has cut the last frame short
		r.applyEffects()
	}

	r.store.Writes.NextFrame()
	r.agents.compact(&r.store)
	agents := r.walk()
	r.worker.next, r.frame.end = 0, r.agents.places // agents that join from here on start next frame
	r.renewAgents()
	r.applyRoleChanges(agents)
	r.dropStaleEvents()
	r.flushEffects()
	r.giveAllTurns()
	r.breakDeadlocks()
	r.claims.Sweep(r.clock.frame)
	r.forgetSpentCooldowns()
	r.reportStuckJobs()
	r.resumeLaterErrors()
	r.flushEffects()
	if r.closed {
		r.Close()
	}
	r.endBudget()
	r.members.removals = r.members.removals[:0] // a panic may have cut one short, and left its entity alive
}

func (r *Runner) checkStep(dt time.Duration) error {
	switch {
	case r.frame.running || r.worker.inHook():
		return errors.New("tree: a frame cannot start inside a hook or another frame")
	case dt < 0:
		return fmt.Errorf("tree: the step %v is negative", dt)
	case r.clock.now.Add(dt) == Never:
		return fmt.Errorf("tree: the step %v takes the clock past its limit of 292 years", dt)
	}
	return nil
}

// giveAllTurns gives every agent its turn, and then applies the workers' effects.
func (r *Runner) giveAllTurns() {
	switch {
	case r.hasBudget():
		r.giveBudgetedTurns()
	case r.config.Workers > 0:
		r.tickWithWorkers(r.agents.spans)
	default:
		for _, s := range r.agents.spans {
			r.preload(s)
			r.tickPlaces(s.from, min(s.to, r.frame.end))
		}
	}
	r.worker.next = r.frame.end
	r.frame.ticked, r.frame.putOff, r.worker.ticks = r.worker.ticks, r.budget.putOff, 0
	for _, w := range r.pool.workers {
		r.frame.ticked, w.ticks = r.frame.ticked+w.ticks, 0
	}
	r.pool.sortEffects()
	r.applyEffects()
}

// preloads reports whether the ticks of a frame are likely to use more than the processor's cache holds.
func (r *Runner) preloads() bool {
	const cacheBytes = 6 << 20
	return r.store.Heap.HeldBytes() > cacheBytes && r.frame.ticked > int(r.agents.places/64)
}

// preload readies the processor's cache for the ticks of a span, if they will use enough of its shard.
func (r *Runner) preload(s span) {
	const bytesPerTick, mostBytes = 2048, 4 << 20
	if r.preloads() {
		expected := uint64(s.to-s.from) * uint64(r.frame.ticked) / uint64(r.agents.places)
		r.store.Heap.Preload(s.shard, int(min(expected*bytesPerTick, mostBytes)))
	}
}

// tickPlaces gives turns to a range of the roster on the game's goroutine, and applies each tick's effects at
// once.
func (r *Runner) tickPlaces(from, to uint32) {
	for r.worker.next = from; r.worker.next < to; {
		r.giveTurns(&r.worker, to)
		if r.worker.pending.any {
			r.flushEffects()
		}
	}
}

// giveTurns has a worker tick agents up to a place, or until one leaves something pending.
func (r *Runner) giveTurns(w *worker, end uint32) {
	c := w.enter()
	defer c.leave()
	for goesOn := true; goesOn && w.next < end; {
		agents := r.agents.slice(w.next, end)
		if r.walking.isScattered() && len(agents) > chunkSize/2 {
			preloadEntries(agents, c.now)
		}
		goesOn = c.tickEach(rowOf(agents))
	}
}

// preloadEntries reads the entries of the agents that are awake. In a loop of their own, the waits for
// main memory overlap. Its result only keeps the compiler from leaving out the reads.
//
//go:noinline
func preloadEntries(agents []store.Agent, now Time) (sum int) {
	for i := range agents {
		if a := &agents[i]; !isSoundAsleep(a, now) {
			sum += column.LocationOf(a.Entry).Row()
		}
	}
	return sum
}

// tickEach is giveTurns for a row of agents, the first of which has the next turn. It reports whether the
// turns may go on.
func (c *Context) tickEach(agents row) bool {
	for !agents.isEmpty() {
		a, w := agents.first(), c.worker
		agents = agents.rest()
		w.next++
		switch {
		case a.Tree == c.tree && !a.Is(store.Paced|store.Paused|store.Asleep|store.Watched) && a.Marks == 0 && a.Entry.Entity() == a.Entity:
			c.serveNext(a)
		case isSoundAsleep(a, c.now) && !c.store.Writes.Any:
			awake := skipSoundAsleep(agents, c.now)
			w.next, agents = w.next+uint32(agents.len()-awake.len()), awake
			continue
		case !c.takeTurn(a):
			if c.is(^counted) && !c.cleanUpTurn() {
				return false
			}
			continue
		}
		c.worker.ticks++
		if Time(c.agent.Due) <= c.now {
			c.beginDueTick()
		}
		c.wake = Never
		if status := c.run(layout.RootID); status != Running {
			if a := c.agent; a.Flags&store.RunsOnce != 0 || c.runner.config.OnFinish != nil {
				c.rootEnded(status)
			}
		} else if c.wake > c.now && Time(c.agent.Due) > c.now { // or else something has woken it during the tick
			c.agent.SleepUntil(layout.Time(c.wake))
		}
		if c.is(^counted) && !c.cleanUpTurn() {
			return false
		}
	}
	return true
}

// cleanUpTurn is called after a turn that left the fast path. It reports whether the next turn may follow at
// once.
func (c *Context) cleanUpTurn() bool {
	if len(c.arrived) > 0 {
		c.dropEvents()
	}
	if c.worker.pending.any || c.is(ended) {
		return false
	}
	if c.is(unusual) || c.mayBePostponed() {
		c.tree = nil
	}
	c.delta, c.mode = c.step, c.mode&counted
	return true
}

// isSoundAsleep reports whether only a write to a shared variable could give an agent a turn.
func isSoundAsleep(a *store.Agent, now Time) bool {
	return a.Flags&(store.Paced|store.Paused|store.Asleep|store.NeedsRecheck) == store.Asleep && Time(a.Due) > now
}

// skipSoundAsleep returns a row without the agents at its start that are sound asleep.
//
//go:noinline // or its loop would be short of registers
func skipSoundAsleep(agents row, now Time) row {
	for !agents.isEmpty() && isSoundAsleep(agents.first(), now) {
		agents = agents.rest()
	}
	return agents
}

// takeTurn is the slow path of tickEach. It reports whether an agent that may be asleep, paced or paused ticks
// in this frame, and if so points c at it.
func (c *Context) takeTurn(a *store.Agent) (ticks bool) {
	if c.pooled != nil && c.pooled.postpones(a) {
		return false
	}
	c.store.NoteSharedWrites(a)
	delta := c.step
	if a.Is(store.Paced | store.Paused) {
		if delta, ticks = c.runner.takePacedTurn(a); !ticks {
			return false
		}
	}
	if a.Is(store.NeedsRecheck) && a.IsAsleepAt(layout.Time(c.now)) {
		c.serve(a, c.step)
		c.recheck()
	}
	if a.IsAsleepAt(layout.Time(c.now)) {
		return false
	}
	c.serve(a, delta)
	return true
}

// rootEnded handles a result of the root: it stops an agent that runs Once, and calls or queues OnFinish.
func (c *Context) rootEnded(status Status) {
	r := c.runner
	if c.agent.Is(store.RunsOnce) {
		if len(c.arrived) > 0 {
			c.dropEvents()
		}
		r.wake(c.agent)
	}
	switch {
	case r.config.OnFinish == nil || !status.finished():
	case c.pooled != nil:
		c.pooled.add(effect{apply: applyFinish, number: int(status)})
	default:
		c.callOnFinish(status)
	}
}

// callOnFinish ends the tick and calls OnFinish. The agent is no longer in a hook,
// so a new Tree can take variables and events at once, and the result stands.
func (c *Context) callOnFinish(result Status) {
	r, entity, entry := c.runner, c.agent.Entity, c.Entry()
	if len(c.arrived) > 0 {
		c.dropEvents()
	}
	c.agent = nil
	r.callGame(entity, "OnFinish", func() { r.config.OnFinish(entry, result) })
}
