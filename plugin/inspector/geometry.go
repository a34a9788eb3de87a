package inspector

import (
	"image"
	"math"
)

// Sizes are in the panel's units, which are pixels at a scale of 1.
const (
	widest, narrowest = 440, 320
	usualHeight       = 720
	padding           = 10
)

// A box is room to lay things out in. Cutting a strip from one side makes it
// smaller, and never gives more than it has.
type box struct{ image.Rectangle }

func (b *box) left(width int) box {
	strip := *b
	b.Min.X += max(min(width, b.Dx()), 0)
	strip.Max.X = b.Min.X
	return strip
}

func (b *box) right(width int) box {
	strip := *b
	b.Max.X -= max(min(width, b.Dx()), 0)
	strip.Min.X = b.Max.X
	return strip
}

func (b *box) top(height int) box {
	strip := *b
	b.Min.Y += max(min(height, b.Dy()), 0)
	strip.Max.Y = b.Min.Y
	return strip
}

func (b *box) bottom(height int) box {
	strip := *b
	b.Max.Y -= max(min(height, b.Dy()), 0)
	strip.Min.Y = b.Max.Y
	return strip
}

func (b *box) inset(x, y int) box {
	inner := *b
	inner.left(x)
	inner.right(x)
	inner.top(y)
	inner.bottom(y)
	return inner
}

// A placement is where the panel is on the screen.
type placement struct {
	bounds image.Rectangle
	scale  float64 // pixels to a unit
}

// placeIn follows the device's scale as far as the screen has the pixels for it,
// since a game's Layout may or may not ask for them.
func placeIn(screen image.Rectangle, deviceScale float64) placement {
	scale := max(min(deviceScale, math.Round(4*float64(screen.Dy())/usualHeight)/4), 1)
	width := min(max(screen.Dx()*2/5, int(narrowest*scale)), int(widest*scale))
	area := box{screen}
	return placement{area.right(width).Rectangle, scale}
}

// area returns the whole panel in its own units.
func (p placement) area() box {
	size := p.bounds.Size()
	return box{image.Rect(0, 0, int(math.Ceil(float64(size.X)/p.scale)), int(math.Ceil(float64(size.Y)/p.scale)))}
}

func (p placement) toPanel(pixel image.Point) image.Point {
	pixel, scale := pixel.Sub(p.bounds.Min), max(p.scale, 1)
	return image.Pt(int(math.Floor(float64(pixel.X)/scale)), int(math.Floor(float64(pixel.Y)/scale)))
}

func (p placement) toScreen(b box) image.Rectangle {
	pixels := func(units int) int { return int(math.Round(float64(units) * p.scale)) }
	return image.Rect(pixels(b.Min.X), pixels(b.Min.Y), pixels(b.Max.X), pixels(b.Max.Y)).Add(p.bounds.Min)
}
