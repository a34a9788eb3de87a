package tree_test

// The trees in this file made the saves in testdata/saves/v2, so they must not change.

import (
	"fmt"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

var (
	fairRides = tree.NewPool[string]("fair rides", 1)
	fairAlarm = tree.NewEvent[int]("fair alarm").Urgent()
	fairStep  = tree.NewEvent[int]("fair step").KeepLatest()
	fairMood  = tree.NewVar("mood", "")
	fairShout = tree.NewGroupCooldown("fair shout")
)

// fairWith has the nodes that are newer than version 1 of the format, and ends with the given one.
func fairWith(last tree.Node) *tree.Tree {
	long := func(name string) tree.Node { return zooWork(name, 7, tree.Success) }
	return tree.MustCompile(tree.ParallelAll(8,
		tree.Claim(fairRides, tree.Const("wheel"), long("wheel")).WithID("ride"),
		tree.TryClaim(fairRides, tree.Const("swing"), long("swing")),
		tree.ClaimAny(fairRides, tree.Const([]string{"red car", "blue car"}), tree.NewVar("car", ""), long("car")),
		tree.ForEach(tree.Const([]int{4, 5, 6}), tree.NewVar("stall", 0), zooWork("stall", 3, tree.Success)),
		tree.NamedCooldown(fairShout, 90*ms, zooWork("shout", 2, tree.Success)),
		tree.StateMachineWith(tree.MachineOptions{Resume: true, Into: fairMood},
			tree.State("calm", zooWork("calm", 2, tree.Success), tree.OnSuccess("wary")),
			tree.State("wary", tree.Uninterruptible(long("wary")), tree.On(fairAlarm, "calm"))),
		tree.WaitForEventIf(fairStep, func(_ *tree.Context, n int) bool { return n == 2 }),
		tree.Sequence(tree.Script(note("in")), last),
	), tree.Name("fair"))
}

var fairTree = fairWith(zooWork("show", 5, tree.Success))

func emptyFair(t *testing.T, form saveForm, seed uint64, fair *tree.Tree) site {
	s := newSite(t, seed, 1<<18)
	for range map[string]int{agentForm.name: 1, systemForm.name: 4}[form.name] {
		s.spawn(fair, 3)
	}
	return s
}

// busyFair has ids, holders, waiters, a pool's places, an urgent turn, and a branch that is not started.
func busyFair(t *testing.T, form saveForm) site {
	before := fairWith(zooWork("queue", 99, tree.Success))
	s := emptyFair(t, form, 0, before)
	s.ok(fairRides.SetPlaces(s.Everyone(), "swing", 2))
	s.run(4, zooStep)
	s.ok(s.agents[0].SetInterval(3))
	s.run(1, zooStep)
	s.ok(s.Migrate(before, fairTree))
	fairStep.Send(s.Everyone(), 1)
	fairStep.Send(s.Everyone(), 2)
	fairAlarm.Send(s.agents[0], 7)
	return s
}

func (s site) fairFuture() string {
	return s.run(30, zooStep) + fmt.Sprintln("errors:", s.errors)
}

func TestSavesOfVersion2GoOnAsTheirOriginalsDid(t *testing.T) {
	for _, form := range saveForms {
		t.Run(form.name, func(t *testing.T) {
			was, s, entities := busyFair(t, form), emptyFair(t, form, 9, fairTree), map[donburi.Entity]donburi.Entity{}
			for i, a := range was.agents {
				entities[a.Entity()] = s.agents[i].Entity()
			}
			data := readFixture(t, "v2/"+form.name+".save")
			s.same(string(data[:5]), "KWBT\x02")
			s.run(3, 77*ms)
			s.ok(form.restore(s, data, tree.MapEntities(func(e donburi.Entity) donburi.Entity { return entities[e] })))
			s.same(s.fairFuture(), string(readFixture(t, "v2/"+form.name+".trace")))
			s.closeClean()
		})
	}
}
