package inspector

import (
	"image"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
)

// smallestScale draws text 10 pixels high, below which it is hard to read.
const smallestScale = 0.84

// A placement is where the panel is on the screen.
type placement struct {
	bounds image.Rectangle
	scale  float64 // pixels to a unit
}

// placeIn puts the panel at the right of a screen, and leaves some of a small one to the game.
func placeIn(screen image.Rectangle, density float64) placement {
	scale := scaleFor(screen.Size(), density)
	pixels := func(units float64) int { return int(math.Ceil(units * scale)) }
	least := min(max(screen.Dx()*5/8, pixels(narrowest)), pixels(narrow))
	area := box{screen}
	return placement{area.right(min(max(screen.Dx()*2/5, least), pixels(widest))).Rectangle, scale}
}

// scaleFor follows the density as far as the screen has the pixels for it, since a game's
// Layout may or may not ask for them. Past 1080 lines it grows whatever the density is.
func scaleFor(screen image.Point, density float64) float64 {
	if screen.X < 400 || screen.Y < 320 {
		return smallestScale
	}
	quarters := func(x float64) float64 { return math.Round(4*x) / 4 }
	return max(min(density, quarters(float64(screen.Y)/720)), quarters(float64(min(screen.X, screen.Y))/1080), 1)
}

func deviceScale() float64 {
	if monitor := ebiten.Monitor(); monitor != nil {
		return monitor.DeviceScaleFactor()
	}
	return 1
}

// densityOf is deviceScale, or more for a game's screen that is shrunk to fit its window.
func densityOf(screen image.Rectangle) float64 {
	width, height := ebiten.WindowSize()
	if width == 0 || height == 0 || ebiten.IsFullscreen() {
		return deviceScale()
	}
	return max(deviceScale(), shareOf(screen.Dx(), width), shareOf(screen.Dy(), height))
}

// area returns the whole panel in its own units.
func (p placement) area() box {
	size := p.bounds.Size()
	return box{image.Rect(0, 0, int(math.Ceil(float64(size.X)/p.scale)), int(math.Ceil(float64(size.Y)/p.scale)))}
}

// toPanel returns the unit in the middle of a pixel.
func (p placement) toPanel(pixel image.Point) image.Point {
	units := func(pixels int) int { return int(math.Floor((float64(pixels) + 0.5) / max(p.scale, smallestScale))) }
	return image.Pt(units(pixel.X-p.bounds.Min.X), units(pixel.Y-p.bounds.Min.Y))
}

func (p placement) toScreen(b box) image.Rectangle {
	pixels := func(units int) int { return int(math.Round(float64(units) * p.scale)) }
	return image.Rect(pixels(b.Min.X), pixels(b.Min.Y), pixels(b.Max.X), pixels(b.Max.Y)).Add(p.bounds.Min)
}

// A gameArea is the game's screen, and where that lies on the one that has the panel.
type gameArea struct {
	bounds   image.Rectangle
	toScreen ebiten.GeoM
}

// cursorAt returns the middle of the game's pixel that ebiten.CursorPosition has named, which
// rounds towards zero. Ebitengine v2.9 tells no finer position.
func (g gameArea) cursorAt(x, y int) image.Point {
	middle := func(n int) float64 { return float64(n) + math.Copysign(0.5, float64(n)) }
	sx, sy := g.toScreen.Apply(middle(x), middle(y))
	return image.Pt(int(math.Floor(sx)), int(math.Floor(sy)))
}

// under returns the game's pixels that a part of the screen covers.
func (g gameArea) under(r image.Rectangle) image.Rectangle {
	toGame := g.toScreen
	if !toGame.IsInvertible() {
		return image.Rectangle{}
	}
	toGame.Invert()
	left, top := toGame.Apply(float64(r.Min.X), float64(r.Min.Y))
	right, bottom := toGame.Apply(float64(r.Max.X), float64(r.Max.Y))
	return image.Rect(int(math.Floor(left)), int(math.Floor(top)), int(math.Ceil(right)), int(math.Ceil(bottom))).Intersect(g.bounds)
}
