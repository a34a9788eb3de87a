package systems_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// run steps so many frames.
func (r *room) run(frames int) {
	for range frames {
		r.Step(frame)
	}
}

func (r *room) restoreOwnSave() { r.ok(r.RestoreAll(bytes.NewReader(r.saveAll()))) }

// eachWorkerCount calls a test with a room for no workers, and for two.
func eachWorkerCount(t *testing.T, test func(*testing.T, *room)) {
	t.Helper()
	for _, workers := range []int{0, 2} {
		t.Run(fmt.Sprint("workers=", workers), func(t *testing.T) { test(t, newRoom(t, systems.Config{Workers: workers})) })
	}
}

// say notes a word, with workers too.
func (r *room) say(word string) tree.Node {
	return tree.Script(func(c *tree.Context) { r.later(c, word) })
}

var forever = tree.Sleep(time.Hour)

func TestAFailedChoiceIsTriedEverMoreSeldom(t *testing.T) {
	for options, want := range map[tree.UtilityOptions]string{
		{}:                       "[0s 1s 3s 7s]",
		{Retry: 3 * time.Second}: "[0s 3s 6s 9s]",
	} {
		var tries []time.Duration
		r := newRoom(t, systems.Config{})
		noJob := tree.Condition("Job", func(c *tree.Context) bool { tries = append(tries, c.Now().Sub(0)-time.Second/4); return false })
		r.spawn("a", tree.UtilityWith(options, 0, tree.Scored(2, noJob), tree.Scored(1, forever)))
		ticks := 0
		for range 40 {
			r.Step(time.Second / 4)
			ticks += r.Stats().Ticked
			r.restoreOwnSave()
		}
		equal(t, "tries", fmt.Sprint(tries), want)
		equal(t, "ticks", ticks, len(tries))
	}
}

func TestAUtilityFailsOnceAllItsChoicesHave(t *testing.T) {
	r := newRoom(t, systems.Config{})
	fail := func(word string) tree.Node { return tree.ForceFailure(r.say(word)) }
	a := r.Agent(r.spawn("", tree.Utility(0, tree.Scored(1, fail("low")), tree.Scored(3, fail("high")), tree.Scored(2, tree.Sequence(tree.Sleep(frame), fail("slow"))))))
	r.play("high")
	r.play("slow low")
	equal(t, "status", a.Status(), tree.Failure)
	equal(t, "blocks", r.Stats().Heap.Blocks, 0)
}

func TestManyChoicesFailOnTwoReadingsOfTheScores(t *testing.T) {
	r, readings := newRoom(t, systems.Config{}), 0
	inner := tree.Utility(0, tree.Scored(1, tree.AlwaysFailure()), tree.Scored(1, tree.AlwaysFailure()))
	choices := []tree.Choice{tree.Scored(-1, tree.Sequence(r.say("idles"), forever))}
	for i := range 1999 {
		choices = append(choices, tree.Scored(func(*tree.Context) float64 { readings++; return float64(i % 7) }, inner))
	}
	r.spawn("", tree.Utility(0, choices...))
	r.play("idles")
	equal(t, "readings", readings, 2*1999)
	r.restoreOwnSave()
	r.play("")
	_, err := tree.Compile(tree.Utility(0, append(choices, choices[0])...))
	mentions(t, err, "2001 choices", "2,000")
}

func TestScoresAreReadWhenTheyMayHaveChanged(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, r *room) {
		hunger, readings := tree.NewWorldVar("hunger", 0.0), 0
		twice := tree.VariableTest(func(c *tree.Context) float64 { return 2 * hunger.Get(c) })
		r.spawn("", tree.Utility(0, tree.Scored(twice, tree.Sequence(r.say("eat"), forever)), tree.Scored(1, forever)).Uses(hunger))
		r.spawn("", tree.UtilityWith(tree.UtilityOptions{Interval: 5 * frame}, 0, tree.Scored(func(*tree.Context) float64 { readings++; return 1 }, forever)))
		r.run(12)
		equal(t, "readings", readings, 3)
		r.ok(hunger.Write(r.Everyone(), 0.4))
		r.play("")
		equal(t, "ticked", r.Stats().Ticked, 0)
		r.ok(hunger.Write(r.Everyone(), 0.6))
		r.play("eat")
	})
}

func TestAnEventThatAStateSendsAsItEndsTakesItsTransition(t *testing.T) {
	eachWorkerCount(t, func(_ *testing.T, r *room) {
		for _, to := range []tree.Audience{tree.ToSelf, tree.ToGroup} {
			search := tree.Sequence(r.say("search"), tree.SendEvent(ping, to, tree.Const(0)))
			chase := tree.State("chase", tree.Sequence(r.say("chase"), forever), tree.On(ping, "search"))
			for _, machine := range []tree.Node{
				tree.StateMachine(tree.State("search", search, tree.On(ping, "chase")), chase),
				tree.StateMachine(tree.State("search", tree.Inverter(search), tree.On(ping, "chase"), tree.OnFailure("search")), chase),
			} {
				entry := r.spawn("", machine)
				r.play("search")
				r.restoreOwnSave()
				r.play("chase")
				r.play("")
				entry.Remove()
			}
		}
	})
}

func TestAPartingEventGoesBeforeAWhenThatHasWaited(t *testing.T) {
	eachWorkerCount(t, func(_ *testing.T, r *room) {
		isFar := tree.NewVar("is far", false)
		swing := tree.Sequence(tree.SetBlackboard(isFar, tree.Const(true)), tree.Sleep(3*frame), tree.SendEvent(ping, tree.ToSelf, tree.Const(0)))
		r.spawn("", tree.StateMachine(
			tree.State("fight", tree.Uninterruptible(swing), tree.On(ping, "cheer"), tree.When(isFar, "chase")),
			tree.State("cheer", tree.Sequence(r.say("cheer"), forever)),
			tree.State("chase", tree.Sequence(r.say("chase"), forever)),
		))
		r.run(8)
		r.expect("cheer")
	})
}

func TestAParentWaitsOnlyForTheUninterruptiblesThatWereRunning(t *testing.T) {
	r, scared := newRoom(t, systems.Config{}), tree.NewVar("scared", false)
	arm := func(word string) tree.Node {
		return tree.Repeat(tree.Forever, tree.Uninterruptible(tree.Sequence(tree.Sleep(4*frame), tree.Uninterruptible(r.say(word)))))
	}
	a := r.Agent(r.spawn("", tree.Priority(
		tree.Case(scared, tree.Sequence(r.say("flee"), forever)),
		tree.Otherwise(together(arm("left"), tree.Sequence(tree.Sleep(2*frame), tree.Graft("arm")))),
	)))
	r.ok(a.Graft("arm", tree.MustCompile(arm("right"))))
	r.run(3)
	r.ok(scared.Write(a, true))
	r.run(20)
	r.expect("left right flee")
}
