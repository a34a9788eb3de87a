package tree

import "time"

// Service passes on the status of child. Before the child's first tick, and again
// on the first tick after each interval, it calls do; zero means on every tick.
// It reads the interval after each call.
func Service[D DurationParam](name string, interval D, do func(*Context), child Node) Node {
	var gap param[time.Duration]
	call := func(c *Context, due *Time) move {
		do(c)
		c.stopIfEnded()
		c.setDeadline(due, c.After(gap.get(c)))
		return toChild(0)
	}
	s := decoratorSpec("Service", child, control{
		start:      func(c *Context) move { return call(c, newData[Time](c)) },
		writeAgain: func(c *Context) { *dataOf[Time](c) = 0 }, // so it is due before the child's next tick
		polling:    pollWhenDue,
		poll:       func(c *Context, _ int) move { return call(c, dataOf[Time](c)) },
	})
	keepData[Time](s, nil)
	setDeadlineDetail(s, "next call")
	gap, s.Label = durationParam(s, interval), name
	s.require(do != nil, "its function is nil")
	return s.node()
}

// A serviceClock is what a StaggeredService remembers, so that runs which follow each other keep one rhythm.
type serviceClock struct{ due, last Time }

// StaggeredService is a [Service] for crowds. Each agent calls do at a phase of its own, drawn from its random
// stream, so agents that are spawned together do not all call it in one frame. The first call comes within one
// interval, so child cannot count on a call before its first tick.
//
// It holds its rate whatever the frame rate, and however often it is started again, but calls do at most once a
// tick. elapsed is the time since the last call or, if the node was not running when a call was due, since it
// started. Use elapsed in do, and not [Context.Delta].
func StaggeredService[D DurationParam](name string, interval D, do func(c *Context, elapsed time.Duration), child Node) Node {
	var gap param[time.Duration]
	schedule := func(c *Context) {
		d, clock, lastTick := gap.get(c), remember[serviceClock](c), c.Now().Add(-c.Delta())
		switch {
		case clock.due == 0:
			phase := time.Duration(c.Rand().Int64N(int64(max(d, 1))))
			*clock = serviceClock{notZero(lastTick.Add(phase + 1)), notZero(lastTick)}
		case clock.due <= lastTick:
			*clock = serviceClock{nextDue(clock.due, d, lastTick), notZero(lastTick)}
		}
		c.setDeadline(dataOf[Time](c), clock.due)
	}
	call := func(c *Context, _ int) move {
		d, clock := gap.get(c), remember[serviceClock](c)
		if due := *dataOf[Time](c); clock.due == 0 { // a patch has kept its run, but not its memory
			*clock = serviceClock{due, due.Add(-d)}
		}
		elapsed := c.Now().Sub(clock.last)
		*clock = serviceClock{nextDue(clock.due, d, c.Now()), notZero(c.Now())}
		c.setDeadline(dataOf[Time](c), clock.due)
		do(c, elapsed)
		c.stopIfEnded()
		return toChild(0)
	}
	s := decoratorSpec("StaggeredService", child, control{
		start: func(c *Context) move {
			newData[Time](c)
			if schedule(c); *dataOf[Time](c) <= c.Now() {
				return call(c, 0)
			}
			return toChild(0)
		},
		startAbove: schedule,
		polling:    pollWhenDue,
		poll:       call,
	})
	keepData[Time](s, nil)
	setDeadlineDetail(s, "next call")
	gap, s.Label, s.behavior.Memory = durationParam(s, interval), name, memoryOf[serviceClock]()
	s.behavior.Memory.IsExpendable = true
	s.require(do != nil, "its function is nil")
	return s.node()
}

// nextDue returns the first moment later than after that lies a whole number of intervals from due.
func nextDue(due Time, interval time.Duration, after Time) Time {
	if interval == 0 {
		return notZero(after.Add(1))
	}
	return notZero(after.Add(interval - max(after.Sub(due), 0)%interval))
}
