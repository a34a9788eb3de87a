package tree

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yohamta/donburi/ecs"
)

// frame is how far the present frame has got.
type frame struct {
	running bool
	ecs     *ecs.ECS // that drives it, if any
	end     uint32   // the first place in the roster that is not part of it

	ticked, putOff int // in the last one that has ended

	waiting []func() error // calls that were made in a frame or a hook, and wait for the end of a frame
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
	r.callWaiting()
}

func (r *Runner) callWaiting() {
	for range r.frame.waiting { // those that they cause wait for the next time
		if len(r.frame.waiting) == 0 { // OnError has called Step
			return
		}
		call := r.frame.waiting[0]
		r.frame.waiting = slices.Delete(r.frame.waiting, 0, 1)
		if err := call(); err != nil {
			r.worker.report(err)
		}
		r.flushEffects()
	}
}

func (r *Runner) runFrame(dt time.Duration, game *ecs.ECS) {
	r.beginBudget()
	r.frame.running = true
	defer func() { r.frame.running = false }()
	r.clock = clock{now: r.clock.now.Add(dt), step: dt, frame: r.clock.frame + 1}
	r.frame.ecs, r.shortage = game, shortage{}
	r.resumeLaterErrors()
	if len(r.pool.segments) > 0 { // a panic has cut the last frame short
		r.applyEffects()
	}

	r.store.writes.nextFrame()
	r.agents.compact(&r.store)
	agents := r.config.Walk()
	r.worker.next, r.frame.end = 0, r.agents.places // those who join from here on start next frame
	r.renewAgents()
	r.catchUp(agents)
	r.dropStaleEvents()
	r.flushEffects()
	r.giveAllTurns()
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

// giveAllTurns is the middle of a frame.
func (r *Runner) giveAllTurns() {
	switch {
	case r.hasBudget():
		r.giveBudgetedTurns()
	case r.config.Workers > 0:
		r.tickWithWorkers(r.agents.spans)
	default:
		for _, s := range r.agents.spans {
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

// tickPlaces gives turns to a row of agents, each with its effects at once.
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
	for more := true; more && w.next < end; more = !w.pending.any && !c.is(ended) {
		c.tickEach(r.agents.slice(w.next, end))
	}
}

// tickEach is giveTurns for a row of agents, the first of which has the next turn.
func (c *Context) tickEach(agents []agent) {
	for i := range agents {
		c.worker.next++
		a, delta := &agents[i], c.step
		if a.is(paced | paused | asleep) {
			if !a.is(paced|paused|needsRecheck) && a.due > c.now && !c.store.writes.any {
				continue
			}
			var ticks bool
			if delta, ticks = c.takeTurn(a); !ticks {
				continue
			}
		}
		c.worker.ticks++
		c.serve(a, delta)
		if c.needsSlowSetup(a) {
			c.slowSetup()
		}
		if a.due <= c.now {
			c.beginDueTick()
		}
		c.wake = Never
		if status := c.run(rootID, &a.root); status != Running {
			c.finish(status)
		} else if c.wake > c.now && c.agent.due > c.now { // or else something has woken it during the tick
			c.agent.sleepUntil(c.wake)
		}
		if c.arrived > 0 {
			c.dropEvents()
		}
		if c.worker.pending.any || c.is(ended) {
			return
		}
	}
}

// takeTurn reports whether an agent that is asleep, paced or paused ticks in this frame, and if
// so, how long ago its last turn was.
func (c *Context) takeTurn(a *agent) (delta time.Duration, ticks bool) {
	c.store.noteSharedWrites(a)
	delta = c.step
	if a.is(paced | paused) {
		if delta, ticks = c.runner.turn(a); !ticks {
			return 0, false
		}
	}
	if a.is(needsRecheck) && a.isAsleepAt(c.now) {
		c.serveSlowly(a)
		c.recheck()
	}
	return delta, !a.isAsleepAt(c.now)
}

// finish follows the end of the root's run.
func (c *Context) finish(status Status) {
	r := c.runner
	if c.agent.is(runsOnce) {
		if c.arrived > 0 {
			c.dropEvents()
		}
		r.wake(c.agent)
	}
	switch {
	case r.config.OnFinish == nil || !status.finished():
	case c.pooled != nil:
		c.pooled.add(effect{apply: applyFinish, number: int(status)})
	default:
		c.tellFinish(status)
	}
}

// tellFinish ends the tick and calls OnFinish. The agent is no longer in a hook,
// so a new Tree can take variables and events at once, and the result stands.
func (c *Context) tellFinish(result Status) {
	r, entity, entry := c.runner, c.agent.entity, c.Entry()
	if c.arrived > 0 {
		c.dropEvents()
	}
	c.agent = nil
	r.callGame(entity, "OnFinish", func() { r.config.OnFinish(entry, result) })
}
