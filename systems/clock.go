package systems

import (
	"time"

	"github.com/yohamta/donburi/ecs"
)

// An ecsClock works out how much game time each Update of an ECS lets pass. It does not use
// ecs.Time's DeltaTime, which is at most 1/30 s and, when scaled, whole milliseconds.
type ecsClock struct {
	fixedStep time.Duration
	sleep     *sleepReader // nil before the first Update

	lastUpdate time.Time
	gaps       []time.Duration // the real time between updates, for the last two
}

// next returns how much game time the present update lets pass. runs says whether the update runs a frame.
func (c *ecsClock) next(game *ecs.ECS, runs bool) time.Duration {
	if c.sleep == nil || c.sleep.game != game {
		c.close()
		c.sleep = newSleepReader(game, c.lastUpdate)
	}
	sleep := c.sleep.beforeThisUpdate()
	if !runs {
		game.Time.SetSleep(sleep) // donburi may have taken some off
		c.lastUpdate = time.Now()
		return 0
	}
	step := c.fixedStep
	if step == 0 {
		step = c.realStep()
	}
	step = time.Duration(float64(step) * game.Time.TimeScale())
	switch {
	case sleep <= 0 || step < 0:
		return step
	case c.fixedStep == 0:
		game.Time.SetSleep(max(sleep-step, 0))
		return max(step-sleep, 0)
	case sleep-step < step/1000: // three steps of time.Second/60 fall just short of 50 ms
		game.Time.SetSleep(0)
	default:
		game.Time.SetSleep(sleep - step)
	}
	return 0
}

// realStep returns the real time since the last update. A stall, such as a breakpoint or a closed
// laptop, counts as one of the usual gaps.
func (c *ecsClock) realStep() time.Duration {
	now := time.Now()
	gap, usual := now.Sub(c.lastUpdate), time.Duration(0)
	if c.lastUpdate = now; len(c.gaps) == 0 {
		c.gaps = []time.Duration{gap, gap}
	} else {
		usual, c.gaps[0], c.gaps[1] = min(c.gaps[0], c.gaps[1]), c.gaps[1], gap
	}
	if gap > time.Second && gap > 4*usual {
		return usual
	}
	return gap
}

func (c *ecsClock) close() {
	if c.sleep != nil {
		c.sleep.game = nil
	}
}
