package systems_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestAFloodCostsNobodyItsRunAndIsFreed(t *testing.T) {
	hit, hits := tree.NewEvent[[4]int]("hit"), new(atomic.Int32)
	boss := tree.MustCompile(together(tree.Repeat(tree.Forever, tree.Timeout(time.Hour, holder[[30]int](nil))), act(func(c *tree.Context) {
		for range hit.Received(c) {
			hits.Add(1)
		}
	})), hit)
	for _, config := range []systems.Config{{}, {HeapBytes: systems.HeapFor(boss, 20)}, {HeapBytes: 3 * alloc.MinBytes}, {HeapBytes: 3 * alloc.MinBytes, Workers: 2}} {
		r := newRoom(t, config)
		r.spawnMany(20, boss)
		hit.Send(r.Everyone(), [4]int{})
		before := liveBytes()
		for range 4095 {
			hit.Send(r.Everyone(), [4]int{})
		}
		hits.Store(0)
		r.run(2)
		equal(t, "hits", hits.Load(), 20*4096)
		if kept := liveBytes() - before; kept > 200<<10 {
			t.Errorf("the flood leaves %d bytes behind", kept)
		}
	}
}

// A plain list is the model of a queue.
func TestAQueueKeepsItsOrderInAndOutsideTheHeap(t *testing.T) {
	type sent struct {
		name   string
		serial int
	}
	small, large := tree.NewEvent[int]("small"), tree.NewEvent[[]int]("large")
	for seed := range uint64(30) {
		const limit = 50
		dice, full := rand.New(rand.NewPCG(seed, 0)), 0
		r := newRoom(t, systems.Config{OnError: func(err error) { equal(t, "the queue is full", errors.Is(err, tree.ErrQueueFull), true); full++ }})
		a := r.Agent(r.spawnOn("a", tree.MustCompile(forever, small, large, tree.QueueLimit(limit))))
		var want []sent
		for serial := range 400 {
			switch choice := dice.IntN(100); {
			case choice < 1:
				r.Step(frame)
				want = nil
			case choice < 4:
				r.restoreOwnSave()
			case choice < 10 && (len(want) < limit || slices.ContainsFunc(want, func(s sent) bool { return s.name == "small" })):
				small.KeepLatest().Send(a, serial)
				want = append(slices.DeleteFunc(want, func(s sent) bool { return s.name == "small" }), sent{"small", serial})
			case choice < 30:
				if small.Urgent().Send(a, serial); len(want) < 2*limit {
					want = append(want, sent{"small", serial})
				}
			default:
				if large.Send(a, []int{serial}); len(want) < limit {
					want = append(want, sent{"large", serial})
				}
			}
			snapshot, err := a.Inspect()
			r.ok(err)
			if !slices.EqualFunc(snapshot.Queue, want, func(got tree.NamedValue, s sent) bool {
				return got.Name == s.name && (s.name == "small" && got.Value == s.serial || s.name == "large" && got.Value.([]int)[0] == s.serial)
			}) {
				t.Fatalf("seed %d, step %d: the queue is %v, want %v", seed, serial, snapshot.Queue, want)
			}
		}
	}
}

func TestAnEventWithAnotherPayloadIsReported(t *testing.T) {
	eachWorkerCount(t, func(_ *testing.T, r *room) {
		r.spawn("listener", tree.WaitForEvent(tree.NewEvent[float64]("noise")))
		r.spawn("sender", tree.Sequence(tree.SendEvent(tree.NewEvent[float32]("noise"), tree.ToEveryone, tree.Const[float32](1)), forever))
		r.run(2)
		_ = r.takeError(`"noise"`, "float32", "float64")
	})
}

func TestAnEventThatItsSenderMakesUrgentStaysSoInASave(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", r.ticker(nil).Uses(ping)))
	r.play("a")
	r.ok(a.SetInterval(3600))
	r.run(2)
	r.events = nil
	ping.Urgent().Send(a, 0)
	r.restoreOwnSave()
	r.play("a")
}

func TestTheLatestEventIsUrgentIfTheOneThatItDropsWas(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", r.ticker(nil).Uses(ping)))
	r.play("a")
	r.ok(a.SetInterval(3600))
	r.run(2)
	r.events = nil
	ping.Urgent().Send(a, 0)
	ping.KeepLatest().Send(a, 1)
	r.play("a")
}

func TestAPauseMovesTheTimesInAFlood(t *testing.T) {
	type note struct{ times map[int][]tree.Time }
	r, stamped, heard := newRoom(t, systems.Config{}), tree.NewEvent[note]("stamped"), 0
	a := r.Agent(r.spawn("a", act(func(c *tree.Context) {
		for n := range stamped.Received(c) {
			equal(t, "its age", c.Now().Sub(n.times[0][0]), frame)
			heard++
		}
	}).Uses(ping, stamped)))
	a.Pause()
	for i := range 60 {
		r.Step(frame)
		if ping.Send(a, 0); i >= 30 {
			stamped.Send(a, note{map[int][]tree.Time{0: {r.Now()}}})
		}
	}
	a.Resume()
	r.Step(frame)
	equal(t, "heard", heard, 30)
}

func TestEndlessUrgentEventsLeaveTheOthersSomeTurns(t *testing.T) {
	for _, config := range []systems.Config{{TickBudget: 1}, {TickBudget: 8, Workers: 2}, {TimeBudget: 1}} {
		r := newRoom(t, config)
		r.spawnMany(10, tree.MustCompile(act(func(*tree.Context) {}), ping.Urgent().KeepLatest()))
		others := r.spawnAll("a b c", tree.Sequence(bump(ammo)))
		for range 500 {
			ping.Send(r.Everyone(), 0)
			r.Step(frame)
		}
		for _, entry := range others {
			if ticks, _ := ammo.Read(r.Agent(entry)); ticks < 12 {
				t.Errorf("with %+v, an agent has had next to no tick in 500 frames", config)
			}
		}
	}
}
