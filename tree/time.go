package tree

import (
	"cmp"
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

// shift returns the moment that is to a clock moved by d what t was before. Zero
// and Never stay as they are, and nothing else becomes zero.
func (t Time) shift(d time.Duration) Time {
	if t == 0 {
		return 0
	}
	return notZero(t.Add(d))
}

// notZero returns a moment as a Time that does not mean "not set".
func notZero(t Time) Time { return cmp.Or(t, timeZero) }

// timeZero stands in for the moment zero, since the zero Time means "not set".
const timeZero Time = -1

// exact returns the moment that t stands for.
func (t Time) exact() Time {
	if t == timeZero {
		return 0
	}
	return t
}

// roundingAllowance returns by how much so many steps as make up d may fall short of it,
// each having been rounded down to a nanosecond.
func roundingAllowance(d, step time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	if step <= 0 || step >= time.Millisecond {
		return min(d>>20, max(step/2, 100*time.Microsecond))
	}
	fraction := roundedOff(step)
	steps := float64(d) / (float64(step) + fraction)
	return min(time.Duration(steps*fraction)+step/2, time.Duration(steps), d-1)
}

// roundedOff returns the part of a nanosecond that a step lacks, if it is a second divided by a
// whole number. Of the numbers that would give that step, it assumes the roundest.
func roundedOff(step time.Duration) float64 {
	least, most := int64(time.Second/(step+1))+1, int64(time.Second/step)
	if least > most || time.Second%step == 0 {
		return 0
	}
	rate := most
	for unit := int64(10); most-most%unit >= least; unit *= 10 {
		rate = most - most%unit
	}
	return float64(time.Second)/float64(rate) - float64(step)
}
