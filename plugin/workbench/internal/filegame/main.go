// Filegame is a server whose three agents run the main.xml of a folder, for the tests that drive the
// workbench's page. It prints the URL.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const frame = time.Second / 60

type (
	point struct{ X, Y float64 }
	gait  int
)

func load(bt *systems.BehaviorSystem, folder string, isWatched bool) (*tree.Tree, error) {
	nodes := btxml.NewRegistry()
	btxml.Enum(nodes, "Gait", map[string]gait{"STROLL": 0, "RUN": 1})
	btxml.Var(nodes, tree.NewVar("gait", gait(0)))
	btxml.Var(nodes, tree.NewVar("home", point{1, 2}))
	btxml.Var(nodes, tree.NewVar("nap", time.Second))
	if !isWatched {
		return btxml.Load(os.DirFS(folder), "main.xml", nodes)
	}
	watcher, err := reload.Watch(bt, os.DirFS(folder), "main.xml", nodes)
	if err != nil {
		return nil, err
	}
	return watcher.Tree(), nil
}

func main() {
	var options workbench.Options
	flag.StringVar(&options.Addr, "workbench", ":0", "")
	flag.StringVar(&options.Folder, "trees", "", "")
	hosts, isWatched := flag.String("hosts", "", ""), flag.Bool("watch", false, "")
	flag.Parse()
	options.Hosts = strings.Fields(*hosts)

	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{OnError: func(error) {}, OnLoss: func(tree.Loss) {}})
	if err != nil {
		log.Fatal(err)
	}
	t, err := load(bt, options.Folder, *isWatched)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range bt.World().CreateMany(3, components.BTAgent) {
		components.BTAgent.SetValue(bt.World().Entry(e), components.BTAgentData{Tree: t})
	}
	bt.Step(frame) // so that the first page finds the agents running
	w, err := workbench.Serve(options, bt)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.URL())
	for range time.Tick(frame) {
		bt.Step(frame)
	}
}
