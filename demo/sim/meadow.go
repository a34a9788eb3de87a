// Package sim is the demo's simulation: a meadow of sheep and wolves. It knows
// nothing of windows, drawing or input.
//
// What the animals decide is in trees/sheep.xml and trees/wolf.xml. The leaves
// of those trees are in animal.go, sheep.go and wolf.go. They keep the rule for
// workers, which is in docs/crowds.md.
package sim

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
	"github.com/yohamta/donburi/filter"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

const (
	// MaxAgents is the largest crowd. The heap is sized for it.
	MaxAgents = 100_000
	// FrameTime is the game time that passes in one Step.
	FrameTime = time.Second / 60
	// ScareRadius is how near the cursor a sheep takes fright.
	ScareRadius = 45

	areaPerAnimal = 4200
)

// Nowhere is a place for the cursor where it scares nobody.
var Nowhere = Vec{X: -1000, Y: -1000}

// A Meadow is one world and its animals.
type Meadow struct {
	// Cursor is what the sheep flee from, besides wolves. It starts at Nowhere.
	Cursor Vec
	// BT runs the animals' trees. Whatever holds its frames holds the meadow.
	BT *plugin.BehaviorSystem

	state    state
	workers  int
	ecs      *ecs.ECS
	animals  *donburi.Query
	grid     grid
	trees    [Wolf + 1]*tree.Tree
	watchers []*reload.Watcher
	losses   map[string]int // how often each has happened since TakeLosses
	treeTime time.Duration
	err      error // the engine's first complaint in this frame
}

// state is what a save needs besides the animals.
type state struct {
	Size     Vec
	Capacity int // lambs are born while there are fewer animals than this
	Tags     int // given out so far
	Flocks   int // brought in so far
	Random   *rand.PCG
}

// New returns a meadow with so many animals, and of a size to suit them. The
// same arguments and calls give the same run.
func New(seed uint64, animals int) (*Meadow, error) { return NewWithWorkers(seed, animals, 0) }

// NewWithWorkers is New with so many goroutines to tick the animals. Any number
// from 1 gives the same run, which is not that of 0.
func NewWithWorkers(seed uint64, animals, workers int) (m *Meadow, err error) {
	side := math.Sqrt(float64(max(animals, 1000)) * areaPerAnimal)
	m = &Meadow{
		Cursor:  Nowhere,
		workers: workers,
		losses:  map[string]int{},
		state:   state{Size: Vec{X: side * 4 / 3, Y: side * 3 / 4}, Random: rand.NewPCG(seed, 0)},
		ecs:     ecs.NewECS(donburi.NewWorld()),
		animals: donburi.NewQuery(filter.Contains(body)),
	}
	if err := m.loadTrees(); err != nil {
		return nil, err
	}
	m.BT, err = plugin.Install(m.ecs, plugin.Config{
		HeapBytes: systems.HeapFor(m.trees[Sheep], MaxAgents) + systems.HeapFor(m.trees[Wolf], MaxAgents/flockSize),
		FixedStep: FrameTime,
		Seed:      seed,
		Env:       m,
		OnError:   m.complain,
		OnLoss:    m.countLoss,
		Workers:   workers,
	})
	if err != nil {
		return nil, err
	}
	return m, m.Add(animals)
}

// meadowOf is how the trees, which any number of worlds may share, find theirs.
func meadowOf(c *tree.Context) *Meadow { return tree.Env[*Meadow](c) }

// Close ends the simulation.
func (m *Meadow) Close() { m.BT.Close() }

// Step runs one frame, unless the meadow is paused. It returns the first error
// that a tree met. That animal starts afresh, so the meadow can go on.
func (m *Meadow) Step() error {
	m.err = nil
	before, start := m.BT.Now(), time.Now()
	m.ecs.Update()
	m.treeTime = time.Since(start)

	if m.BT.Now() != before { // or else a pause or a debugger held the frame
		m.raiseAlarm(m.Cursor, ScareRadius, m.Cursor)
		m.fillGrid()
	}
	return m.err
}

// fillGrid notes where the animals are, for the leaves of the next frame to read.
func (m *Meadow) fillGrid() {
	m.grid.reset(m.state.Size)
	for entity, b := range m.Animals() {
		b.frameStart = b.Position
		if b.Species == Sheep {
			m.grid.add(entity, b.Position)
		}
	}
}

// positionOf returns where a leaf sees another animal. With workers that one may
// be moving just now, so it is seen where it began the frame.
func (m *Meadow) positionOf(other *donburi.Entry) Vec {
	if m.workers > 0 {
		return body.Get(other).frameStart
	}
	return body.Get(other).Position
}

// confine returns the point of the meadow that is nearest to p.
func (m *Meadow) confine(p Vec) Vec {
	return Vec{X: min(max(p.X, 0), m.state.Size.X), Y: min(max(p.Y, 0), m.state.Size.Y)}
}

// Size returns the far corner of the meadow. The near one is (0, 0).
func (m *Meadow) Size() Vec { return m.state.Size }

// TreeTime returns how much real time the trees took in the latest Step.
func (m *Meadow) TreeTime() time.Duration { return m.treeTime }

// Checksum hashes where every animal is and what it is doing.
func (m *Meadow) Checksum() uint64 {
	h := fnv.New64a()
	for _, b := range m.Animals() {
		// Rounded, since processors differ in the last bits of a*b + c.
		fmt.Fprintf(h, "%d %.2f %.2f %d\n", b.Tag, b.Position.X, b.Position.Y, b.Activity)
	}
	return h.Sum64()
}
