package systems

import (
	"reflect"
	"time"

	"github.com/yohamta/donburi/ecs"
)

// stepOf returns the game time that a frame of an ECS lets pass.
func (c Config) stepOf(clock *ecs.Time) time.Duration {
	switch {
	case c.FixedStep == 0:
		return clock.DeltaTime()
	case isStopped(clock):
		return 0
	}
	return time.Duration(float64(c.FixedStep) * clock.TimeScale())
}

// isStopped reports whether a clock is under its own Pause or SetSleep. It has no method
// that says so, and its DeltaTime is also zero when frames are short or slowed.
func isStopped(clock *ecs.Time) bool {
	fields := reflect.ValueOf(clock).Elem()
	sleep, paused := fields.FieldByName("sleep"), fields.FieldByName("isPaused")
	return sleep.CanInt() && sleep.Int() > 0 || paused.Kind() == reflect.Bool && paused.Bool()
}
