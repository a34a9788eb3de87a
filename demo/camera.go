package main

import (
	"image"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

// A camera maps the meadow onto a part of the screen.
type camera struct {
	center sim.Vec         // the point of the meadow in the middle of the view
	zoom   float64         // chosen by the user
	scale  float64         // the monitor's
	view   image.Rectangle // in pixels
}

func vec(p image.Point) sim.Vec { return sim.Vec{X: float64(p.X), Y: float64(p.Y)} }

// unit returns the length in pixels of one unit of the meadow.
func (c *camera) unit() float64 { return c.zoom * c.scale }

func (c *camera) middle() sim.Vec { return vec(c.view.Max).DivScalar(2) }

func (c *camera) toScreen(p sim.Vec) sim.Vec {
	return p.Sub(c.center).MulScalar(c.unit()).Add(c.middle())
}

func (c *camera) toMeadow(p sim.Vec) sim.Vec {
	return p.Sub(c.middle()).DivScalar(c.unit()).Add(c.center)
}

func (c *camera) pan(pixels sim.Vec) { c.center = c.center.Add(pixels.DivScalar(c.unit())) }

// resize gives the view a new width and height, and keeps the picture in place.
func (c *camera) resize(width, height int) {
	view := image.Rect(0, 0, width, height)
	if !c.view.Empty() {
		c.pan(vec(view.Max.Sub(c.view.Max)).DivScalar(2))
	}
	c.view = view
}

// zoomAt zooms by a factor, and keeps in place what is at a point of the screen.
func (c *camera) zoomAt(p sim.Vec, factor float64) {
	before := c.toMeadow(p)
	c.zoom = min(max(c.zoom*factor, 0.15), 3)
	c.center = c.center.Add(before.Sub(c.toMeadow(p)))
}

// keepInView glides after p when it comes near an edge of the view.
func (c *camera) keepInView(p sim.Vec) {
	slack := c.middle().MulScalar(0.6 / c.unit())
	c.center = c.center.Add(clamp(c.center, p.Sub(slack), p.Add(slack)).Sub(c.center).MulScalar(0.1))
}

// confine keeps the middle of the view over the meadow.
func (c *camera) confine(size sim.Vec) { c.center = clamp(c.center, sim.Vec{}, size) }

func clamp(p, low, high sim.Vec) sim.Vec {
	return sim.Vec{X: min(max(p.X, low.X), high.X), Y: min(max(p.Y, low.Y), high.Y)}
}
