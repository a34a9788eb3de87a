package tree

import (
	"math"
	"time"
)

// A Time is a moment of game time, in nanoseconds since the system began.
//
// Keep deadlines in this type: the engine moves them when it moves an agent's
// clock. The zero Time is free to mean "not set", and is never moved.
type Time int64

// Never is later than every other Time.
const Never Time = math.MaxInt64

// Add returns t+d, or [Never] if that is out of range.
func (t Time) Add(d time.Duration) Time {
	switch {
	case d == 0:
		return t
	case t == Never || d > 0 && t > Never-Time(d):
		return Never
	}
	return t.exact() + Time(d)
}

// Sub returns the duration t-u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t.exact() - u.exact()) }

// String formats t like a duration.
func (t Time) String() string {
	if t == Never {
		return "never"
	}
	return time.Duration(t).String()
}

// After returns the deadline of a timer that starts now and lasts d. It has run
// out once Now is at or past the deadline.
//
// Unlike Now().Add(d), it allows for a step that has been rounded down: sixty
// of time.Second/60 make a second. The allowance is a millionth of d at most.
func (c *Context) After(d time.Duration) Time {
	allowance := min(d>>20, max(c.runner.step/2, 100*time.Microsecond))
	return c.Now().Add(d - max(allowance, 0))
}
