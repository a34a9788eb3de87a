package tree_test

import (
	"fmt"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/tree"
)

// An agent that only waits is not ticked.
func ExampleContext_WakeAt() {
	doze := tree.Action("Doze", tree.Hooks[tree.Time]{
		OnInitialize: func(c *tree.Context, end *tree.Time) { *end = c.After(time.Minute) },
		Update: func(c *tree.Context, end *tree.Time) tree.Status {
			fmt.Println("ticked at", c.Now()) // twice in all
			if c.Now() >= *end {
				return tree.Success
			}
			c.WakeAt(*end)
			return tree.Running
		},
	})

	bt, _ := exampleStart(doze)
	exampleRun(bt, 61)
	// Output:
	// ticked at 1s
	// ticked at 1m1s
}

// A pause of ten seconds puts the end of a timer off by ten seconds.
func ExampleAgent_Pause() {
	bt, agent := exampleStart(tree.Sequence(tree.Sleep(2*time.Second), exampleSay("awake")))
	exampleRun(bt, 1)
	agent.Pause()
	exampleRun(bt, 10)
	agent.Resume()
	exampleRun(bt, 2)
	// Output: 13s awake
}

func ExampleAgent_SetInterval() {
	ticks := 0
	think := tree.MustCompile(tree.Script(func(*tree.Context) { ticks++ }))
	bt := exampleSystem(plugin.Config{})
	for range 200 {
		exampleCheck(exampleSpawn(bt, plugin.BTAgentData{Tree: think}).SetInterval(5))
	}
	var perFrame []int
	for range 5 {
		ticks = 0
		exampleRun(bt, 1)
		perFrame = append(perFrame, ticks)
	}
	fmt.Println(perFrame)
	// Output: [40 40 40 40 40]
}

// The game learns when a tree finishes, and Once keeps that from starting again.
func Example_finish() {
	bt := exampleSystem(plugin.Config{
		OnFinish: func(_ *donburi.Entry, result tree.Status) { fmt.Println("finished:", result) },
	})
	exampleSpawn(bt, plugin.BTAgentData{Tree: tree.MustCompile(exampleSay("deliver")), Once: true})
	exampleRun(bt, 3)
	// Output:
	// 1s deliver
	// finished: Success
}

// An entity from a pool starts again with none of its last life.
func ExampleAgent_Reset() {
	bounces := tree.NewVar("bounces", 3)
	bt, bullet := exampleStart(exampleTask("fly", tree.Forever), bounces)
	entry, _ := bullet.Entry()
	exampleCheck(bounces.Write(bullet, 0))
	exampleRun(bt, 1)

	bt.Agent(entry).Reset() // before you write its variables

	fmt.Println(bounces.Read(bullet))
	exampleRun(bt, 1)
	// Output:
	// 1s fly starts
	// 1s fly ends: Aborted
	// 3 <nil>
	// 2s fly starts
}
