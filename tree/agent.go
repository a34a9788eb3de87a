package tree

import "github.com/yohamta/donburi"

// An Agent is a handle on one entity's agent, for code outside its tree. It is a
// small value that is safe to keep: once the entity is gone it reaches nobody,
// not even an entity that reuses the id.
type Agent struct {
	runner *Runner
	entity donburi.Entity
}

// Agent returns a handle on the agent of an entity.
func (r *Runner) Agent(e donburi.Entity) Agent { return Agent{r, e} }

// Agent returns a handle on the agent of an entity in this world.
func (c *Context) Agent(e donburi.Entity) Agent { return Agent{c.runner, e} }

// Self returns a handle on the current agent.
func (c *Context) Self() Agent { return Agent{c.runner, c.agent.entity} }

// Entity returns the agent's entity.
func (h Agent) Entity() donburi.Entity { return h.entity }

// record returns the agent's record as it stands, or nil.
func (h Agent) record() *agent {
	if h.runner == nil {
		return nil
	}
	return h.runner.agents.find(h.entity)
}

// Status returns the last status of the agent's root: Idle before its first
// tick on this tree, and Aborted after an abort.
func (h Agent) Status() Status {
	if a := h.record(); a != nil {
		return a.root.last
	}
	return Idle
}

// Abort ends the agent's current run, if it has one, and the tree starts again
// on its next tick. The OnTerminate hooks run at once, or, when the agent is
// itself inside a hook, as soon as that returns.
func (h Agent) Abort() {
	if a := h.record(); a != nil && !h.runner.interrupt(a) {
		h.runner.halt(a)
		h.runner.tidy()
	}
}
