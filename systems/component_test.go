package systems_test

import (
	"math/rand/v2"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestComponentIsWhatGetGivesWhateverHooksDo(t *testing.T) {
	r, dice, checks := newRoom(t, systems.Config{}), rand.New(rand.NewPCG(1, 2)), 0
	var all []donburi.Entity
	var meddler *tree.Tree
	meddle := func(c *tree.Context) {
		for range 4 {
			victim, isAlive := c.Lookup(pickOf(dice, c.Entry().Entity(), pickOf(dice, all...)))
			switch choice := dice.IntN(5); {
			case !isAlive || choice == 0:
				all = append(all, r.spawnOn("new", meddler).Entity())
			case choice == 1:
				nameOf.Set(victim, new(string))
			case choice == 2 && victim.HasComponent(marked):
				victim.RemoveComponent(marked)
			case choice == 2:
				victim.AddComponent(marked)
			case victim.Entity() != c.Entry().Entity():
				victim.Remove()
			}
			if checks++; tree.Component(c, nameOf) != nameOf.Get(c.Entry()) {
				t.Fatalf("check %d: Component and Get differ", checks)
			}
		}
	}
	meddler = tree.MustCompile(act(meddle))
	for range 20 {
		all = append(all, r.spawnOn("first", meddler).Entity())
	}
	for checks < 5000 {
		r.Step(frame)
	}
}
