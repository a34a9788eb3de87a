package systems_test

import (
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func (r *room) game() *ecs.ECS { return ecs.NewECS(r.world).AddSystem(r.Update) }

func TestFixedStepFollowsScaleAndPause(t *testing.T) {
	r := newRoom(t, systems.Config{FixedStep: time.Second})
	r.spawn("a", act(func(c *tree.Context) { r.note(c, ":"+c.Now().String()+"/"+c.Delta().String()) }))
	game := r.game()
	game.Update()
	game.Pause()
	game.Update()
	game.Resume()
	game.Time.SetTimeScale(0.5)
	game.Update()
	game.Time.SetTimeScale(0)
	game.Update()
	r.expect("a:1s/1s a:1.5s/500ms a:1.5s/0s")
}

func TestOnlyUpdateAndStepLetTimePass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(t, systems.Config{})
		game := r.game()
		time.Sleep(20 * time.Millisecond)
		game.Update()
		equal(t, "time, following ecs.Time", r.Now().Sub(0), 20*time.Millisecond)
		time.Sleep(time.Hour)
		r.Step(time.Millisecond)
		equal(t, "time after a Step", r.Now().Sub(0), 21*time.Millisecond)
	})
}

func TestASecondIsAWholeNumberOfSteps(t *testing.T) {
	for _, rate := range []int{1, 7, 30, 60, 144, 1000} {
		for _, timer := range []tree.Node{tree.Sleep(time.Second), tree.Timeout(time.Second, holder[int](nil))} {
			r := newRoom(t, systems.Config{})
			a, step := r.spawn("a", timer), time.Second/time.Duration(rate)
			steps := 0
			for r.Step(step); r.Agent(a).Status() == tree.Running && steps <= rate; steps++ {
				r.Step(step)
			}
			equal(t, "steps", steps, rate)
		}
	}
}

func TestBadFramesAreRefused(t *testing.T) {
	r := newRoom(t, systems.Config{})
	r.spawn("a", r.ticker(nil))
	r.Step(-frame)
	_ = r.takeError("negative")
	r.Step(math.MaxInt64)
	_ = r.takeError("limit")
	r.Update(ecs.NewECS(donburi.NewWorld()))
	_ = r.takeError("another world")
	equal(t, "time", r.Now(), 0)
	r.play("a")
}

func TestRandomStreamsAreSeededAndPrivate(t *testing.T) {
	// draws returns the second number of each of two agents. The first agent
	// draws some extra ones.
	draws := func(seed uint64, extra int) (got [2]uint64) {
		r := newRoom(t, systems.Config{Seed: seed})
		r.spawn("a", act(func(c *tree.Context) {
			for range 1 + extra {
				got[0] = c.Rand().Uint64()
			}
		}))
		r.spawn("b", act(func(c *tree.Context) { got[1] = c.Rand().Uint64() }))
		r.Step(frame)
		r.Step(frame)
		return got
	}
	base := draws(1, 0)
	equal(t, "the same seed", draws(1, 0), base)
	equal(t, "beside a busier agent", draws(1, 5)[1], base[1])
	equal(t, "another seed draws the same", draws(2, 0) == base, false)
	equal(t, "two agents draw the same", base[0] == base[1], false)
}

// A Time that lands on zero must stay set, and yet be exact.
func TestTimeRestoredOntoZeroIsExact(t *testing.T) {
	var r *room
	stopwatch := tree.MustCompile(tree.Action("Stopwatch", tree.Hooks[tree.Time]{
		OnInitialize: func(c *tree.Context, start *tree.Time) { *start = c.Now() },
		Update: func(c *tree.Context, start *tree.Time) tree.Status {
			equal(t, "the start is set", *start != 0, true)
			r.note(c, ":"+c.Now().Sub(*start).String()+"/"+(start.Add(time.Minute)-c.Now()).String())
			return tree.Running
		},
	}))
	r = newRoom(t, systems.Config{})
	a := r.spawnOn("a", stopwatch)
	r.Step(time.Second)
	save, err := r.Save(a)
	equal(t, "error", err, nil)

	r = newRoom(t, systems.Config{})
	equal(t, "error", r.Restore(r.spawnOn("b", stopwatch), save), nil)
	r.Step(time.Second)
	r.expect("b:1s/59s")
}

func TestFixedStepLetsNoTimePassWhileTheClockSleepsOrIsPaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(t, systems.Config{FixedStep: time.Second})
		r.spawn("a", act(func(c *tree.Context) { r.note(c, ":"+c.Delta().String()) }))
		game := r.game()
		update := func(times int, want string) {
			t.Helper()
			for range times {
				time.Sleep(10 * time.Millisecond)
				game.Update()
			}
			r.expect(want)
		}
		game.Time.SetSleep(1500 * time.Millisecond)
		update(4, "a:0s a:0s a:1s a:1s")
		game.Time.Pause()
		update(1, "")
		game.Time.Resume()
		update(1, "a:1s")
	})
}

// stepsOfSleep returns how many steps a Sleep takes. All but the last hundred or so that it
// should take pass as one.
func stepsOfSleep(t *testing.T, d time.Duration, perSecond int64) int64 {
	r := newRoom(t, systems.Config{})
	a, step := r.Agent(r.spawn("a", tree.Sleep(d))), time.Second/time.Duration(perSecond)
	r.Step(step)
	steps := max(d.Milliseconds()*perSecond/1000-100, 0)
	for r.Step(time.Duration(steps) * step); a.Status() == tree.Running; steps++ {
		r.Step(step)
	}
	return steps
}

func TestTimersEndOnTimeWithStepsUnderAMillisecond(t *testing.T) {
	for _, rate := range []int64{1200, 2000, 3000, 4800, 6000, 7000, 44100, 48000, 300000} {
		for _, d := range []time.Duration{10 * time.Millisecond, 500 * time.Millisecond, time.Second, 10 * time.Second} {
			equal(t, fmt.Sprint(d, " at the rate ", rate), stepsOfSleep(t, d, rate), d.Milliseconds()*rate/1000)
		}
	}
	for _, rate := range []int64{1200, 2000, 3000, 6000, 10000, 44100, 48000, 300000} {
		equal(t, fmt.Sprint("an hour at the rate ", rate), stepsOfSleep(t, time.Hour, rate), 3600*rate)
	}
}
