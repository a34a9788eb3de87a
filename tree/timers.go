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
	s := decorator("Timeout", child, Hooks[Time]{
		OnInitialize: func(c *Context, end *Time) {
			*end = Never
			if d := limit.get(c); d > 0 {
				*end = c.After(d)
			}
		},
		Update: func(c *Context, end *Time) Status {
			if c.Now() >= *end {
				return Failure
			}
			c.WakeAt(*end)
			return c.TickChild(0)
		},
	})
	limit = durationParam(s, d)
	return s.node()
}
