package systems_test

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// busyRoom has agents that do all kinds of things to each other, and logs the effects.
func busyRoom(t *testing.T, config systems.Config) (r *room, guest *tree.Tree, all []donburi.Entity) {
	t.Helper()
	log := func(args ...any) { r.events = append(r.events, fmt.Sprint(args...)) }
	config.Seed, config.HeapBytes = 7, 4<<20
	config.OnError = func(err error) { log(string(bytes.SplitN([]byte(err.Error()), []byte("\n"), 2)[0])) }
	config.OnFinish = func(entry *donburi.Entry, result tree.Status) { log(entry.Entity(), result) }
	r = newRoom(t, config)
	guest = tree.MustCompile(tree.Sequence(bump(ammo), tree.Sleep(2*frame)), tree.Name("guest"))
	meddle := act(func(c *tree.Context) {
		dice, self := c.Rand(), c.Self().Entity()
		other := c.AgentOf(all[dice.IntN(len(all))])
		for n := range ping.Received(c) {
			ammo.Set(c, ammo.Get(c)*31+n)
		}
		seen := ammo.Get(c) + morale.Get(c)
		switch dice.IntN(24) {
		case 0:
			c.Despawn(other.Entity())
		case 1:
			panic(errPlanned)
		case 2:
			morale.Set(c, seen)
		case 3:
			morale.Update(c, func(old int) int { return old*3 + seen })
		case 4:
			_ = other.Graft("use", guest)
		case 5:
			other.Abort()
		case 6:
			_ = ammo.Write(other, seen)
		case 7:
			ping.Send(c.Group(dice.Uint32N(100)), seen)
		case 8:
			alarm.Set(c, !alarm.Get(c))
		case 9:
			_ = other.SetInterval(1 + dice.IntN(3))
		case 10:
			other.Reset()
		case 11:
			c.Fail(errPlanned)
		case 12, 13:
			ping.Send(other, seen)
		case 14:
			ping.Send(r.AgentOf(other.Entity()), seen)
		default:
			c.Defer(func(donburi.World) { log(self, seen) })
		}
	})
	host := tree.MustCompile(together(
		tree.Repeat(4, tree.Sequence(meddle, tree.RandomSleep(frame, frame))),
		tree.ForceSuccess(tree.Graft("use")),
		tree.Timeout(9*frame, tree.WaitUntil(alarm)),
		tree.ForceSuccess(tree.Timeout(4*frame, tree.Claim(tokens, func(c *tree.Context) int { return c.Rand().IntN(200) }, tree.RandomSleep(frame, frame)))),
		tree.ForceSuccess(tree.NamedCooldown(tree.NewGroupCooldown("shout"), 3*frame, bump(ammo))),
	), ammo, morale, ping, tree.QueueLimit(4))
	for i := range 1000 {
		all = append(all, inGroup(r.spawnOn("", host), uint32(i%100)).Entity())
	}
	return r, guest, all
}

func TestAnyNumberOfWorkersGivesTheSameFrames(t *testing.T) {
	for _, budget := range []int{0, 400} {
		var wantLog []string
		var wantSave []byte
		for _, workers := range []int{1, 2, 3, 8} {
			r, _, _ := busyRoom(t, systems.Config{Workers: workers, TickBudget: budget})
			for range 20 {
				r.Step(frame)
			}
			if workers == 1 {
				wantLog, wantSave = r.events, r.saveAll()
			}
			what := fmt.Sprintf("%d workers, budget %d: same ", workers, budget)
			equal(t, what+"effects", slices.Equal(r.events, wantLog), true)
			equal(t, what+"save", bytes.Equal(r.saveAll(), wantSave), true)
		}
	}
}

func TestASaveGoesOnAlikeUnderAnotherNumberOfWorkers(t *testing.T) {
	for _, c := range []struct{ from, to, budget int }{{1, 8, 0}, {3, 2, 0}, {2, 5, 400}, {0, 0, 400}} {
		r, _, _ := busyRoom(t, systems.Config{Workers: c.from, TickBudget: c.budget})
		loaded, guest, all := busyRoom(t, systems.Config{Workers: c.to, TickBudget: c.budget})
		for range 8 {
			r.Step(frame)
		}
		for _, e := range all {
			if !r.world.Valid(e) {
				loaded.world.Remove(e)
			}
		}
		r.ok(loaded.RestoreAll(bytes.NewReader(r.saveAll()), tree.WithGrafts(guest)))
		r.events = nil
		for range 10 {
			r.Step(frame)
			loaded.Step(frame)
		}
		equal(t, fmt.Sprint(c, ": same effects"), slices.Equal(r.events, loaded.events), true)
		equal(t, fmt.Sprint(c, ": same save"), bytes.Equal(r.saveAll(), loaded.saveAll()), true)
	}
}

// later notes an event at the end of the frame.
func (r *room) later(c *tree.Context, event any) {
	text := fmt.Sprint(nameOf.GetValue(c.Entry()), event)
	c.Defer(func(donburi.World) { r.events = append(r.events, text) })
}

func TestWorkersSeeOwnWritesAtOnceAndSharedOnesInTheNextFrame(t *testing.T) {
	r, count := newRoom(t, systems.Config{Workers: 3}), tree.NewWorldVar("count", 0)
	root := tree.Sequence(bump(ammo), bump(morale), act(func(c *tree.Context) {
		count.Update(c, func(old int) int { return old + 1 })
		r.later(c, []int{ammo.Get(c), morale.Get(c), count.Get(c)})
	}).Uses(count))
	r.spawn("a", root)
	r.spawn("b", root)
	r.play("a[7 10 0] b[7 10 0]")
	r.play("a[8 11 2] b[8 11 2]")
}

func TestWithWorkersADespawnedAgentStillHasItsTick(t *testing.T) {
	r := newRoom(t, systems.Config{Workers: 2})
	var b donburi.Entity
	r.spawn("a", act(func(c *tree.Context) {
		c.Despawn(b)
		_, alive := c.Lookup(b)
		r.later(c, alive)
	}))
	b = r.spawn("b", act(func(c *tree.Context) { r.later(c, "!") })).Entity()
	r.play("atrue b!")
	r.play("afalse")
}

func TestMisuseByAWorkerIsAnError(t *testing.T) {
	for name, misuse := range map[string]func(c *tree.Context, other tree.Agent){
		"read":    func(c *tree.Context, other tree.Agent) { _, err := ammo.Read(other); c.Fail(err) },
		"inspect": func(c *tree.Context, other tree.Agent) { _, err := other.Inspect(); c.Fail(err) },
		"status":  func(_ *tree.Context, other tree.Agent) { other.Status() },
		"running": func(_ *tree.Context, other tree.Agent) { other.Running() },
		"create":  func(c *tree.Context, _ tree.Agent) { c.World().Create(marked) },
		"add":     func(c *tree.Context, _ tree.Agent) { c.Entry().AddComponent(marked) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{Workers: 1})
			other := r.Agent(r.spawnOn("b", tree.MustCompile(waiting, ammo)))
			r.spawn("a", act(func(c *tree.Context) { misuse(c, other) }))
			r.play("")
			_ = r.takeError("Workers")
		})
	}
}

func TestASteadyFrameWithWorkersDoesNotAllocate(t *testing.T) {
	for _, config := range []systems.Config{{Workers: 1}, {Workers: 3}, {Workers: 2, TickBudget: 700}} {
		r := newRoom(t, config)
		populate(r.world, 2000, tree.MustCompile(tree.Sequence(bump(ammo), bump(morale), act(func(c *tree.Context) {
			c.Lookup(c.Self().Entity())
			ping.Send(c.Self(), 1)
			morale.Update(c, func(old int) int { return old + 1 })
			c.Defer(func(donburi.World) {})
		})), ping))
		for range 30 {
			r.Step(frame)
		}
		// Workers' lists may still grow, since their shares vary.
		if n := testing.AllocsPerRun(30, func() { r.Step(frame) }); n > float64(config.Workers-1)*3 {
			t.Errorf("%d workers make %v allocations in a frame", config.Workers, n)
		}
	}
}

func TestCloseLeavesNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if a goroutine is left waiting
		r := newRoom(t, systems.Config{Workers: 4})
		populate(r.world, 500, tree.MustCompile(act(func(*tree.Context) { runtime.Gosched(); time.Sleep(time.Millisecond) })))
		for range 3 {
			r.Step(frame)
		}
	})
}

func TestWatchingAndProfilingWorkWithWorkers(t *testing.T) {
	var want string
	for _, workers := range []int{0, 1, 4} {
		r, shared := newRoom(t, systems.Config{Workers: workers}), tree.MustCompile(tree.Sequence(bump(ammo), tree.Sleep(frame)))
		a, starts := r.Agent(r.spawnOn("a", shared)), 0
		populate(r.world, 500, shared)
		r.ok(a.Watch(50))
		r.Step(frame)
		r.Step(frame)
		r.Probe().Profile(true)
		r.Probe().OnStart(func(donburi.Entity, tree.NodeRef) { starts++ })
		r.Step(frame)
		snapshot, err := a.Inspect()
		r.ok(err)
		got := fmt.Sprint(snapshot, starts, r.Probe().Census(shared), r.Probe().Costs(shared)[1] != tree.Cost{})
		if workers == 0 {
			want = got
		}
		equal(t, "what is seen", got, want)
	}
}

// The race detector has the last word on these.
func TestCallsFromManyWorkersAreSafeOrRefused(t *testing.T) {
	for name, call := range map[string]func(r *room, c *tree.Context, prop donburi.Entity){
		"lookup": func(_ *room, c *tree.Context, prop donburi.Entity) {
			entry, _ := c.Lookup(prop)
			nameOf.SetValue(c.Entry(), nameOf.GetValue(entry))
		},
		"entry":   func(_ *room, c *tree.Context, prop donburi.Entity) { c.AgentOf(prop).Entry() },
		"report":  func(r *room, _ *tree.Context, _ donburi.Entity) { r.Report(errPlanned) },
		"stats":   func(r *room, _ *tree.Context, _ donburi.Entity) { r.Stats() },
		"step":    func(r *room, _ *tree.Context, _ donburi.Entity) { r.Step(frame) },
		"close":   func(r *room, _ *tree.Context, _ donburi.Entity) { r.Close() },
		"save":    func(r *room, _ *tree.Context, _ donburi.Entity) { _ = r.SaveAll(new(bytes.Buffer)) },
		"batch":   func(r *room, _ *tree.Context, _ donburi.Entity) { r.Batch(func() { ping.Send(r.Group(1), 1) }) },
		"census":  func(r *room, _ *tree.Context, _ donburi.Entity) { r.Probe().Trees() },
		"inspect": func(_ *room, c *tree.Context, _ donburi.Entity) { _, _ = c.Self().Inspect() },
		"watch":   func(_ *room, c *tree.Context, _ donburi.Entity) { _ = c.Self().Watch(4) },
		"pace":    func(_ *room, c *tree.Context, _ donburi.Entity) { _ = c.Self().SetInterval(2); c.Self().Pause() },
		"reset":   func(_ *room, c *tree.Context, _ donburi.Entity) { c.Self().Reset() },
		"shared": func(_ *room, c *tree.Context, _ donburi.Entity) {
			_, _ = morale.Read(c.Group(3))
			c.Everyone().Forget()
		},
		"graft": func(_ *room, c *tree.Context, _ donburi.Entity) {
			_ = c.Self().Graft("use", tree.MustCompile(holder[string](nil), ammo, alarm, pong))
		},
		"panic later": func(_ *room, c *tree.Context, _ donburi.Entity) {
			c.Defer(func(donburi.World) { panic(errPlanned) })
			morale.Update(c, func(int) int { panic(errPlanned) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{Workers: 4, OnError: func(error) {}})
			prop := r.world.Create(nameOf)
			work := tree.Async("Work", tree.AsyncHooks[int, int]{Work: func(context.Context, int) (int, error) { return 0, nil }})
			use := act(func(c *tree.Context) { runtime.Gosched(); call(r, c, prop) })
			r.spawnMany(400, tree.MustCompile(together(tree.Repeat(tree.Forever, use), work, tree.ForceSuccess(tree.Graft("use"))), morale, ping))
			for range 3 {
				r.Step(frame)
			}
		})
	}
}
