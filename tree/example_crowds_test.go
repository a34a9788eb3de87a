package tree_test

import (
	"fmt"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/tree"
)

// With workers, neighbors read a copy that the game makes between frames.
func Example_snapshot() {
	type runner struct {
		X       float64 // its own leaves write this
		SeenX   float64 // no leaf writes this, so all may read it
		Follows donburi.Entity
	}
	runners := donburi.NewComponentType[runner]()

	follow := tree.Script(func(c *tree.Context) {
		me := tree.Component(c, runners)
		if other, alive := c.Lookup(me.Follows); alive {
			me.X += (runners.Get(other).SeenX - me.X) / 4
		}
	})

	bt := exampleSystem(plugin.Config{Workers: 4})
	defer bt.Close()
	world, follower := bt.World(), tree.MustCompile(follow)
	a, b := world.Entry(world.Create(runners, plugin.BTAgent)), world.Entry(world.Create(runners, plugin.BTAgent))
	runners.SetValue(a, runner{X: 0, Follows: b.Entity()})
	runners.SetValue(b, runner{X: 16, Follows: a.Entity()})
	plugin.BTAgent.SetValue(a, plugin.BTAgentData{Tree: follower})
	plugin.BTAgent.SetValue(b, plugin.BTAgentData{Tree: follower})

	for range 2 {
		for entry := range runners.Iter(world) {
			r := runners.Get(entry)
			r.SeenX = r.X
		}
		bt.Step(time.Second / 60)
		fmt.Println(runners.Get(a).X, runners.Get(b).X)
	}
	// Output:
	// 4 12
	// 6 10
}

func ExampleContext_Defer() {
	eggs := donburi.NewComponentType[struct{ Laid tree.Time }]()
	lay := tree.Script(func(c *tree.Context) {
		now := c.Now() // the function must not use c
		c.Defer(func(world donburi.World) {
			eggs.Get(world.Entry(world.Create(eggs))).Laid = now
		})
	})

	bt := exampleSystem(plugin.Config{Workers: 4})
	defer bt.Close()
	exampleSpawn(bt, plugin.BTAgentData{Tree: tree.MustCompile(lay)})
	exampleRun(bt, 2)
	for entry := range eggs.Iter(bt.World()) {
		fmt.Println("laid at", eggs.Get(entry).Laid)
	}
	// Output:
	// laid at 1s
	// laid at 2s
}

func ExampleVar_Update() {
	votes := tree.NewWorldVar("votes", 0)
	vote := tree.Script(func(c *tree.Context) {
		votes.Update(c, func(n int) int { return n + 1 })
	}).Uses(votes)

	bt, voter := exampleSystem(plugin.Config{Workers: 4}), tree.MustCompile(vote)
	defer bt.Close()
	for range 100 {
		exampleSpawn(bt, plugin.BTAgentData{Tree: voter})
	}
	exampleRun(bt, 1)
	fmt.Println(votes.Read(bt.Everyone()))
	// Output: 100 <nil>
}

func ExampleVariableTest() {
	threat := tree.NewWorldVar("threat", 0)
	isDangerous := tree.VariableTest(func(c *tree.Context) bool { return threat.Get(c) > 2 })
	wait := tree.WaitUntil(isDangerous).Uses(threat)

	bt, _ := exampleStart(tree.Sequence(wait, exampleSay("to arms")))
	exampleRun(bt, 5)
	fmt.Println("ticked:", bt.Stats().Ticked)
	exampleCheck(threat.Write(bt.Everyone(), 3))
	exampleRun(bt, 1)
	// Output:
	// ticked: 0
	// 6s to arms
}

// Three agents share two ticks a frame.
func Example_budget() {
	bt := exampleSystem(plugin.Config{TickBudget: 2})
	for _, name := range []string{"Ann", "Bob", "Cy"} {
		think := tree.Script(func(c *tree.Context) { fmt.Println(c.Now(), name, "after", c.Delta()) })
		exampleSpawn(bt, plugin.BTAgentData{Tree: tree.MustCompile(think)})
	}
	exampleRun(bt, 2)
	fmt.Println("put off:", bt.Stats().PutOff)
	// Output:
	// 1s Ann after 1s
	// 1s Bob after 1s
	// 2s Cy after 2s
	// 2s Ann after 1s
	// put off: 1
}

// Many calls on groups share one pass over the world.
func Example_batch() {
	const squads = 3
	advance := tree.NewEvent[struct{}]("advance")
	soldier := tree.MustCompile(tree.Sequence(tree.WaitForEvent(advance), exampleSay("advancing")))
	bt := exampleSystem(plugin.Config{})
	for squad := range uint32(squads) {
		exampleSpawn(bt, plugin.BTAgentData{Tree: soldier, Group: squad})
	}

	bt.Batch(func() {
		for squad := range uint32(squads) {
			advance.Send(bt.Group(squad), struct{}{})
		}
	})
	exampleRun(bt, 1)
	// Output:
	// 1s advancing
	// 1s advancing
	// 1s advancing
}
