package engines

import (
	"cmp"
	"fmt"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// kaiware has leaves that reach the Body with tree.Component, as the manual teaches. Those of
// kaiwareGet ask donburi each time, as the leaves of every other tree do.
var (
	kaiware    = kaiwareWith("kaiware", componentLeaves.compile)
	kaiwareGet = kaiwareWith("kaiware-get", getLeaves.compile)
)

// A behavior is what every agent of a crowd is given.
type behavior struct {
	main    *tree.Tree
	graft   *tree.Tree // for GraftSlot, or nil
	grouped bool       // into squads, and not all in group 0

	beforeFrame func(*systems.BehaviorSystem, *workload.Crowd) func() // returns the game's part of a frame; may be nil
}

// GraftSlot names the slot that an engine fills for every agent.
const GraftSlot = "duty"

// kaiwareWith returns an engine that runs the trees which build makes.
func kaiwareWith(name string, build func(workload.Node, *workload.Crowd) (behavior, error)) harness.Engine {
	return harness.Engine{
		Name:       name,
		Components: []donburi.IComponentType{components.BTAgent},
		Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
			b, err := build(w.Root, crowd)
			if err != nil {
				return nil, err
			}
			return b.attach(crowd, systems.Config{})
		},
	}
}

// WithWorkers returns kaiware with so many workers. Where agents act on each other, those give another
// checksum than none does, and are held to that of one worker.
func WithWorkers(n int) harness.Engine {
	e := harness.Engine{Name: fmt.Sprint("Workers ", n), Components: kaiware.Components}
	e.Attach = func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		b, err := componentLeaves.compile(w.Root, crowd)
		if err != nil {
			return nil, err
		}
		return b.attach(crowd, systems.Config{Workers: n})
	}
	e.Checksum = func(w workload.Workload, agents, frames int) uint32 {
		if n == 0 || w.Root.Kind < workload.Squad {
			return w.Checksum(agents, frames)
		}
		run, err := harness.Start(WithWorkers(1), w, agents)
		if err != nil || run.Advance(frames) != nil {
			return 0
		}
		return run.Crowd.Checksum()
	}
	return e
}

// Custom returns kaiware running root, for workload.Empty. The agents are in
// groups of workload.SquadSize, and have graft in GraftSlot unless it is nil.
func Custom(name string, root tree.Node, graft *tree.Tree) harness.Engine {
	return kaiwareWith(name, func(workload.Node, *workload.Crowd) (behavior, error) {
		main, err := tree.Compile(root)
		return behavior{main: main, graft: graft, grouped: true}, err
	})
}

func (b behavior) heapFor(agents int) int {
	bytes := systems.HeapFor(b.main, agents)
	if b.graft != nil {
		bytes += systems.HeapFor(b.graft, agents)
	}
	return bytes
}

func (b behavior) attach(crowd *workload.Crowd, config systems.Config) (harness.Frame, error) {
	var failure error
	fail := func(err error) { failure = cmp.Or(failure, err) }
	config.Env, config.OnError = crowd, fail
	bt, err := systems.NewBehaviorSystem(crowd.World, config)
	if err != nil {
		return nil, err
	}
	var index uint32
	crowd.Each(func(e *donburi.Entry) {
		agent := components.BTAgentData{Tree: b.main}
		if b.grouped {
			agent.Group = index / workload.SquadSize
		}
		index++
		components.BTAgent.SetValue(e, agent)
		if b.graft != nil {
			fail(bt.Agent(e).Graft(GraftSlot, b.graft))
		}
	})
	game := func() {}
	if b.beforeFrame != nil {
		game = b.beforeFrame(bt, crowd)
	}
	return func() error {
		game()
		bt.Step(workload.Step)
		return failure
	}, failure
}

// Compile returns the tree that the engine kaiware gives a crowd for a workload without grafts.
func Compile(w workload.Workload, crowd *workload.Crowd) (*tree.Tree, error) {
	b, err := componentLeaves.compile(w.Root, crowd)
	return b.main, err
}

// Watchful returns the tree of that name, for workload.Empty: nobody writes its variables,
// so it only sleeps.
func Watchful() tree.Node {
	hurt, alarm := tree.NewVar("hurt", false), tree.NewWorldVar("alarm", false)
	return tree.Priority(tree.Case(hurt, work(1, 6)), tree.Case(alarm, work(2, 3)), tree.Otherwise(tree.Sleep(time.Hour)))
}
