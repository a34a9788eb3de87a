package inspector

import (
	"image"
	"slices"
)

// A canvas is one picture of the panel as plain values: what to paint, and what
// the mouse can do where. Later entries lie on top.
type canvas struct {
	bounds  box
	compact bool // it has so little room that its bars are lower and say less
	hover   image.Point
	shapes  []shape
	spots   []spot
}

// A shape is a line of text that fits its box, an icon in the middle of it, or
// else the box itself.
type shape struct {
	box  box
	ink  rgba
	text string
	font *font
	icon *icon
}

// A spot is a place that answers the mouse, in the ways that are not zero.
type spot struct {
	box   box
	hint  string
	click func()
	wheel func(notches float64)
	grab  func(y int) (drag func(y int))
}

func (c *canvas) reset(bounds box, hover image.Point) {
	compact := bounds.Dx() < narrow || bounds.Dy() < 440
	*c = canvas{bounds, compact, hover, c.shapes[:0], c.spots[:0]}
}

// size picks one of two sizes for the room that the canvas has.
func (c *canvas) size(usual, compact int) int {
	if c.compact {
		return compact
	}
	return usual
}

func (c *canvas) isHovered(b box) bool { return c.hover.In(b.Rectangle) }

func (c *canvas) onClick(b box, click func()) { c.spots = append(c.spots, spot{box: b, click: click}) }

func (c *canvas) hint(b box, hint string) { c.spots = append(c.spots, spot{box: b, hint: hint}) }

func (c *canvas) spotAt(p image.Point, wanted func(spot) bool) (spot, bool) {
	for _, s := range slices.Backward(c.spots) {
		if p.In(s.box.Rectangle) && wanted(s) {
			return s, true
		}
	}
	return spot{}, false
}

func (c *canvas) fill(b box, ink rgba) {
	if !b.Empty() {
		c.shapes = append(c.shapes, shape{box: b, ink: ink})
	}
}

func (c *canvas) frame(b box, ink rgba) {
	for _, side := range []box{b.top(1), b.bottom(1), b.left(1), b.right(1)} {
		c.fill(side, ink)
	}
}

func (c *canvas) icon(b box, i *icon, ink rgba) {
	if min(b.Dx(), b.Dy()) >= iconSize {
		c.shapes = append(c.shapes, shape{box: b, ink: ink, icon: i})
	}
}

// words writes s at the left of line, and takes its room and a gap from that.
func (c *canvas) words(line *box, s string, f *font, ink rgba) {
	s = f.spell(s)
	c.write(line.left(f.width(s)), s, f, ink)
	line.left(gap)
}

// figure writes s at the right of a column.
func (c *canvas) figure(column box, s string, f *font, ink rgba) {
	s = f.spell(s)
	c.write(column.right(f.width(s)), s, f, ink)
}

// write cuts s to fit, and if it must, shows the whole on hover.
func (c *canvas) write(b box, s string, f *font, ink rgba) {
	shown := f.fit(s, b.Dx())
	if shown != s {
		c.hint(b, s)
	}
	if shown != "" && float64(b.Dy()) > f.size {
		c.shapes = append(c.shapes, shape{box: b, ink: ink, text: shown, font: f})
	}
}
