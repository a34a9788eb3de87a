package tree

import (
	"errors"
	"math/bits"
	"runtime"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/column"
)

// A Runner is not for games: use a systems.BehaviorSystem. It is the engine inside
// that system, and is exported only because the two are in different packages. It and
// the names that only it uses carry no promise, and may change in any release.
//
// It runs the trees of one world's agents. Its owner says which entities are agents,
// through the [RunnerConfig], and calls [Runner.Remove] whenever an entity is about
// to be removed.
type Runner struct {
	world   donburi.World
	config  RunnerConfig
	closed  bool
	entries *column.Entries

	clock     clock
	frame     frame
	agents    roster
	members   membership
	pacing    pacing
	replaced  replacements
	store     store
	claims    claimTable
	shortage  shortage
	errors    errorState
	saves     saveHistory
	worker    worker // of the game's goroutine, whose effects come at once
	pool      workerPool
	budget    budget
	observers observers
}

// RunnerConfig sets up a [Runner], and is not for games either. Its fields are those
// of systems.Config.
type RunnerConfig struct {
	HeapBytes int
	Seed      uint64
	Env       any
	OnError   func(error)
	OnFinish  func(*donburi.Entry, Status)
	OnLoss    func(Loss)

	Workers, TickBudget int
	TimeBudget          time.Duration

	// Walk calls [Runner.Notice] for each agent that the runner does not
	// [Runner.Know] as it is, and returns how many agents there are.
	Walk func() int

	// Count, if not nil, returns that number at once, without a walk.
	Count func() int

	// WantsLosses, if not nil, says whether OnLoss is of any use just now.
	WantsLosses func() bool

	// RoleOf returns the component of a live entity, or nil if that is no agent.
	RoleOf func(*donburi.Entry) *Role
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
	config.Workers = min(config.Workers, MaxWorkers)
	heap, err := config.newHeap()
	if err != nil {
		return nil, err
	}
	r := &Runner{world: world, config: config, entries: column.EntriesOf(world)}
	r.members.seeds = config.Seed
	r.replaced = replacements{}
	r.store.heap, r.store.ids = heap, make([]instanceIDs, heap.Shards())
	r.observers = observers{worker: &r.worker, watches: map[donburi.Entity]*watch{}, traces: map[donburi.Entity][]*Trace{}}
	r.observers.ticks = make([][]*tracedTick, 1+max(config.Workers, 0))
	r.worker = r.newWorker(0, func() *Context { return &Context{runner: r} })
	for i := range config.Workers {
		r.pool.workers = append(r.pool.workers, r.newPoolWorker(i))
	}
	return r, nil
}

func (c *RunnerConfig) newHeap() (*alloc.Heap, error) {
	shards := 1
	if c.Workers > 1 {
		shards = jobsPerWorker * c.Workers
	}
	if c.HeapBytes == 0 {
		return alloc.NewLazy(c.heapBytes(), shards)
	}
	return alloc.NewSharded(c.HeapBytes, shards)
}

func (c *RunnerConfig) heapBytes() int {
	switch {
	case c.HeapBytes != 0:
		return c.HeapBytes
	case bits.UintSize == 32 || runtime.GOARCH == "wasm":
		return 256 << 20
	}
	return 1 << 30
}

func (r *Runner) newWorker(number int, newContext func() *Context) worker {
	return worker{
		number: number, store: &r.store, clock: &r.clock, tracer: &r.observers,
		makeRoom: r.makeRoom, explain: r.explain, entryOf: r.entryOf, newContext: newContext,
	}
}

// Now returns the game time.
func (r *Runner) Now() Time { return r.clock.now }

// Stats describes a system at one moment.
type Stats struct {
	Agents int // as of the last frame, less those removed since
	Heap   alloc.Stats

	// Ticked and PutOff say how many agents were ticked in the last frame, and how many a budget
	// left to the next. Those that were waiting, paused or between intervals are neither.
	Ticked, PutOff int
}

// Stats returns the runner's totals.
func (r *Runner) Stats() Stats {
	r.requireIdle("Stats")
	return Stats{r.agents.live(), r.store.heap.Stats(), r.frame.ticked, r.frame.putOff}
}
