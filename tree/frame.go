package tree

import (
	"errors"
	"fmt"
	"time"

	"github.com/yohamta/donburi/ecs"
)

// Step lets dt pass and gives each agent its turn. The owner passes the number
// of agents that it has just seen in the world, by which the runner learns that
// one has lost its role, and the ECS that it is driven by, if any.
func (r *Runner) Step(dt time.Duration, agents int, game *ecs.ECS) {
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
	places := r.agents.places // those who join from here on start next frame
	r.catchUp(agents)
	for next := uint32(0); next < places; r.settle() {
		next = r.tickFrom(next, places)
	}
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
				r.dismiss(a)
			}
		}
	}
	for _, e := range r.changed {
		r.sync(e)
	}
	r.changed = r.changed[:0]
	r.settle()
}

// tickFrom gives the agents their turns from one place in the roster to another,
// or until one leaves something to settle. It returns where to go on.
func (r *Runner) tickFrom(from, to uint32) (next uint32) {
	c := r.enter()
	defer c.leave()
	now := r.now
	for place := from; place < to; place++ {
		a := r.agents.at(place)
		if a.wake > now {
			continue
		}
		next = place + 1 // in case of a panic
		c.serve(a, r.step)
		a.wake = Never
		if c.run(rootID, &a.root) != Running {
			a.rouse()
		}
		if r.untidy {
			return next
		}
	}
	return to
}
