package systems

import (
	"reflect"
	"slices"
	"time"

	"github.com/yohamta/donburi/ecs"
)

// A sleepReader finds out how much was left of an ecs.Time's SetSleep before the present update.
//
// donburi takes real time off the sleep before any system runs, and offers no way to read it. So the
// reader puts a system of its own first in the ECS, which works out what has just been taken off.
type sleepReader struct {
	game       *ecs.ECS // nil once it is no longer wanted
	lastUpdate time.Time

	before time.Duration // the sleep before donburi counted it down
	marker time.Duration // the value that undoCountdown sets as the sleep, to tell whether a system then calls SetSleep
}

func newSleepReader(game *ecs.ECS, began time.Time) *sleepReader {
	r := &sleepReader{game: game, lastUpdate: began}
	if systems := privateField[[]ecs.System](game, "systems"); systems != nil {
		*systems = slices.Concat([]ecs.System{r.undoCountdown}, *systems) // a copy, since an Update is going through them
	}
	if !game.IsPaused() && sleepOf(game.Time) > 0 { // this update began before there was a reader
		r.undoCountdown(game)
	}
	r.lastUpdate = valueOr(privateField[time.Time](game.Time, "prevTime"), began)
	return r
}

// undoCountdown is the reader's system. It repeats the arithmetic of ecs.Time.Update to find r.before.
func (r *sleepReader) undoCountdown(*ecs.ECS) {
	if r.game == nil {
		return
	}
	clock := r.game.Time
	now := valueOr(privateField[time.Time](clock, "prevTime"), r.lastUpdate)
	elapsed := now.Sub(r.lastUpdate)
	if r.lastUpdate, r.before = now, 0; r.game.IsPaused() {
		return
	}
	if scale := clock.TimeScale(); scale != 1 {
		elapsed = time.Duration(float64(elapsed.Milliseconds())*scale) * time.Millisecond
	}
	elapsed = min(elapsed, valueOr(privateField[time.Duration](clock, "maxDeltaTime"), time.Second/30))
	left := max(sleepOf(clock), 0)
	if r.before = left + max(elapsed-clock.DeltaTime(), 0); r.before > 0 {
		r.marker = left - 1
		clock.SetSleep(r.marker)
	}
}

// beforeThisUpdate returns the sleep that the present update has to count down.
func (r *sleepReader) beforeThisUpdate() time.Duration {
	sleep := sleepOf(r.game.Time)
	if r.before > 0 && sleep == r.marker {
		sleep = r.before
	}
	r.before = 0
	return sleep
}

func sleepOf(clock *ecs.Time) time.Duration {
	return valueOr(privateField[time.Duration](clock, "sleep"), 0)
}

// privateField returns a field of one of donburi's structs, or nil if this version has no T of that name.
func privateField[T, S any](of *S, name string) *T {
	field := reflect.ValueOf(of).Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(field.Addr().UnsafePointer())
}

func valueOr[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}
