// Testgame is a server with something of everything, for the tests that drive the workbench's page. It
// prints the URL, and selects the agent whose number is a line of its input. With -pasture it runs pasture.go.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

const (
	frame  = time.Second / 60
	markup = `<img src=x onerror="document.title='hacked'">`

	workers, stuckWorker = 5000, 4321
)

var (
	hunger   = tree.NewVar("hunger", 0)
	isBroken = tree.NewVar("isBroken", false)
	note     = tree.NewVar("note", markup)
	whistle  = tree.NewEvent[int]("whistle")
	bench    = tree.NewPool[string]("bench", 1)
)

func isHungry(c *tree.Context) bool { return hunger.Get(c) > tree.Reading(c, "limit", 5) }

var worker = tree.MustCompile(tree.Priority(
	tree.Case(isBroken, tree.Do("Repair", func(c *tree.Context) tree.Status {
		isBroken.Set(c, false)
		c.Fail(errors.New("no spanner " + markup))
		return tree.Failure
	})).Named("broken"),
	tree.Case(isHungry, tree.Sequence(
		tree.Sleep(time.Second).Named("eat"),
		tree.SetBlackboard(hunger, tree.Const(0)),
	)).Named("hungry"),
	tree.Case(true, tree.Sequence(
		tree.RandomSleep(300*time.Millisecond, 200*time.Millisecond).Named("work"),
		tree.WaitForEvent(whistle).Named("await").SkipIf(func(c *tree.Context) bool { return c.Self().Entity().Id() != stuckWorker }),
	)).Named("working"),
), tree.Name("worker"), hunger, note)

var (
	sitter = tree.MustCompile(tree.Claim(bench, tree.Const("park"), tree.Graft("pastime")), tree.Name("sitter"))
	doze   = tree.MustCompile(tree.Sleep(time.Hour).Named(markup), tree.Name("doze"))
)

// colonist fails at its root in every frame for 22 agents of 25, which find no path.
var colonist = tree.MustCompile(tree.Fallback(
	tree.Sequence(tree.Condition("IsThirsty", func(*tree.Context) bool { return false }), tree.Sleep(time.Second).Named("drink")),
	tree.Sequence(
		tree.Condition("HasJob", func(*tree.Context) bool { return true }),
		tree.Do("FindPath", func(c *tree.Context) tree.Status {
			if tree.Reading(c, "district", c.Self().Entity().Id()%25) >= 3 {
				return tree.Failure
			}
			return tree.Success
		}),
		tree.Sleep(time.Second).Named("walk"),
	).Named("haul"),
	tree.Sequence(tree.Condition("IsNight", func(*tree.Context) bool { return false }), tree.Sleep(time.Second).Named("rest")),
), tree.Name("colonist"))

// large returns a tree of over 1,000 nodes.
func large() *tree.Tree {
	var branches []tree.Choice
	for i := range 28 {
		var cases []tree.Node
		for j := range 7 {
			cases = append(cases, tree.Sequence(
				tree.Condition("Lucky", func(c *tree.Context) bool { return c.Rand().IntN(3) == 0 }),
				tree.Timeout(time.Second, tree.Sleep(100*time.Millisecond)),
				tree.Sleep(50*time.Millisecond),
			).Named(fmt.Sprintf("task %d.%d", i, j)))
		}
		branches = append(branches, tree.Weighted(1, tree.Fallback(cases...)))
	}
	return tree.MustCompile(tree.RandomFallback(branches...), tree.Name("large"))
}

func newSystem() *systems.BehaviorSystem {
	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{OnError: func(error) {}})
	must(err)
	return bt
}

func spawn(bt *systems.BehaviorSystem, t *tree.Tree, count int) (agents []donburi.Entity) {
	for range count {
		entry := bt.World().Entry(bt.World().Create(components.BTAgent))
		components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t})
		agents = append(agents, entry.Entity())
	}
	return agents
}

func main() {
	var options workbench.Options
	flag.StringVar(&options.Addr, "workbench", ":0", "")
	flag.BoolVar(&options.ReadOnly, "readonly", false, "")
	isPasture := flag.Bool("pasture", false, "")
	flag.Parse()
	w, err := workbench.Serve(options)
	must(err)
	if *isPasture {
		runPasture(w)
	} else {
		runTown(w)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func runTown(w *workbench.Workbench) {
	town, maze, colony := newSystem(), newSystem(), newSystem()
	agents := spawn(town, worker, workers)
	for _, e := range spawn(town, sitter, 2) {
		must(town.AgentOf(e).Graft("pastime", doze))
	}
	spawn(maze, large(), 500)
	spawn(colony, doze, 600)
	spawn(colony, colonist, 500)

	w.Attach("town", town)
	w.Attach("maze", maze)
	w.Attach("colony", colony)
	fmt.Println(w.URL())
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			if n, err := strconv.Atoi(lines.Text()); err == nil {
				w.Select(town, agents[n-1])
			}
		}
	}()
	for range time.Tick(frame) {
		town.Step(frame)
		maze.Step(frame)
		colony.Step(frame)
	}
}
