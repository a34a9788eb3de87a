package systems_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var (
	ping = tree.NewEvent[int]("ping")
	pong = tree.NewEvent[string]("pong")
)

// listener keeps running, and notes each ping that it gets, as in "a<1".
func (r *room) listener() tree.Node {
	return tree.Do("Listen", func(c *tree.Context) tree.Status {
		for n := range ping.Received(c) {
			r.note(c, fmt.Sprint("<", n))
		}
		c.WakeAt(tree.Never)
		return tree.Running
	}).Uses(ping)
}

func TestEventsReachTheirTargetsOnceAndInOrder(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", r.listener()))
	inGroup(r.spawn("b", together(r.listener(), r.listener())), 1)
	r.spawn("deaf", act(func(*tree.Context) {}))
	ping.Send(r.Everyone(), 1)
	ping.Send(a, 2)
	ping.Send(r.Group(1), 3)
	r.play("a<1 a<2 b<1 b<3 b<1 b<3")
	r.play("")
	ping.Send(a, 4)
	r.play("a<4")
}

func TestSendEventArrivesAtEachAgentsNextTick(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.spawn("a", r.listener()).Entity()
	inGroup(r.spawn("b", tree.Sequence(
		tree.SendEvent(ping, tree.ToSelf, tree.Const(1)),
		tree.SendEvent(ping, tree.ToGroup, tree.Const(2)),
		tree.SendEvent(ping, tree.ToEveryone, ammo),
		tree.SendEvent(ping, func(*tree.Context) donburi.Entity { return a }, tree.Const(7)),
		r.listener(),
	)), 1)
	inGroup(r.spawn("c", r.listener()), 1)
	r.play("c<2 c<6")
	r.play("a<6 a<7 b<1 b<2 b<6")
	r.play("")
}

func TestAnEventSetsAVariableAndIsRemembered(t *testing.T) {
	r := newRoom(t, systems.Config{})
	since := act(func(c *tree.Context) {
		ago, came := ping.Since(c)
		r.note(c, fmt.Sprint(":", int(ago/frame), came))
	})
	a := r.Agent(r.spawnOn("a", tree.MustCompile(tree.Sequence(since, tree.EventWithin(ping, frame), show(r, ammo)), ping.Into(ammo))))
	r.play("a:0 false")
	ping.Send(a, 1)
	ping.Send(a, 2)
	r.play("a:0 true a=2")
	r.play("a:1 true a=2")
	r.play("a:2 true")
}

func TestAWaitingAgentIsSkippedUntilItsEvent(t *testing.T) {
	r := newRoom(t, systems.Config{})
	spy := tree.Decorator("Spy", tree.Hooks[int]{Update: func(c *tree.Context, _ *int) tree.Status {
		r.note(c, "")
		c.WakeAt(tree.Never)
		return c.TickChild(0)
	}}, tree.Sequence(tree.WaitForEvent(ping), tree.WaitForEvent(ping)))
	a := r.Agent(r.spawn("a", spy))
	r.play("a")
	for _, want := range []tree.Status{tree.Running, tree.Success} {
		r.play("")
		ping.Send(a, 0)
		r.play("a")
		equal(t, "status", a.Status(), want)
	}
}

func TestAFullQueueIsReportedAndKeepsTheEarliest(t *testing.T) {
	for _, limit := range []int{1, 255} {
		r := newRoom(t, systems.Config{})
		a := r.Agent(r.spawnOn("a", tree.MustCompile(r.listener(), tree.QueueLimit(limit))))
		var want []string
		for n := range limit + 1 {
			ping.Send(a, n)
			want = append(want, fmt.Sprint("a<", n))
		}
		equal(t, "is ErrQueueFull", errors.Is(r.takeError(`"ping"`, "QueueLimit"), tree.ErrQueueFull), true)
		r.play(strings.Join(want[:limit], " "))
	}
}

func TestAFullHeapRefusesAnEventThatCouldNotArrive(t *testing.T) {
	r := newRoom(t, systems.Config{HeapBytes: alloc.MinBytes})
	a := r.Agent(r.spawnOn("a", tree.MustCompile(r.listener(), tree.NewVar("bulk", [12 << 10]byte{}))))
	ping.Send(a, 1)
	equal(t, "is ErrHeapFull", errors.Is(r.takeError(`missed event "ping"`), alloc.ErrHeapFull), true)
	r.play("")
	equal(t, "status", a.Status(), tree.Running)
}

func TestEventsNeverReachTheHeirOfAnID(t *testing.T) {
	r := newRoom(t, systems.Config{})
	entry := r.spawn("a", r.listener())
	a := r.Agent(entry)
	ping.Send(a, 1)
	entry.Remove()
	equal(t, "the heir's id", r.spawn("heir", r.listener()).Entity().Id(), a.Entity().Id())
	ping.Send(a, 2)
	r.play("")
	equal(t, "blocks", r.Stats().Heap.Blocks, 0)
}

func TestANewTreeKeepsTheEventsThatItListensTo(t *testing.T) {
	r := newRoom(t, systems.Config{})
	entry := r.spawn("a", r.listener().Uses(pong))
	pong.Send(r.Agent(entry), "")
	ping.Send(r.Agent(entry), 1)
	components.BTAgent.Get(entry).Tree = tree.MustCompile(r.listener())
	r.play("a<1")
}

func TestUndeclaredEventIsAnError(t *testing.T) {
	r := newRoom(t, systems.Config{})
	r.spawn("a", act(func(c *tree.Context) { _ = slices.Collect(ping.Received(c)) }))
	r.play("")
	_ = r.takeError("does not declare", `"ping"`)
}

func TestStateMachineFollowsEvents(t *testing.T) {
	r := newRoom(t, systems.Config{})
	stop := tree.NewEvent[struct{}]("stop")
	a := r.Agent(r.spawn("a", tree.StateMachine(
		tree.State("idle", r.probe("i", nil), tree.On(ping, "hunt")),
		tree.State("hunt", r.probe("h", nil), tree.On(ping, "hunt"), tree.On(pong, "idle"), tree.On(stop, "done")),
		tree.State("done", r.probe("d", succeed)),
	)))
	pong.Send(a, "no transition")
	r.play("a+i a.i")
	ping.Send(a, 0)
	r.play("a-i:Aborted a+h a.h")
	ping.Send(a, 0)
	r.play("a-h:Aborted a+h a.h")
	pong.Send(a, "")
	ping.Send(a, 0)
	stop.Send(a, struct{}{})
	r.play("a-h:Aborted a+d a.d a-d:Success")
	r.play("a+i a.i")
	a.Abort()
	r.expect("a-i:Aborted")
}

func TestATransitionsEventIsNotHeardAgainInItsState(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", tree.StateMachine(
		tree.State("first", holder[int](nil), tree.On(ping, "second")),
		tree.State("second", tree.Sequence(tree.WaitForEvent(ping), r.ticker(nil))),
	)))
	for _, want := range []string{"", "a"} {
		ping.Send(a, 0)
		r.play(want)
	}
}
