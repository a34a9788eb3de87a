package systems_test

import (
	"errors"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestVariablesAndEventsAllocateNothing(t *testing.T) {
	r := newRoom(t, systems.Config{OnFinish: func(*donburi.Entry, tree.Status) {}})
	route, way, word := tree.NewEvent[*[2]int]("route"), tree.NewVar("way", &[2]int{1}), tree.NewVar("word", "")
	heard, steps := 0, &[2]int{1, 2}
	errand := tree.MustCompile(tree.Sequence(bump(tree.NewVar("n", 0)), tree.WaitForEvent(route)))
	shared := tree.MustCompile(together(
		tree.Sequence(bump(ammo), bump(morale), tree.SendEvent(pong, tree.ToSelf, word), tree.SendEvent(route, tree.ToGroup, way)),
		tree.StateMachine(
			tree.State("wait", holder[string](nil), tree.On(pong, "go")),
			tree.State("go", tree.Sequence(tree.EventWithin(pong, time.Second), tree.Graft("use"))),
		),
		act(func(c *tree.Context) {
			for steps := range route.Received(c) {
				heard += steps[1]
			}
		}),
	), route.Into(way), pong.Into(word), alarm)
	var agents []tree.Agent
	for i := range uint32(10) {
		agents = append(agents, r.Agent(inGroup(r.spawnOn("a", shared), i/2)))
	}
	equal(t, "allocations in 50 frames", testing.AllocsPerRun(3, func() {
		for i := range 50 {
			a := agents[i%len(agents)]
			a.Pause()
			pong.Send(r.Everyone(), "hello")
			route.Send(a, steps)
			r.ok(errors.Join(way.Write(a, steps), ammo.Write(a.Group(), i), alarm.Write(a, true), a.Graft("use", errand)))
			n, err := ammo.Read(a)
			r.ok(err)
			heard += n - i
			r.Step(frame)
			a.Resume()
		}
	}), 0)
	equal(t, "events were heard", heard > 0, true)
}

func TestHeapForCoversVariablesQueuesGroupsAndGrafts(t *testing.T) {
	big := tree.NewEvent[[40]string]("big")
	guest := tree.MustCompile(tree.Sequence(bump(tree.NewVar("n", 0)), tree.Cooldown(frame, holder[[90]int](nil))), big)
	host := tree.MustCompile(tree.Sequence(bump(ammo), bump(morale), tree.Graft("use")), ping, pong, alarm)
	for _, n := range []int{1, 33, 300} {
		r := newRoom(t, systems.Config{HeapBytes: systems.HeapFor(host, n) + systems.HeapFor(guest, n)})
		for i := range uint32(n) {
			r.ok(r.Agent(inGroup(r.spawnOn("a", host), i)).Graft("use", guest))
		}
		r.ok(alarm.Write(r.Everyone(), true))
		for _, send := range []func(){
			func() { ping.Send(r.Everyone(), 0) },
			func() { big.Send(r.Everyone(), [40]string{}) },
			func() { pong.Send(r.Everyone(), "") },
		} {
			for range 16 {
				send()
			}
			equal(t, "queues are full", r.Stats().Heap.UsedBytes > n*16*16, true)
			r.Step(frame)
		}
	}
}

func TestRareAgentsDoNotStarveBusyOnes(t *testing.T) {
	const rare, busy, budget, interval = 600, 50, 10, 600
	for _, workers := range []int{0, 2} {
		r := newRoom(t, systems.Config{TickBudget: budget, Workers: workers})
		idle := tree.MustCompile(act(func(*tree.Context) {}))
		for range rare { // one of them is due in each frame
			r.ok(r.Agent(r.spawnOn("", idle)).SetInterval(interval))
		}
		var last [busy]int
		now, worst := 0, 0
		for i := range busy {
			r.spawn("", act(func(*tree.Context) { last[i] = now }))
		}
		for now = 1; now <= 3*interval; now++ {
			r.Step(frame)
			for _, at := range last {
				worst = max(worst, now-at)
			}
		}
		if fair := (busy+1)/(budget-1) + 1; worst > 3*fair {
			t.Errorf("%d workers: a busy agent waited %d frames; in turn it would wait about %d", workers, worst, fair)
		}
	}
}
