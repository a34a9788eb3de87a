package tree

import "time"

// Sleep is a leaf that is running until d has passed, and then succeeds: at once
// for 0. It reads d when it starts.
func Sleep[D DurationParam](d D) Node {
	var length param[time.Duration]
	s := stateful("Sleep", Hooks[Time]{
		OnInitialize: func(c *Context, end *Time) { *end = c.After(length.get(c)) },
		Update:       sleepUntil,
	}, 0)
	length = durationParam(s, d)
	return s.node()
}

// RandomSleep is a [Sleep] whose length is drawn evenly from d-variation to
// d+variation, and is at least zero. It reads both when it starts.
func RandomSleep[D, V DurationParam](d D, variation V) Node {
	var middle, spread param[time.Duration]
	s := stateful("RandomSleep", Hooks[Time]{
		OnInitialize: func(c *Context, end *Time) {
			d, spread := middle.get(c), spread.get(c)
			offset := time.Duration(c.Rand().Uint64N(2*uint64(spread)+1) - uint64(spread))
			*end = c.After(max(Time(d).Add(offset).Sub(0), 0))
		},
		Update: sleepUntil,
	}, 0)
	middle, spread = durationParam(s, d), durationParam(s, variation)
	return s.node()
}

func sleepUntil(c *Context, end *Time) Status {
	if c.Now() >= *end {
		return Success
	}
	c.WakeAt(*end)
	return Running
}

// Timeout gives child at most d to finish and passes its status on. Once d has
// passed, it aborts child without ticking it, and fails. Zero means no limit.
// Each run reads d and restarts the clock.
func Timeout[D DurationParam](d D, child Node) Node {
	var limit param[time.Duration]
	deadline := func(c *Context) Time {
		if d := limit.get(c); d > 0 {
			return c.After(d)
		}
		return Never
	}
	s := decoratorSpec("Timeout", child, control{
		start: func(c *Context) move {
			end := deadline(c)
			*newData[Time](c) = end
			return toChild(0)
		},
		startAbove: func(c *Context) {
			end := deadline(c)
			*dataOf[Time](c) = end
		},
		polling: pollWhenDue,
		poll:    func(*Context, int) move { return returning(Failure) },
	})
	keepData[Time](s, nil)
	limit = durationParam(s, d)
	return s.node()
}

// Delay is running until d has passed, and from then on passes on the status of
// child. Each run reads d and restarts the clock.
func Delay[D DurationParam](d D, child Node) Node {
	var length param[time.Duration]
	wait := func(c *Context) move {
		if sleepUntil(c, dataOf[Time](c)) == Running {
			return returning(Running)
		}
		return toChild(0)
	}
	s := decoratorSpec("Delay", child, control{
		start: func(c *Context) move {
			end := c.After(length.get(c))
			*newData[Time](c) = end
			return wait(c)
		},
		resume: wait,
	})
	keepData[Time](s, nil)
	length = durationParam(s, d)
	return s.node()
}

type cooldownRun struct {
	length  time.Duration
	started bool
}

// Cooldown passes on the status of child. After child has succeeded, failed or
// been aborted, it fails without ticking it until d has passed, whatever the rest
// of the tree does meanwhile. It reads d when child starts.
func Cooldown[D DurationParam](d D, child Node) Node {
	var length param[time.Duration]
	s := decoratorSpec("Cooldown", child, control{start: func(c *Context) move {
		if ready := recall[Time](c); ready != nil && c.Now() < *ready {
			return returning(Failure)
		}
		d, run := length.get(c), newData[cooldownRun](c)
		remember[Time](c) // now, since the end of the run must not find the heap full
		*run = cooldownRun{length: d, started: true}
		return toChild(0)
	}})
	s.behavior.control.startAbove = func(c *Context) {
		d := length.get(c)
		*dataOf[cooldownRun](c) = cooldownRun{length: d, started: true}
	}
	keepData(s, func(c *Context, run *cooldownRun, how Status) {
		switch {
		case !run.started || c.isMigrating(): // a branch that a patch restarts must be able to run
		case how == Skipped || run.length == 0:
			c.forget()
		default:
			*remember[Time](c) = c.After(run.length)
		}
	})
	length, s.behavior.memory = durationParam(s, d), memoryOf[Time]()
	return s.node()
}

// Service passes on the status of child. Before the child's first tick, and again
// on the first tick after each interval, it calls do; zero means on every tick.
// It reads the interval after each call.
func Service[D DurationParam](name string, interval D, do func(*Context), child Node) Node {
	var gap param[time.Duration]
	call := func(c *Context, _ int) move {
		do(c)
		c.stopIfEnded()
		*dataOf[Time](c) = c.After(gap.get(c))
		return toChild(0)
	}
	s := decoratorSpec("Service", child, control{
		start: func(c *Context) move {
			newData[Time](c)
			return call(c, 0)
		},
		polling: pollWhenDue,
		poll:    call,
	})
	keepData[Time](s, nil)
	gap, s.label = durationParam(s, interval), name
	s.require(do != nil, "its function is nil")
	return s.node()
}
