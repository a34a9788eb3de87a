package systems_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// waiting never ends, and needs no tick.
var waiting = tree.Do("Wait", func(c *tree.Context) tree.Status { c.WakeAt(tree.Never); return tree.Running })

// nested calls do under so many more stack frames.
func nested(depth int, do func()) {
	if depth == 0 {
		do()
	} else {
		nested(depth-1, do)
	}
}

func TestOnErrorWaitsForTheEndOfARemoval(t *testing.T) {
	for name, call := range map[string]func(*systems.BehaviorSystem, tree.Agent){
		"send":        func(s *systems.BehaviorSystem, _ tree.Agent) { ping.Send(s.Everyone(), 0) },
		"abort":       func(_ *systems.BehaviorSystem, other tree.Agent) { other.Abort() },
		"reset":       func(_ *systems.BehaviorSystem, other tree.Agent) { other.Reset() },
		"report":      func(s *systems.BehaviorSystem, _ tree.Agent) { s.Report(errPlanned) },
		"deep report": func(s *systems.BehaviorSystem, _ tree.Agent) { nested(200, func() { s.Report(errPlanned) }) },
		"close":       func(s *systems.BehaviorSystem, _ tree.Agent) { s.Close() },
	} {
		for _, gameFirst := range []bool{true, false} {
			t.Run(fmt.Sprint(name, "/game first=", gameFirst), func(t *testing.T) {
				r := &room{t: t, world: donburi.NewWorld()}
				var other tree.Agent
				onRemove := func(donburi.World, donburi.Entity) { call(r.BehaviorSystem, other) }
				if gameFirst {
					r.world.OnRemove(onRemove)
				}
				var err error
				r.BehaviorSystem, err = systems.NewBehaviorSystem(r.world, systems.Config{OnError: func(err error) { r.errs = append(r.errs, err) }})
				r.ok(err)
				if !gameFirst {
					r.world.OnRemove(onRemove)
				}
				faulty := tree.MustCompile(onEnd(func(*tree.Context) { panic(errPlanned) }), ping)
				a := r.spawnOn("a", faulty)
				other = r.Agent(r.spawnOn("b", faulty))
				r.skip(1)
				a.Remove()
				equal(t, "errors during the removal", len(r.errs), 0)
				r.skip(1)
				want := 2 // the removed agent's, and the call's
				if name == "send" {
					want = 1
				}
				equal(t, "errors after it", len(r.errs), want)
			})
		}
	}
}

func TestErrorsOfTheGamesCallsArriveBeforeTheyReturn(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawnOn("a", tree.MustCompile(onEnd(func(*tree.Context) { panic("boom") }), ping, tree.QueueLimit(1))))
	r.Report(errPlanned)
	equal(t, "reported", r.takeError(), errPlanned)
	ping.Send(a, 1)
	ping.Send(a, 2)
	_ = r.takeError("queue is full")
	for _, end := range []func(){a.Abort, a.Reset, r.Close} {
		r.skip(1)
		end()
		_ = r.takeError("boom")
	}
}

func TestAReportFromAHookArrivesAfterThatTick(t *testing.T) {
	var r *room
	r = newRoom(t, systems.Config{OnError: func(error) { r.events = append(r.events, "error") }})
	r.spawn("a", tree.Sequence(act(func(*tree.Context) { r.Report(errPlanned) }), r.ticker(nil)))
	r.spawn("b", r.ticker(nil))
	r.play("a error b")
}

func TestErrorsThatOnErrorCausesComeLaterAndInOrder(t *testing.T) {
	var r *room
	r = newRoom(t, systems.Config{OnError: func(err error) {
		r.events = append(r.events, "<"+err.Error())
		if err.Error() == "a" {
			r.Report(errors.New("b"))
			r.Report(errors.New("c"))
		}
		r.events = append(r.events, ">")
	}})
	r.Report(errors.New("a"))
	r.expect("<a >")
	r.Report(errors.New("d"))
	r.expect("<b > <c > <d >")
	r.Report(errors.New("a"))
	r.play("<a > <b > <c >")
	r.Report(errors.New("a"))
	r.Close()
	r.expect("<a > <b > <c >")
}

func TestAnOnErrorThatMultipliesErrorsIsBounded(t *testing.T) {
	var r *room
	var last error
	calls, multiplying := 0, true
	r = newRoom(t, systems.Config{OnError: func(err error) {
		if calls, last = calls+1, err; multiplying {
			ping.Send(r.Everyone(), 0)
		}
	}})
	r.spawnMany(3, tree.MustCompile(waiting, ping, tree.QueueLimit(1)))
	r.skip(1)
	ping.Send(r.Everyone(), 0)
	r.Report(errPlanned)
	for range 10 {
		calls = 0
		r.skip(1)
		equal(t, "at most two batches of 1,000 and their notes in a frame", calls <= 2002, true)
	}
	multiplying = false
	r.skip(1)
	mentions(t, last, "more errors, which are left out")
	calls = 0
	r.skip(1)
	equal(t, "calls once it has stopped", calls, 0)
}

func TestErrorsOutlastAPanicInOnError(t *testing.T) {
	var r *room
	r = newRoom(t, systems.Config{OnError: func(err error) {
		if r.events = append(r.events, err.Error()); len(r.events) == 1 {
			panic(errPlanned)
		}
	}})
	r.spawn("a", tree.Sequence(act(func(*tree.Context) { r.Report(errors.New("x")); r.Report(errors.New("y")) }), tree.WaitForEvent(ping)))
	func() {
		defer func() { equal(t, "the panic", recover(), any(errPlanned)) }()
		r.skip(1)
	}()
	r.play("x y")
}
