package game

import (
	"math"
	"slices"
	"time"

	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/tree"
)

// A guard sees so many pixels ahead, and so many radians to either side.
const (
	SightRange = 64
	SightAngle = math.Pi / 5
)

// NoiseLife is how long a noise stays in [Game.Noises].
const NoiseLife = 400 * time.Millisecond

const (
	touchRange    = 12 // a guard feels a player this close, also behind it
	footstepRange = 40
	bangRange     = 64

	timeToBeSure = 500 * time.Millisecond
	timeToGiveUp = 3 * time.Second
)

// look is the guard's eyes. Suspicion rises while they see the player, and falls while they do not.
func look(c *tree.Context, elapsed time.Duration) {
	g, guard := tree.Env[*Game](c), tree.Component(c, guardComponent)
	sees := g.canSee(guard, g.Player.Position)
	seesPlayer.Set(c, sees)

	change := -elapsed.Seconds() / timeToGiveUp.Seconds()
	if sees {
		change = elapsed.Seconds() / timeToBeSure.Seconds()
		lead.Set(c, g.Player.Position)
		guard.aim = guard.Position.Angle(g.Player.Position)
	}
	suspicion.Set(c, max(0, min(suspicion.Get(c)+change, 1)))
}

func (g *Game) canSee(guard *Guard, target Vec) bool {
	distance := guard.Position.Distance(target)
	isAhead := math.Abs(turn(guard.Heading, guard.Position.Angle(target))) <= SightAngle
	inRange := distance <= touchRange || isAhead && distance <= SightRange
	return inRange && guard.Pose != Crouch && g.Level.isClear(guard.Position, target)
}

// A Noise is a footstep or a bang.
type Noise struct {
	Position Vec
	Range    float64
	Age      time.Duration
}

// makeNoise sends an event to the guards within earshot, also through walls.
func (g *Game) makeNoise(sound tree.Event[Vec], at Vec, earshot float64) {
	for _, guard := range g.Guards {
		if guard.Position.Distance(at) <= earshot {
			sound.Send(guard.Agent, at)
		}
	}
	g.Noises = append(g.Noises, Noise{Position: at, Range: earshot})
}

func (g *Game) fadeNoises(*ecs.ECS) {
	for i := range g.Noises {
		g.Noises[i].Age += Frame
	}
	g.Noises = slices.DeleteFunc(g.Noises, func(n Noise) bool { return n.Age >= NoiseLife })
}
