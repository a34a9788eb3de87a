package plugin_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/systems"
)

const ms = time.Millisecond

// stepsOf returns the game time of each update, given the real time before it. early is a system that
// comes before the behavior system.
func stepsOf(t *testing.T, config plugin.Config, gaps []time.Duration, setUp func(*ecs.Time), early func(update int, clock *ecs.Time)) (steps []time.Duration) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		game := ecs.NewECS(donburi.NewWorld())
		if early != nil {
			game.AddSystem(func(game *ecs.ECS) { early(len(steps), game.Time) })
		}
		time.Sleep(3 * ms)
		bt, err := plugin.Install(game, config)
		if err != nil {
			t.Fatal(err)
		}
		defer bt.Close()
		setUp(game.Time)
		for _, gap := range gaps {
			before := bt.Now()
			time.Sleep(gap)
			game.Update()
			steps = append(steps, bt.Now().Sub(before))
		}
	})
	return steps
}

func times(n int, d time.Duration) []time.Duration { return slices.Repeat([]time.Duration{d}, n) }

func TestGameTimeFollowsRealTime(t *testing.T) {
	for _, c := range []struct {
		name       string
		scale      float64
		sleep      time.Duration
		gaps, want []time.Duration
	}{
		{"20 updates a second", 1, 0, times(3, 50*ms), times(3, 50*ms)},
		{"one a second", 1, 0, times(3, time.Second), times(3, time.Second)},
		{"one in five seconds", 1, 0, times(3, 5*time.Second), []time.Duration{0, 5 * time.Second, 5 * time.Second}},
		{"slow motion", 0.05, 0, times(3, 16*ms), times(3, 800*time.Microsecond)},
		{"fast forward", 10, 0, times(3, 200*ms), times(3, 2*time.Second)},
		{"a hiccup", 1, 0, []time.Duration{10 * ms, 900 * ms, 10 * ms}, []time.Duration{10 * ms, 900 * ms, 10 * ms}},
		{"two stalls", 1, 0, []time.Duration{10 * ms, 10 * ms, time.Hour, time.Hour, 10 * ms}, times(5, 10*ms)},
		{"a sleep", 1, 120 * ms, times(4, 50*ms), []time.Duration{0, 0, 30 * ms, 50 * ms}},
		{"a sleep in slow motion", 0.01, 150 * time.Microsecond, times(2, 10*ms), []time.Duration{0, 50 * time.Microsecond}},
	} {
		got := stepsOf(t, plugin.Config{}, c.gaps, func(clock *ecs.Time) { clock.SetTimeScale(c.scale); clock.SetSleep(c.sleep) }, nil)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got the steps %v, want %v", c.name, got, c.want)
		}
	}
}

func TestASleepLastsTheSameFramesAtAnyPace(t *testing.T) {
	for _, scale := range []float64{1, 2, 0.5, 0.02} {
		step := time.Duration(float64(time.Second/60) * scale)
		lasting := func(frames int) time.Duration {
			return time.Duration(float64(frames) * float64(time.Second) / 60 * scale)
		}
		// One sleep before the first frame, one alone, and one that another cuts short.
		hits := func(update int, clock *ecs.Time) {
			if frames := map[int]int{4: 1, 6: 9, 8: 2}[update]; frames > 0 {
				clock.SetSleep(lasting(frames))
			}
		}
		want := []time.Duration{0, 0, 0, step, 0, step, 0, 0, 0, 0, step, step}
		for _, gap := range []time.Duration{0, 1234 * time.Microsecond, 20 * ms, time.Second} {
			got := stepsOf(t, plugin.Config{FixedStep: time.Second / 60}, times(len(want), gap),
				func(clock *ecs.Time) { clock.SetTimeScale(scale); clock.SetSleep(lasting(3)) }, hits)
			if !slices.Equal(got, want) {
				t.Errorf("at the scale %v, with %v between updates: got the steps %v, want %v", scale, gap, got, want)
			}
		}
	}
}

func TestAPauseTakesNothingOffASleep(t *testing.T) {
	pause := func(update int, clock *ecs.Time) {
		switch update {
		case 1:
			clock.Pause()
		case 3:
			clock.Resume()
		}
	}
	want := []time.Duration{0, 0, 0, 0, 0, 10 * ms}
	for _, gap := range []time.Duration{0, 10 * ms, time.Second} {
		got := stepsOf(t, plugin.Config{FixedStep: 10 * ms}, times(len(want), gap), func(clock *ecs.Time) { clock.SetSleep(30 * ms) }, pause)
		if !slices.Equal(got, want) {
			t.Errorf("with %v between updates: got the steps %v, want %v", gap, got, want)
		}
	}
}

func TestAHeldFrameTakesNothingOffASleep(t *testing.T) {
	game := ecs.NewECS(donburi.NewWorld())
	bt, err := plugin.Install(game, plugin.Config{FixedStep: 10 * ms})
	if err != nil {
		t.Fatal(err)
	}
	defer bt.Close()
	updates := 0
	bt.Attach(systems.Extension{BeforeFrame: func() bool { return updates >= 5 }})
	game.Time.SetSleep(30 * ms)
	for ; updates < 9; updates++ {
		game.Update()
	}
	if now := bt.Now().Sub(0); now != 10*ms {
		t.Errorf("five held frames, three asleep and one more took %v, want 10ms", now)
	}
}
