package game

import "github.com/yohamta/donburi/ecs"

const (
	farRange    = SightRange + 2*TileSize
	farInterval = 8 // frames from one of a far guard's ticks to the next
)

// setDetail makes the guards that are far from the player think less often.
func (g *Game) setDetail(*ecs.ECS) {
	for _, guard := range g.Guards {
		interval := 1
		if guard.Position.Distance(g.Player.Position) > farRange {
			interval = farInterval
		}
		if interval != guard.Agent.Interval() {
			g.report(guard.Agent.SetInterval(interval))
		}
	}
}
