package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin/workbench"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// The pasture is a small world in which nothing happens until a line of the input asks for it. Its agents are:
// 1 a wolf, 2 its prey, 3 and 4 on unnamed trees, 5 a ram, 6 a looper, 7 and 8 sitters, and 9 to 28 more sheep.

var (
	prey   = tree.NewVar("prey", donburi.Null)
	status = tree.NewVar("status", 0)
	bite   = tree.NewCooldown("bite")
	alarm  = tree.NewEvent[struct{}]("alarm")
)

// complain faults once after each time that the status has been set.
func complain(c *tree.Context) tree.Status {
	if code := status.Get(c); code != 0 {
		status.Set(c, 0)
		c.Fail(fmt.Errorf("the server said %d", code))
	}
	return tree.Running
}

var (
	wolf = tree.MustCompile(tree.Sequence(
		tree.NamedCooldown(bite, time.Hour, tree.Sequence(tree.WaitForEvent(whistle).Named("Eat")).Named("hunt")),
		tree.Sleep(time.Hour).Named("digest"),
	).Named("day"), tree.Name("wolf"), prey)

	sheep = tree.MustCompile(tree.StateMachine(
		tree.State("calm", tree.Do("Graze", complain), tree.On(alarm, "afraid")),
		tree.State("afraid", tree.Sleep(time.Second/10).Named("flee")),
	), tree.Name("sheep"), status)

	firstUnnamed  = tree.MustCompile(tree.Sequence(tree.Do("Ask", complain), tree.Sleep(time.Second).Named("first")), status)
	secondUnnamed = tree.MustCompile(tree.Sequence(tree.Do("Ask", complain), tree.Sleep(time.Second).Named("second")), status)

	// looper is between two runs of its child after every frame.
	looper = tree.MustCompile(tree.Repeat(tree.Forever, tree.Do("Blink", func(*tree.Context) tree.Status { return tree.Success })).Named("loop"), tree.Name("looper"))
)

func ramTree(parent string) *tree.Tree {
	return tree.MustCompile(tree.Fallback(
		tree.Sequence(tree.WaitForEvent(whistle), tree.Sleep(time.Second/10).Named("butt")).Named(parent),
	), tree.Name("ram"))
}

type pasture struct {
	*systems.BehaviorSystem
	bench  *workbench.Workbench
	barn   *systems.BehaviorSystem // nil while it is closed
	agents []donburi.Entity        // by number, from 1
	ram    *tree.Tree
	saved  bytes.Buffer
}

func runPasture(w *workbench.Workbench) {
	p := &pasture{BehaviorSystem: newSystem(), bench: w, agents: []donburi.Entity{donburi.Null}, ram: ramTree("charge")}
	for _, t := range []*tree.Tree{wolf, sheep, firstUnnamed, secondUnnamed, p.ram, looper, sitter, sitter} {
		p.agents = append(p.agents, spawn(p.BehaviorSystem, t, 1)...)
	}
	p.agents = append(p.agents, spawn(p.BehaviorSystem, sheep, 20)...)
	must(errors.Join(prey.Write(p.agent(1), p.agents[2]), p.agent(7).Graft("pastime", doze)))
	w.Attach("pasture", p.BehaviorSystem)
	p.do("open", 0, 0)
	fmt.Println(w.URL())

	lines := make(chan string, 100)
	go func() {
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			lines <- input.Text()
		}
	}()
	for range time.Tick(frame) {
		for len(lines) > 0 {
			var verb string
			var a, b int
			_, _ = fmt.Sscan(<-lines, &verb, &a, &b) // the numbers may be left out
			p.do(verb, a, b)
		}
		if p.Step(frame); p.barn != nil {
			p.barn.Step(frame)
		}
	}
}

func (p *pasture) agent(number int) tree.Agent { return p.AgentOf(p.agents[number]) }

func (p *pasture) do(verb string, a, b int) {
	switch verb {
	case "remove":
		p.World().Remove(p.agents[a])
	case "rebirth": // a new sheep takes the agent's number
		p.World().Remove(p.agents[a])
		p.agents[a] = spawn(p.BehaviorSystem, sheep, 1)[0]
	case "status":
		must(status.Write(p.agent(a), b))
	case "whistle":
		must(p.agent(a).Send("whistle", 0))
	case "alarm": // for the agents from a to b
		for number := a; number <= b; number++ {
			must(p.agent(number).Send("alarm", nil))
		}
	case "patch":
		must(p.Migrate(p.ram, ramTree("rush")))
	case "save":
		must(p.SaveAll(&p.saved))
	case "restore":
		must(p.RestoreAll(&p.saved))
	case "open":
		p.barn = newSystem()
		spawn(p.barn, doze, 1)
		p.bench.Attach("barn", p.barn)
	case "fire":
		p.barn.Report(errors.New("the barn is on fire"))
	case "close":
		p.barn.Close()
		p.barn = nil
	}
}
