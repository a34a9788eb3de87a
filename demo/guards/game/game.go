// Package game holds the rules of a small stealth game: take the gem, and reach
// the exit. It imports no Ebitengine, so it also runs in tests.
//
// Start with brain.go, which has the guards' tree. Its leaves only say what a
// guard wants to do; the systems listed in [New] carry that out on every frame.
package game

import (
	"errors"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/systems"
)

// Frame is the game time that one [Game.Step] lets pass.
const Frame = time.Second / 60

// An Outcome says how a round has ended, if it has.
type Outcome string

// The outcomes.
const (
	Playing Outcome = "playing"
	Won     Outcome = "won"
	Lost    Outcome = "lost"
)

// A Game is a level being played. It is also the Env of the guards' leaves.
type Game struct {
	Level   *Level
	Player  *Player
	Guards  []*Guard
	Noises  []Noise // the recent ones, for drawing
	Outcome Outcome

	// IsHeld, if not nil, reports whether a debugger is holding the guards. All else then stands still too.
	IsHeld func() bool

	ecs    *ecs.ECS
	bt     *plugin.BehaviorSystem
	player donburi.Entity
	paths  *paths
	input  Input
	err    error
}

// New starts a round on a level. Workers is that of [plugin.Config].
func New(level *Level, seed uint64, workers int) (*Game, error) {
	world := donburi.NewWorld()
	g := &Game{Level: level, ecs: ecs.NewECS(world), paths: newPaths(level)}

	g.addSystems(g.controlPlayer, g.setDetail)
	bt, err := plugin.Install(g.ecs, plugin.Config{
		FixedStep: Frame,
		HeapBytes: systems.HeapFor(brain, len(level.Posts)),
		Seed:      seed,
		Workers:   workers,
		Env:       g,
		OnError:   g.report,
	})
	if err != nil {
		return nil, err
	}
	g.bt = bt
	g.addSystems(g.moveGuards, g.animateGuards, g.fadeNoises, g.judge)

	g.player = world.Create(playerComponent)
	g.Player = playerComponent.Get(world.Entry(g.player))
	for _, post := range level.Posts {
		entry := world.Entry(world.Create(guardComponent, plugin.BTAgent))
		plugin.BTAgent.SetValue(entry, plugin.BTAgentData{Tree: brain, Group: post.Squad})
		guard := guardComponent.Get(entry)
		guard.Agent = bt.Agent(entry)
		g.Guards = append(g.Guards, guard)
	}
	g.Restart()
	return g, g.err
}

func (g *Game) addSystems(all ...ecs.System) {
	for _, system := range all {
		g.ecs.AddSystem(func(e *ecs.ECS) {
			if g.IsHeld == nil || !g.IsHeld() {
				system(e)
			}
		})
	}
}

// BT returns the system that runs the guards' trees.
func (g *Game) BT() *plugin.BehaviorSystem { return g.bt }

// Restart begins a new round with the same entities.
func (g *Game) Restart() {
	for i, guard := range g.Guards {
		post := g.Level.Posts[i]
		guard.Agent.Reset() // first: it runs the OnTerminate hooks, and forgets the variables
		*guard = Guard{Agent: guard.Agent, Squad: post.Squad, Position: post.Route[0]}
		g.report(route.Write(guard.Agent, post.Route))
	}
	g.bt.Everyone().Forget() // what the squads share

	*g.Player = Player{Position: g.Level.Start, Health: MaxHealth, Firecrackers: maxFirecrackers}
	g.Noises, g.Outcome = nil, Playing
}

// Step runs one frame, unless the round is over. It returns the faults that the
// guards' trees have met so far.
func (g *Game) Step(input Input) error {
	if g.Outcome == Playing {
		g.input = input
		g.ecs.Update()
	}
	return g.err
}

// Close stops the guards and any workers.
func (g *Game) Close() { g.bt.Close() }

func (g *Game) report(err error) { g.err = errors.Join(g.err, err) }

func (g *Game) judge(*ecs.ECS) {
	switch {
	case g.Player.Health == 0:
		g.Outcome = Lost
	case g.Player.HasGem && g.Player.touches(g.Level.Exit):
		g.Outcome = Won
	}
}
