package tree

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A Context is a hook's view of its agent and world. It is valid only until the
// hook returns, and only on the hook's goroutine.
type Context struct {
	position
	instance
	agent *agent
	mode  mode
	delta time.Duration

	variables alloc.Handle // caches the block of the agent's own, for one tick
	arrived   uint8        // how many of the agent's queued events are this tick's
	heard     uint8        // how many of those the tree has moved past: see unheard

	watch    *watch  // of a traced agent, if it has one
	cause    NodeRef // of the abort that is under way in a traced agent
	aborting bool    // whether one is

	tick    uint64 // tells this tick from all others: see Component
	fetched [8]fetched

	runner *Runner
	rand   *rand.Rand
	ending alloc.Handle // the block of the node that is in its OnTerminate
}

// A mode is what keeps the engine from simply following its jumps. Zero is nothing.
type mode uint8

const (
	ended  mode = 1 << iota // nothing more of the tree may run: see stopIfEnded
	traced                  // see trace.go
	marked                  // the agent has, or in this tick had, marks: see skips.go
)

func (c *Context) is(m mode) bool { return c.mode&m != 0 }

// A position is the node whose hook is running.
type position struct {
	node    nodeID
	patient bool         // whether it has called WakeAt
	block   alloc.Handle // its runtime data, if any; zero in OnTerminate
}

// Entry returns the agent's entry, through which a hook reaches its components:
// see also [Component].
func (c *Context) Entry() *donburi.Entry { return c.agent.entry }

// World returns the world that the agent lives in.
func (c *Context) World() donburi.World { return c.runner.world }

// ECS returns the ECS that drives the system, or nil if that is driven by Step.
func (c *Context) ECS() *ecs.ECS { return c.runner.ecs }

// Now returns the game time. It is the same throughout a frame.
func (c *Context) Now() Time { return c.runner.now }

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
// current tick is over, and before any other. It may be repeated, and is the only
// safe removal inside OnTerminate. If the entity is this agent, nothing more of
// its tree runs once the hook has returned.
func (c *Context) Despawn(entity donburi.Entity) {
	r := c.runner
	if a := r.agents.find(entity); a != nil {
		r.interrupt(a)
	}
	r.doomed, r.untidy = append(r.doomed, entity), true
}

// WakeAt says that the current node, if it returns Running, has nothing to do
// until t, which may be [Never]. When all of an agent's running nodes say so,
// the agent is skipped until the earliest such time, or an event. The node may
// still be ticked sooner, and says it again on each tick.
func (c *Context) WakeAt(t Time) {
	c.patient = true
	c.agent.wake = min(c.agent.wake, t)
}

// agentSource draws from the stream of whichever agent a Context is serving.
type agentSource struct{ c *Context }

func (s agentSource) Uint64() uint64 { return splitMix(&s.c.agent.rand) }

// splitMix is the SplitMix64 generator, whose whole state is one word.
func splitMix(state *uint64) uint64 {
	*state += 0x9e3779b97f4a7c15
	z := *state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
