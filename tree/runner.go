package tree

import (
	"errors"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A Runner runs the trees of one world's agents. It is the engine inside
// systems.BehaviorSystem, which is what a game uses.
//
// Its owner says which entities are agents, through the [RunnerConfig], and calls
// [Runner.Remove] whenever an entity is about to be removed.
type Runner struct {
	world  donburi.World
	ecs    *ecs.ECS
	config RunnerConfig
	heap   *alloc.Heap

	now   Time
	step  time.Duration // the length of the latest frame
	frame uint64

	agents        roster
	seeds         uint64           // the stream that seeds the agents' own
	changed       []donburi.Entity // agents whose role is to be read again
	instances     uint32           // the highest instance id so far
	freeInstances []uint32
	graftings     uint64 // how many trees have been put in slots

	shared     map[identity]*sharedVariable
	events     []*event // each kind that has been sent
	eventKinds map[identity]uint32

	clocks          []agentClock    // by entity id
	rotas           map[int][]int32 // by interval
	nextTurn, turns uint32          // the places in the roster that this frame has yet to reach

	replaced    map[*Tree]*Tree
	savedGrafts []*Tree

	// What observers have asked for.
	watches map[donburi.Entity]*watch
	onStart func(donburi.Entity, NodeRef)
	costs   map[*Tree][]Cost // by node id
	epoch   time.Time
	charged time.Duration // since epoch
	tracing bool          // whether onStart or costs is set

	contexts []*Context // by level of nesting
	depth    int        // how many are in use

	// What waits until no hook is running.
	untidy   bool
	limbo    []alloc.Handle
	departed []*agent
	dropped  []instance // grafts
	doomed   []donburi.Entity
	errors   []error

	removals []donburi.Entity // those whose OnRemove may not be over: see isGoing

	stepping, closed bool

	advice struct { // see heapFull
		frame uint64
		bytes int
	}
}

// RunnerConfig sets up a [Runner]. Its fields are those of systems.Config,
// without the defaults.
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

// A Role is what makes an entity an agent: see components.BTAgentData.
type Role struct {
	Tree  *Tree
	Group uint32
	Once  bool
}

// NewRunner returns a runner with no agents, at time zero.
func NewRunner(world donburi.World, config RunnerConfig) (*Runner, error) {
	if world == nil || config.OnError == nil || config.Walk == nil || config.RoleOf == nil {
		return nil, errors.New("tree: a Runner needs a world, an OnError, a Walk and a RoleOf")
	}
	heap, err := alloc.New(config.HeapBytes)
	if err != nil {
		return nil, err
	}
	return &Runner{
		world: world, config: config, heap: heap, seeds: config.Seed,
		shared: map[identity]*sharedVariable{}, eventKinds: map[identity]uint32{}, rotas: map[int][]int32{},
		replaced: map[*Tree]*Tree{}, watches: map[donburi.Entity]*watch{},
	}, nil
}

// Now returns the game time.
func (r *Runner) Now() Time { return r.now }

// Stats describes a system at one moment.
type Stats struct {
	Agents int // as of the last frame, less those removed since
	Heap   alloc.Stats
}

// Stats returns the runner's totals.
func (r *Runner) Stats() Stats { return Stats{r.agents.live(), r.heap.Stats()} }

// Close aborts and forgets every agent. Nothing ticks afterwards.
func (r *Runner) Close() {
	if !r.closed {
		r.closed = true
		for a := range r.agents.all() {
			r.dismiss(a, false)
		}
	}
	if r.depth == 0 {
		r.settle()
		r.Everyone().Forget()
	}
}

// lookup is Context.Lookup.
func (r *Runner) lookup(e donburi.Entity) (*donburi.Entry, bool) {
	if !r.isAlive(e) {
		return nil, false
	}
	return r.world.Entry(e), true
}

func (r *Runner) isAlive(e donburi.Entity) (alive bool) {
	// Valid panics on an id that the world never issued, and there is no other
	// way to ask.
	defer func() { _ = recover() }()
	return r.world.Valid(e)
}
