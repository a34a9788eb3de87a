package systems_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func (r *room) skip(frames int) {
	for range frames {
		r.Step(frame)
	}
}

// framesUntil counts the frames until the agent's root gives a status, up to 1000.
func (r *room) framesUntil(a tree.Agent, status tree.Status) (frames int) {
	for ; a.Status() != status && frames < 1000; frames++ {
		r.Step(frame)
	}
	return frames
}

func TestAgentsOnOneIntervalSpreadEvenly(t *testing.T) {
	r := newRoom(t, systems.Config{})
	shared := tree.MustCompile(r.ticker(nil))
	for i := range 200 {
		r.ok(r.Agent(r.spawnOn(fmt.Sprint(i), shared)).SetInterval(5))
	}
	for i := range 5 {
		r.Step(frame)
		equal(t, "ticks so far", len(r.events), 40*(i+1))
	}
	slices.Sort(r.events)
	equal(t, "agents ticked", len(slices.Compact(r.events)), 200)
}

func TestASlowAgentsSleepEndsAtItsFirstTickAfterTheTime(t *testing.T) {
	for d, want := range map[time.Duration]int{time.Second: 60, time.Second + frame: 80} {
		r := newRoom(t, systems.Config{})
		a := r.Agent(r.spawn("a", tree.Sleep(d)))
		r.ok(a.SetInterval(20))
		r.framesUntil(a, tree.Running)
		equal(t, "frames", r.framesUntil(a, tree.Success), want)
	}
}

func TestDeltasAddUpToTheTimeUnpaused(t *testing.T) {
	r := newRoom(t, systems.Config{})
	var total time.Duration
	a := r.Agent(r.spawn("a", act(func(c *tree.Context) { total += c.Delta() })))
	for _, interval := range []int{3, 7, 1, 20, 2} {
		a.Pause()
		r.skip(5)
		r.ok(a.SetInterval(interval))
		r.skip(5)
		a.Resume()
		equal(t, "interval", a.Interval(), interval)
		r.skip(11)
	}
	r.ok(a.SetInterval(1))
	r.skip(1)
	equal(t, "total", total, 56*frame)
	mentions(t, a.SetInterval(0), "interval is 0")
}

func TestAnIntervalThatKeepsChangingStarvesNobody(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", r.ticker(nil)))
	for i := range 60 {
		r.ok(a.SetInterval(5 + i%2))
		r.Step(frame)
	}
	equal(t, "ticks at least one frame in six", len(r.events) >= 10, true)
}

func TestPauseFreezesTimersAndHoldsEvents(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", tree.Graft("use")))
	r.graft(a, "use", tree.Timeout(time.Second, r.listener()))
	r.skip(21)
	a.Pause()
	ping.Send(a, 1)
	r.skip(100)
	r.expect("")
	equal(t, "paused", a.IsPaused(), true)
	a.Resume()
	equal(t, "frames left", r.framesUntil(a, tree.Failure), 40)
	r.expect("a<1")
}

func TestATimeFromWithinAPauseMovesOnlyByTheRest(t *testing.T) {
	r := newRoom(t, systems.Config{})
	written, sent, clock := tree.NewVar("written", tree.Time(0)), tree.NewVar("sent", tree.Time(0)), tree.NewEvent[tree.Time]("clock")
	a := r.Agent(r.spawnOn("a", tree.MustCompile(tree.Cooldown(time.Second, holder[int](nil)), written, clock.Into(sent))))
	r.skip(1)
	a.Pause()
	for _, during := range []func(){a.Abort, func() { r.ok(written.Write(a, r.Now())) }, func() { clock.Send(a, r.Now()) }} {
		r.skip(100)
		during()
	}
	r.skip(100)
	a.Resume()
	resumed := r.Now()
	equal(t, "frames of cooldown", r.framesUntil(a, tree.Running), 60)
	holds(r, written, a, resumed)
	holds(r, sent, a, resumed)
}

func TestOnFinishHearsOfResultsAlone(t *testing.T) {
	var r *room
	r = newRoom(t, systems.Config{OnFinish: func(entry *donburi.Entry, result tree.Status) {
		r.events = append(r.events, nameOf.GetValue(entry)+":"+result.String())
		entry.Remove()
	}})
	r.spawn("a", tree.AlwaysFailure())
	r.spawn("b", tree.Sleep(frame))
	c := r.spawn("c", holder[int](nil))
	r.play("a:Failure")
	r.Agent(c).Abort()
	r.play("b:Success")
	equal(t, "agents", r.Stats().Agents, 1)
}

func TestOnFinishCanSetUpTheNextTree(t *testing.T) {
	var r *room
	r = newRoom(t, systems.Config{OnFinish: func(entry *donburi.Entry, _ tree.Status) {
		components.BTAgent.Get(entry).Tree = tree.MustCompile(tree.Sequence(show(r, ammo), r.listener()))
		r.ok(ammo.Write(r.Agent(entry), 1))
		ping.Send(r.Agent(entry), 2)
	}})
	a := r.spawn("a", tree.WaitForEvent(pong))
	components.BTAgent.Get(a).Once = true
	pong.Send(r.Agent(a), "")
	r.play("")
	r.play("a=1 a<2")
}

func TestAPanicInOnFinishLeavesTheResult(t *testing.T) {
	r := newRoom(t, systems.Config{OnFinish: func(*donburi.Entry, tree.Status) { panic("boom") }})
	components.BTAgent.Get(r.spawn("a", r.ticker(nil))).Once = true
	r.play("a")
	_ = r.takeError("OnFinish", "boom")
	r.play("")
}

// gapsUnderChange gives an agent one of two intervals at random before each frame, and returns
// the least and the most frames from one of its ticks to the next.
func gapsUnderChange(t *testing.T, intervals [2]int, steps ...time.Duration) (least, most int) {
	r, dice := newRoom(t, systems.Config{}), rand.New(rand.NewPCG(1, 2))
	now, last := 0, 0
	least = math.MaxInt
	a := r.Agent(r.spawn("a", act(func(*tree.Context) {
		if last > 0 {
			least = min(least, now-last)
		}
		most, last = max(most, now-last), now
	})))
	for now = 1; now < 2000; now++ {
		r.ok(a.SetInterval(intervals[dice.IntN(2)]))
		r.Step(steps[dice.IntN(len(steps))])
	}
	return least, max(most, now-last)
}

func TestAChangingIntervalGivesNoExtraTicksAndNoLongGaps(t *testing.T) {
	for _, intervals := range [][2]int{{5, 30}, {2, 3}, {1, 10}, {7, 8}} {
		if least, most := gapsUnderChange(t, intervals, frame); least < intervals[0] || most >= intervals[0]+intervals[1] {
			t.Errorf("at the intervals %v, ticks are %d to %d frames apart", intervals, least, most)
		}
	}
}

func TestAChangingIntervalKeepsItsGapsWithUnevenSteps(t *testing.T) {
	const ms = time.Millisecond
	for _, steps := range [][]time.Duration{{0}, {0, frame}, {10 * ms, 33 * ms}, {15 * ms, 18 * ms}} {
		if least, most := gapsUnderChange(t, [2]int{10, 30}, steps...); least < 10 || most > 60 {
			t.Errorf("with the steps %v, ticks are %d to %d frames apart", steps, least, most)
		}
	}
}

func TestACrowdThatChangesItsIntervalTogetherStaysSpread(t *testing.T) {
	r := newRoom(t, systems.Config{})
	shared := tree.MustCompile(r.ticker(nil))
	var agents []tree.Agent
	for range 200 {
		agents = append(agents, r.Agent(r.spawnOn("a", shared)))
	}
	for _, interval := range []int{5, 20, 4, 10} {
		for _, a := range agents {
			r.ok(a.SetInterval(interval))
		}
		for range 2 * interval {
			r.events = nil
			r.skip(1)
			equal(t, fmt.Sprint("ticks in a frame at the interval ", interval), len(r.events), 200/interval)
		}
	}
}
