package systems_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestAPanicOutOfStepLosesNoEffect(t *testing.T) {
	for _, where := range []string{"OnError", "OnRemove"} {
		for _, workers := range []int{0, 1} {
			r := newRoom(t, systems.Config{Workers: workers, OnError: func(error) { panic(errPlanned) }})
			prop, first := r.world.Create(marked), true
			r.world.OnRemove(func(donburi.World, donburi.Entity) {
				if first {
					first = false
					panic(errPlanned)
				}
			})
			r.spawn("a", tree.Sequence(act(func(c *tree.Context) {
				if where == "OnRemove" {
					c.Despawn(prop)
				} else if first {
					first = false
					c.Fail(errPlanned)
				}
			}), waiting))
			paid := 0
			r.spawn("b", tree.Sequence(act(func(c *tree.Context) { c.Defer(func(donburi.World) { paid++ }) }), waiting))
			for range 3 {
				func() {
					defer func() { _ = recover() }() // as a server does for each room
					r.Step(frame)
				}()
			}
			equal(t, fmt.Sprint(where, ", ", workers, " workers: b's deferred function ran"), paid, 1)
		}
	}
}

func TestUpdateInAGraftStartsFromWhatGetSees(t *testing.T) {
	for _, workers := range []int{0, 1} {
		r, gold, seen := newRoom(t, systems.Config{Workers: workers}), tree.NewWorldVar("gold", 0), 0
		guest := tree.MustCompile(tree.Sequence(act(func(c *tree.Context) {
			seen = gold.Get(c)
			gold.Update(c, func(n int) int { return n + 1 })
		}), waiting), gold)
		a := r.Agent(r.spawnOn("a", tree.MustCompile(tree.Graft("use"), gold.With(100))))
		r.ok(a.Graft("use", guest))
		r.Step(frame)
		got, err := gold.Read(a)
		r.ok(err)
		equal(t, fmt.Sprint(workers, " workers: gold"), got, seen+1)
	}
}

func TestADespawnedAgentsTickKeepsItsEffects(t *testing.T) {
	finished, score := 0, tree.NewWorldVar("score", 0)
	r := newRoom(t, systems.Config{Workers: 1, OnFinish: func(*donburi.Entry, tree.Status) { finished++ }})
	var b donburi.Entity
	r.spawn("a", tree.Sequence(act(func(c *tree.Context) { c.Despawn(b) }), waiting))
	b = r.spawn("b", act(func(c *tree.Context) { _ = score.Write(c.Self(), 5) }).Uses(score)).Entity()
	r.Step(frame)
	got, _ := score.Read(r.Everyone())
	equal(t, "the world's score", got, 5)
	equal(t, "OnFinish calls, which need an entry", finished, 0)
}

func TestADeferredFunctionDoesNotOutliveARestore(t *testing.T) {
	r, ran := newRoom(t, systems.Config{}), 0
	a := r.spawn("a", onEnd(func(c *tree.Context) { c.Defer(func(donburi.World) { ran++ }) }))
	r.Step(frame)
	save := r.saveAll()
	r.Agent(a).Abort()
	before := ran
	r.ok(r.RestoreAll(bytes.NewReader(save)))
	r.Step(frame)
	equal(t, "calls from the abandoned run after the restore", ran-before, 0)
}

func TestCloseAtTheEndOfAFramePairsHooks(t *testing.T) {
	for _, where := range []string{"Defer", "Update", "OnError", "OnFinish"} {
		for _, budget := range []int{0, 70} {
			var r *room
			closeIn := func(here string) {
				if here == where {
					r.Close()
				}
			}
			r = newRoom(t, systems.Config{Workers: 3, TickBudget: budget,
				OnError: func(error) { closeIn("OnError") }, OnFinish: func(*donburi.Entry, tree.Status) { closeIn("OnFinish") }})
			var open atomic.Int32
			r.spawn("", act(func(*tree.Context) {}))
			r.spawn("", act(func(c *tree.Context) { c.Fail(errPlanned) }))
			populate(r.world, 100, tree.MustCompile(tree.Action("Work", tree.Hooks[string]{
				OnInitialize: func(*tree.Context, *string) { open.Add(1) },
				OnTerminate:  func(c *tree.Context, _ *string, _ tree.Status) { open.Add(-1); morale.Set(c, 1) },
				Update: func(c *tree.Context, _ *string) tree.Status {
					morale.Update(c, func(n int) int { closeIn("Update"); return n + 1 })
					c.Defer(func(donburi.World) { closeIn("Defer") })
					ping.Send(c.Everyone(), 1)
					c.Self().Pause()
					_ = c.Self().Watch(2)
					return tree.Running
				},
			}), morale, ping, tree.QueueLimit(200)))
			r.Step(frame)
			equal(t, where+": runs left open", open.Load(), 0)
			equal(t, where+": blocks", r.Stats().Heap.Blocks, 0)
		}
	}
}

func TestRemovingAndRestoringInAWorkersHookAreRefused(t *testing.T) {
	errs := 0
	r := newRoom(t, systems.Config{Workers: 4, OnError: func(error) { errs++ }})
	var refused atomic.Int32
	var one, all []byte
	shared := tree.MustCompile(act(func(c *tree.Context) {
		runtime.Gosched()
		_, saveErr := c.Self().AppendSave(nil)
		if saveErr != nil && c.Self().Restore(one) != nil && r.RestoreAll(bytes.NewReader(all)) != nil {
			refused.Add(1)
		}
		c.Entry().Remove()
	}))
	populate(r.world, 199, shared)
	one, _ = r.Save(r.spawnOn("", shared))
	all = r.saveAll()
	r.Step(frame)
	equal(t, "refused, errors, entities", [3]int{int(refused.Load()), errs, r.world.Len()}, [3]int{200, 200, 200})
}

func TestHeapForIsEnoughWithManyWorkers(t *testing.T) {
	shared := tree.MustCompile(together(holder[string](nil), tree.Sequence(bump(ammo), tree.RandomSleep(frame, 3*frame)),
		tree.Timeout(2*frame, holder[[40]int](nil))))
	for _, workers := range []int{2, 8, 64} {
		for _, agents := range []int{1, 7, 100, 3000} {
			r := newRoom(t, systems.Config{Workers: workers, HeapBytes: systems.HeapFor(shared, agents)})
			populate(r.world, agents, shared)
			for range 12 {
				r.Step(frame)
			}
		}
	}
}

func TestAStepInAHookDoesNotRunExtensionsOnWorkers(t *testing.T) {
	r := newRoom(t, systems.Config{Workers: 4, OnError: func(error) {}})
	var calls atomic.Int32
	r.Attach(systems.Extension{BeforeFrame: func() bool { calls.Add(1); return true }})
	populate(r.world, 100, tree.MustCompile(act(func(*tree.Context) { r.Step(frame) })))
	r.Step(frame)
	equal(t, "BeforeFrame calls", calls.Load(), 1)
}

func TestGoexitOnAnyWorkerEndsTheGamesGoroutine(t *testing.T) {
	r := newRoom(t, systems.Config{Workers: 2})
	var armed atomic.Bool
	populate(r.world, 200, tree.MustCompile(act(func(*tree.Context) {
		time.Sleep(50 * time.Microsecond) // so that the other worker gets some
		if armed.Load() && !bytes.Contains(debug.Stack(), []byte(").Step(")) {
			runtime.Goexit() // as t.Fatal does
		}
	})))
	r.Step(frame)
	armed.Store(true)
	returned := false
	var game sync.WaitGroup
	game.Go(func() {
		r.Step(frame)
		returned = true
	})
	game.Wait()
	equal(t, "Step returned", returned, false)
}

func TestWorkersNoticeEveryChangeInALargeWorld(t *testing.T) {
	const agents = 50_001
	var ticks atomic.Int32
	counting := tree.MustCompile(act(func(*tree.Context) { ticks.Add(1) }))
	r := newRoom(t, systems.Config{Workers: 3})
	populate(r.world, agents, tree.MustCompile(tree.AlwaysSuccess()))
	r.Step(frame)
	row, changed := 0, 0
	for entry := range components.BTAgent.Iter(r.world) {
		if at := row % (agents / 3); at <= 1 || at == 9000 || at == agents/3-1 { // each part's ends too
			components.BTAgent.Get(entry).Tree = counting
			changed++
		}
		row++
	}
	populate(r.world, 2, counting)
	r.Step(frame)
	equal(t, "ticks on the new tree", int(ticks.Load()), changed+2)
}

func TestAWorkerCannotSpoilADefault(t *testing.T) {
	list := tree.NewWorldVar("list", []int{1})
	for range 2 {
		r := newRoom(t, systems.Config{Workers: 1})
		r.spawn("a", act(func(c *tree.Context) {
			r.later(c, list.Get(c))
			list.Get(c)[0] = 9
		}).Uses(list))
		r.play("a[1]")
	}
}

func TestAWriteThroughARemovedAgentReachesNoGroup(t *testing.T) {
	for _, workers := range []int{0, 1} {
		r, score := newRoom(t, systems.Config{Workers: workers}), tree.NewGroupVar("score", 0)
		gone := r.spawn("gone", forever).Entity()
		r.world.Remove(gone)
		var refusal error
		r.spawn("writer", tree.Script(func(c *tree.Context) { refusal = score.Write(c.AgentOf(gone), 5) }).Uses(score))
		r.Step(frame)
		if got, err := score.Read(r.Group(0)); got != 0 || err != nil || !errors.Is(refusal, tree.ErrNoAgent) {
			t.Errorf("with %d workers, the write gives %v, and group 0 has %d, %v", workers, refusal, got, err)
		}
	}
}
