package tree

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/yohamta/donburi/ecs"
)

// Step lets dt pass and gives each agent its turn. The ECS may be nil.
func (r *Runner) Step(dt time.Duration, game *ecs.ECS) {
	if r.closed {
		r.Close() // for what a hook that closed it left to settle
		return
	}
	if err := r.checkStep(dt); err != nil {
		r.report(err)
		r.tidy()
		return
	}
	r.stepping = true
	defer func() { r.stepping = false }()
	r.now, r.step, r.ecs = r.now.Add(dt), dt, game
	r.frame++

	r.agents.compact()
	agents := r.config.Walk()
	r.nextTurn, r.turns = 0, r.agents.places // those who join from here on start next frame
	r.catchUp(agents)
	for r.settle(); r.nextTurn < r.turns; r.settle() {
		r.giveTurns()
	}
	if r.closed {
		r.Close()
	}
	r.removals = r.removals[:0] // a panic may have cut one short, and left its entity alive
}

func (r *Runner) checkStep(dt time.Duration) error {
	switch {
	case r.stepping || r.depth > 0:
		return errors.New("tree: a frame cannot start inside a hook or another frame")
	case dt < 0:
		return fmt.Errorf("tree: the step %v is negative", dt)
	case r.now.Add(dt) == Never:
		return fmt.Errorf("tree: the step %v takes the clock past its limit of 292 years", dt)
	}
	return nil
}

// catchUp acts on the changes of role since the last frame.
func (r *Runner) catchUp(agents int) {
	if r.agents.live() != agents {
		for a := range r.agents.all() {
			if _, isAgent := r.roleOf(a.entity); !isAgent {
				r.dismiss(a, true)
			}
		}
	}
	for _, e := range r.changed {
		r.sync(e)
	}
	r.changed = r.changed[:0]
	r.reclaim()
}

// giveTurns ticks agents until the frame is over, or one leaves something to settle.
func (r *Runner) giveTurns() {
	c := r.enter()
	defer c.leave()
	for r.nextTurn < r.turns && !r.untidy && !c.is(ended) {
		c.tickEach(r.agents.stretch(r.nextTurn, r.turns))
	}
}

// tickEach is giveTurns for a row of agents, the first of which has the next turn.
func (c *Context) tickEach(agents []agent) {
	r := c.runner
	for i := range agents {
		r.nextTurn++
		a, delta := &agents[i], r.step
		if a.is(paced | paused) {
			var hasTurn bool
			if delta, hasTurn = r.turn(a); !hasTurn {
				continue
			}
		}
		if a.wake > r.now {
			continue
		}
		a.wake = Never
		if c.serve(a, delta); c.needsCare() {
			c.takeCare()
		}
		if a.mail > 0 {
			c.openMail()
		}
		if status := c.run(rootID, &a.root); status != Running {
			c.finish(status)
		}
		if c.arrived > 0 {
			c.closeMail()
		}
		if r.untidy || c.is(ended) {
			return
		}
	}
}

// finish follows the end of the root's run.
func (c *Context) finish(status Status) {
	c.agent.rouse()
	if c.runner.config.OnFinish != nil && status.finished() {
		c.tellFinish(status)
	}
}

// tellFinish ends the tick and calls OnFinish. The agent is no longer in a hook,
// so a new Tree can take variables and events at once, and the result stands.
func (c *Context) tellFinish(result Status) {
	r, entity, entry := c.runner, c.agent.entity, c.Entry()
	if c.arrived > 0 {
		c.closeMail()
	}
	c.agent = nil
	defer func() {
		if value := recover(); value != nil {
			r.report(&AgentError{Entity: entity, Err: fmt.Errorf("in OnFinish: %w", panicError(value)), Stack: debug.Stack()})
		}
	}()
	r.config.OnFinish(entry, result)
}
