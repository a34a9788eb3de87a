package game

import (
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/tree"
)

const (
	turnSpeed = 7  // radians a second
	elbowRoom = 10 // pixels that guards keep between them
)

// A Pose is what a guard's body is doing, besides walking.
type Pose int

// The poses. WindUp and Swing are animations, which end by themselves.
const (
	Stand Pose = iota
	Crouch
	WindUp
	Swing
)

var animationLength = map[Pose]time.Duration{WindUp: 300 * time.Millisecond, Swing: 200 * time.Millisecond}

// Guard is a guard's component: its body, and what its tree wants of that.
type Guard struct {
	Agent    tree.Agent
	Squad    uint32
	Position Vec
	Heading  float64
	Pose     Pose

	goal   Vec
	speed  float64 // zero to stand still
	aim    float64 // the heading to turn to
	played time.Duration
}

var guardComponent = donburi.NewComponentType[Guard]()

// moveGuards runs on every frame, so a guard that seldom thinks still walks smoothly.
func (g *Game) moveGuards(*ecs.ECS) {
	dt := Frame.Seconds()
	for _, guard := range g.Guards {
		step := g.jostle(guard)
		if guard.speed > 0 && guard.Position.Distance(guard.goal) > 1 {
			way := g.paths.toward(guard.Position, guard.goal).Sub(guard.Position)
			step = step.Add(way.Normalized().MulScalar(guard.speed * dt))
			guard.aim = Vec{}.Angle(way)
		}
		guard.Position = g.Level.slide(guard.Position, step)
		guard.Heading += max(-turnSpeed*dt, min(turn(guard.Heading, guard.aim), turnSpeed*dt))
	}
}

// jostle returns a small step away from the guards that stand too close.
func (g *Game) jostle(guard *Guard) (step Vec) {
	for _, other := range g.Guards {
		if away := guard.Position.Sub(other.Position); away.Magnitude() < elbowRoom {
			step = step.Add(away.Normalized().MulScalar(0.25))
		}
	}
	return step
}

func (g *Game) animateGuards(*ecs.ECS) {
	for _, guard := range g.Guards {
		length, isAnimated := animationLength[guard.Pose]
		guard.played += Frame
		if isAnimated && guard.played >= length {
			animationDone.Send(guard.Agent, guard.Pose)
			guard.setPose(Stand)
		}
	}
}

func (guard *Guard) setPose(pose Pose) { guard.Pose, guard.played = pose, 0 }

// Mind returns the name of a guard's state, and its suspicion from 0 to 1.
func (g *Game) Mind(guard *Guard) (string, float64) {
	name, err := state.Read(guard.Agent)
	g.report(err)
	level, err := suspicion.Read(guard.Agent)
	g.report(err)
	return name, level
}
