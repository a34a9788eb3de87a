package game

import (
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
)

// MaxHealth is how many blows end a round.
const MaxHealth = 3

const (
	maxFirecrackers = 3
	runSpeed        = 56 // pixels a second, like all speeds
	sneakSpeed      = 32
	gemDrag         = 0.85 // the share of those speeds that is left with the gem
	stride          = 14   // pixels from one footstep to the next
)

// Input is what the player does in one frame.
type Input struct {
	Move        Vec // a direction, of any length
	Sneak       bool
	Firecracker bool
}

// Player is the thief's component. Leaves read it, and only systems write it.
type Player struct {
	Position     Vec
	Health       int
	Firecrackers int
	HasGem       bool
	Unhurtable   time.Duration // what is left of the grace after a blow

	sinceFootstep float64
}

var playerComponent = donburi.NewComponentType[Player]()

func (g *Game) controlPlayer(*ecs.ECS) {
	p := g.Player
	p.Unhurtable = max(p.Unhurtable-Frame, 0)
	g.movePlayer()

	if g.input.Firecracker && p.Firecrackers > 0 {
		p.Firecrackers--
		g.makeNoise(bang, p.Position, bangRange)
	}
	if !p.HasGem && p.touches(g.Level.Gem) {
		p.HasGem = true
		order.Send(g.bt.Everyone(), g.Level.Gem)
	}
}

func (g *Game) movePlayer() {
	p, step := g.Player, g.input.Move.Normalized().MulScalar(Frame.Seconds())
	if p.HasGem {
		step = step.MulScalar(gemDrag)
	}
	if g.input.Sneak {
		p.Position = g.Level.slide(p.Position, step.MulScalar(sneakSpeed))
		return
	}
	from := p.Position
	p.Position = g.Level.slide(from, step.MulScalar(runSpeed))
	p.sinceFootstep += from.Distance(p.Position)
	if p.sinceFootstep >= stride {
		p.sinceFootstep = 0
		g.makeNoise(footstep, p.Position, footstepRange)
	}
}

func (p *Player) touches(thing Vec) bool { return p.Position.Distance(thing) < TileSize/2 }

func (p *Player) hurt() {
	if p.Unhurtable == 0 {
		p.Health--
		p.Unhurtable = time.Second
	}
}

// Autopilot returns the input of a reckless player, who runs straight for the
// gem and then for the exit.
func (g *Game) Autopilot() Input {
	goal := g.Level.Gem
	if g.Player.HasGem {
		goal = g.Level.Exit
	}
	return Input{Move: g.paths.toward(g.Player.Position, goal).Sub(g.Player.Position)}
}
