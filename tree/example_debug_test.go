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

// exampleSheep grazes, and is scared from the third second on.
func exampleSheep() *tree.Tree {
	return tree.MustCompile(tree.ReactiveFallback(
		tree.Sequence(tree.Condition("Scared", exampleBetween(3, 9)), toil("Flee")),
		toil("Graze"),
	), tree.NewVar("wool", 2))
}

func ExampleAgent_Watch() {
	bt := exampleSystem(systems.Config{})
	agent := exampleSpawn(bt, components.BTAgentData{Tree: exampleSheep()})

	if err := agent.Watch(5); err != nil { // keep the last five records
		fmt.Println(err)
	}
	for range 4 {
		bt.Step(time.Second)
	}
	if snapshot, err := agent.Inspect(); err == nil {
		fmt.Print(snapshot)
	}
	// Output:
	// Running at 4s
	//   ReactiveFallback
	//     Sequence
	//       Flee = 2
	// variables:
	//   wool = 2
	// history:
	//    3.000s Started ReactiveFallback/Sequence[0]
	//    3.000s Started ReactiveFallback/Sequence[0]/Scared[0]
	//    3.000s Success ReactiveFallback/Sequence[0]/Scared[0]
	//    3.000s Started ReactiveFallback/Sequence[0]/Flee[1]
	//    3.000s Aborted ReactiveFallback/Graze[1], by ReactiveFallback/Sequence[0]/Flee[1]
}

func ExampleProbe() {
	bt, sheep := exampleSystem(systems.Config{}), exampleSheep()
	for range 100 {
		exampleSpawn(bt, components.BTAgentData{Tree: sheep})
	}

	probe := bt.Probe()
	probe.Profile(true)
	for range 3 {
		bt.Step(time.Second)
	}
	costs := probe.Costs(sheep)
	for i, agents := range probe.Census(sheep) {
		fmt.Println(sheep.Node(i), agents, costs[i].Ticks)
	}
	// Output:
	// ReactiveFallback 100 0
	// Sequence 100 0
	// Scared 0 300
	// Flee 100 100
	// Graze 0 200
}

func ExampleProbe_Separate() {
	bt := exampleSystem(systems.Config{})
	agent := exampleSpawn(bt, components.BTAgentData{Tree: exampleSheep()})

	mine := bt.Probe().Separate()
	if err := mine.Watch(agent, 100); err != nil {
		log.Fatal(err)
	}
	bt.Step(time.Second)
	if snapshot, err := mine.Peek(agent); err == nil { // agent.Peek, with this probe's history
		fmt.Println(len(snapshot.History), "records")
	}

	if snapshot, err := agent.Peek(); err == nil {
		fmt.Println(len(snapshot.History), "for the game")
	}
	// Output:
	// 6 records
	// 0 for the game
}

func ExampleProbe_OnStart() {
	bt := exampleSystem(systems.Config{})
	exampleSpawn(bt, components.BTAgentData{Tree: exampleSheep()})

	held := false
	bt.Probe().OnStart(func(_ donburi.Entity, node tree.NodeRef) {
		held = held || node.Name() == "Flee"
	})
	detach := bt.Attach(systems.Extension{BeforeFrame: func() bool { return !held }})
	defer detach()

	exampleRun(bt, 10)
	fmt.Println("held at", bt.Now())
	// Output: held at 3s
}
