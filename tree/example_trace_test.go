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

func ExampleAgent_Trace() {
	fear, distanceToWolf := tree.NewVar("fear", 2), func(*tree.Context) int { return 40 }
	isScared := func(c *tree.Context) bool {
		return fear.Get(c) > 1 && tree.Reading(c, "distance", distanceToWolf(c)) < 30
	}
	brain := tree.MustCompile(tree.Priority(
		tree.Case(isScared, tree.Sleep(time.Second)).Named("flee"),
		tree.Otherwise(tree.Sleep(time.Hour)),
	), fear)
	bt, _ := systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{})
	agent := exampleSpawn(bt, components.BTAgentData{Tree: brain})

	trace, err := agent.Trace()
	if err != nil {
		log.Fatal(err)
	}
	defer trace.Stop()
	bt.Step(time.Second)
	for _, step := range trace.Take() {
		if step.Kind == tree.TestAnswered {
			fmt.Println(step.Node.Label(), step.Value, step.Reads) // flee false [{fear 2} {distance 40}]
		}
	}

	stop := bt.Probe().KeepAges()
	defer stop()
	for range 3 {
		bt.Step(time.Second)
	}
	for _, in := range bt.Probe().AgentsIn(brain.Node(4)) {
		fmt.Println(tree.Format(in.Entity), "has been there for", bt.Now().Sub(in.Since))
	}
	bt.Close()
	// Output:
	// flee false [{fear 2} {distance 40}]
	// #1 has been there for 3s
}
