package main

import (
	"image"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

// agentsPerKey is how many agents one key press adds or removes.
const agentsPerKey = 1000

// controls is the list on screen.
var controls = []item{
	{"Click", "select"}, {"Drag, WASD", "pan"}, {"Wheel, Q E", "zoom"}, {"↑ ↓", "±1000"}, {"Space", "pause"},
	{"N", "step"}, {"I", "inspector"}, {"F5", "save"}, {"F9", "load"}, {"Esc", "quit"},
}

func pressed(key ebiten.Key) bool { return inpututil.IsKeyJustPressed(key) }

// axis is -1, 0 or 1, by which of two keys are down.
func axis(less, more ebiten.Key) (n float64) {
	if ebiten.IsKeyPressed(less) {
		n--
	}
	if ebiten.IsKeyPressed(more) {
		n++
	}
	return n
}

func (g *game) handleKeys() {
	g.pan(sim.Vec{X: axis(ebiten.KeyA, ebiten.KeyD), Y: axis(ebiten.KeyW, ebiten.KeyS)}.MulScalar(12 * g.camera.scale))
	g.camera.zoomAt(g.camera.middle(), math.Pow(1.03, axis(ebiten.KeyQ, ebiten.KeyE)))

	switch {
	case pressed(ebiten.KeyUp):
		g.hud.report(g.meadow.Add(agentsPerKey), "")
	case pressed(ebiten.KeyDown):
		g.meadow.Remove(agentsPerKey)
	case pressed(ebiten.KeySpace):
		g.setPaused(!g.isPaused())
	case pressed(ebiten.KeyN):
		g.setInspectorOpen(true)
		g.inspector.Step()
	case pressed(ebiten.KeyI):
		g.setInspectorOpen(!g.inspector.IsOpen())
	case pressed(ebiten.KeyF5):
		g.quickSave()
	case pressed(ebiten.KeyF9):
		g.quickLoad()
	}
}

// mouse tells a click from a drag.
type mouse struct {
	at      sim.Vec
	dragged float64 // how far since the button went down
}

func (g *game) handleMouse() {
	p := image.Pt(ebiten.CursorPosition())
	moved := g.mouse.at.Sub(vec(p))
	g.mouse.at, g.meadow.Cursor = vec(p), sim.Nowhere
	// A browser reports (0, 0) until the mouse first moves.
	if g.inspector.HasMouse() || !p.In(g.camera.view) || p == (image.Point{}) {
		return
	}
	_, wheel := ebiten.Wheel()
	g.camera.zoomAt(g.mouse.at, math.Pow(1.15, min(max(wheel, -2), 2)))

	const button, slack = ebiten.MouseButtonLeft, 5
	switch {
	case inpututil.IsMouseButtonJustPressed(button):
		g.mouse.dragged = 0
	case ebiten.IsMouseButtonPressed(button):
		g.mouse.dragged += moved.Magnitude()
		g.pan(moved)
	default:
		g.meadow.Cursor = g.camera.toMeadow(g.mouse.at)
	}
	if inpututil.IsMouseButtonJustReleased(button) && g.mouse.dragged < slack*g.camera.scale {
		g.click(g.camera.toMeadow(g.mouse.at))
	}
}

func (g *game) pan(pixels sim.Vec) {
	g.camera.pan(pixels)
	g.follow = g.follow && pixels.IsZero()
}

// click selects the animal at p, or none. It is generous, since sheep run away.
func (g *game) click(p sim.Vec) {
	switch entity, b := g.nearest(p.Add(sim.Vec{Y: 10}), anyAnimal); {
	case b == nil || b.Position.Distance(p) >= 2*sim.ScareRadius:
		g.choose(donburi.Null)
	case g.workbench != nil:
		g.choose(entity)
		g.workbench.Select(g.meadow.BT, entity)
	default:
		g.inspect(entity)
	}
}

func anyAnimal(*sim.Body) bool { return true }

// nearest returns the wanted animal that is nearest to p, if there is one.
func (g *game) nearest(p sim.Vec, wanted func(*sim.Body) bool) (entity donburi.Entity, best *sim.Body) {
	for e, b := range g.meadow.Animals() {
		if wanted(b) && (best == nil || b.Position.Distance(p) < best.Position.Distance(p)) {
			entity, best = e, b
		}
	}
	return entity, best
}

// choose selects an animal, or none, and forgets the last.
func (g *game) choose(entity donburi.Entity) {
	g.inspector.Select(entity)
	g.tag = 0
}

func (g *game) inspect(entity donburi.Entity) {
	g.choose(entity)
	g.setInspectorOpen(true)
}

func (g *game) setInspectorOpen(open bool) {
	paused := g.isPaused()
	g.inspector.SetOpen(open)
	g.setPaused(paused)
}

func (g *game) setPaused(paused bool) {
	g.inspector.SetPaused(paused)
	g.paused = paused
}

func (g *game) isPaused() bool { return g.paused || g.inspector.IsPaused() }

func (g *game) quickSave() {
	save, err := g.meadow.Save()
	if g.hud.report(err, "Saved"); err == nil {
		g.save = save
	}
}

func (g *game) quickLoad() {
	if g.save == nil {
		g.hud.report(nil, "Nothing to load yet: F5 saves")
		return
	}
	g.hud.report(g.meadow.Load(g.save), "Loaded")
	same, _ := g.nearest(sim.Vec{}, func(b *sim.Body) bool { return b.Tag == g.tag })
	g.choose(same)
}
