package tree

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/yohamta/donburi/ecs"
)

// frame is how far the present frame has got.
type frame struct {
	running   bool
	ecs       *ecs.ECS // that drives it, if any
	next, end uint32   // the places in the roster that have yet to get their turns
}

// Step lets dt pass and gives each agent its turn. The ECS may be nil.
func (r *Runner) Step(dt time.Duration, game *ecs.ECS) {
	if r.closed {
		r.Close() // for what a hook that closed it left pending
		return
	}
	if err := r.checkStep(dt); err != nil {
		r.Report(err)
		return
	}
	r.frame.running = true
	defer func() { r.frame.running = false }()
	r.clock = clock{now: r.clock.now.Add(dt), step: dt, frame: r.clock.frame + 1}
	r.frame.ecs, r.shortage = game, shortage{}
	r.resumeLaterErrors()

	r.agents.compact()
	agents := r.config.Walk()
	r.frame.next, r.frame.end = 0, r.agents.places // those who join from here on start next frame
	r.catchUp(agents)
	r.dropStaleEvents()
	for r.flushEffects(); r.frame.next < r.frame.end; r.flushEffects() {
		r.giveTurns()
	}
	r.resumeLaterErrors()
	r.flushEffects()
	if r.closed {
		r.Close()
	}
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

// giveTurns ticks agents until the frame is over, or one leaves something pending.
func (r *Runner) giveTurns() {
	c := r.worker.enter()
	defer c.leave()
	for r.frame.next < r.frame.end && !r.worker.pending.any && !c.is(ended) {
		c.tickEach(r.agents.slice(r.frame.next, r.frame.end))
	}
}

// tickEach is giveTurns for a row of agents, the first of which has the next turn.
func (c *Context) tickEach(agents []agent) {
	r := c.runner
	for i := range agents {
		r.frame.next++
		a, delta := &agents[i], r.clock.step
		if a.is(paced | paused | asleep) {
			if a.is(paced | paused) {
				var hasTurn bool
				if delta, hasTurn = r.turn(a); !hasTurn {
					continue
				}
			}
			if a.is(asleep) && a.due > c.now {
				continue
			}
		}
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
		if r.worker.pending.any || c.is(ended) {
			return
		}
	}
}

// finish follows the end of the root's run.
func (c *Context) finish(status Status) {
	if c.agent.is(runsOnce) {
		c.runner.wake(c.agent)
	}
	if c.runner.config.OnFinish != nil && status.finished() {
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
	defer func() {
		if value := recover(); value != nil {
			r.worker.report(&AgentError{Entity: entity, Err: fmt.Errorf("in OnFinish: %w", panicError(value)), Stack: debug.Stack()})
		}
	}()
	r.config.OnFinish(entry, result)
}
