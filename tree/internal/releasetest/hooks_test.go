package releasetest

import (
	"errors"
	"time"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

// A hook is what all scripted functions have in common: they log their calls, and
// now and then do more.
type hook struct {
	*declared
	name   string
	faulty bool
}

func (b builder) newHook(prefix string) hook {
	return hook{b.declared, b.scenario.newName(prefix), b.scenario.faulty}
}

func (h hook) log(c *tree.Context, values ...any) {
	g := gameOf(c)
	g.trace.line(" ", g.label(c.Self().Entity()), h.name)
	g.trace.add(values...)
}

// runData is the runtime data of most scripted nodes.
type runData struct {
	Ticks, Limit int
	Until        tree.Time
}

// withLifecycle returns update with an OnInitialize and an OnTerminate that log.
func withLifecycle(h hook, update func(*tree.Context, *runData) tree.Status) tree.Hooks[runData] {
	return tree.Hooks[runData]{
		OnInitialize: func(c *tree.Context, run *runData) {
			h.log(c, "OnInitialize", run.Ticks, run.Limit, run.Until, c.Now(), c.Delta())
			h.maybeAct(c)
			h.finish(c)
		},
		Update: update,
		OnTerminate: func(c *tree.Context, run *runData, how tree.Status) {
			h.terminate(c, "OnTerminate", how, run.Ticks, run.Limit, run.Until)
		},
	}
}

// update ends an Update that is to return status.
func (h hook) update(c *tree.Context, status tree.Status, data ...any) tree.Status {
	if h.faults(c) {
		status = pick(agentRandom(c), tree.Idle, tree.Aborted) // an error
	}
	h.log(c, "Update", status, c.Now(), c.Delta())
	gameOf(c).trace.add(data...)
	h.maybeAct(c)
	h.finish(c)
	return status
}

// terminate is the body of an OnTerminate or OnHalted.
func (h hook) terminate(c *tree.Context, values ...any) {
	g := gameOf(c)
	g.terminating++
	defer func() { g.terminating-- }()
	h.log(c, values...)
	g.trace.add(c.Now(), c.Delta())
	h.maybeAct(c)
	h.finish(c)
}

// effect returns a function for a Script, a Service or a post-condition.
func (b builder) effect(name string) func(*tree.Context) {
	h := b.newHook(name)
	return func(c *tree.Context) {
		h.log(c, c.Now(), c.Delta())
		h.act(c)
		h.finish(c)
	}
}

// test returns a test that is true about so many times in a hundred. Most keep
// their answer for several frames, so that what they guard has time to run.
func (b builder) test(name string, percent int) func(*tree.Context) bool {
	h, v, e, key := b.newHook(name), b.intVar(), b.event(), b.below(1000)
	period, source := time.Duration(pick(b.random, 50, 120, 300))*time.Millisecond, b.below(8)
	return func(c *tree.Context) (holds bool) {
		switch source {
		case 0, 1:
			holds = agentRandom(c).below(100) < percent
			h.log(c, holds)
		case 2, 3:
			value := v.Get(c)
			holds = (value+key)%4*25+12 < percent
			h.log(c, holds, v.Name(), value)
		case 4:
			holds = hasArrived(c, e) == (percent < 50)
			h.log(c, holds, e.Name())
		default:
			holds = newRandom(key, int(c.Now().Sub(0)/period)).below(100) < percent
			h.log(c, holds, c.Now())
		}
		h.finish(c)
		return holds
	}
}

func (h hook) maybeAct(c *tree.Context) {
	if agentRandom(c).oneIn(6) {
		h.act(c)
	}
}

// act reads or changes a variable, an event or a slot.
func (h hook) act(c *tree.Context) {
	g, r := gameOf(c), agentRandom(c)
	switch v := pick(r, h.ints...); r.below(16) {
	case 0, 1:
		h.log(c, "reads", v.Name(), v.Get(c), flagVar.Get(c), timeVar.Get(c))
	case 2, 3, 4:
		set(h, c, v, randomInt(r))
	case 5:
		set(h, c, pick(r, flagVar, alarmVar), randomBool(r))
	case 6:
		set(h, c, countVar, randomCount(r))
		set(h, c, durationVar, randomDuration(r))
		set(h, c, fractionVar, randomFraction(r))
	case 7:
		set(h, c, peerVar, g.anyEntity(r))
		set(h, c, timeVar, c.Now())
		set(h, c, listVar, []int{listVar.Get(c)[0] + 1})
	case 8, 9, 10:
		h.logEvents(c)
	case 11, 12:
		if !g.once {
			h.log(c, "sends")
			g.send(r, pick[tree.Target](r, c.Self(), c.Self(), c.AgentOf(g.anyEntity(r)), c.Self().Group(), c.Everyone()))
		}
	case 13:
		h.log(c, "writes")
		g.write(r, pick[tree.Target](r, c.Self(), c.AgentOf(g.anyEntity(r)), c.Group(uint32(r.below(groups)))))
	case 14:
		h.log(c, "grafts")
		g.graft(r, pick(r, c.Self(), c.AgentOf(g.anyEntity(r))))
	default:
		_, alive := c.Lookup(peerVar.Get(c))
		h.log(c, "has a peer", alive, "and the tag", *tree.Component(c, tagComponent))
	}
}

func set[T any](h hook, c *tree.Context, v tree.Var[T], value T) {
	h.log(c, "sets", v.Name(), v.Get(c), "to", value)
	v.Set(c, value)
}

func (h hook) logEvents(c *tree.Context) {
	for _, e := range h.events {
		ago, arrived := e.Since(c)
		h.log(c, "event", e.Name(), arrived, ago)
		for payload := range e.Received(c) {
			gameOf(c).trace.add(payload)
		}
	}
}

// finish comes last in every hook, since it may remove the agent.
func (h hook) finish(c *tree.Context) {
	// While a fault is cleared up, what is running is not defined.
	if agentRandom(c).oneIn(16) && (!h.faulty || gameOf(c).terminating == 0) {
		h.log(c, "sees", c.Self().Status())
		for _, path := range c.Self().Running() {
			gameOf(c).trace.add(path)
		}
	}
	if h.faults(c) {
		h.disrupt(c)
	}
}

// faults is rarely true in a faulty scenario, and never in another.
func (h hook) faults(c *tree.Context) bool { return h.faulty && agentRandom(c).oneIn(60) }

// disrupt ends this agent's run, or another's.
func (h hook) disrupt(c *tree.Context) {
	g, r := gameOf(c), agentRandom(c)
	target := pick(r, c.Self().Entity(), g.anyEntity(r))
	entry, alive := c.Lookup(target)
	switch n := r.below(14); {
	case n < 3:
		h.log(c, "panics")
		panic(pick[any](r, "scripted", errors.New("scripted error")))
	case n < 5:
		h.log(c, "fails")
		c.Fail(errors.New("scripted failure"))
	case n < 9:
		h.log(c, "aborts", g.label(target))
		c.AgentOf(target).Abort()
	case n < 10:
		h.log(c, "pauses", g.label(target))
		c.AgentOf(target).Pause()
	case n < 11 || !alive || g.terminating > 0:
		h.log(c, "despawns", g.label(target))
		c.Despawn(target)
	case n < 13:
		h.log(c, "removes", g.label(target))
		c.World().Remove(target)
	case entry.HasComponent(components.BTAgent):
		h.log(c, "takes the component from", g.label(target))
		entry.RemoveComponent(components.BTAgent)
	}
	h.log(c, "returns")
}
