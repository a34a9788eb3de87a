package art

import (
	"image"
	"image/color"
	"math"
)

// Cell is the width and height of a sprite in pixels. What it shows stands in
// the middle.
const Cell = 128

// A Pose is one frame of an animal. Those after a named one continue it.
type Pose int

// The poses.
const (
	Stand  Pose = 0
	Walk   Pose = 1 // four frames
	Run    Pose = 5 // two frames, like the next two
	Feed   Pose = 7
	Crouch Pose = 9
	Lie    Pose = 11
	poses       = 12
)

const directions = 16

// The sprites that are no animals, by their corner in the Sheet.
var (
	Ring  = image.Pt(0*Cell, 2*poses*Cell) // white, and as wide as its cell
	Alert = image.Pt(1*Cell, 2*poses*Cell)
	Snore = image.Pt(2*Cell, 2*poses*Cell)
	Wool  = image.Pt(3*Cell, 2*poses*Cell)
	Bush  = image.Pt(4*Cell, 2*poses*Cell)
)

// Animal returns the corner of the sprite that faces nearest to an angle.
func Animal(isWolf bool, pose Pose, angle float64) image.Point {
	if isWolf {
		pose += poses
	}
	direction := int(math.Round(angle/(2*math.Pi)*directions)+directions) % directions
	return image.Pt(direction*Cell, int(pose)*Cell)
}

// Sheet paints all the sprites.
func Sheet() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, directions*Cell, (2*poses+1)*Cell))
	middle := image.Pt(Cell/2, Cell/2)
	for pose, s := range stances {
		for i := range directions {
			angle := 2 * math.Pi * float64(i) / directions
			sheep(s).paint(img, Animal(false, Pose(pose), angle).Add(middle), angle)
			wolf(s).paint(img, Animal(true, Pose(pose), angle).Add(middle), angle)
		}
	}
	for corner, m := range props() {
		m.paint(img, corner.Add(middle), 0)
	}
	ring := Ring.Add(middle)
	disc(img, float64(ring.X), float64(ring.Y), Cell/2-3, 1, func(_ color.RGBA, cover, _ float64) color.RGBA {
		v := uint8(0xff * cover)
		return color.RGBA{v, v, v, v}
	})
	disc(img, float64(ring.X), float64(ring.Y), Cell/2-7, 1, solid(color.RGBA{}))
	return img
}

func props() map[image.Point]model {
	var alert, snore, wool, bush model
	alert.limb(point{z: 13}, point{z: 6}, 2, 1.1, rgb(0xffd23c))
	alert.ball(point{z: 1}, 1.5, rgb(0xffd23c))

	z := [...]point{{-2, 0, 6}, {2, 0, 6}, {-2, 0, 0.5}, {2, 0, 0.5}}
	for i := range 3 {
		snore.limb(z[i], z[i+1], 0.7, 0.7, rgb(0xdcecff))
	}
	for i := range 9 {
		sin, cos := math.Sincos(float64(i) * 2.4)
		r := math.Sqrt(float64(i))
		wool.ball(point{4 * r * cos, 4 * r * sin, 1}, 3-r/2, rgb(0xfffcf2))
		bush.ball(point{5 * r * cos, 5 * r * sin, 17 - 3.5*r}, 9, rgb(0x3f7d3c+0x040803*uint32(i%3)))
	}
	return map[image.Point]model{Alert: alert, Snore: snore, Wool: wool, Bush: bush}
}
