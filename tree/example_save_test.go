package tree_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// An agent is saved two seconds into a sleep of five, and sleeps the other three
// in a world whose clock says something else.
func Example_save() {
	sleeper := components.BTAgentData{Tree: tree.MustCompile(tree.Sequence(tree.Sleep(5*time.Second), exampleSay("awake")))}
	bt, otherBT := exampleSystem(systems.Config{}), exampleSystem(systems.Config{})
	entry := bt.World().Entry(exampleSpawn(bt, sleeper).Entity())
	exampleRun(bt, 3)
	exampleRun(otherBT, 60)
	otherEntry := otherBT.World().Entry(exampleSpawn(otherBT, sleeper).Entity())

	data, err := bt.Save(entry)
	if err == nil {
		err = otherBT.Restore(otherEntry, data) // its BTAgent has the same Tree
	}

	exampleCheck(err)
	exampleRun(otherBT, 3)
	// Output: 1m3s awake
}

// A loaded game has new entities, and the mapping reaches those in variables too.
func ExampleMapEntities() {
	target := tree.NewVar("target", donburi.Null)
	hunter := components.BTAgentData{Tree: tree.MustCompile(tree.Sleep(time.Minute), target)}
	bt, loaded := exampleSystem(systems.Config{}), exampleSystem(systems.Config{})
	wolf, sheep := exampleSpawn(bt, hunter), exampleSpawn(bt, hunter)
	exampleCheck(target.Write(wolf, sheep.Entity()))
	exampleRun(bt, 5)
	newSheep, newWolf := exampleSpawn(loaded, hunter), exampleSpawn(loaded, hunter)
	successors := map[donburi.Entity]donburi.Entity{wolf.Entity(): newWolf.Entity(), sheep.Entity(): newSheep.Entity()}

	var file bytes.Buffer
	err := bt.SaveAll(&file)
	if err == nil {
		// By now the game has made its entities again, each with its BTAgent.
		err = loaded.RestoreAll(&file, tree.MapEntities(func(old donburi.Entity) donburi.Entity {
			return successors[old]
		}))
	}

	exampleCheck(err)
	prey, err := target.Read(newWolf)
	fmt.Println(loaded.Now(), prey == newSheep.Entity(), err)
	// Output: 5s true <nil>
}

// A patch has changed the tree since the save.
func Example_changedTree() {
	gold := tree.NewVar("gold", 0)
	old, miner := exampleStart(tree.Sleep(time.Second), tree.Name("miner"), gold)
	exampleCheck(gold.Write(miner, 12))
	old.Step(0)
	data, saveErr := miner.AppendSave(nil)
	exampleCheck(saveErr)
	bt, patched := exampleStart(tree.Sleep(2*time.Second), tree.Name("miner"))
	entry := bt.World().Entry(patched.Entity())

	err := bt.Restore(entry, data)
	if errors.Is(err, tree.ErrTreeChanged) {
		fmt.Println(errors.Unwrap(err))
		err = bt.Restore(entry, data, tree.Migrate())
	}

	exampleCheck(err)
	fmt.Println(patched.Running())
	// Output:
	// restoring: the tree has changed since the save, and this would be lost: variable "gold": it is gone. To accept that, restore with tree.Migrate()
	// [miner/Sleep]
}

// The game keeps its last eight frames, rewinds them, and replays them.
func Example_rollback() {
	type gameState struct{ checksum uint64 }
	state := &gameState{}
	mix := tree.Script(func(c *tree.Context) {
		w := tree.Env[*gameState](c)
		w.checksum = w.checksum*31 + c.Rand().Uint64()
	})
	restless := tree.MustCompile(tree.RandomSequence(
		tree.RandomSleep(3*time.Second, 2*time.Second), tree.Repeat(3, mix), tree.Cooldown(4*time.Second, mix)))
	bt := exampleSystem(systems.Config{Env: state})
	for range 100 {
		exampleSpawn(bt, components.BTAgentData{Tree: restless})
	}

	var history [8]struct {
		state  gameState
		agents bytes.Buffer
	}
	for frame := range 30 {
		snapshot := &history[frame%8]
		snapshot.agents.Reset()
		if err := bt.SaveAll(&snapshot.agents); err != nil {
			log.Fatal(err)
		}
		snapshot.state = *state
		bt.Step(time.Second)
	}
	first := state.checksum

	oldest := &history[30%8]
	*state = oldest.state
	if err := bt.RestoreAll(bytes.NewReader(oldest.agents.Bytes())); err != nil {
		log.Fatal(err)
	}
	fmt.Println(bt.Now(), state.checksum == first)
	for range 8 {
		bt.Step(time.Second)
	}
	fmt.Println(bt.Now(), state.checksum == first)
	// Output:
	// 22s false
	// 30s true
}

// These are the bytes that docs/saving.md goes through.
func ExampleAgent_AppendSave() {
	bt, agent := exampleStart(tree.Sleep(2 * time.Second))
	exampleRun(bt, 1)
	data, err := agent.AppendSave(nil)
	exampleCheck(err)
	for line := range slices.Chunk(data, 32) {
		fmt.Printf("%x\n", line)
	}
	// Output:
	// 4b57425403414400000000000000011c0000010105536c656570000202327303
	// 086275696c742d696e00000080a8d6b9078080808810afcd1d7b39a820e20000
	// 01000f9ada82ad16000101009ada82ad16009113b4b4
}

func ExampleTree_CheckSavable() {
	spy := tree.MustCompile(tree.Sleep(time.Minute), tree.NewVar[chan int]("signals", nil))

	if err := spy.CheckSavable(); err != nil {
		fmt.Println(err) // in a test, t.Error(err)
	}

	// Output: tree: variable "signals": the value is a chan int, which cannot be saved; tag the field `bt:"-"` to leave it out, or give a type around it MarshalBinary and UnmarshalBinary
}
