package tree_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A gameFile is all that the game saves.
type gameFile struct {
	Agents   []byte
	Entities []savedEntity
}

type savedEntity struct {
	Entity donburi.Entity
	Tree   string // its name
	Group  uint32
	Miner  minerData
}

func saveGame(to io.Writer, bt *systems.BehaviorSystem) error {
	var agents bytes.Buffer
	if err := bt.SaveAll(&agents); err != nil { // first, since it may run deferred functions
		return err
	}
	file := gameFile{Agents: agents.Bytes()}
	Miner.Each(bt.World(), func(e *donburi.Entry) {
		agent := components.BTAgent.Get(e)
		file.Entities = append(file.Entities, savedEntity{e.Entity(), agent.Tree.Name(), agent.Group, Miner.GetValue(e)})
	})
	return gob.NewEncoder(to).Encode(file)
}

func loadGame(from io.Reader, bt *systems.BehaviorSystem, trees map[string]*tree.Tree) error {
	var file gameFile
	if err := gob.NewDecoder(from).Decode(&file); err != nil {
		return err
	}
	world, successors := bt.World(), map[donburi.Entity]donburi.Entity{}
	for _, saved := range file.Entities {
		e := world.Entry(world.Create(Miner, components.BTAgent))
		Miner.SetValue(e, saved.Miner)
		components.BTAgent.SetValue(e, components.BTAgentData{Tree: trees[saved.Tree], Group: saved.Group})
		successors[saved.Entity] = e.Entity()
	}
	return bt.RestoreAll(bytes.NewReader(file.Agents), tree.MapEntities(func(old donburi.Entity) donburi.Entity { return successors[old] }))
}

type minerData struct{ Ore int }

var Miner = donburi.NewComponentType[minerData]()

func newMine() *systems.BehaviorSystem {
	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{})
	if err != nil {
		log.Fatal(err)
	}
	return bt
}

// A miner is saved in the middle of digging, and finishes in a new world.
func Example_saveGame() {
	digger := tree.MustCompile(tree.Sequence(tree.Sleep(5*time.Second), tree.Script(func(c *tree.Context) {
		miner := tree.Component(c, Miner)
		miner.Ore++
		fmt.Println(c.Now(), "ore:", miner.Ore)
	})), tree.Name("digger"))
	bt := newMine()
	e := bt.World().Entry(bt.World().Create(Miner, components.BTAgent))
	Miner.Get(e).Ore, components.BTAgent.Get(e).Tree = 2, digger
	bt.Step(time.Second)

	file, err := os.CreateTemp("", "mine")
	if err != nil {
		log.Fatal(err)
	}
	saveErr := saveGame(file, bt)
	_, seekErr := file.Seek(0, io.SeekStart)
	loaded := newMine()
	loadErr := loadGame(file, loaded, map[string]*tree.Tree{"digger": digger})
	if err := errors.Join(saveErr, seekErr, loadErr, file.Close(), os.Remove(file.Name())); err != nil {
		log.Fatal(err)
	}
	loaded.Step(5 * time.Second)
	// Output: 6s ore: 3
}
