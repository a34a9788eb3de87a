package workbench

import (
	"net/http"
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// maxTries is how many tries can run at once.
const maxTries = 8

// spareWorlds are the empty worlds in which trees run with no game. They are made with the workbench and
// used again, since a later donburi.NewWorld could race with one of the game's.
type spareWorlds chan donburi.World

func newSpareWorlds() spareWorlds {
	worlds := make(spareWorlds, maxTries)
	for range maxTries {
		worlds <- donburi.NewWorld()
	}
	return worlds
}

// open returns a system as bt test has it, with one agent. It waits a little for a try that is just ending.
func (worlds spareWorlds) open(t *tree.Tree, onError func(error)) (*systems.BehaviorSystem, tree.Agent, error) {
	var world donburi.World
	select {
	case world = <-worlds:
	case <-time.After(taskTimeout):
		return nil, tree.Agent{}, refuse(http.StatusTooManyRequests, "%d tries are running, which is the limit; end one", maxTries)
	}
	bt, err := systems.NewBehaviorSystem(world, systems.Config{FixedStep: scenario.Frame, OnError: onError})
	if err != nil {
		worlds <- world
		return nil, tree.Agent{}, err
	}
	entry := world.Entry(world.Create(components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t})
	return bt, bt.Agent(entry), nil
}

// close closes a system from open, and takes its world back.
func (worlds spareWorlds) close(bt *systems.BehaviorSystem) {
	bt.Close()
	for _, archetype := range bt.World().Archetypes() {
		for _, e := range slices.Clone(archetype.Entities()) {
			bt.World().Remove(e)
		}
	}
	worlds <- bt.World()
}
