package systems_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var (
	ammo   = tree.NewVar("ammo", 6)
	morale = tree.NewGroupVar("morale", 10)
	alarm  = tree.NewWorldVar("alarm", false)
)

// show notes the value of a variable, as in "a=6".
func show[T any](r *room, v tree.Var[T]) tree.Node {
	return act(func(c *tree.Context) { r.note(c, fmt.Sprint("=", v.Get(c))) }).Uses(v)
}

func bump(v tree.Var[int]) tree.Node {
	return act(func(c *tree.Context) { v.Set(c, v.Get(c)+1) }).Uses(v)
}

func (r *room) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func holds[T comparable](r *room, v tree.Var[T], at tree.Target, want T) {
	r.t.Helper()
	got, err := v.Read(at)
	r.ok(err)
	equal(r.t, v.Name(), got, want)
}

func inGroup(entry *donburi.Entry, group uint32) *donburi.Entry {
	components.BTAgent.Get(entry).Group = group
	return entry
}

func TestVariablesAreReadAndWrittenBeforeTheFirstTick(t *testing.T) {
	r := newRoom(t, systems.Config{})
	shared := tree.MustCompile(tree.Sequence(show(r, ammo), bump(ammo)))
	a, b := r.Agent(r.spawnOn("a", shared)), r.Agent(r.spawnOn("b", shared))
	holds(r, ammo, a, 6)
	equal(t, "blocks after a read", r.Stats().Heap.Blocks, 0)
	r.ok(ammo.Write(a, 1))
	r.play("a=1 b=6")
	holds(r, ammo, a, 2)
	holds(r, ammo, &b, 7)
	a.Abort()
	r.play("a=2 b=7")
	r.spawnOn("c", shared)
	r.spawn("unarmed", tree.Sleep(time.Hour))
	r.ok(ammo.Write(r.Everyone(), 0))
	r.play("a=0 b=0 c=0")
}

func TestEachAgentHasItsOwnCopyOfADefault(t *testing.T) {
	type kit struct {
		slots []int
		seen  map[string][]int
	}
	r := newRoom(t, systems.Config{})
	bag := tree.NewVar("bag", kit{[]int{1}, map[string][]int{"x": {5}}})
	shared := tree.MustCompile(tree.Sequence(act(func(c *tree.Context) {
		bag.Get(c).slots[0]++
		bag.Get(c).seen["x"][0]++
	}), show(r, bag)))
	peek, err := bag.Read(r.Agent(r.spawnOn("a", shared)))
	r.ok(err)
	peek.slots[0] = 99
	r.play("a={[2] map[x:[6]]}")
	r.spawnOn("b", shared)
	r.play("a={[3] map[x:[7]]} b={[2] map[x:[6]]}")
}

func TestSharedVariablesLastUntilForgotten(t *testing.T) {
	r := newRoom(t, systems.Config{})
	shared := tree.MustCompile(tree.Sequence(bump(morale), show(r, morale)), alarm)
	a := inGroup(r.spawnOn("a", shared), 1)
	inGroup(r.spawnOn("b", shared), 1)
	inGroup(r.spawnOn("c", shared), 2)
	r.ok(morale.Write(r.Group(2), 50))
	r.ok(alarm.Write(r.Agent(a), true))
	r.play("a=11 b=12 c=51")
	inGroup(a, 2)
	holds(r, morale, r.Agent(a), 51)
	r.Group(1).Forget()
	r.play("a=52 b=11 c=53")
	holds(r, alarm, r.Everyone(), true)
	r.Everyone().Forget()
	holds(r, alarm, r.Group(7), false)
	equal(t, "blocks", r.Stats().Heap.Blocks, 0)
}

func TestCloseFromAHookFreesSharedVariables(t *testing.T) {
	r := newRoom(t, systems.Config{})
	r.spawn("a", tree.Sequence(bump(morale), act(func(*tree.Context) { r.Close() })))
	r.Step(frame)
	equal(t, "blocks", r.Stats().Heap.Blocks, 0)
}

func TestASubtreeUsedTwiceKeepsSeparateVariables(t *testing.T) {
	r := newRoom(t, systems.Config{})
	count := tree.SubTree("Count", tree.Sequence(bump(ammo), show(r, ammo)), ammo.With(0))
	r.spawn("a", tree.Sequence(count, count, show(r, ammo)))
	r.play("a=1 a=1 a=6")
	r.play("a=2 a=2 a=6")
}

func TestAWriteToTheCallersVariableReachesARunningSubtree(t *testing.T) {
	r := newRoom(t, systems.Config{})
	port := tree.NewVar("port", 0)
	inner := tree.ReactiveSequence(show(r, port), bump(port), holder[int](nil))
	a := r.Agent(r.spawn("a", tree.SubTree("Shoot", inner, port.Is(ammo))))
	r.play("a=6")
	holds(r, ammo, a, 7)
	r.ok(ammo.Write(a, 20))
	r.play("a=20")
}

func TestANewTreeKeepsTheVariablesThatBothDeclare(t *testing.T) {
	r := newRoom(t, systems.Config{})
	speed, tag := tree.NewVar("speed", 1), tree.NewVar("tag", "")
	old := tree.MustCompile(bump(ammo), speed, tag)
	entry := r.spawnOn("a", old)
	a := r.Agent(entry)
	r.ok(tag.Write(a, "old"))
	r.play("")
	components.BTAgent.Get(entry).Tree = tree.MustCompile(tree.Sequence(show(r, ammo), show(r, speed)), speed.With(3))
	holds(r, ammo, a, 7)
	holds(r, speed, a, 3)
	r.play("a=7 a=3")
	components.BTAgent.Get(entry).Tree = old
	r.play("")
	holds(r, tag, a, "")
}

func TestVariableErrorsNameTheCause(t *testing.T) {
	r := newRoom(t, systems.Config{})
	entry := r.spawn("a", act(func(c *tree.Context) { ammo.Get(c) }))
	a := r.Agent(entry)
	r.play("")
	_ = r.takeError("Act", "does not declare", `"ammo"`)
	mentions(t, ammo.Write(a, 1), "does not declare", `"ammo"`)
	mentions(t, tree.Var[int]{}.Write(a, 1), "zero Var")
	mentions(t, morale.Write(r.Everyone(), 1), "no one value", `"morale"`)
	_, err := ammo.Read(r.Group(0))
	mentions(t, err, "no one value", `"ammo"`)

	entry.Remove()
	r.spawn("heir", show(r, ammo))
	_, err = ammo.Read(a)
	for _, err := range []error{err, ammo.Write(a, 1), morale.Write(a, 1), ammo.Write(nil, 1)} {
		equal(t, "is ErrNoAgent", errors.Is(err, tree.ErrNoAgent), true)
	}
	r.play("heir=6")
}

func TestADefaultKeepsItsCapacity(t *testing.T) {
	r, path := newRoom(t, systems.Config{}), tree.NewVar("path", make([]int, 0, 16))
	r.spawn("a", act(func(c *tree.Context) { r.note(c, fmt.Sprint(cap(path.Get(c)))) }).Uses(path))
	r.play("a16")
}
