package tree

// Hooks nest: one that removes an entity runs that entity's OnTerminate hooks.
// Each level of nesting has a Context of its own, and is a barrier to panics.

import (
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/alloc"
)

// enter opens a level. Defer its leave.
func (r *Runner) enter() *Context {
	if r.depth == len(r.contexts) {
		c := &Context{runner: r}
		c.rand = rand.New(agentSource{c})
		r.contexts = append(r.contexts, c)
	}
	r.depth++
	return r.contexts[r.depth-1]
}

// serve points c at the top of an agent's tree. If then it needsCare, takeCare
// must follow; they are apart so that the usual case makes no call.
func (c *Context) serve(a *agent, delta time.Duration) {
	c.agent, c.instance, c.delta, c.variables, c.mode = a, a.own(), delta, 0, 0
	c.tick++
}

func (c *Context) needsCare() bool {
	a := c.agent
	return a.marks > 0 || a.is(watched) || c.runner.tracing || a.entry.Entity() != a.entity
}

func (c *Context) takeCare() {
	a := c.agent
	if a.marks > 0 {
		c.mode |= marked
	}
	if a.is(watched) || c.runner.tracing {
		c.mode |= traced
		c.traceTick()
	}
	if a.entry.Entity() != a.entity {
		c.runner.world.Entry(a.entity) // mends what a World.Entry(stale) has done
	}
}

// leave closes a level, and ends its agent's run if that was interrupted.
func (c *Context) leave() {
	c.absorb(recover())
	if c.ending != 0 {
		c.runner.freeLater(c.ending)
		c.ending = 0
	}
	if c.is(ended) {
		c.sweep()
	}
	if c.arrived > 0 {
		c.closeMail()
	}
	c.agent, c.mode = nil, 0
	c.runner.depth--
}

// guard calls a hook and stops its panic.
func (c *Context) guard(hook func()) {
	defer func() { c.absorb(recover()) }()
	hook()
}

// unwind is the panic by which the engine leaves a run that has ended. It spares
// every node, users' composites too, from checking after each child.
type unwind struct{}

// endOnPanic, when deferred, reports a panic and ends the run there and then. A
// user's node further up might recover it, and go on with a child half run.
func (c *Context) endOnPanic() {
	if value := recover(); value != nil {
		c.absorb(value)
		panic(unwind{})
	}
}

// absorb deals with the result of a recover.
func (c *Context) absorb(value any) {
	switch value := value.(type) {
	case nil:
		return
	case unwind:
	default:
		stack := debug.Stack()
		c.report(withHint(panicError(value), stack), stack)
	}
	c.mode |= ended
}

// stopIfEnded follows every call of a user's code, which may have removed or
// aborted the agent.
func (c *Context) stopIfEnded() {
	if c.is(ended) {
		panic(unwind{})
	}
}

func (r *Runner) isInHook(a *agent) bool {
	return slices.ContainsFunc(r.contexts[:r.depth], func(c *Context) bool { return c.agent == a })
}

// interrupt ends the run of an agent that is inside a hook, as soon as that
// returns. It reports whether the agent was.
func (r *Runner) interrupt(a *agent) (inHook bool) {
	for _, c := range r.contexts[:r.depth] {
		if c.agent == a {
			c.mode |= ended
			inHook = true
		}
	}
	return inHook
}

// halt aborts an agent's run now, on a level of its own.
func (r *Runner) halt(a *agent) {
	inHook := r.interrupt(a)
	if !inHook && a.root.at == 0 {
		return
	}
	r.makeUpPause(a)
	c := r.enter()
	defer c.leave()
	if c.serve(a, r.step); c.needsCare() {
		c.takeCare()
	}
	if inHook {
		c.mode |= ended
		return
	}
	c.position = position{}
	c.abort(&a.root, 0)
	a.rouse()
}

func (r *Runner) freeLater(block alloc.Handle) {
	r.limbo, r.untidy = append(r.limbo, block), true
}

// reclaim frees what hooks may have been using, if none is running.
func (r *Runner) reclaim() {
	if r.depth > 0 {
		return
	}
	for _, block := range r.limbo {
		r.heap.Free(block)
	}
	for _, a := range r.departed {
		r.forget(a)
	}
	for _, in := range r.dropped {
		r.release(in)
	}
	r.limbo, r.departed, r.dropped = r.limbo[:0], r.departed[:0], r.dropped[:0]
}

// tidy does what had to wait until no hook was running, if none is.
func (r *Runner) tidy() {
	r.reclaim()
	for r.depth == 0 && len(r.errors) > 0 {
		err := r.errors[0]
		r.errors = r.errors[1:]
		r.config.OnError(err)
	}
}

// settle is tidy for a point at which it is also safe to remove entities.
func (r *Runner) settle() {
	r.tidy()
	for i := 0; i < len(r.doomed); i++ { //nolint:intrange // hooks may doom more
		if e := r.doomed[i]; r.isAlive(e) && !r.isGoing(e) { // Close may be called from its OnRemove
			r.world.Remove(e)
			r.tidy()
		}
	}
	r.doomed, r.untidy = r.doomed[:0], false
}
