package tree

import (
	"errors"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A Runner is not for games: use a systems.BehaviorSystem. It is the engine inside
// that system, and is exported only because the two are in different packages.
//
// It runs the trees of one world's agents. Its owner says which entities are agents,
// through the [RunnerConfig], and calls [Runner.Remove] whenever an entity is about
// to be removed.
type Runner struct {
	world  donburi.World
	config RunnerConfig
	closed bool

	clock     clock
	frame     frame
	agents    roster
	members   membership
	pacing    pacing
	replaced  replacements
	store     store
	shortage  shortage
	errors    errorState
	saves     saveHistory
	worker    worker
	observers observers
}

// RunnerConfig sets up a [Runner], and is not for games either. Its fields are those
// of systems.Config, without the defaults.
type RunnerConfig struct {
	HeapBytes int
	Seed      uint64
	Env       any
	OnError   func(error)
	OnFinish  func(*donburi.Entry, Status)

	// Walk calls [Runner.Notice] for each agent that the runner does not
	// [Runner.Know] as it is, and returns how many agents there are.
	Walk func() int

	// RoleOf returns the role of a live entity, if that is an agent.
	RoleOf func(*donburi.Entry) (Role, bool)
}

// A Role is what makes an entity an agent, as a [Runner] sees it. Games use
// components.BTAgentData.
type Role struct {
	Tree  *Tree
	Group uint32
	Once  bool
}

// NewRunner returns a runner with no agents, at time zero. Games call
// systems.NewBehaviorSystem instead.
func NewRunner(world donburi.World, config RunnerConfig) (*Runner, error) {
	if world == nil || config.OnError == nil || config.Walk == nil || config.RoleOf == nil {
		return nil, errors.New("tree: a Runner needs a world, an OnError, a Walk and a RoleOf")
	}
	heap, err := alloc.New(config.HeapBytes)
	if err != nil {
		return nil, err
	}
	r := &Runner{world: world, config: config}
	r.members.seeds = config.Seed
	r.replaced = replacements{}
	r.store = store{heap: heap}
	r.worker = worker{
		store: &r.store, clock: &r.clock, tracer: &r.observers, makeRoom: r.makeRoom, explain: r.explain,
		newContext: func() *Context { return &Context{runner: r} },
	}
	r.observers = observers{worker: &r.worker, watches: map[donburi.Entity]*watch{}}
	return r, nil
}

// Now returns the game time.
func (r *Runner) Now() Time { return r.clock.now }

// Stats describes a system at one moment.
type Stats struct {
	Agents int // as of the last frame, less those removed since
	Heap   alloc.Stats
}

// Stats returns the runner's totals.
func (r *Runner) Stats() Stats { return Stats{r.agents.live(), r.store.heap.Stats()} }
