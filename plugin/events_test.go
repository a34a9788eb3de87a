package plugin_test

import (
	"slices"
	"testing"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
	"github.com/yohamta/donburi/features/events"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestDonburiEventsAreForwarded(t *testing.T) {
	type hit struct {
		victim donburi.Entity
		damage int
	}
	game := ecs.NewECS(donburi.NewWorld())
	bt, err := plugin.Install(game, plugin.Config{OnError: func(err error) { t.Error(err) }})
	if err != nil {
		t.Fatal(err)
	}
	blasts, shots, hurt := events.NewEventType[hit](), events.NewEventType[hit](), tree.NewEvent[hit]("hurt")
	plugin.Forward(bt, blasts, hurt)
	plugin.ForwardTo(bt, shots, hurt, func(h hit) donburi.Entity { return h.victim })

	got := map[donburi.Entity][]int{}
	listener := tree.MustCompile(tree.Do("Listen", func(c *tree.Context) tree.Status {
		for h := range hurt.Received(c) {
			got[c.Self().Entity()] = append(got[c.Self().Entity()], h.damage)
		}
		return tree.Running
	}), hurt)
	agents := game.World.CreateMany(2, plugin.BTAgent)
	for _, e := range agents {
		plugin.BTAgent.Get(game.World.Entry(e)).Tree = listener
	}

	blasts.Publish(game.World, hit{damage: 1})
	shots.Publish(game.World, hit{agents[1], 2})
	shots.Publish(game.World, hit{donburi.Null, 3})
	blasts.ProcessEvents(game.World)
	shots.ProcessEvents(game.World)
	game.Update()
	for i, want := range [][]int{{1}, {1, 2}} {
		if !slices.Equal(got[agents[i]], want) {
			t.Errorf("agent %d got %v, want %v", i, got[agents[i]], want)
		}
	}

	bt.Close()
	blasts.Publish(game.World, hit{damage: 4})
	blasts.ProcessEvents(game.World)
	if stats := bt.Stats(); stats.Agents != 0 || stats.Heap.Blocks != 0 {
		t.Errorf("an event after Close left %+v", stats)
	}
}
