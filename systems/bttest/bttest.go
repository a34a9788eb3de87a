// Package bttest runs one agent in a world of its own, to test a leaf or a tree. [Scenarios] runs a
// designer's scenario files in such worlds, and a [Coverage] says what the tests have missed.
package bttest

import (
	"cmp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// DefaultStep is the length of a frame, unless Config.FixedStep gives another.
const DefaultStep = time.Second / 60

// historyLength is how many records a failed test shows.
const historyLength = 50

// A Behavior is what a [Harness] runs: a node, or a compiled tree.
type Behavior interface{ tree.Node | *tree.Tree }

// A Harness drives one agent. Any error from the engine, such as a panic in a
// hook, fails the test. When the test ends, what is still running is aborted.
// If it has failed, the agent's snapshot and latest history are logged first.
type Harness struct {
	t      testing.TB
	game   *ecs.ECS
	system *systems.BehaviorSystem
	agent  tree.Agent
	step   time.Duration

	journal       *scenario.Journal // nil until Cover
	coverage      *Coverage
	isForScenario bool // whose failure says what the agent was doing
}

// New returns a harness whose agent runs behavior, and has the given components
// with their default values. It stops the test if a node does not compile.
func New[B Behavior](t testing.TB, behavior B, with ...donburi.IComponentType) *Harness {
	t.Helper()
	return NewWith(t, systems.Config{}, behavior, with...)
}

// NewWith is like [New], for a test that needs an Env, a Seed or another step.
// If config has an OnError, errors go there and do not fail the test.
//
// Unless config says otherwise, the result of a [tree.Async] comes in the frame after its start, which waits
// up to a second for it.
func NewWith[B Behavior](t testing.TB, config systems.Config, behavior B, with ...donburi.IComponentType) *Harness {
	t.Helper()
	compiled := compile(t, behavior)
	config.FixedStep = cmp.Or(config.FixedStep, DefaultStep)
	config.AsyncFrames, config.AsyncWait = cmp.Or(config.AsyncFrames, 1), cmp.Or(config.AsyncWait, time.Second)
	if config.OnError == nil {
		config.OnError = func(err error) { t.Errorf("bttest: %v", err) }
	}
	world := newWorld()
	system, err := systems.NewBehaviorSystem(world, config)
	if err != nil {
		t.Fatalf("bttest: %v", err)
	}
	t.Cleanup(system.Close)

	entry := world.Entry(world.Create(layout(with)...))
	components.BTAgent.Get(entry).Tree = compiled
	h := &Harness{t: t, game: ecs.NewECS(world).AddSystem(system.Update), system: system, agent: system.Agent(entry), step: config.FixedStep}
	if err := h.agent.Watch(historyLength); err != nil {
		t.Fatalf("bttest: %v", err)
	}
	t.Cleanup(h.explainFailure)
	return h
}

func (h *Harness) explainFailure() {
	if !h.t.Failed() || h.isForScenario {
		return
	}
	if snapshot, err := h.agent.Inspect(); err != nil {
		h.t.Logf("bttest: %v", err)
	} else {
		h.t.Logf("bttest: the agent's status is %v", snapshot)
	}
}

func compile[B Behavior](t testing.TB, behavior B) *tree.Tree {
	t.Helper()
	if compiled, ok := any(behavior).(*tree.Tree); ok {
		if compiled == nil {
			t.Fatalf("bttest: the tree is nil")
		}
		return compiled
	}
	compiled, err := tree.Compile(any(behavior).(tree.Node))
	if err != nil {
		t.Fatalf("bttest: %v", err)
	}
	return compiled
}

// layout returns BTAgent and the other components, each once.
func layout(others []donburi.IComponentType) []donburi.IComponentType {
	all := []donburi.IComponentType{components.BTAgent}
	for _, other := range others {
		if !slices.Contains(all, other) {
			all = append(all, other)
		}
	}
	return all
}

// worlds lets parallel tests make harnesses, since donburi.NewWorld has no lock.
var worlds sync.Mutex

func newWorld() donburi.World {
	worlds.Lock()
	defer worlds.Unlock()
	return donburi.NewWorld()
}

// Tick runs one frame and returns the agent's [Harness.Status]. As in a game, a
// tree that has finished starts again.
func (h *Harness) Tick() tree.Status {
	h.game.Update()
	if h.journal != nil {
		h.countSteps()
	}
	return h.Status()
}

// TickFor runs the frames that make up d, rounded up, and returns the agent's
// [Harness.Status]. It stops early once the run has ended.
//
// A timer starts in its first tick, so a new Sleep(d) takes a Tick and then a
// TickFor(d).
func (h *Harness) TickFor(d time.Duration) tree.Status {
	h.t.Helper()
	if d < 0 {
		h.t.Fatalf("bttest: cannot tick for %v, which is negative", d)
	}
	// A step like time.Second/60 has lost up to a nanosecond to rounding.
	for left := d; left > 0; left -= h.step + 1 {
		if status := h.Tick(); status != tree.Running && status != tree.Idle {
			break
		}
	}
	return h.Status()
}

// Abort ends the current run, if there is one. The next tick starts another.
func (h *Harness) Abort() { h.agent.Abort() }

// Status returns the root's last status: Idle before the first tick, and Aborted
// after an abort or once the entity has been removed.
func (h *Harness) Status() tree.Status {
	if h.Removed() {
		return tree.Aborted
	}
	return h.agent.Status()
}

// Running returns the paths of the running nodes that have no running child,
// such as "Sequence/Walk[1]".
func (h *Harness) Running() []string { return h.agent.Running() }

// Removed reports whether the agent's entity has been removed.
func (h *Harness) Removed() bool { return !h.game.World.Valid(h.agent.Entity()) }

// Agent returns a handle on the agent, with which a test sends it events, reads
// and writes its variables, or fills its Graft slots.
func (h *Harness) Agent() tree.Agent { return h.agent }

// Entry returns the agent's entry. It stops the test if that has been removed.
func (h *Harness) Entry() *donburi.Entry {
	h.t.Helper()
	if h.Removed() {
		h.t.Fatalf("bttest: the agent's entity has been removed")
	}
	return h.game.World.Entry(h.agent.Entity())
}

// World returns the agent's world, in which a test may make other entities.
func (h *Harness) World() donburi.World { return h.game.World }

// System returns the system that runs the agent.
func (h *Harness) System() *systems.BehaviorSystem { return h.system }
