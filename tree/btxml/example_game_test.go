package btxml_test

import (
	"fmt"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// announcing returns a registry whose actions print their names, and then run for ever.
func announcing(actions ...string) *btxml.Registry {
	nodes := btxml.NewRegistry()
	for _, name := range actions {
		nodes.Action(name, tree.Sequence(tree.Script(func(*tree.Context) { fmt.Println(name) }), tree.WaitUntil(false)))
	}
	return nodes
}

func Example_stateMachine() {
	nodes := announcing("Patrol", "Search", "Chase", "Flee")
	health, noise := tree.NewVar("health", 100), tree.NewEvent[float64]("noise")
	btxml.Var(nodes, health)
	btxml.Event(nodes, noise)
	btxml.Event(nodes, tree.NewEvent[donburi.Entity]("spotted"))
	guard, err := btxml.Load(folderWith("guard.xml", `<root BTCPP_format="4">
<BehaviorTree ID="Guard" into="spotted -> {target}; noise -> {loudness}">
<StateMachine when="health < 20 -> flee" resume="true" into="{state}">
  <State name="calm" on="spotted -> alert; noise if payload > 0.5 -> search"><Patrol/></State>
  <State name="search" on="spotted -> alert" on_success="calm"><Search/></State>
  <State name="alert" on_failure="search"><Chase/></State>
  <State name="flee" when="health > 60 -> calm"><Flee/></State>
</StateMachine>
</BehaviorTree></root>`), "guard.xml", nodes)
	exitOn(err)

	bt, entry := startAgent(guard)
	for _, loudness := range []float64{0.1, 0.2, 0.9} {
		bt.Step(time.Second / 60)
		noise.Send(bt.Agent(entry), loudness)
	}
	bt.Step(time.Second / 60)
	exitOn(health.Write(bt.Agent(entry), 10))
	bt.Step(time.Second / 60)
	fmt.Println(tree.NewVar("state", "").Read(bt.Agent(entry)))
	fmt.Println(tree.NewVar("loudness", 0.0).Read(bt.Agent(entry)))
	// Output:
	// Patrol
	// Search
	// Flee
	// flee <nil>
	// 0.9 <nil>
}

func ExamplePool() {
	nodes := announcing("Swing")
	nodes.Action("Shout", tree.Script(func(*tree.Context) { fmt.Println("Over here!") }))
	btxml.Pool(nodes, tree.NewPool[donburi.Entity]("attack", 2))
	btxml.Cooldown(nodes, tree.NewGroupCooldown("shout"))
	btxml.Func(nodes, "look", func(c *tree.Context, elapsed time.Duration) { /* update what the guard sees */ })
	bt, guard := startAgent(loadBranch(nodes, `
<StaggeredService interval_msec="200" call="look">
  <Sequence>
    <ForceSuccess><Cooldown key="shout" msec="5s"><Shout/></Cooldown></ForceSuccess>
    <Claim pool="attack" key="{target}">
      <Uninterruptible><Swing/></Uninterruptible>
    </Claim>
  </Sequence>
</StaggeredService>
`))
	exitOn(tree.NewVar("target", donburi.Null).Write(bt.Agent(guard), guard.Entity()))
	bt.Step(time.Second / 60)
	// Output:
	// Over here!
	// Swing
}
