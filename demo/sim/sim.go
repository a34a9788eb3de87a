// Package sim is the demo's simulation: a crowd that walks, rests and flees
// from a cursor. It knows nothing of windows, drawing or input.
package sim

import (
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
	"github.com/yohamta/donburi/filter"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const (
	// MaxAgents is the largest crowd. The heap is sized for it.
	MaxAgents = 100_000
	// FrameTime is the game time that passes in one Step.
	FrameTime = time.Second / 60
)

// Nowhere is a place for the cursor where it scares nobody.
var Nowhere = Vec{X: -Width, Y: -Height}

// Sim is one field and its crowd.
type Sim struct {
	// Cursor is what the agents flee from. It starts at Nowhere.
	Cursor Vec

	ecs      *ecs.ECS
	bt       *systems.BehaviorSystem
	wanderer *tree.Tree
	watcher  *reload.Watcher // nil unless Watch is called
	agents   *donburi.Query
	rand     *rand.Rand // places new agents
	err      error      // the engine's latest complaint
}

// New returns an empty field. The same seed and calls give the same run.
func New(seed uint64) (*Sim, error) {
	s := &Sim{
		Cursor: Nowhere,
		ecs:    ecs.NewECS(donburi.NewWorld()),
		agents: donburi.NewQuery(filter.Contains(body)),
		rand:   rand.New(rand.NewPCG(seed, 0)),
	}
	var err error
	if s.wanderer, err = btxml.Load(embedded, "trees/"+wandererFile, nodes()); err != nil {
		return nil, err
	}
	s.bt, err = plugin.Install(s.ecs, plugin.Config{
		HeapBytes: systems.HeapFor(s.wanderer, MaxAgents),
		FixedStep: FrameTime,
		Seed:      seed,
		Env:       s,
		OnError:   s.complain,
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// complain keeps an error for Step, unless it is only a bad save.
func (s *Sim) complain(err error) {
	if !errors.Is(err, s.LoadError()) {
		s.err = err
	}
}

// Close ends the simulation.
func (s *Sim) Close() { s.bt.Close() }

// Step runs one frame. It returns an error once any tree has met one.
func (s *Sim) Step() error {
	s.ecs.Update()
	return s.err
}

// Add scatters n new agents over the field, or as many as MaxAgents allows.
func (s *Sim) Add(n int) {
	world := s.ecs.World
	for range min(n, MaxAgents-s.Len()) {
		entry := world.Entry(world.Create(body, plugin.BTAgent))
		body.SetValue(entry, Body{
			Position: Vec{X: Width * s.rand.Float64(), Y: Height * s.rand.Float64()},
			Heading:  Vec{X: 1},
		})
		plugin.BTAgent.SetValue(entry, plugin.BTAgentData{Tree: s.wanderer})
	}
}

// Remove removes n agents, or all if there are fewer. Removing the entity is
// enough: its running nodes end and their memory goes back to the heap.
func (s *Sim) Remove(n int) {
	for range n {
		entry, ok := s.agents.First(s.ecs.World)
		if !ok {
			return
		}
		entry.Remove()
	}
}

// TogglePause stops game time, or starts it again.
func (s *Sim) TogglePause() {
	if s.Paused() {
		s.ecs.Resume()
	} else {
		s.ecs.Pause()
	}
}

// Paused reports whether game time stands still.
func (s *Sim) Paused() bool { return s.ecs.IsPaused() }

// Len returns the number of agents.
func (s *Sim) Len() int { return s.agents.Count(s.ecs.World) }

// Stats returns the behavior system's figures.
func (s *Sim) Stats() tree.Stats { return s.bt.Stats() }

// Bodies yields every agent's body.
func (s *Sim) Bodies() iter.Seq[Body] {
	return func(yield func(Body) bool) {
		for entry := range s.agents.Iter(s.ecs.World) {
			if !yield(body.GetValue(entry)) {
				return
			}
		}
	}
}

// Census counts the agents by Activity.
func (s *Sim) Census() (counts [Fleeing + 1]int) {
	for b := range s.Bodies() {
		counts[b.Activity]++
	}
	return counts
}

// Checksum hashes where every agent is and what it is doing.
func (s *Sim) Checksum() uint64 {
	h := fnv.New64a()
	for b := range s.Bodies() {
		// Rounded, since processors differ in the last bits of a*b + c.
		fmt.Fprintf(h, "%.2f %.2f %d\n", b.Position.X, b.Position.Y, b.Activity)
	}
	return h.Sum64()
}
