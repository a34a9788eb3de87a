package tree_test

// The tree in this file made the saves in testdata/saves/v3, so it must not change.

import (
	"fmt"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

var (
	millStones = tree.NewPool[string]("mill stones", 1)
	millSack   = tree.NewEvent[int]("mill sack")
)

func countSacks(c *tree.Context) tree.Status {
	sacks, sum := 0, 0
	for weight := range millSack.Received(c) {
		sacks++
		sum += sacks * weight // so that their order counts
	}
	if sacks > 0 {
		stageOf(c).log(fmt.Sprint("sacks:", sacks, ",", sum))
	}
	return tree.Running
}

var millTree = tree.MustCompile(tree.ParallelAll(3,
	tree.Do("count", countSacks),
	tree.UtilityWith(tree.UtilityOptions{Interval: 5 * zooStep, Retry: 12 * zooStep}, 0,
		tree.Scored(0.9, zooWork("bake", 2, tree.Failure)),
		tree.Scored(0.1, zooWork("sweep", 25, tree.Success))),
	tree.Claim(millStones, tree.Const("upper"), tree.Claim(millStones, tree.Const("upper"), zooWork("grind", 9, tree.Success))),
), tree.Name("mill"), millSack)

func emptyMill(t *testing.T, form saveForm, seed uint64) site {
	s := newSite(t, seed, 1<<18)
	for range map[string]int{agentForm.name: 1, systemForm.name: 2}[form.name] {
		s.spawn(millTree, 0)
	}
	return s
}

// busyMill has a failed choice, two claims on one place, a long queue, and an event that its sender has made urgent.
func busyMill(t *testing.T, form saveForm) site {
	s := emptyMill(t, form, 0)
	s.run(4, zooStep)
	for weight := range 300 {
		millSack.Send(s.agents[0], weight)
	}
	millSack.Urgent().Send(s.agents[0], -7)
	return s
}

func TestSavesOfVersion3GoOnAsTheirOriginalsDid(t *testing.T) {
	for _, form := range saveForms {
		t.Run(form.name, func(t *testing.T) {
			was, s, entities := busyMill(t, form), emptyMill(t, form, 9), map[donburi.Entity]donburi.Entity{}
			for i, a := range was.agents {
				entities[a.Entity()] = s.agents[i].Entity()
			}
			data := readFixture(t, "v3/"+form.name+".save")
			s.same(string(data[:5]), "KWBT\x03")
			s.run(3, 77*ms)
			s.ok(form.restore(s, data, tree.MapEntities(func(e donburi.Entity) donburi.Entity { return entities[e] })))
			s.same(s.fairFuture(), string(readFixture(t, "v3/"+form.name+".trace")))
			s.closeClean()
		})
	}
}
