package tree

import "github.com/kaiware-bt/kaiware/tree/internal/store"

// A Target is an [Agent] or a [Crowd]: whoever an event is sent to, or a variable
// is read from or written to.
type Target interface{ isTarget() }

func (Agent) isTarget() {}
func (Crowd) isTarget() {}

// A Crowd is a handle on the agents of one group, or of a whole world. The zero
// Crowd has none.
//
// In a frame, reaching its members takes time in proportion to them. Between frames each
// call first looks at every agent of the world for a changed Group, unless it is made inside
// the system's Batch. With Config.Workers, two handles on one crowd need not be equal.
type Crowd struct {
	runner   *Runner
	group    uint32
	everyone bool
	origin   origin
}

// Everyone returns a handle on all the agents.
func (r *Runner) Everyone() Crowd { return Crowd{runner: r, everyone: true} }

// Everyone returns a handle on all the agents of this world.
func (c *Context) Everyone() Crowd {
	return Crowd{runner: c.runner, everyone: true, origin: c.origin()}
}

// Group returns a handle on the agents whose Group is id.
func (r *Runner) Group(id uint32) Crowd { return Crowd{runner: r, group: id} }

// Group returns a handle on the agents of this world whose Group is id.
func (c *Context) Group(id uint32) Crowd {
	return Crowd{runner: c.runner, group: id, origin: c.origin()}
}

// Group returns a handle on the group that the agent is in now.
func (h Agent) Group() Crowd {
	if role, ok := h.role(); ok {
		return Crowd{runner: h.runner, group: role.Group, origin: h.origin}
	}
	return Crowd{}
}

// Forget frees the variables that a group shares or, called on everyone, all the variables of groups and of the
// world. They have their defaults again afterwards. A group's variables otherwise stay in the heap even when it
// has no members left.
func (w Crowd) Forget() {
	if w.runner == nil {
		return
	}
	switch caller := w.runner.callingWorker(w.origin); {
	case caller != nil:
		caller.add(effect{apply: applyForget, to: addressOfTarget(Agent{}, w, true)})
	case w.everyone:
		w.runner.store.ForgetShared()
	default:
		w.runner.store.ForgetGroup(w.group)
	}
}

// Batch looks at the world once, as the start of a frame does, and calls do. Calls on crowds inside do then
// skip their own look.
func (r *Runner) Batch(do func()) {
	if do == nil {
		return
	}
	if r.trustsRoster() {
		do()
		return
	}
	r.applyRoleChanges(r.walk())
	r.members.batching = true
	defer func() { r.members.batching = false }()
	do()
}

// trustsRoster reports whether calls on crowds may use the roster as it stands, without looking at the world
// first.
func (r *Runner) trustsRoster() bool {
	return r.frame.running || r.worker.inHook() || r.members.batching
}

// visitMembers calls visit for the crowd's agents. Between frames that includes new ones.
func (w Crowd) visitMembers(visit func(*store.Agent)) {
	r := w.runner
	if r == nil {
		return
	}
	if !r.trustsRoster() {
		r.applyRoleChanges(r.walk())
	}
	if !w.everyone {
		r.agents.visitGroup(w.group, visit)
		return
	}
	for a := range r.agents.all() {
		if a.Tree != nil && !a.Is(store.Leaving) {
			visit(a)
		}
	}
}

// splitTarget returns a target as an Agent or a Crowd. It calls no method, so that the caller's interface value
// can stay on the stack.
func splitTarget(target Target) (h Agent, w Crowd, isCrowd bool) {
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
