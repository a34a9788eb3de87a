package tree

import (
	"math"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Time is a moment of game time, in nanoseconds since the system began.
//
// Keep deadlines in this type: the engine moves them when it moves an agent's clock, after a pause or in
// [Agent.Restore]. The zero Time is free to mean "not set"; it and [Never] are never moved.
type Time int64

// Never is later than every other Time.
const Never Time = math.MaxInt64

// Add returns t+d, or [Never] if that is out of range.
func (t Time) Add(d time.Duration) Time { return Time(layout.Time(t).Add(d)) }

// Sub returns the duration t-u.
func (t Time) Sub(u Time) time.Duration { return layout.Time(t).Sub(layout.Time(u)) }

// String formats t like a duration.
func (t Time) String() string {
	if t == Never {
		return "never"
	}
	return time.Duration(t).String()
}

func (t Time) shift(d time.Duration) Time { return Time(layout.Time(t).Shift(d)) }

// notZero returns t in a form that does not read as "not set": see layout.Time.NotZero.
func notZero(t Time) Time { return Time(layout.Time(t).NotZero()) }

// roundingAllowance returns how far short of d a sum of steps may fall only because each step was rounded down
// to a nanosecond.
func roundingAllowance(d, step time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	if most := usualAllowance(step); most > 0 {
		return min(d>>20, most)
	}
	fraction := lostFraction(step)
	steps := float64(d) / (float64(step) + fraction)
	return min(time.Duration(steps*fraction)+step/2, time.Duration(steps), d-1)
}

// usualAllowance returns the most that roundingAllowance gives for a step. It returns zero for steps under a
// millisecond, whose allowance depends on how many there are.
func usualAllowance(step time.Duration) time.Duration {
	if step > 0 && step < time.Millisecond {
		return 0
	}
	return max(step/2, 100*time.Microsecond)
}

// lostFraction returns the fraction of a nanosecond that was rounded off a step, if the step is a second
// divided by a whole number. If several numbers would give that step, it assumes the roundest.
func lostFraction(step time.Duration) float64 {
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
