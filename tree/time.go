package tree

import (
	"math"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Time is a moment of game time, in nanoseconds since the system began.
//
// Keep deadlines in this type: the engine moves them when it moves an agent's
// clock. The zero Time is free to mean "not set", and is never moved.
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

// notZero returns a moment as a Time that does not mean "not set".
func notZero(t Time) Time { return Time(layout.Time(t).NotZero()) }

// roundingAllowance returns by how much so many steps as make up d may fall short of it,
// each having been rounded down to a nanosecond.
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

// usualAllowance returns the most that roundingAllowance gives for a step, or zero if the step is
// so short that each counts.
func usualAllowance(step time.Duration) time.Duration {
	if step > 0 && step < time.Millisecond {
		return 0
	}
	return max(step/2, 100*time.Microsecond)
}

// lostFraction returns the part of a nanosecond that a step lacks, if it is a second divided by a
// whole number. Of the numbers that would give that step, it assumes the roundest.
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
