package tree

import (
	"iter"
)

// A Target is an [Agent] or a [Crowd]: whoever an event is sent to, or a variable
// is read from or written to.
type Target interface{ isTarget() }

func (Agent) isTarget() {}
func (Crowd) isTarget() {}

// A Crowd is a handle on the agents of one group, or of a whole world. To reach
// its members takes time in proportion to all the agents of the world. The zero
// Crowd has none.
type Crowd struct {
	runner   *Runner
	group    uint32
	everyone bool
}

// Everyone returns a handle on all the agents.
func (r *Runner) Everyone() Crowd { return Crowd{runner: r, everyone: true} }

// Everyone returns a handle on all the agents of this world.
func (c *Context) Everyone() Crowd { return c.runner.Everyone() }

// Group returns a handle on the agents whose Group is id.
func (r *Runner) Group(id uint32) Crowd { return Crowd{runner: r, group: id} }

// Group returns a handle on the agents of this world whose Group is id.
func (c *Context) Group(id uint32) Crowd { return c.runner.Group(id) }

// Group returns a handle on the group that the agent is in now.
func (h Agent) Group() Crowd {
	if role, ok := h.role(); ok {
		return h.runner.Group(role.Group)
	}
	return Crowd{}
}

// Forget frees the variables that a group shares, or for everyone, all shared
// variables. They last until then, and afterwards have their defaults again.
func (w Crowd) Forget() {
	if w.runner == nil {
		return
	}
	if w.everyone {
		w.runner.store.forgetShared()
	} else {
		w.runner.store.forgetGroup(w.group)
	}
}

// members yields the crowd's agents. Between frames that includes new ones.
func (w Crowd) members() iter.Seq[*agent] {
	return func(yield func(*agent) bool) {
		r := w.runner
		if r == nil {
			return
		}
		if !r.frame.running && !r.worker.inHook() {
			r.catchUp(r.config.Walk())
		}
		for a := range r.agents.all() {
			if (a.group == w.group || w.everyone) && a.tree != nil && !a.is(leaving) && !yield(a) {
				return
			}
		}
	}
}

// unpack returns a target as whichever it is. It calls no method, so that the
// caller's interface value can stay on the stack.
func unpack(target Target) (h Agent, w Crowd, isCrowd bool) {
	switch target := target.(type) {
	case Agent:
		h = target
	case *Agent:
		h = *target
	case Crowd:
		w, isCrowd = target, true
	case *Crowd:
		w, isCrowd = *target, true
	}
	return h, w, isCrowd
}
