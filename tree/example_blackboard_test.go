package tree_test

import (
	"fmt"
	"time"

	"github.com/yohamta/donburi/features/events"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/tree"
)

// Two agents on one tree wait for different times.
func ExampleVar() {
	patience := tree.NewVar("patience", 3*time.Second)
	sighs := tree.NewVar("sighs", 0)
	sigh := tree.Script(func(c *tree.Context) { sighs.Set(c, sighs.Get(c)+1) }).Uses(sighs)
	customer := tree.MustCompile(tree.Sequence(tree.Sleep(patience), sigh))

	bt := exampleSystem(plugin.Config{})
	calm, hasty := exampleSpawn(bt, plugin.BTAgentData{Tree: customer}), exampleSpawn(bt, plugin.BTAgentData{Tree: customer})
	entry, _ := hasty.Entry()
	err := patience.Write(bt.Agent(entry), time.Second) // also before its first tick
	exampleCheck(err)
	exampleRun(bt, 8)
	fmt.Println(sighs.Read(calm))
	fmt.Println(sighs.Read(hasty))
	// Output:
	// 2 <nil>
	// 4 <nil>
}

func ExampleNewGroupVar() {
	wood, felled := tree.NewGroupVar("wood", 0), tree.NewWorldVar("felled", 0)
	chop := tree.MustCompile(tree.Script(func(c *tree.Context) {
		wood.Set(c, wood.Get(c)+1)
		felled.Set(c, felled.Get(c)+1)
	}), wood, felled)

	bt := exampleSystem(plugin.Config{})
	for _, team := range []uint32{1, 1, 2} {
		exampleSpawn(bt, plugin.BTAgentData{Tree: chop, Group: team})
	}
	exampleRun(bt, 1)
	fmt.Println(wood.Read(bt.Group(1)))
	fmt.Println(wood.Read(bt.Group(2)))
	fmt.Println(felled.Read(bt.Everyone()))
	// Output:
	// 2 <nil>
	// 1 <nil>
	// 3 <nil>
}

func ExampleSubTree() {
	place, visits := tree.NewVar("place", ""), tree.NewVar("visits", 0)
	home := tree.NewVar("home", "hut")
	visit := tree.Script(func(c *tree.Context) {
		visits.Set(c, visits.Get(c)+1)
		fmt.Println(place.Get(c), visits.Get(c))
	})

	day := tree.Sequence(
		tree.SubTree("Work", visit, visits, place.With("mill")), // its own place
		tree.SubTree("Rest", visit, visits, place.Is(home)),     // the caller's home
	)

	bt, agent := exampleStart(day)
	exampleRun(bt, 1)
	exampleCheck(home.Write(agent, "castle"))
	exampleRun(bt, 1)
	// Output:
	// mill 1
	// hut 1
	// mill 2
	// castle 2
}

func ExampleEvent() {
	hit := tree.NewEvent[int]("hit")
	endure := tree.Do("Endure", func(c *tree.Context) tree.Status {
		for damage := range hit.Received(c) {
			fmt.Println("ouch", damage)
		}
		c.WakeAt(tree.Never) // no tick until the next event
		return tree.Running
	}).Uses(hit)

	bt, agent := exampleStart(endure)
	hit.Send(agent, 3)
	hit.Send(bt.Everyone(), 5)
	exampleRun(bt, 2)
	// Output:
	// ouch 3
	// ouch 5
}

func ExampleEvent_Into() {
	investigate := func(place tree.Var[string]) tree.Node {
		return tree.Script(func(c *tree.Context) { fmt.Println(c.Now(), "search the", place.Get(c)) })
	}

	noise, where := tree.NewEvent[string]("noise"), tree.NewVar("where", "")
	guard := tree.Sequence(tree.EventWithin(noise, time.Second), investigate(where)).Uses(noise.Into(where))

	bt, agent := exampleStart(guard)
	exampleRun(bt, 1)
	noise.Send(agent, "cellar")
	exampleRun(bt, 4)
	// Output:
	// 2s search the cellar
	// 3s search the cellar
}

func ExampleWaitForEvent() {
	alarm := tree.NewEvent[struct{}]("alarm")
	lookout := tree.Delay(2*time.Second, tree.SendEvent(alarm, tree.ToEveryone, tree.Const(struct{}{})))
	bt, _ := exampleStart(tree.Sequence(tree.WaitForEvent(alarm), exampleSay("to arms")))
	exampleSpawn(bt, plugin.BTAgentData{Tree: tree.MustCompile(lookout)})
	exampleRun(bt, 5)
	// Output: 4s to arms
}

func ExampleStateMachine() {
	spotted, lost := tree.NewEvent[struct{}]("spotted"), tree.NewEvent[struct{}]("lost")
	patrol, chase := exampleTask("patrol", tree.Forever), exampleTask("chase", tree.Forever)

	guard := tree.StateMachine(
		tree.State("calm", patrol, tree.On(spotted, "alert")),
		tree.State("alert", chase, tree.On(lost, "calm")),
	)

	bt, agent := exampleStart(guard)
	exampleRun(bt, 1)
	spotted.Send(agent, struct{}{})
	exampleRun(bt, 1)
	// Output:
	// 1s patrol starts
	// 2s patrol ends: Aborted
	// 2s chase starts
}

func ExampleQueueLimit() {
	knock := tree.NewEvent[int]("knock")
	count := tree.Script(func(c *tree.Context) {
		for n := range knock.Received(c) {
			fmt.Println("knock", n)
		}
	})
	bt, agent := exampleStart(count, knock, tree.QueueLimit(1))
	knock.Send(agent, 1)
	knock.Send(agent, 2)
	exampleRun(bt, 1)
	// Output:
	// tree: Entity: {id: 1, version: 0}: missed event "knock": its queue is full at 1 events; compile its tree with a higher QueueLimit
	// knock 1
}

func Example_donburiEvents() {
	bt, _ := exampleStart(tree.Sequence(tree.WaitForEvent(tree.NewEvent[int]("thunder")), exampleSay("hide")))
	world := bt.World()

	Thunder := events.NewEventType[int]() // donburi's features/events
	thunder := tree.NewEvent[int]("thunder")
	plugin.Forward(bt, Thunder, thunder)
	Thunder.Publish(world, 11)
	Thunder.ProcessEvents(world)

	exampleRun(bt, 1)
	// Output: 1s hide
}
