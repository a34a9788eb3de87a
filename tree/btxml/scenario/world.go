package scenario

import (
	"cmp"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// Frame is the length of a frame where there is no game.
const Frame = time.Second / 60

// agentData is laid out like components.BTAgentData.
type agentData struct {
	Tree  *tree.Tree
	Group uint32
	Once  bool
}

var agentComponent = donburi.NewComponentType[agentData]()

// NewWorld returns a world with one agent, for a tree that has no game. Only one goroutine may call it at a time.
func NewWorld(t *tree.Tree) (World, error) {
	world := donburi.NewWorld()
	var first error
	runner, err := tree.NewRunner(world, tree.RunnerConfig{
		Component: agentComponent,
		OnError:   func(err error) { first = cmp.Or(first, err) },
		OnLoss:    func(tree.Loss) {}, // nothing is migrated
	})
	if err != nil {
		return World{}, err
	}
	world.OnRemove(func(_ donburi.World, e donburi.Entity) { runner.Remove(e) })
	entry := world.Entry(world.Create(agentComponent))
	agentComponent.Get(entry).Tree = t
	step := func() error {
		runner.Step(Frame, nil)
		return first
	}
	return World{World: world, Agent: runner.AgentOf(entry.Entity()), Frame: Frame, Step: step}, nil
}
