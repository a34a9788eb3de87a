package plugin_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
	"github.com/yohamta/donburi/features/math"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var Fear = donburi.NewComponentType[struct{ Level int }]()

func stepToward(*donburi.Entry, math.Vec2, time.Duration) tree.Status { return tree.Running }

func TestSheepWandersUntilItIsScared(t *testing.T) {
	type walk struct{ goal math.Vec2 }

	wander := tree.Action("Wander", tree.Hooks[walk]{
		OnInitialize: func(c *tree.Context, s *walk) { s.goal = math.NewVec2(c.Rand().Float64(), 0) },
		Update:       func(c *tree.Context, s *walk) tree.Status { return stepToward(c.Entry(), s.goal, c.Delta()) },
		OnTerminate:  func(c *tree.Context, s *walk, how tree.Status) {},
	})
	scared := tree.Condition("Scared", func(c *tree.Context) bool { return tree.Component(c, Fear).Level > 0 })
	flee := tree.Do("Flee", func(c *tree.Context) tree.Status { return tree.Running })

	sheep, err := tree.Compile(tree.ReactiveFallback(
		tree.ReactiveSequence(scared, flee),
		tree.Sequence(tree.Timeout(5*time.Second, wander), tree.Sleep(time.Second)),
	))
	if err != nil {
		t.Fatal(err)
	}

	game := ecs.NewECS(donburi.NewWorld())
	bt, err := plugin.Install(game, systems.Config{})
	if err != nil {
		t.Fatal(err)
	}

	entry := game.World.Entry(game.World.Create(Fear, components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: sheep})

	expect := func(path string, blocks int) {
		t.Helper()
		running, heap := bt.Agent(entry).Running(), bt.Stats().Heap
		if !slices.Equal(running, []string{path}) || heap.Blocks != blocks {
			t.Errorf("running %v with %d blocks, want %s with %d", running, heap.Blocks, path, blocks)
		}
	}
	game.Update()
	expect("ReactiveFallback/Sequence[1]/Timeout[0]/Wander[0]", 2)
	Fear.Get(entry).Level = 1
	game.Update()
	expect("ReactiveFallback/ReactiveSequence[0]/Flee[1]", 0)
}

func TestInstallAddsTheSystemInItsPlace(t *testing.T) {
	var order []string
	game := ecs.NewECS(donburi.NewWorld()).AddSystem(func(*ecs.ECS) { order = append(order, "before") })
	if _, err := plugin.Install(game, plugin.Config{}); err != nil {
		t.Fatal(err)
	}
	game.AddSystem(func(*ecs.ECS) { order = append(order, "after") })
	if _, err := plugin.Install(game, plugin.Config{}); err == nil {
		t.Error("a second Install gave no error")
	}
	plugin.BTAgent.SetValue(game.World.Entry(game.World.Create(plugin.BTAgent)), plugin.BTAgentData{
		Tree: tree.MustCompile(tree.Condition("Note", func(*tree.Context) bool { order = append(order, "tree"); return true })),
	})
	game.Update()
	if want := []string{"before", "tree", "after"}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestInstallNamesWhatIsWrong(t *testing.T) {
	for want, game := range map[string]*ecs.ECS{
		"ECS is nil":       nil,
		"world is nil":     ecs.NewECS(nil),
		"Config.HeapBytes": ecs.NewECS(donburi.NewWorld()),
	} {
		if _, err := plugin.Install(game, plugin.Config{HeapBytes: -1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestFromFindsTheInstalledSystem(t *testing.T) {
	game := ecs.NewECS(donburi.NewWorld())
	bt, err := plugin.Install(game, plugin.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer bt.Close()
	if got := plugin.From(game.World); got != bt {
		t.Errorf("got %p, want %p", got, bt)
	}
}
