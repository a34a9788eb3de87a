package tree_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A patch adds a step and replaces another. The reward is not paid again, live or from a save.
func ExampleMigrate() {
	reward := tree.RunOnce(true, exampleSay("pays the reward"))
	old := tree.MustCompile(tree.Sequence(reward, exampleTask("Mine", tree.Forever)), tree.Name("miner"))
	patched := tree.MustCompile(tree.Sequence(exampleSay("yawns"), reward, exampleTask("Dig", tree.Forever)), tree.Name("miner"))
	config := systems.Config{OnLoss: func(loss tree.Loss) { fmt.Println("lost the", loss) }}
	bt := exampleSystem(config)
	exampleSpawn(bt, components.BTAgentData{Tree: old})
	exampleRun(bt, 1)
	var file bytes.Buffer
	exampleCheck(bt.SaveAll(&file))

	if err := bt.Migrate(old, patched); err != nil {
		log.Fatal(err)
	}

	exampleRun(bt, 1)

	if err := bt.RestoreAll(&file, tree.Migrate()); err != nil {
		log.Fatal(err)
	}

	exampleRun(bt, 1)
	// Output:
	// 1s pays the reward
	// 1s Mine starts
	// 1s Mine ends: Aborted
	// lost the run of miner/Sequence/Mine[1]: it is gone
	// 2s Dig starts
	// lost the run of miner/Sequence/Mine[1]: it is gone
	// 2s Dig starts
}

func ExampleNode_WithID() {
	walk, rest := exampleTask("Walk", 9), exampleSay("home")
	old := tree.MustCompile(tree.Sequence(walk.WithID("go home"), rest))
	patched := tree.MustCompile(tree.Fallback(exampleSay("stays"), exampleTask("Stroll", 9).WithID("go home")))
	fmt.Println(len(tree.Diff(old, patched)), "losses")
	// Output: 0 losses
}

func ExampleDiff() {
	gold := tree.NewVar("gold", int64(0))
	old := tree.MustCompile(tree.Cooldown(time.Minute, exampleTask("Mine", 3)), gold)
	patched := tree.MustCompile(exampleTask("Mine", 3), tree.NewVar("gold", int16(0)))

	for _, loss := range tree.Diff(old, patched) {
		fmt.Println(loss)
	}

	// Output:
	// memory of Cooldown: it is gone
	// variable "gold": the value had the type int64, and may not fit in int16
}

type chaseData struct {
	Speed  float64
	Giveup time.Duration // was a number of Seconds
}

func (d *chaseData) Upgrade(old tree.OldValue) error {
	was, err := tree.ReadOld[struct{ Seconds int }](old)
	d.Giveup = time.Duration(was.Seconds) * time.Second
	return err
}

func ExampleUpgrader() {
	type oldChaseData struct{ Speed, Seconds int }
	before, after := tree.NewVar("chase", oldChaseData{}), tree.NewVar("chase", chaseData{})
	old := tree.MustCompile(tree.Sleep(time.Hour), before)
	bt := exampleSystem(systems.Config{})
	wolf := exampleSpawn(bt, components.BTAgentData{Tree: old})
	exampleCheck(before.Write(wolf, oldChaseData{Speed: 3, Seconds: 90}))

	exampleCheck(bt.Migrate(old, tree.MustCompile(tree.Sleep(time.Hour), after)))
	fmt.Println(after.Read(wolf))
	// Output: {3 1m30s} <nil>
}

// A saved node gets no OnTerminate, so the game frees its seat.
func ExampleLoss() {
	seats := map[int]bool{7: true}
	sit := tree.Action("Sit", tree.Hooks[struct{ Seat int }]{Update: func(_ *tree.Context, d *struct{ Seat int }) tree.Status {
		d.Seat = 7
		return tree.Running
	}})
	before, guest := exampleStart(sit)
	exampleRun(before, 1)
	data, err := guest.AppendSave(nil)
	exampleCheck(err)

	config := systems.Config{OnLoss: func(loss tree.Loss) {
		if loss.Kind == tree.LostRun && loss.Name == "Sit" {
			held, _ := tree.ReadOld[struct{ Seat int }](loss.Value)
			delete(seats, held.Seat)
		}
	}}

	standing := exampleSpawn(exampleSystem(config), components.BTAgentData{Tree: tree.MustCompile(tree.Sleep(time.Hour))})
	exampleCheck(standing.Restore(data, tree.Migrate()))
	fmt.Println(seats)
	// Output: map[]
}
