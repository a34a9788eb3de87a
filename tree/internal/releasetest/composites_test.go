package releasetest

import "github.com/kaiware-bt/kaiware/tree"

// composite returns a user's node that ticks, aborts and reads its children at
// random, and sometimes sleeps while they are running.
func (b builder) composite() tree.Node {
	b.reticked = true
	h, results, length := b.newHook("composite"), b.results(), pick(b.random, 3, 8, 20)
	hooks := withLifecycle(h, func(c *tree.Context, run *runData) tree.Status {
		if c.Now() < run.Until {
			c.WakeAt(run.Until)
			return tree.Running
		}
		run.Ticks++
		h.log(c, "begins tick", run.Ticks)
		r := agentRandom(c)
		for range r.below(c.Children() + 2) {
			h.useChild(c, r.below(c.Children()))
		}
		if r.oneIn(length) {
			return h.update(c, pick(r, results...))
		}
		if r.oneIn(4) {
			run.Until = c.After(randomDuration(r))
			c.WakeAt(run.Until)
		}
		return h.update(c, tree.Running, run.Until)
	})
	terminate := hooks.OnTerminate
	hooks.OnTerminate = func(c *tree.Context, run *runData, how tree.Status) {
		h.log(c, "first child is", c.ChildStatus(0))
		if h.faults(c) {
			c.TickChild(0) // an error in OnTerminate
		}
		terminate(c, run, how)
	}
	return tree.Composite(h.name, hooks, b.nodes(1, 3)...)
}

func (h hook) useChild(c *tree.Context, i int) {
	if h.faults(c) {
		i = c.Children() // an error
	}
	switch agentRandom(c).below(8) {
	case 0:
		c.AbortChild(i)
		h.log(c, "aborted child", i, c.ChildStatus(i))
	case 1:
		h.log(c, "child", i, "is", c.ChildStatus(i))
	case 2:
		h.log(c, "ticked child", i, "twice", c.TickChild(i), c.TickChild(i))
	default:
		h.log(c, "ticked child", i, c.ChildStatus(i), c.TickChild(i), c.ChildStatus(i))
	}
}

// relay returns a user's decorator that lets the agent sleep while its child does.
// Some tick the child twice, and some give up on it after a time.
func (b builder) relay() tree.Node {
	h, twice, limit := b.newHook("relay"), b.oneIn(3), 3*randomDuration(b.random)
	b.reticked = b.reticked || twice
	return tree.Decorator(h.name, withLifecycle(h, func(c *tree.Context, run *runData) tree.Status {
		if run.Ticks == 0 {
			run.Ticks, run.Until = 1, tree.Never
			if limit > 0 {
				run.Until = c.After(limit)
			}
		}
		if c.Now() >= run.Until {
			return h.update(c, tree.Failure, c.ChildStatus(0))
		}
		status := c.TickChild(0)
		if twice {
			status = c.TickChild(0)
		}
		if status == tree.Running {
			c.WakeAt(run.Until)
			return tree.Running
		}
		return h.update(c, status)
	}), b.node())
}

// throttle returns a user's decorator that ticks its child only on every few of its
// own ticks, so that timers under it run out unseen.
func (b builder) throttle() tree.Node {
	h, period := b.newHook("throttle"), b.between(2, 6)
	return tree.Decorator(h.name, withLifecycle(h, func(c *tree.Context, run *runData) tree.Status {
		status := tree.Running
		if run.Ticks%period == 0 {
			status = c.TickChild(0)
		}
		run.Ticks++
		return h.update(c, status, run.Ticks, c.ChildStatus(0))
	}), b.node())
}
