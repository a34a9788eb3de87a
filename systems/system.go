// Package systems holds the donburi system that runs behavior trees.
//
// In each frame, a [BehaviorSystem] ticks every entity that has a components.BTAgent once, in the order in
// which they joined. An entity joins when the system first sees it: at the start of a frame, in the order of
// the world's storage, or earlier if its tree.Agent handle is used to change it. An agent that is spawned
// during a frame starts in the next. Removing an entity aborts its agent at once, while its hooks can still
// read its components; removing only the BTAgent is noticed by the next frame.
//
// The same seed, steps and inputs give the same run, except with a TimeBudget, or an Async without AsyncFrames.
package systems

import (
	"errors"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

// A BehaviorSystem runs the agents of one world. Like the world, it belongs to
// one goroutine at a time. Make one with [NewBehaviorSystem].
type BehaviorSystem struct {
	world      donburi.World
	config     Config
	runner     *tree.Runner
	unregister func()
	log        groupedLog[error]
	lossLog    lossLog
	clock      ecsClock

	extensions      []*Extension
	inFrame, closed bool
}

// NewBehaviorSystem returns a system for a world, which must not have one already. Add its Update to an ECS, or
// call its Step. It returns an error for an invalid Config, and for a donburi whose storage has an unknown
// layout; v1.15.4 to v1.15.8 work.
func NewBehaviorSystem(world donburi.World, config Config) (*BehaviorSystem, error) {
	if world == nil {
		return nil, errors.New("systems: the world is nil")
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	s := &BehaviorSystem{world: world, config: config, log: newErrorLog(), lossLog: newLossLog(), clock: ecsClock{fixedStep: config.FixedStep, lastUpdate: time.Now()}}
	runner, err := tree.NewRunner(world, tree.RunnerConfig{
		HeapBytes:   config.HeapBytes,
		Seed:        config.Seed,
		Env:         config.Env,
		OnError:     s.tellError,
		OnFinish:    config.OnFinish,
		OnLoss:      s.tellLoss,
		Workers:     config.Workers,
		TickBudget:  config.TickBudget,
		TimeBudget:  config.TimeBudget,
		AsyncLimit:  config.AsyncLimit,
		AsyncFrames: config.AsyncFrames,
		AsyncWait:   config.AsyncWait,
		Component:   components.BTAgent,
	})
	if err != nil {
		return nil, err
	}
	s.runner = runner
	if s.unregister, err = register(s); err != nil {
		return nil, err
	}
	return s, nil
}

// Update runs one frame, unless the ECS is paused. It is an ecs.System.
func (s *BehaviorSystem) Update(game *ecs.ECS) {
	switch {
	case s.inFrame || s.closed:
		s.step(0, game) // which runs no frame
	case game.World.Id() != s.world.Id():
		s.runner.Report(errors.New("systems: Update was called by the ECS of another world"))
	default:
		runs := s.beforeFrame() && !game.IsPaused()
		if dt := s.clock.next(game, runs); runs {
			s.step(dt, game)
		}
	}
}

// Step runs one frame that lasts dt, for a world with no ECS. A negative dt, or a
// call from inside a hook, runs none and is reported to Config.OnError.
func (s *BehaviorSystem) Step(dt time.Duration) {
	if s.beforeFrame() {
		s.step(dt, nil)
	}
}

func (s *BehaviorSystem) step(dt time.Duration, game *ecs.ECS) {
	if s.inFrame {
		s.runner.Step(dt, game) // which refuses
		return
	}
	s.inFrame = true
	defer func() { s.inFrame = false }()
	s.runner.Step(dt, game)
	s.inFrame = false
	s.afterFrame()
}

// Close aborts every agent and stops all that the system has started. Nothing
// ticks afterwards, and the world may have a new system. It may be repeated.
func (s *BehaviorSystem) Close() {
	s.runner.Close()
	s.unregister()
	s.closed = true
	s.clock.close()
	s.closeExtensions()
	s.log.flush()
	s.lossLog.flush()
}

// World returns the world that the system runs.
func (s *BehaviorSystem) World() donburi.World { return s.world }

// Now returns the game time.
func (s *BehaviorSystem) Now() tree.Time { return s.runner.Now() }

// Stats returns the number of agents, how many were ticked, and the use of the heap.
func (s *BehaviorSystem) Stats() tree.Stats { return s.runner.Stats() }

// Agent returns a handle on the agent of an entry. If the entry is nil, from
// another world or no agent, the handle reaches nobody.
func (s *BehaviorSystem) Agent(entry *donburi.Entry) tree.Agent {
	if entry == nil || entry.World.Id() != s.world.Id() {
		return s.runner.AgentOf(donburi.Null)
	}
	return s.runner.AgentOf(entry.Entity())
}

// AgentOf is [BehaviorSystem.Agent] for an entity, which may be any value.
func (s *BehaviorSystem) AgentOf(entity donburi.Entity) tree.Agent { return s.runner.AgentOf(entity) }

// Everyone returns a handle on all the agents.
func (s *BehaviorSystem) Everyone() tree.Crowd { return s.runner.Everyone() }

// Group returns a handle on the agents whose Group is id.
func (s *BehaviorSystem) Group(id uint32) tree.Crowd { return s.runner.Group(id) }

// Batch is for many calls on groups between frames, such as an order to every squad. Each such call would look
// at all agents for a changed Group; Batch looks once, and then calls do. Inside do, as inside a frame, those
// calls do not notice agents that are spawned or changed meanwhile.
func (s *BehaviorSystem) Batch(do func()) { s.runner.Batch(do) }

// Probe returns a handle for looking at all the agents: where they are in their trees, and what that costs. Its
// settings belong to the game; a tool gets its own with [tree.Probe.Separate].
func (s *BehaviorSystem) Probe() tree.Probe { return s.runner.Probe() }
