package releasetest

import (
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

func (b builder) leaf() tree.Node {
	switch n := b.below(36); {
	case n < 8:
		return b.action()
	case n < 13:
		return b.sleeper()
	case n < 16:
		return b.do()
	case n < 19:
		return b.condition(60)
	case n < 22:
		return withParam(b.duration(), tree.Sleep, tree.Sleep, tree.Sleep)
	case n < 23:
		return b.randomSleep()
	case n < 26:
		return tree.WaitForEvent(b.event())
	case n < 28 && !b.scenario.once:
		return b.sendEvent()
	case n < 29:
		return withParam(b.boolean("until", 50), tree.WaitUntil, tree.WaitUntil, tree.WaitUntil)
	case n < 30:
		return tree.Script(b.effect("script"))
	case n < 32:
		return b.setBlackboard()
	case n < 33:
		return b.collector()
	case n < 34:
		graft, _ := b.graft()
		return graft
	default:
		return pick(b.random, tree.AlwaysSuccess, tree.AlwaysFailure)()
	}
}

// condition returns a leaf that is never running or skipped.
func (b builder) condition(percent int) tree.Node {
	switch b.below(6) {
	case 0:
		return withParam(b.boolean("holds", percent), tree.ScriptCondition, tree.ScriptCondition, tree.ScriptCondition)
	case 1:
		return b.eventWithin()
	default:
		return tree.Condition(b.scenario.newName("condition"), b.test("test", percent))
	}
}

func (b builder) eventWithin() tree.Node {
	switch e, d := b.event(), b.duration(); d.form {
	case asConstant:
		return tree.EventWithin(e, d.constant)
	case asFunction:
		return tree.EventWithin(e, d.function)
	default:
		return tree.EventWithin(e, d.variable)
	}
}

func (b builder) randomSleep() tree.Node {
	switch d, variation := b.duration(), b.duration(); variation.form {
	case asConstant:
		return randomSleepWith(d, variation.constant)
	case asFunction:
		return randomSleepWith(d, variation.function)
	default:
		return randomSleepWith(d, variation.variable)
	}
}

func randomSleepWith[V tree.DurationParam](d param[time.Duration], variation V) tree.Node {
	return withParamAnd(d, variation, tree.RandomSleep, tree.RandomSleep, tree.RandomSleep)
}

func (b builder) setBlackboard() tree.Node {
	switch v, value := b.intVar(), b.integer("value"); value.form {
	case asConstant:
		return tree.SetBlackboard(v, tree.Const(value.constant))
	case asFunction:
		return tree.SetBlackboard(v, value.function)
	default:
		return tree.SetBlackboard(v, value.variable)
	}
}

func (b builder) sendEvent() tree.Node {
	e, payload := pick(b.random, b.scenario.events...), b.integer("payload")
	switch b.below(5) {
	case 0:
		return sendTo(e, peerVar, payload)
	case 1:
		h := b.newHook("recipient")
		return sendTo(e, func(c *tree.Context) donburi.Entity {
			to := gameOf(c).anyEntity(agentRandom(c))
			h.log(c, to)
			h.finish(c)
			return to
		}, payload)
	default:
		return sendTo(e, pick(b.random, tree.ToSelf, tree.ToGroup, tree.ToEveryone), payload)
	}
}

func sendTo[R tree.RecipientParam](e tree.Event[int], to R, payload param[int]) tree.Node {
	switch payload.form {
	case asConstant:
		return tree.SendEvent(e, to, tree.Const(payload.constant))
	case asFunction:
		return tree.SendEvent(e, to, payload.function)
	default:
		return tree.SendEvent(e, to, payload.variable)
	}
}

// results returns the statuses from which a scripted node draws its result.
func (b builder) results() []tree.Status {
	return pick(b.random,
		[]tree.Status{tree.Success, tree.Success, tree.Failure, tree.Skipped},
		[]tree.Status{tree.Success, tree.Failure},
		[]tree.Status{tree.Success, tree.Success, tree.Success, tree.Skipped},
		[]tree.Status{tree.Failure, tree.Failure, tree.Failure, tree.Skipped},
		[]tree.Status{tree.Skipped, tree.Skipped, tree.Skipped, tree.Success, tree.Failure},
	)
}

// do returns a leaf without runtime data, which draws its status on every tick.
func (b builder) do() tree.Node {
	h, results, running := b.newHook("do"), b.results(), pick(b.random, 0, 30, 70)
	return tree.Do(h.name, func(c *tree.Context) tree.Status {
		r, status := agentRandom(c), tree.Running
		if r.below(100) >= running {
			status = pick(r, results...)
		}
		return h.update(c, status)
	})
}

// action returns a leaf that is running for some ticks, and never calls WakeAt.
func (b builder) action() tree.Node {
	h, results, longest := b.newHook("action"), b.results(), pick(b.random, 0, 2, 2, 4, 4, 12)
	return tree.Action(h.name, withLifecycle(h, func(c *tree.Context, run *runData) tree.Status {
		r, status := agentRandom(c), tree.Running
		if run.Ticks == 0 {
			run.Limit = r.between(0, longest)
		}
		if run.Ticks++; run.Ticks > run.Limit {
			status = pick(r, results...)
		}
		return h.update(c, status, run.Ticks, run.Limit)
	}))
}

// sleeper returns a leaf that waits with WakeAt between its steps: for a time, an
// event, or either.
func (b builder) sleeper() tree.Node {
	h, results, e, listens := b.newHook("sleeper"), b.results(), b.event(), b.oneIn(2)
	return tree.Action(h.name, withLifecycle(h, func(c *tree.Context, run *runData) tree.Status {
		if c.Now() < run.Until && (!listens || !hasArrived(c, e)) {
			c.WakeAt(run.Until)
			return tree.Running
		}
		r := agentRandom(c)
		if run.Ticks++; run.Ticks > 1 && !r.oneIn(3) {
			return h.update(c, pick(r, results...), run.Ticks, run.Until)
		}
		switch {
		case r.oneIn(6):
			run.Until = 0 // stays awake
			return h.update(c, tree.Running, run.Ticks)
		case listens && r.oneIn(3):
			run.Until = tree.Never
		default:
			run.Until = c.After(randomDuration(r))
		}
		c.WakeAt(run.Until)
		return h.update(c, tree.Running, run.Ticks, run.Until)
	}))
}

// A collection is runtime data that holds Go pointers.
type collection struct {
	Name   string
	Values []int
	Owner  donburi.Entity
}

// collector returns a leaf that gathers a variable's values in a collection.
func (b builder) collector() tree.Node {
	h, results, v := b.newHook("collector"), b.results(), b.intVar()
	return tree.Action(h.name, tree.Hooks[collection]{
		Update: func(c *tree.Context, run *collection) tree.Status {
			run.Name, run.Values, run.Owner = h.name, append(run.Values, v.Get(c)), c.Self().Entity()
			if len(run.Values) < 3 {
				return h.update(c, tree.Running, run.Values)
			}
			return h.update(c, pick(agentRandom(c), results...), run.Values)
		},
	}).Uses(v)
}

func hasArrived(c *tree.Context, e tree.Event[int]) bool {
	for range e.Received(c) {
		return true
	}
	return false
}
