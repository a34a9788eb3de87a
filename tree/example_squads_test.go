package tree_test

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// exampleSquad returns a system with so many agents in one group, which run root.
func exampleSquad(agents int, root tree.Node) *systems.BehaviorSystem {
	bt, t := exampleSystem(systems.Config{}), tree.MustCompile(root)
	for range agents {
		exampleSpawn(bt, components.BTAgentData{Tree: t})
	}
	return bt
}

func ExampleClaim() {
	player, attack := donburi.NewWorld().Create(donburi.NewTag()), tree.Sleep(time.Minute)

	target := tree.NewVar("target", donburi.Null)
	attackers := tree.NewPool[donburi.Entity]("attackers", 2) // for each target
	fight := tree.Claim(attackers, target, attack)

	bt := exampleSquad(5, fight)
	exampleCheck(target.Write(bt.Everyone(), player))
	exampleRun(bt, 1)
	fmt.Println(len(attackers.Holders(bt.Everyone(), player)), "attack, and", len(attackers.Waiters(bt.Everyone(), player)), "wait")
	// Output: 2 attack, and 3 wait
}

func ExampleClaimAny() {
	nearby, spot := tree.NewVar("nearby", []string{"crate", "wall"}), tree.NewVar("spot", "")
	hide := tree.Sequence(tree.Script(func(c *tree.Context) { fmt.Println("behind the", spot.Get(c)) }), tree.Sleep(time.Minute))

	crouch := exampleSay("no cover left")

	cover := tree.NewPool[string]("cover", 1)
	takeCover := tree.Fallback(tree.ClaimAny(cover, nearby, spot, hide), crouch)

	exampleRun(exampleSquad(3, takeCover), 1)
	// Output:
	// behind the crate
	// behind the wall
	// 1s no cover left
}

func ExampleUtilityWith() {
	hunger := tree.NewVar("hunger", 0.0)
	eat, idle := exampleTask("eat", 1), tree.Sleep(time.Hour)
	work := tree.ForceFailure(exampleSay("no job"))

	colonist := tree.UtilityWith(tree.UtilityOptions{Interval: 2 * time.Second}, 0.1,
		tree.Scored(hunger, eat),
		tree.Scored(0.6, work), // fails when there is no job
		tree.Scored(0.1, idle),
	)

	bt, _ := exampleStart(colonist)
	exampleRun(bt, 9)
	// Output:
	// 1s no job
	// 3s no job
	// 5s no job
	// 9s no job
}

func ExampleStateMachineWith() {
	noise, isDead, sees := tree.NewEvent[int]("noise"), exampleBetween(9, 9), exampleBetween(3, 3)
	isLoud := func(_ *tree.Context, volume int) bool { return volume > 5 }
	patrol, search, chase, lie := tree.Sleep(time.Hour), tree.Sleep(time.Hour), tree.Sleep(time.Second), tree.Sleep(time.Hour)

	mood := tree.NewVar("mood", "")
	guard := tree.StateMachineWith(
		tree.MachineOptions{FromAny: []tree.Transition{tree.When(isDead, "dead")}, Resume: true, Into: mood},
		tree.State("calm", patrol, tree.OnIf(noise, isLoud, "wary"), tree.When(sees, "alert")),
		tree.State("wary", search, tree.OnFailure("calm"), tree.When(sees, "alert")),
		tree.State("alert", chase, tree.OnSuccess("wary")),
		tree.State("dead", lie),
	)

	bt, agent := exampleStart(guard)
	for _, volume := range []int{1, 9, 1, 1} {
		noise.Send(agent, volume)
		exampleRun(bt, 1)
		fmt.Println(mood.Read(agent))
	}
	// Output:
	// calm <nil>
	// wary <nil>
	// alert <nil>
	// wary <nil>
}

func ExampleUninterruptible() {
	scared := exampleBetween(2, 9)
	flee, swing, taunt := exampleTask("flee", tree.Forever), exampleTask("swing", 3), exampleTask("taunt", 1)

	fighter := tree.Priority(
		tree.Case(scared, flee),
		tree.Otherwise(tree.Sequence(tree.Uninterruptible(swing), taunt)),
	)

	bt, _ := exampleStart(fighter)
	exampleRun(bt, 4)
	// Output:
	// 1s swing starts
	// 3s swing ends: Success
	// 4s flee starts
}

func ExampleNamedCooldown() {
	throw, shoot := exampleSay("throw"), exampleSay("shoot")

	grenade := tree.NewGroupCooldown("grenade")
	soldier := tree.Priority(
		tree.Case(grenade.IsReady, tree.NamedCooldown(grenade, 10*time.Second, throw)),
		tree.Otherwise(shoot),
	)

	exampleRun(exampleSquad(2, soldier), 2)
	// Output:
	// 1s throw
	// 1s shoot
	// 2s shoot
	// 2s shoot
}

func ExampleStaggeredService() {
	suspicion, patrol := tree.NewVar("suspicion", 0.0), tree.Sleep(time.Hour)

	watch := tree.StaggeredService("Look", 200*time.Millisecond, func(c *tree.Context, elapsed time.Duration) {
		suspicion.Set(c, suspicion.Get(c)+elapsed.Seconds())
	}, patrol).Uses(suspicion)

	bt, agent := exampleStart(watch)
	exampleRun(bt, 3)
	fmt.Println(suspicion.Read(agent))
	// Output: 3 <nil>
}

func ExampleForEach() {
	route, stop := tree.NewVar("route", []string{"gate", "tower"}), tree.NewVar("stop", "")
	walk := tree.Script(func(c *tree.Context) { fmt.Println(c.Now(), "to the", stop.Get(c)) })

	bt, _ := exampleStart(tree.ForEach(route, stop, tree.Sequence(walk, tree.Sleep(time.Second))))
	exampleRun(bt, 3)
	// Output:
	// 1s to the gate
	// 2s to the tower
}

func ExampleEvent_Urgent() {
	footstep := tree.NewEvent[int]("footstep").KeepLatest()
	animationDone := tree.NewEvent[string]("anim_done").Urgent()
	isReload := func(_ *tree.Context, clip string) bool { return clip == "reload" }
	reload := tree.WaitForEventIf(animationDone, isReload).Uses(footstep)

	bt, agent := exampleStart(tree.Sequence(reload, exampleSay("reloaded")))
	exampleRun(bt, 1)
	exampleCheck(agent.SetInterval(600))
	for step := range 100 {
		footstep.Send(agent, step)
	}
	animationDone.Send(agent, "reload")
	exampleRun(bt, 1)
	// Output: 2s reloaded
}

func ExampleLog() {
	ammo := tree.NewVar("ammo", 3)

	note := tree.Log(slog.LevelDebug, "taking cover", ammo)

	bt, agent := exampleStart(note)
	exampleCheck(agent.Watch(5))
	exampleRun(bt, 1)
	snapshot, err := agent.Inspect()
	exampleCheck(err)
	for _, record := range snapshot.History {
		if record.Message != "" {
			fmt.Println(record.Message)
		}
	}
	// Output: taking cover ammo=3
}
