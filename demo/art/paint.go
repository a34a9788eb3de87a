// Package art paints the demo's pictures, so that it needs no image files.
package art

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
)

// Detail is how many pixels of a picture cover one unit of the meadow.
const Detail = 2

// A point is in units: x ahead, y to the side and z up.
type point struct{ x, y, z float64 }

type ball struct {
	point
	radius float64
	color  color.RGBA
}

// A model is a figure made of balls, which can be painted from any side.
type model []ball

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func (m *model) ball(at point, radius float64, c color.RGBA) { *m = append(*m, ball{at, radius, c}) }

// limb adds a row of balls, which may taper.
func (m *model) limb(from, to point, thick, thin float64, c color.RGBA) {
	for t := 0.0; t <= 1; t += 1.0 / 8 {
		mix := func(a, b float64) float64 { return a + (b-a)*t }
		m.ball(point{mix(from.x, to.x), mix(from.y, to.y), mix(from.z, to.z)}, mix(thick, thin), c)
	}
}

// paint draws m standing at a pixel and turned by an angle, as seen from the
// south and a little above: its shadow, then an outline, then far to near.
func (m model) paint(img *image.RGBA, at image.Point, angle float64) {
	const tilt, rise = 0.55, 0.85
	sin, cos := math.Sincos(angle)
	m = slices.Clone(m)
	for i, b := range m {
		m[i].x, m[i].y = b.x*cos-b.y*sin, b.x*sin+b.y*cos
	}
	slices.SortStableFunc(m, func(a, b ball) int { return cmp.Compare(a.y*rise+a.z*tilt, b.y*rise+b.z*tilt) })

	x, y := float64(at.X), float64(at.Y)
	for _, b := range m {
		disc(img, x+b.x*Detail, y+b.y*tilt*Detail, b.radius*Detail, 0.7, func(old color.RGBA, cover, _ float64) color.RGBA {
			return color.RGBA{A: max(old.A, uint8(60*cover))}
		})
	}
	for _, b := range m {
		disc(img, x+b.x*Detail, y+(b.y*tilt-b.z*rise)*Detail, (b.radius+0.7)*Detail, 1, solid(rgb(0x2a3326)))
	}
	for _, b := range m {
		disc(img, x+b.x*Detail, y+(b.y*tilt-b.z*rise)*Detail, b.radius*Detail, 1, solid(b.color))
	}
}

// A brush gives a pixel's new color, from how much of it a disc covers and how
// low in the disc it is, -1 to 1.
type brush func(old color.RGBA, cover, low float64) color.RGBA

// solid paints in c, shaded underneath.
func solid(c color.RGBA) brush {
	return func(old color.RGBA, cover, low float64) color.RGBA {
		light := 1 - 0.16*max(low, 0)
		mix := func(a, b uint8, light float64) uint8 {
			return uint8(float64(a)*(1-cover) + float64(b)*light*cover + 0.5)
		}
		return color.RGBA{mix(old.R, c.R, light), mix(old.G, c.G, light), mix(old.B, c.B, light), mix(old.A, c.A, 1)}
	}
}

// disc paints a disc with a smooth edge, its height times squash.
func disc(img *image.RGBA, x, y, radius, squash float64, paint brush) {
	for py := int(y - radius - 1); py <= int(y+radius+1); py++ {
		for px := int(x - radius - 1); px <= int(x+radius+1); px++ {
			dx, dy := float64(px)+0.5-x, (float64(py)+0.5-y)/squash
			if cover := min(radius+0.5-math.Sqrt(dx*dx+dy*dy), 1); cover > 0 {
				img.SetRGBA(px, py, paint(img.RGBAAt(px, py), cover, dy/radius))
			}
		}
	}
}
