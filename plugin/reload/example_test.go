package reload_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func Example() {
	dir, err := os.MkdirTemp("", "trees")
	check(err)
	save := func(root string) {
		text := `<root BTCPP_format="4"><BehaviorTree ID="Sheep">` + root + `</BehaviorTree></root>`
		check(os.WriteFile(filepath.Join(dir, "sheep.xml"), []byte(text), 0o666))
	}
	save("<Graze/>")

	nodes := btxml.NewRegistry()
	nodes.Action("Graze", activity("grazing"))
	nodes.Action("Doze", activity("dozing"))

	world := donburi.NewWorld()
	bt, err := systems.NewBehaviorSystem(world, systems.Config{})
	check(err)

	sheep, err := reload.Watch(bt, os.DirFS(dir), "sheep.xml", nodes)
	if err != nil {
		log.Fatal(err)
	}

	entry := world.Entry(world.Create(components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: sheep.Tree()})

	const frame = time.Second / 60
	bt.Step(frame)

	edit := func(root string) { // as a designer would, while the game runs
		fmt.Println("saving", root)
		save(root)
		for old := sheep.Tree(); sheep.Tree() == old; time.Sleep(frame) {
			bt.Step(frame)
		}
	}
	edit("<Sequence><Graze/><Doze/></Sequence>")
	edit("<Doze/>")
	bt.Close()
	check(os.RemoveAll(dir))
	// Output:
	// starts grazing
	// saving <Sequence><Graze/><Doze/></Sequence>
	// saving <Doze/>
	// stops grazing
	// starts dozing
	// stops dozing
}

func activity(name string) tree.Node {
	return tree.Action(name, tree.Hooks[struct{}]{
		OnInitialize: func(*tree.Context, *struct{}) { fmt.Println("starts", name) },
		Update:       func(*tree.Context, *struct{}) tree.Status { return tree.Running },
		OnTerminate:  func(*tree.Context, *struct{}, tree.Status) { fmt.Println("stops", name) },
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
