package systems_test

import (
	"slices"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestComponentIsTheAgentsOwnOnEveryTick(t *testing.T) {
	layout := []donburi.IComponentType{components.BTAgent}
	var types []*donburi.ComponentType[int]
	for range 20 { // more than the cache has places
		types = append(types, donburi.NewComponentType[int]())
		layout = append(layout, types[len(types)-1])
	}
	checks := 0
	check := func(c *tree.Context) {
		for i, typ := range slices.Concat(types, types) {
			if checks++; tree.Component(c, typ) != typ.Get(c.Entry()) {
				t.Errorf("%v: component %d is not its own", c.Entry().Entity(), i)
			}
		}
	}

	world, extra := donburi.NewWorld(), donburi.NewTag()
	bt, err := systems.NewBehaviorSystem(world, systems.Config{OnError: func(err error) { t.Error(err) }})
	if err != nil {
		t.Fatal(err)
	}
	entities := world.CreateMany(3, layout...)
	shared := tree.MustCompile(tree.Action("Check", tree.Hooks[struct{}]{
		Update: func(c *tree.Context, _ *struct{}) tree.Status {
			check(c)
			c.Entry().AddComponent(extra) // moves it in the world's storage
			if c.Now() > tree.Time(time.Second) {
				world.Remove(entities[2]) // runs that one's OnTerminate in here
			}
			check(c)
			return tree.Running
		},
		OnTerminate: func(c *tree.Context, _ *struct{}, _ tree.Status) { check(c) },
	}))
	for _, e := range entities {
		components.BTAgent.SetValue(world.Entry(e), components.BTAgentData{Tree: shared})
	}

	bt.Step(time.Second)
	types[0].Set(world.Entry(entities[0]), new(int)) // a new pointer, between ticks
	bt.Step(time.Second)
	if want := (3*2 + 2*2 + 1) * 2 * len(types); checks != want {
		t.Errorf("made %d checks, want %d", checks, want)
	}
}
