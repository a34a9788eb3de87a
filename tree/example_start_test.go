package tree_test

import (
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func Example() {
	Energy := donburi.NewComponentType[int]()

	tired := func(c *tree.Context) bool { return *tree.Component(c, Energy) == 0 }

	eat := tree.Do("Eat", func(c *tree.Context) tree.Status {
		*tree.Component(c, Energy) = 1
		return tree.Success
	})

	type trip struct{ stepsLeft int }
	walk := tree.Action("Walk", tree.Hooks[trip]{
		OnInitialize: func(c *tree.Context, t *trip) { t.stepsLeft = 2 },
		Update: func(c *tree.Context, t *trip) tree.Status {
			if t.stepsLeft--; t.stepsLeft > 0 {
				return tree.Running
			}
			*tree.Component(c, Energy)--
			return tree.Success
		},
		OnTerminate: func(c *tree.Context, t *trip, how tree.Status) { fmt.Println("walk:", how) },
	})

	sheep := tree.MustCompile(tree.Priority(
		tree.Case(tired, eat),
		tree.Otherwise(walk),
	), tree.Name("sheep"))

	game := ecs.NewECS(donburi.NewWorld())
	bt, err := plugin.Install(game, plugin.Config{FixedStep: time.Second / 60})
	if err != nil {
		log.Fatal(err)
	}
	defer bt.Close()

	entry := game.World.Entry(game.World.Create(Energy, plugin.BTAgent))
	plugin.BTAgent.SetValue(entry, plugin.BTAgentData{Tree: sheep})

	for range 3 {
		game.Update()
		fmt.Println(bt.Agent(entry).Status(), bt.Agent(entry).Running())
	}
	// Output:
	// Success []
	// Running [sheep/Priority/Otherwise[1]/Walk[0]]
	// walk: Success
	// Success []
}

// A server runs each room on a goroutine of its own, and all share one tree.
func Example_rooms() {
	type room struct{ coins int }
	miner := tree.MustCompile(tree.Script(func(c *tree.Context) { tree.Env[*room](c).coins++ }))

	var running sync.WaitGroup
	rooms := make([]room, 3)
	for i := range rooms {
		world := donburi.NewWorld() // not on the room's goroutine: NewWorld has no lock
		bt, err := systems.NewBehaviorSystem(world, systems.Config{Env: &rooms[i]})
		if err != nil {
			log.Fatal(err)
		}
		running.Go(func() {
			defer bt.Close()
			entry := world.Entry(world.Create(plugin.BTAgent))
			plugin.BTAgent.SetValue(entry, plugin.BTAgentData{Tree: miner})
			for range 20 {
				bt.Step(50 * time.Millisecond)
			}
		})
	}
	running.Wait()

	fmt.Println(rooms)
	// Output: [{20} {20} {20}]
}

func ExampleCompile() {
	_, err := tree.Compile(tree.Fallback(tree.Sequence(), tree.Sleep(-time.Second)), tree.Name("guard"))
	fmt.Println(err)
	// Output:
	// tree: guard/Fallback/Sequence[0]: needs at least one child, has none
	// tree: guard/Fallback/Sleep[1]: the duration -1s is negative
}

func ExampleTree_String() {
	seesEnemy, chase := tree.Condition("SeesEnemy", exampleBetween(1, 2)), exampleTask("Chase", 2)
	walk := exampleTask("Walk", 2)

	guard := tree.MustCompile(tree.Fallback(
		tree.Sequence(seesEnemy, chase),
		tree.Sequence(walk, tree.Sleep(time.Second)),
	))
	fmt.Print(guard)
	// Output:
	// 0  Fallback
	// 1    Sequence
	// 2      SeesEnemy
	// 3      Chase
	// 4    Sequence
	// 5      Walk
	// 6      Sleep(1s)
}

func ExampleContext_Fail() {
	config := systems.Config{OnError: func(err error) {
		var fault *tree.AgentError
		if errors.As(err, &fault) {
			fmt.Println(fault.Path, "says:", fault.Err)
		}
	}}
	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), config)
	exampleCheck(err)
	lost := tree.Script(func(c *tree.Context) { c.Fail(errors.New("no map")) }).Named("Route")
	agent := exampleSpawn(bt, plugin.BTAgentData{Tree: tree.MustCompile(tree.Fallback(lost, exampleSay("not reached")))})
	exampleRun(bt, 1)
	fmt.Println(agent.Status())
	// Output:
	// Fallback/Route[0] says: no map
	// Aborted
}

func ExampleContext_Despawn() {
	die := tree.Script(func(c *tree.Context) { c.Despawn(c.Entry().Entity()) })

	bt, _ := exampleStart(tree.SimpleParallel(tree.Delay(time.Second, die), exampleTask("burn", tree.Forever)))
	exampleRun(bt, 3)
	fmt.Println(bt.World().Len(), "entities")
	// Output:
	// 1s burn starts
	// 2s burn ends: Aborted
	// 0 entities
}
