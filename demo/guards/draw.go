package main

import (
	"image/color"
	"math"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/kaiware-bt/kaiware/demo/guards/game"
)

var (
	floor       = color.RGBA{0x28, 0x2c, 0x3c, 0xff}
	wallTop     = color.RGBA{0x60, 0x68, 0x88, 0xff}
	wallFront   = color.RGBA{0x40, 0x46, 0x60, 0xff}
	crateEdge   = color.RGBA{0x60, 0x40, 0x28, 0xff}
	crateBoards = color.RGBA{0xa0, 0x70, 0x40, 0xff}

	coneColors = map[string]color.RGBA{
		game.Patrol: palette['w'],
		game.Notice: palette['y'],
		game.Search: palette['y'],
		game.Fight:  palette['r'],
	}
	banners = map[game.Outcome]string{
		game.Won:  "You got away! R plays again.",
		game.Lost: "Caught! R tries again.",
	}
)

func draw(screen *ebiten.Image, g *game.Game) {
	screen.Fill(floor)
	for _, guard := range g.Guards {
		drawCone(screen, g, guard)
	}
	drawWalls(screen, g.Level.Plan)
	drawGoals(screen, g)
	for _, noise := range g.Noises {
		drawNoise(screen, noise)
	}
	for _, guard := range g.Guards {
		drawGuard(screen, g, guard)
	}
	drawPlayer(screen, g)
	drawStatus(screen, g)
}

func drawWalls(screen *ebiten.Image, plan []string) {
	const size = game.TileSize
	for y, row := range plan {
		for x, tile := range row {
			left, top := float64(x*size), float64(y*size)
			switch tile {
			case game.Wall:
				fill(screen, left, top, size, size, wallTop)
				if y+1 < len(plan) && plan[y+1][x] != game.Wall {
					fill(screen, left, top+size-5, size, 5, wallFront)
				}
			case game.Crate:
				fill(screen, left, top, size, size, crateEdge)
				for board := range 3 {
					fill(screen, left+1, top+1+5*float64(board), size-2, 4, crateBoards)
				}
			}
		}
	}
}

func drawGoals(screen *ebiten.Image, g *game.Game) {
	door := palette['g']
	if !g.Player.HasGem {
		door = wallFront
		put(screen, gem, g.Level.Gem)
	}
	fill(screen, g.Level.Exit.X-6, g.Level.Exit.Y-8, 12, 15, palette['g'])
	fill(screen, g.Level.Exit.X-5, g.Level.Exit.Y-7, 10, 14, door)
	fill(screen, g.Level.Exit.X+2, g.Level.Exit.Y-1, 2, 2, palette['y'])
}

// drawCone shows what a guard sees, with the same rays that decide it.
func drawCone(screen *ebiten.Image, g *game.Game, guard *game.Guard) {
	state, _ := g.Mind(guard)
	tint, isLooking := coneColors[state]
	if !isLooking {
		return
	}
	const rays = 16 // to either side
	var cone vector.Path
	cone.MoveTo(float32(guard.Position.X), float32(guard.Position.Y))
	for ray := -rays; ray <= rays; ray++ {
		angle := guard.Heading + game.SightAngle*float64(ray)/rays
		end := ahead(guard.Position, angle, g.Level.Ray(guard.Position, angle, game.SightRange))
		cone.LineTo(float32(end.X), float32(end.Y))
	}
	var style vector.DrawPathOptions
	style.ColorScale.ScaleWithColor(tint)
	style.ColorScale.ScaleAlpha(0.2)
	vector.FillPath(screen, &cone, nil, &style)
}

func drawNoise(screen *ebiten.Image, noise game.Noise) {
	age := float64(noise.Age) / float64(game.NoiseLife)
	radius, faded := noise.Range*math.Sqrt(age), color.NRGBA{0xff, 0xff, 0xff, uint8(140 * (1 - age))}
	vector.StrokeCircle(screen, float32(noise.Position.X), float32(noise.Position.Y), float32(radius), 1, faded, false)
}

func drawGuard(screen *ebiten.Image, g *game.Game, guard *game.Guard) {
	at, sprites := guard.Position, standingGuards
	switch guard.Pose {
	case game.Crouch:
		sprites = crouchingGuards
	case game.WindUp:
		line(screen, at, ahead(at, guard.Heading-2, 13), palette['y'])
	case game.Swing:
		line(screen, at, ahead(at, guard.Heading, game.StrikeRange-4), palette['w'])
	}
	put(screen, sprites[int(guard.Squad)%len(sprites)], at)

	state, suspicion := g.Mind(guard)
	if mark := marks[state]; mark != nil {
		put(screen, mark, at.Add(game.Vec{Y: -12}))
	}
	if state == game.Notice {
		fill(screen, at.X-4, at.Y-8, 8*suspicion, 1, palette['y'])
	}
}

func drawPlayer(screen *ebiten.Image, g *game.Game) {
	const blink = 100 * time.Millisecond
	if g.Outcome != game.Playing || g.Player.Unhurtable/blink%2 == 0 {
		put(screen, thief, g.Player.Position)
	}
	if g.Player.HasGem {
		put(screen, gem, g.Player.Position.Add(game.Vec{Y: -10}))
	}
}

func drawStatus(screen *ebiten.Image, g *game.Game) {
	const top = screenHeight - game.TileSize
	fill(screen, 0, top, screenWidth, game.TileSize, palette['k'])
	for i := range g.Player.Health {
		put(screen, heart, game.Vec{X: float64(8 + 9*i), Y: top + 8})
	}
	for i := range g.Player.Firecrackers {
		put(screen, firecracker, game.Vec{X: float64(40 + 6*i), Y: top + 8})
	}
	write(screen, "Arrows: run  Shift: sneak  Space: bang", 190, top)

	task := "Take the gem"
	if g.Player.HasGem {
		task = "Reach the exit"
	}
	write(screen, task, screenWidth/2, -2)
	if banner := banners[g.Outcome]; banner != "" {
		fill(screen, 0, 96, screenWidth, 32, palette['k'])
		write(screen, banner, screenWidth/2, 104)
	}
}

func ahead(from game.Vec, angle, distance float64) game.Vec {
	return from.Add(game.Vec{X: distance}.Rotate(angle))
}

// put draws a sprite with its middle at a point, on whole pixels.
func put(screen, sprite *ebiten.Image, at game.Vec) {
	var place ebiten.DrawImageOptions
	half := sprite.Bounds().Size().Div(2)
	place.GeoM.Translate(math.Round(at.X)-float64(half.X), math.Round(at.Y)-float64(half.Y))
	screen.DrawImage(sprite, &place)
}

func write(screen *ebiten.Image, text string, middle, top int) {
	const letterWidth = 6
	ebitenutil.DebugPrintAt(screen, text, middle-len(text)*letterWidth/2, top)
}

func fill(screen *ebiten.Image, left, top, width, height float64, c color.Color) {
	vector.FillRect(screen, float32(left), float32(top), float32(width), float32(height), c, false)
}

func line(screen *ebiten.Image, from, to game.Vec, c color.Color) {
	vector.StrokeLine(screen, float32(from.X), float32(from.Y), float32(to.X), float32(to.Y), 2, c, false)
}
