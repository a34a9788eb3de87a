package tree

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"runtime"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/column"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A Runner is not for games: use a systems.BehaviorSystem. It is the engine inside
// that system, and is exported only because the two are in different packages. It and
// the names that only it uses carry no promise, and may change in any release.
//
// It runs the trees of one world's agents. Its owner calls [Runner.Remove] whenever an entity is
// about to be removed.
type Runner struct {
	world       donburi.World
	config      RunnerConfig
	closed      bool
	columns     column.Columns
	componentID int // of config.Component

	clock     clock
	frame     frame
	agents    roster
	members   membership
	walking   worldWalk
	pacing    pacing
	replaced  replacements
	store     store.Store
	claims    worldClaims
	shortage  shortage
	errors    errorState
	saves     persist.World
	users     *usersIndex // nil unless a tree has been replaced since the last frame
	worker    worker      // the worker of the game's goroutine, whose effects take place at once
	pool      workerPool
	budget    budget
	jobs      jobQueue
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

	AsyncLimit, AsyncFrames int
	AsyncWait               time.Duration

	// Component makes an entity an agent. Its type must be laid out like components.BTAgentData.
	Component donburi.IComponentType
}

// agentData is components.BTAgentData, which is in a package that imports this one.
type agentData = struct {
	Tree  *Tree
	Group uint32
	Once  bool
}

// NewRunner returns a runner with no agents, at time zero. Games call
// systems.NewBehaviorSystem instead.
func NewRunner(world donburi.World, config RunnerConfig) (*Runner, error) {
	if world == nil || config.OnError == nil || config.OnLoss == nil || config.Component == nil || !config.Component.Typ().ConvertibleTo(reflect.TypeFor[agentData]()) {
		return nil, errors.New("tree: a Runner needs a world, an OnError, an OnLoss and a Component")
	}
	columns, err := column.Of(world)
	if err != nil {
		return nil, fmt.Errorf("tree: %w", err)
	}
	config.Workers = min(config.Workers, MaxWorkers)
	heap, err := config.newHeap()
	if err != nil {
		return nil, err
	}
	r := &Runner{world: world, config: config, columns: columns, componentID: int(config.Component.Id())}
	r.members.seeds = config.Seed
	r.saves, r.jobs.limit = r.newSaves(), cmp.Or(config.AsyncLimit, defaultAsyncLimit)
	r.store.Init(heap)
	r.observers = observers{byEntity: map[donburi.Entity][]observer{}, game: new(probeSettings)}
	r.worker = r.newWorker(nil)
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

// newWorker returns the worker for a member of the pool or, if pooled is nil, for the game's goroutine.
func (r *Runner) newWorker(pooled *poolWorker) worker {
	return worker{
		store: &r.store, clock: &r.clock, observers: &r.observers, makeRoom: r.makeRoom, explainNoRoom: r.explainNoRoom, entryOf: r.entryOf,
		newContext: func() *Context { return &Context{tickState: tickState{columns: r.columns}, runner: r, pooled: pooled} },
	}
}

// Now returns the game time.
func (r *Runner) Now() Time { return r.clock.now }

// Stats describes a system at one moment.
type Stats struct {
	Agents int // as of the last frame, less those removed since
	Heap   alloc.Stats

	// Ticked and PutOff say how many agents were ticked in the last frame, and how many a budget left to the
	// next. Agents that were asleep, paused or between intervals count as neither.
	Ticked, PutOff int
}

// Stats returns the runner's totals.
func (r *Runner) Stats() Stats {
	r.requireIdle("Stats")
	return Stats{r.agents.live(), r.store.Heap.Stats(), r.frame.ticked, r.frame.putOff}
}
