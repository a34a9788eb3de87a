package tree_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// The loser ends before the winner starts.
func ExamplePriority() {
	scared, hungry := exampleBetween(3, 3), exampleBetween(2, 2)
	flee, eat, wander := exampleTask("flee", tree.Forever), exampleTask("eat", 3), exampleTask("wander", tree.Forever)

	sheep := tree.Priority(
		tree.Case(scared, flee),
		tree.Case(hungry, eat).Aborts(tree.AbortLower), // a meal outlasts the hunger
		tree.Otherwise(wander),
	)

	bt, _ := exampleStart(sheep)
	exampleRun(bt, 4)
	// Output:
	// 1s wander starts
	// 2s wander ends: Aborted
	// 2s eat starts
	// 3s eat ends: Aborted
	// 3s flee starts
	// 4s flee ends: Aborted
	// 4s wander starts
}

// Unlike in a Priority, the winner starts before the loser ends.
func ExampleReactiveFallback() {
	bt, _ := exampleStart(tree.ReactiveFallback(
		tree.ReactiveSequence(tree.Condition("Scared", exampleBetween(2, 9)), exampleTask("flee", tree.Forever)),
		exampleTask("wander", tree.Forever),
	))
	exampleRun(bt, 2)
	// Output:
	// 1s wander starts
	// 2s flee starts
	// 2s wander ends: Aborted
}

func ExampleParallel() {
	bt, _ := exampleStart(tree.Parallel(1, tree.All, exampleTask("search", 5), exampleTask("listen", 2)))
	exampleRun(bt, 2)
	// Output:
	// 1s search starts
	// 1s listen starts
	// 2s listen ends: Success
	// 2s search ends: Aborted
}

func ExampleNode_SkipIf() {
	isArmed, draw, attack := exampleBetween(2, 9), exampleSay("draw"), exampleSay("attack")
	cheer := func(c *tree.Context) { fmt.Println(c.Now(), "cheer") }

	fight := tree.Sequence(draw.SkipIf(isArmed), attack.OnSuccess(cheer))

	bt, _ := exampleStart(fight)
	exampleRun(bt, 2)
	// Output:
	// 1s draw
	// 1s attack
	// 1s cheer
	// 2s attack
	// 2s cheer
}

// Hunger passes 2.5 at three seconds, and beats it by the margin at four.
func ExampleUtility() {
	hunger := func(c *tree.Context) float64 { return c.Now().Sub(0).Seconds() }
	bt, _ := exampleStart(tree.Utility(1,
		tree.Scored(2.5, exampleTask("work", tree.Forever)),
		tree.Scored(hunger, exampleTask("eat", tree.Forever)),
	))
	exampleRun(bt, 4)
	// Output:
	// 1s work starts
	// 4s work ends: Aborted
	// 4s eat starts
}

func ExampleRandomFallback() {
	var barks, growls int
	bt, _ := exampleStart(tree.RandomFallback(
		tree.Weighted(3, tree.Script(func(*tree.Context) { barks++ })),
		tree.Weighted(1, tree.Script(func(*tree.Context) { growls++ })),
	))
	exampleRun(bt, 10_000)
	fmt.Printf("%.0f barks to a growl\n", float64(barks)/float64(growls))
	// Output: 3 barks to a growl
}

func ExampleRandomSequence() {
	var route string
	visit := func(place string) tree.Node { return tree.Script(func(*tree.Context) { route += place }) }
	bt, _ := exampleStart(tree.RandomSequence(visit("A"), visit("B"), visit("C")))
	routes := map[string]bool{}
	for range 100 {
		route = ""
		exampleRun(bt, 1)
		routes[route] = true
	}
	fmt.Println(routes)
	// Output: map[ABC:true ACB:true BAC:true BCA:true CAB:true CBA:true]
}

func ExampleChance() {
	sneezes := 0
	bt, _ := exampleStart(tree.Chance(0.2, tree.Script(func(*tree.Context) { sneezes++ })))
	exampleRun(bt, 10_000)
	fmt.Printf("%.1f\n", float64(sneezes)/10_000)
	// Output: 0.2
}

func ExampleRandomSleep() {
	bt, agent := exampleStart(tree.RandomSleep(5*time.Second, 2*time.Second))
	lengths := map[time.Duration]bool{}
	for range 100 {
		exampleRun(bt, 1)
		began := bt.Now()
		for agent.Status() == tree.Running {
			exampleRun(bt, 1)
		}
		lengths[bt.Now().Sub(began)] = true // rounded up to a frame
	}
	fmt.Println(lengths)
	// Output: map[4s:true 5s:true 6s:true 7s:true]
}

func ExampleCooldown() {
	bt, _ := exampleStart(tree.Fallback(tree.Cooldown(3*time.Second, exampleSay("fireball")), exampleSay("punch")))
	exampleRun(bt, 4)
	// Output:
	// 1s fireball
	// 2s punch
	// 3s punch
	// 4s fireball
}

func ExampleService() {
	look := func(c *tree.Context) { fmt.Println(c.Now(), "look around") }
	bt, _ := exampleStart(tree.Service("Look", 2*time.Second, look, exampleTask("patrol", 4)))
	exampleRun(bt, 4)
	// Output:
	// 1s look around
	// 1s patrol starts
	// 3s look around
	// 4s patrol ends: Success
}

func ExampleSimpleParallel() {
	bt, _ := exampleStart(tree.SimpleParallel(exampleTask("retreat", 3), exampleSay("shoot")))
	exampleRun(bt, 3)
	// Output:
	// 1s retreat starts
	// 1s shoot
	// 2s shoot
	// 3s retreat ends: Success
}

func ExampleWaitUntil() {
	doorOpen := exampleBetween(3, 9)
	bt, _ := exampleStart(tree.Sequence(tree.WaitUntil(doorOpen), exampleSay("enter")))
	exampleRun(bt, 3)
	// Output: 3s enter
}

func ExampleGraft() {
	wander, sitDown := exampleTask("wander", tree.Forever), tree.MustCompile(exampleTask("sit", 2))

	villager := tree.Priority(
		tree.Case(tree.Grafted("use"), tree.Graft("use")),
		tree.Otherwise(wander),
	)

	bt, agent := exampleStart(villager)
	exampleRun(bt, 1)
	err := agent.Graft("use", sitDown)
	exampleCheck(err)
	exampleRun(bt, 3)
	// Output:
	// 1s wander starts
	// 2s wander ends: Aborted
	// 2s sit starts
	// 3s sit ends: Success
	// 4s wander starts
}

func ExampleAsync() {
	goal, route := tree.NewVar("goal", "mill"), tree.NewVar[[]string]("route", nil)
	findRoute := func(ctx context.Context, goal string) ([]string, error) {
		return []string{"gate", "bridge", goal}, ctx.Err()
	}

	plan := tree.Async("Plan", tree.AsyncHooks[string, []string]{
		Prepare: goal.Get,  // on the tick
		Work:    findRoute, // on a goroutine
		Finish: func(c *tree.Context, found []string, err error) tree.Status {
			if err != nil {
				return tree.Failure
			}
			route.Set(c, found)
			return tree.Success
		},
	}).Uses(goal, route)

	bt, agent := exampleStart(plan)
	for exampleRun(bt, 1); agent.Status() == tree.Running; exampleRun(bt, 1) {
		runtime.Gosched()
	}
	found, err := route.Read(agent)
	fmt.Println(strings.Join(found, " > "), err)
	// Output: gate > bridge > mill <nil>
}
