package systems_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

type variableTest = func(*tree.Context) bool

// sleepers returns what some agents do in each frame, while their variables change in every way.
func sleepers(t *testing.T, seed uint64, workers int, mark func(variableTest) variableTest) (frames []string) {
	t.Helper()
	r, dice := newRoom(t, systems.Config{Workers: workers}), rand.New(rand.NewPCG(seed, 0))
	odd := func(v tree.Var[int]) variableTest { return mark(func(c *tree.Context) bool { return v.Get(c)%2 == 1 }) }
	step := func(label string) tree.Node {
		write := pickOf(dice, tree.AlwaysSuccess(), tree.AlwaysSuccess(), bump(ammo), bump(morale))
		wait := pickOf(dice, waiting, tree.Sleep(3*frame), tree.WaitUntil(odd(ammo)), tree.WaitUntil(odd(morale)), tree.WaitUntil(mark(alarm.Get)))
		return tree.Sequence(act(func(c *tree.Context) { r.note(c, label) }), write, wait)
	}
	var entries []*donburi.Entry
	for _, name := range []string{"a", "b", "c", "d"} {
		first, second := odd(pickOf(dice, ammo, morale)), pickOf(dice, odd(morale), mark(alarm.Get))
		root := pickOf(dice,
			tree.Priority(tree.Case(first, step("1")), tree.Case(second, step("2")), tree.Otherwise(step("3"))),
			tree.ReactiveFallback(tree.ReactiveSequence(tree.Condition("First", first), step("1")), step("2")),
			tree.Fallback(together(step("1").While(first), step("2")), step("3")),
			tree.Priority(tree.Case(first, step("1")).Aborts(pickOf(dice, tree.AbortSelf, tree.AbortLower)), tree.Otherwise(step("2"))),
			tree.Priority(tree.Case(first, together(step("1"), onEnd(func(c *tree.Context) { ammo.Set(c, 1) }))), tree.Otherwise(step("2"))),
			tree.ReactiveSequence(tree.Inverter(tree.ScriptCondition(first)), tree.Timeout(5*frame, step("1"))),
			tree.WhileDoElse(tree.ScriptCondition(first), step("1"), tree.Graft("use")),
			tree.Priority(tree.Case(first, tree.Graft("use")), tree.Otherwise(tree.SubTree("Inner", step("2").While(second), ammo))),
			together(step("1"), step("2")))
		entries = append(entries, r.spawnOn(name, tree.MustCompile(root, ping.Into(ammo), morale, alarm)))
	}
	guest := tree.MustCompile(tree.Priority(tree.Case(odd(morale), step("4")), tree.Otherwise(step("5"))), ammo, morale, alarm)
	save := r.saveAll()
	for range 60 {
		switch entry := pickOf(dice, entries...); dice.IntN(20) {
		case 0:
			r.ok(ammo.Write(r.Agent(entry), dice.IntN(2)))
		case 1, 2:
			r.ok(morale.Write(r.Group(dice.Uint32N(2)), dice.IntN(2)))
		case 3:
			r.ok(alarm.Write(r.Everyone(), dice.IntN(2) == 0))
		case 4:
			pickOf(dice, r.Everyone(), r.Group(0)).Forget()
		case 5:
			inGroup(entry, dice.Uint32N(2))
		case 6:
			save = r.saveAll()
		case 7:
			r.ok(r.RestoreAll(bytes.NewReader(save), tree.WithGrafts(guest)))
		case 8:
			pickOf(dice, r.Agent(entry).Pause, r.Agent(entry).Resume, r.Agent(entry).Resume)()
		case 10:
			ping.Send(r.Agent(entry), dice.IntN(2))
		case 11:
			_ = r.Agent(entry).Graft("use", guest) // not every tree has the slot
		case 9:
			r.ok(r.Agent(entry).SetInterval(1 + dice.IntN(4)))
		}
		r.Step(frame)
		frames, r.events = append(frames, fmt.Sprint(r.events)), nil
	}
	return frames
}

func TestAVariableTestIsNoticedInTheSameTickAsAnyOther(t *testing.T) {
	for workers := range 2 {
		for seed := range uint64(200) {
			got, want := sleepers(t, seed, workers, tree.VariableTest), sleepers(t, seed, workers, func(test variableTest) variableTest { return test })
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("%d workers, seed %d, frame %d: got %s, want %s", workers, seed, i, got[i], want[i])
				}
			}
		}
	}
}

func TestASleepersTestIsNotCalledUntilAWrite(t *testing.T) {
	r, calls := newRoom(t, systems.Config{}), 0
	test := tree.VariableTest(func(c *tree.Context) bool { calls++; return alarm.Get(c) })
	r.spawn("a", tree.Priority(tree.Case(test, r.ticker(nil)), tree.Otherwise(waiting)).Uses(alarm))
	r.spawn("b", tree.Sequence(tree.WaitUntil(alarm), r.ticker(nil)))
	r.play("")
	r.play("")
	calls = 0
	r.play("")
	equal(t, "calls", calls, 0)
	equal(t, "ticked", r.Stats().Ticked, 0)
	r.ok(alarm.Write(r.Everyone(), true))
	r.play("a b")
}

func TestABudgetGoesRoundAndDeltaCoversTheGap(t *testing.T) {
	for workers := range 3 {
		r := newRoom(t, systems.Config{Workers: workers, TickBudget: 2})
		for range 2 {
			r.spawn("waiting", waiting)
		}
		r.play("")
		for _, name := range []string{"a", "b", "c", "d"} {
			r.spawn(name, act(func(c *tree.Context) { r.later(c, int(c.Delta()/frame)) }))
		}
		r.play("a1 b1")
		r.play("c2 d2")
		r.play("a2 b2")
		r.ok(r.RestoreAll(bytes.NewReader(r.saveAll())))
		r.play("c2 d2")
		equal(t, "ticked and put off", [2]int{r.Stats().Ticked, r.Stats().PutOff}, [2]int{2, 2})
	}
}

func TestNobodyStarvesOrLosesTimeUnderABudget(t *testing.T) {
	const agents = 23
	for _, config := range []systems.Config{{TickBudget: 1}, {TickBudget: 5}, {TickBudget: 22}, {TickBudget: 7, Workers: 3}, {TimeBudget: 1}, {TimeBudget: 1, Workers: 2}} {
		r, longest := newRoom(t, config), (agents-1)/max(config.TickBudget, 1)+1
		var lived [agents]time.Duration
		for i := range agents {
			r.spawn("", act(func(c *tree.Context) {
				lived[i] += c.Delta()
				equal(t, "the sum of Deltas", lived[i], c.Now().Sub(0))
			}))
		}
		for range 100 {
			r.Step(frame)
			equal(t, "ticked and put off", r.Stats().Ticked+r.Stats().PutOff, agents)
			for i := range agents {
				if wait := r.Now().Sub(0) - lived[i]; int(wait/frame) >= longest {
					t.Fatalf("%+v: agent %d has waited %d frames", config, i, wait/frame)
				}
			}
		}
	}
}

func TestABudgetDoesNotStretchTimers(t *testing.T) {
	r := newRoom(t, systems.Config{TickBudget: 1})
	a, frames := r.Agent(r.spawn("a", tree.Timeout(30*frame, holder[int](nil)))), 0
	populate(r.world, 3, tree.MustCompile(holder[int](nil)))
	for ; a.Status() != tree.Failure && frames < 200; frames++ {
		r.Step(frame)
	}
	equal(t, "frames until its first turn after the deadline", frames, 33)
}

func TestGroupCallsFollowAChangeOfGroup(t *testing.T) {
	for workers := range 2 {
		r := newRoom(t, systems.Config{Workers: workers})
		a, b := r.spawn("a", r.listener().Uses(ping)), inGroup(r.spawn("b", r.listener().Uses(ping)), 1)
		orders := func() { ping.Send(r.Group(0), 0); ping.Send(r.Group(1), 1) }
		r.Batch(orders)
		r.play("a<0 b<1")
		inGroup(a, 1)
		orders()
		r.play("a<1 b<1")
		inGroup(b, 0)
		inGroup(r.spawn("c", r.listener().Uses(ping)), 1)
		r.Batch(orders)
		r.play("a<1 b<0 c<1")
		a.Remove()
		r.Batch(func() { r.Batch(orders) })
		r.play("b<0 c<1")
	}
}

func TestNobodyStarvesInACrowdThatChanges(t *testing.T) {
	for seed := range uint64(60) {
		dice := rand.New(rand.NewPCG(seed, 0))
		agents, budget := 5+dice.IntN(30), 1+dice.IntN(8)
		r, due := newRoom(t, systems.Config{TickBudget: budget, Workers: int(seed % 2)}), map[donburi.Entity]tree.Time{}
		napper := tree.MustCompile(tree.Do("Nap", func(c *tree.Context) tree.Status {
			wake := c.After(pickOf(dice, frame, frame, 7*frame))
			due[c.Self().Entity()] = wake
			c.WakeAt(wake)
			return tree.Running
		}))
		entries := make([]*donburi.Entry, agents)
		spawn := func(i int) {
			entries[i] = r.spawnOn("", napper)
			due[entries[i].Entity()] = r.Now().Add(frame)
		}
		for i := range entries {
			spawn(i)
		}
		for range 200 {
			if i := dice.IntN(4 * agents); i < agents {
				delete(due, entries[i].Entity())
				entries[i].Remove()
				spawn(i)
			}
			r.Step(frame)
			for e, at := range due {
				if late := int(r.Now().Sub(at) / frame); late > 2*(agents/budget+1) {
					t.Fatalf("seed %d: %v is %d frames late, with %d agents and a budget of %d", seed, e, late, agents, budget)
				}
			}
		}
	}
}
