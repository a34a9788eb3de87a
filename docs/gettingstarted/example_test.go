// The program that docs/getting-started.md builds, piece by piece.

package main

import (
	"fmt"
	"log"
	"time"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
)

var Energy = donburi.NewComponentType[int]()

func tired(c *tree.Context) bool { return *tree.Component(c, Energy) == 0 }

var eat = tree.Do("Eat", func(c *tree.Context) tree.Status {
	fmt.Println("eat")
	*tree.Component(c, Energy) = 1
	return tree.Success
})

type trip struct{ stepsLeft int }

var walk = tree.Action("Walk", tree.Hooks[trip]{
	OnInitialize: func(c *tree.Context, t *trip) { t.stepsLeft = 2 },
	Update: func(c *tree.Context, t *trip) tree.Status {
		t.stepsLeft--
		if t.stepsLeft > 0 {
			return tree.Running
		}
		*tree.Component(c, Energy)--
		return tree.Success
	},
	OnTerminate: func(c *tree.Context, t *trip, how tree.Status) { fmt.Println("walk ends:", how) },
})

var sheep = tree.MustCompile(tree.Priority(
	tree.Case(tired, eat),
	tree.Otherwise(walk),
), tree.Name("sheep"))

func main() {
	game := ecs.NewECS(donburi.NewWorld())
	bt, err := plugin.Install(game, plugin.Config{FixedStep: time.Second / 60})
	if err != nil {
		log.Fatal(err)
	}
	defer bt.Close()

	entry := game.World.Entry(game.World.Create(Energy, plugin.BTAgent))
	plugin.BTAgent.SetValue(entry, plugin.BTAgentData{Tree: sheep})
	agent := bt.Agent(entry)

	for frame := range 3 {
		game.Update() // in a game, call this from Ebitengine's Update
		fmt.Println("frame", frame, agent.Status(), agent.Running())
	}
}

func Example() {
	main()
	// Output:
	// eat
	// frame 0 Success []
	// frame 1 Running [sheep/Priority/Otherwise[1]/Walk[0]]
	// walk ends: Success
	// frame 2 Success []
}
