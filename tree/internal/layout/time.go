package layout

import (
	"cmp"
	"math"
	"time"
)

// A Time is a tree.Time. The zero Time is free to mean "not set".
type Time int64

// Never is later than every other Time.
const Never Time = math.MaxInt64

// timeZero stands in for the moment zero, where the zero Time would mean "not set".
const timeZero Time = -1

// Add returns t+d, or Never if that is out of range.
func (t Time) Add(d time.Duration) Time {
	switch {
	case d == 0:
		return t
	case t == Never || d > 0 && t > Never-Time(d):
		return Never
	}
	return t.Exact() + Time(d)
}

// Sub returns the duration t-u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t.Exact() - u.Exact()) }

// Shift returns t for a clock that has been moved by d. Zero and Never stay as they are, and
// nothing else becomes zero.
func (t Time) Shift(d time.Duration) Time {
	if t == 0 {
		return 0
	}
	return t.Add(d).NotZero()
}

// NotZero returns t, but replaces the moment zero by timeZero so that it does not read as "not set".
func (t Time) NotZero() Time { return cmp.Or(t, timeZero) }

// Exact undoes NotZero.
func (t Time) Exact() Time {
	if t == timeZero {
		return 0
	}
	return t
}
