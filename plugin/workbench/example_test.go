package workbench_test

import (
	"fmt"
	"log"
	"net/http"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

// The game's own.
var (
	bt, lobby, arena *plugin.BehaviorSystem
	clicked          donburi.Entity
	mux              = http.NewServeMux()
)

func ExampleServe() {
	bench, err := workbench.Serve(workbench.Options{}, bt)
	if err != nil {
		log.Fatal(err)
	}
	defer bench.Close()
	fmt.Println(bench.URL())

	bench.Select(bt, clicked) // when the player clicks an agent
}

func ExampleNew() {
	bench, err := workbench.New(workbench.Options{ReadOnly: true, Hosts: []string{"game.example"}})
	if err != nil {
		log.Fatal(err)
	}
	bench.Attach("lobby", lobby) // each on the goroutine that steps it
	bench.Attach("arena", arena)
	mux.Handle("/trees/", http.StripPrefix("/trees", bench))
	fmt.Println("https://game.example/trees/" + bench.URL())
}
