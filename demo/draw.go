package main

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

var (
	groundColor    = color.RGBA{0x14, 0x1e, 0x1c, 0xff}
	panelColor     = color.RGBA{0x06, 0x0a, 0x09, 0xf0}
	errorColor     = color.RGBA{0x70, 0x14, 0x14, 0xff}
	ringColor      = color.RGBA{0x60, 0x30, 0x28, 0x60}
	activityColors = [...]color.RGBA{
		sim.Resting: {0x4f, 0x86, 0xd9, 0xff},
		sim.Walking: {0xc8, 0xe6, 0xa0, 0xff},
		sim.Fleeing: {0xff, 0x6b, 0x4a, 0xff},
	}
)

func (g *game) Draw(screen *ebiten.Image) {
	screen.Fill(groundColor)
	vector.StrokeCircle(screen, float32(g.sim.Cursor.X), float32(g.sim.Cursor.Y), sim.ScareRadius, 2, ringColor, false)
	g.crowd.draw(screen, g.sim)
	g.drawPanel(screen)
	if err := g.sim.LoadError(); err != nil {
		drawError(screen, err)
	}
}

// drawError shows the first lines of an error along the bottom of the screen.
func drawError(screen *ebiten.Image, err error) {
	const line, maxLines, columns = 16, 12, (sim.Width - 40) / 6
	var lines []string
	for text := range strings.SplitSeq(err.Error(), "\n") {
		for part := range slices.Chunk([]rune(text), columns) {
			lines = append(lines, string(part))
		}
	}
	lines = lines[:min(len(lines), maxLines)]
	top := sim.Height - (len(lines)+1)*line
	vector.FillRect(screen, 0, float32(top), sim.Width, sim.Height, errorColor, false)
	ebitenutil.DebugPrintAt(screen, strings.Join(lines, "\n"), 20, top+line/2)
}

// drawPanel shows the figures, what each color means, and the keys.
func (g *game) drawPanel(screen *ebiten.Image) {
	const left, top, line = 20, 16, 16
	vector.FillRect(screen, 8, 8, 300, 9*line+16, panelColor, false)
	ebitenutil.DebugPrintAt(screen, figures(g.sim, g.treeTime), left, top)

	for activity, n := range g.sim.Census() {
		y := top + (3+activity)*line
		ebitenutil.DebugPrintAt(screen, fmt.Sprintf("%-9s %d", sim.Activity(activity), n), left, y)
		vector.FillRect(screen, left+47, float32(y+5), 8, 8, activityColors[activity], false)
	}

	space := "pause"
	if g.sim.Paused() {
		space = "resume (PAUSED)"
	}
	keys := fmt.Sprintf("Up, Down  add, remove %d agents\nSpace     %-16s Esc  quit", agentsPerKey, space)
	ebitenutil.DebugPrintAt(screen, keys, left, top+7*line)
}

// The arrowhead's sprite is twice its size on screen, to keep its edges smooth.
const (
	agentSize  = 10
	spriteSize = 2 * agentSize
)

// crowd draws all agents in one batch: a tinted, turned quad for each.
type crowd struct {
	sprite   *ebiten.Image
	vertices []ebiten.Vertex
	indices  []uint32
}

func newCrowd() *crowd {
	var arrow vector.Path
	arrow.MoveTo(19, 10)
	arrow.LineTo(2, 17)
	arrow.LineTo(6, 10)
	arrow.LineTo(2, 3)
	arrow.Close()
	sprite := ebiten.NewImage(spriteSize, spriteSize)
	vector.FillPath(sprite, &arrow, nil, &vector.DrawPathOptions{AntiAlias: true})
	return &crowd{sprite: sprite}
}

func (c *crowd) draw(screen *ebiten.Image, s *sim.Sim) {
	c.vertices, c.indices = c.vertices[:0], c.indices[:0]
	for body := range s.Bodies() {
		c.add(body)
	}
	screen.DrawTriangles32(c.vertices, c.indices, c.sprite, &ebiten.DrawTrianglesOptions{Filter: ebiten.FilterLinear})
}

func (c *crowd) add(body sim.Body) {
	n := uint32(len(c.vertices))
	c.indices = append(c.indices, n, n+1, n+2, n+1, n+2, n+3)

	tint := activityColors[body.Activity]
	ahead := body.Heading.MulScalar(agentSize)
	aside := sim.Vec{X: -ahead.Y, Y: ahead.X}
	for _, corner := range [...]sim.Vec{{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}} {
		p := body.Position.Add(ahead.MulScalar(corner.X - 0.5)).Add(aside.MulScalar(corner.Y - 0.5))
		c.vertices = append(c.vertices, ebiten.Vertex{
			DstX: float32(p.X), DstY: float32(p.Y),
			SrcX: float32(corner.X * spriteSize), SrcY: float32(corner.Y * spriteSize),
			ColorR: float32(tint.R) / 0xff, ColorG: float32(tint.G) / 0xff, ColorB: float32(tint.B) / 0xff, ColorA: 1,
		})
	}
}
