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
	setDeadlineDetail(s, "ends")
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
	setDeadlineDetail(s, "ends")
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
			c.setDeadline(newData[Time](c), end)
			return toChild(0)
		},
		startAbove: func(c *Context) {
			end := deadline(c)
			c.setDeadline(dataOf[Time](c), end)
		},
		polling: pollWhenDue,
		poll:    func(*Context, int) move { return returning(Failure) },
	})
	keepData[Time](s, nil)
	setDeadlineDetail(s, "times out")
	s.behavior.IsTimeLimit = true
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
	setDeadlineDetail(s, "starts its child")
	length = durationParam(s, d)
	return s.node()
}
