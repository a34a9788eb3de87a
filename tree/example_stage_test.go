package tree_test

import (
	"fmt"
	"log"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// exampleSystem returns a system on a new world, which prints its errors.
func exampleSystem(config systems.Config) *systems.BehaviorSystem {
	config.OnError = func(err error) { fmt.Println(err) }
	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), config)
	if err != nil {
		log.Fatal(err)
	}
	return bt
}

// exampleSpawn adds an agent to the system's world.
func exampleSpawn(bt *systems.BehaviorSystem, data components.BTAgentData) tree.Agent {
	entry := bt.World().Entry(bt.World().Create(components.BTAgent))
	components.BTAgent.SetValue(entry, data)
	return bt.Agent(entry)
}

// exampleStart returns a system with one agent, which runs root.
func exampleStart(root tree.Node, options ...tree.Option) (*systems.BehaviorSystem, tree.Agent) {
	bt := exampleSystem(systems.Config{})
	return bt, exampleSpawn(bt, components.BTAgentData{Tree: tree.MustCompile(root, options...)})
}

// exampleRun runs frames of one second each.
func exampleRun(bt *systems.BehaviorSystem, frames int) {
	for range frames {
		bt.Step(time.Second)
	}
}

// exampleSay is a leaf that prints the time and a text, and succeeds.
func exampleSay(text string) tree.Node {
	return tree.Script(func(c *tree.Context) { fmt.Println(c.Now(), text) })
}

// exampleTask is a leaf that succeeds after so many ticks, or never for
// tree.Forever, and prints how it starts and ends.
func exampleTask(name string, ticks int) tree.Node {
	return tree.Action(name, tree.Hooks[int]{
		OnInitialize: func(c *tree.Context, _ *int) { fmt.Println(c.Now(), name, "starts") },
		Update: func(_ *tree.Context, done *int) tree.Status {
			if *done++; *done == ticks {
				return tree.Success
			}
			return tree.Running
		},
		OnTerminate: func(c *tree.Context, _ *int, how tree.Status) { fmt.Println(c.Now(), name, "ends:", how) },
	})
}

// exampleBetween is a test that is true from one second to another, inclusive.
func exampleBetween(from, to float64) func(*tree.Context) bool {
	return func(c *tree.Context) bool {
		second := c.Now().Sub(0).Seconds()
		return from <= second && second <= to
	}
}

func exampleCheck(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
