package tree

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// An Agent is a handle on one entity's agent, for code outside its tree. It is a
// small value that is safe to keep: once the entity is gone it reaches nobody,
// not even an entity that reuses the id.
//
// A handle that reaches nobody, like the zero Agent, does nothing, and its
// methods that have an error return [ErrNoAgent].
//
// With Config.Workers, what a hook does to another agent takes effect at the end of the frame,
// and any error then goes to OnError. To read another agent there is an error, and so is
// a handle that did not come from the hook's Context. Two handles on one agent may differ, so
// compare their entities.
type Agent struct {
	runner *Runner
	entity donburi.Entity
	origin origin
}

// AgentOf returns a handle on the agent of an entity.
func (r *Runner) AgentOf(e donburi.Entity) Agent { return Agent{r, e, 0} }

// AgentOf returns a handle on the agent of an entity in this world.
func (c *Context) AgentOf(e donburi.Entity) Agent { return Agent{c.runner, e, c.origin()} }

// Self returns a handle on the current agent.
func (c *Context) Self() Agent { return c.AgentOf(c.agent.Entity) }

// Entity returns the agent's entity.
func (h Agent) Entity() donburi.Entity { return h.entity }

// Entry returns the agent's entry, or false if the handle reaches nobody. Unlike
// the world's own methods, it is safe once the entity is gone.
func (h Agent) Entry() (*donburi.Entry, bool) {
	if _, isAgent := h.role(); !isAgent {
		return nil, false
	}
	return h.runner.lookup(h.entity)
}

// record returns the agent's record without bringing it up to date. It returns nil if there is none, as for an
// entity that has just got a new component.
func (h Agent) record() *store.Agent {
	r := h.runner
	if r == nil {
		return nil
	}
	a := r.agents.find(h.entity)
	if a != nil && !r.workersAreTicking() && !r.worker.isServing(a) && r.hasNewComponent(a) {
		return nil
	}
	return a
}

// role returns the agent's role as the world has it now.
func (h Agent) role() (store.Role, bool) {
	if h.runner == nil {
		return store.Role{}, false
	}
	if h.isOtherAgent() { // its component is its own to change just now
		if a := h.record(); a != nil {
			return store.Role{Tree: a.Tree, Group: a.Group}, true
		}
		return store.Role{}, false
	}
	return h.runner.roleOf(h.entity)
}

// syncedRecord returns the agent's record, made or brought up to date, or nil.
func (h Agent) syncedRecord() *store.Agent {
	if h.runner == nil {
		return nil
	}
	if h.runner.workersAreTicking() { // so it is the caller's own
		return h.record()
	}
	if a := h.runner.agents.find(h.entity); a != nil && h.runner.isUpToDateWith(a) {
		return a
	}
	a := h.runner.syncAgent(h.entity)
	h.runner.freePending()
	h.runner.putPendingVariables()
	if a == nil || a.Entity != h.entity {
		return nil
	}
	return a
}

// join is syncedRecord, but returns ErrNoAgent in place of a nil record.
func (h Agent) join() (*store.Agent, error) {
	if a := h.syncedRecord(); a != nil {
		return a, nil
	}
	return nil, h.fail(ErrNoAgent)
}

func (h Agent) fail(err error) error { return &AgentError{Entity: h.entity, Err: err} }

// Status returns the last status of the agent's root: Idle before its first
// tick on this tree, and Aborted after an abort.
func (h Agent) Status() Status {
	h.requireOwn()
	if a := h.record(); a != nil {
		return Status(a.Root.Last)
	}
	return Idle
}

// Abort ends the agent's current run, if it has one, and the tree starts again
// on its next tick. The OnTerminate hooks run at once, or, when the agent is
// itself inside a hook, as soon as that returns.
func (h Agent) Abort() {
	if w := h.runner.callingWorker(h.origin); w != nil {
		if !w.interrupt(h.record()) {
			w.add(effect{apply: applyAbort, to: targetAddress{entity: h.entity}})
		}
		return
	}
	if a := h.record(); a != nil && !h.runner.worker.interrupt(a) {
		h.runner.abortRun(a)
		h.runner.flushErrorsIfSafe()
	}
}

// Reset makes the agent as new, for an entity that the game recycles. It aborts the run, and the OnTerminate
// hooks are called at once. Its own variables, cooldowns, events, grafts, pause and interval are forgotten, and
// an agent that has run Once runs again. As if just spawned, it gets a new random stream and the last place in
// the order of ticks, and if it is reset in a frame it starts in the next.
//
// It works in hooks, and while the entity has no BTAgent. It does not cancel a [Context.Despawn]. Giving the
// entity a new BTAgent component does the same as Reset.
func (h Agent) Reset() {
	if w := h.runner.callingWorker(h.origin); w != nil {
		w.interrupt(h.record())
		w.add(effect{apply: applyReset, to: targetAddress{entity: h.entity}})
		return
	}
	r := h.runner
	if r == nil {
		return
	}
	old := r.agents.find(h.entity)
	if old == nil || old.Is(store.Leaving) {
		return
	}
	r.dismiss(old, false)
	r.pacing.stop(old)
	if role, isAgent := h.role(); isAgent && !r.isBeingRemoved(h.entity) {
		r.assignRole(r.addAgent(h.entity), role)
	}
	r.flushErrorsIfSafe()
}
