package tree

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
)

// A Context is a hook's view of its agent and world. It is valid only until the
// hook returns, and only on the hook's goroutine.
type Context struct {
	tickState
	runner *Runner
	pooled *poolWorker // nil unless its effects wait for the end of the frame

	candidate any // a pointer to the payload that a filter is testing: see Internal.Candidate
	unwrapped any // a *wrapper[T], only in the Context of wrapperOf
}

// Entry returns the agent's entry. To reach its components, use [Component].
func (c *Context) Entry() *donburi.Entry { return c.agent.Entry }

// Component returns the agent's component of a type. It gives what t.Get(c.Entry()) gives, in a fraction of
// the time, and likewise panics if the entity has no such component.
func Component[T any](c *Context, t *donburi.ComponentType[T]) *T {
	return (*T)(c.columns.Get(c.location, int(t.Id())))
}

// World returns the world that the agent lives in.
func (c *Context) World() donburi.World { return c.runner.world }

// ECS returns the ECS that drives the system, or nil if that is driven by Step.
func (c *Context) ECS() *ecs.ECS { return c.runner.frame.ecs }

// Now returns the game time. It is the same throughout a frame.
func (c *Context) Now() Time { return c.now }

// Delta returns the game time since the agent's last tick. A tick that was
// skipped because the agent was only waiting counts as one, so the action after
// a long Sleep does not leap.
func (c *Context) Delta() time.Duration { return c.delta }

// Rand returns the agent's own stream of random numbers, which depends only on
// the system's seed and on how many agents joined before this one.
func (c *Context) Rand() *rand.Rand { return c.rand }

// Env returns the system's Config.Env, through which a shared tree reaches what
// belongs to one world. If that is not a T, it aborts the agent with an error.
func Env[T any](c *Context) T {
	env, ok := c.runner.config.Env.(T)
	if !ok {
		c.Fail(fmt.Errorf("needs Config.Env to be a %v, but it is %T", reflect.TypeFor[T](), c.runner.config.Env))
	}
	return env
}

// Lookup returns the entry of an entity, if that is alive. Unlike the world's
// own methods, it is safe for any value.
func (c *Context) Lookup(entity donburi.Entity) (*donburi.Entry, bool) {
	return c.runner.lookup(entity)
}

// Despawn removes an entity, agent or not, at the next safe point: when the
// current tick is over, and before any other; with Config.Workers, when
// all are. It may be repeated, and is the only
// safe removal inside OnTerminate. If the entity is this agent, nothing more of
// its tree runs once the hook has returned.
func (c *Context) Despawn(entity donburi.Entity) {
	if a := c.runner.agents.find(entity); a != nil {
		c.worker.interrupt(a)
	}
	c.worker.changeLater(worldChange{entity: entity})
}

// Defer calls do on the game's goroutine once it is safe to change the world: when the current
// tick is over or, with Config.Workers, when all are. Deferred functions and despawns come in
// the order of agents, and of their calls. do must not use the Context. A nil do is ignored.
func (c *Context) Defer(do func(donburi.World)) {
	if do != nil {
		c.worker.changeLater(worldChange{c.agent.Entity, do})
	}
}

// WakeAt says that the current node, if it returns Running, has nothing to do
// until t, which may be [Never]. When all of an agent's running nodes say so,
// the agent is skipped until the earliest such time, or an event. The node may
// still be ticked sooner, and says it again on each tick. It is for leaves and your
// own composites: a condition that calls it keeps its agent awake all the same.
func (c *Context) WakeAt(t Time) {
	c.wakeSet = true
	c.wake = min(c.wake, t)
}

// After returns the deadline of a timer that starts now and lasts d. It has run
// out once Now is at or past the deadline.
//
// Unlike Now().Add(d), it allows for a step that has been rounded down: sixty
// of time.Second/60 make a second. The allowance is a millionth of d at most or,
// if steps are under a millisecond, a nanosecond for each of them.
func (c *Context) After(d time.Duration) Time {
	if end := c.now + Time(d); d > 0 && c.now > 0 && end > 0 && c.slack > 0 {
		return end - Time(min(d>>20, c.slack))
	}
	return c.now.Add(d - roundingAllowance(d, c.step))
}
