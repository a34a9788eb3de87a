package art

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
)

// Grass paints a tile of meadow, whose opposite edges match.
func Grass() *image.RGBA {
	const size, margin = 1536, 16
	img := image.NewRGBA(image.Rect(0, 0, size, size))
	var wave [size]float64
	for i := range wave {
		wave[i] = math.Sin(2 * math.Pi * float64(i) / size)
	}
	for y := range size {
		for x := range size {
			bend := int(90*wave[(3*y+x)%size]+60*wave[(4*x+size-y)%size]) + size
			lush := wave[(x+y+bend)%size] + wave[(2*x+size-y+bend)%size] + wave[(3*y+bend)%size]
			shade := uint8(math.Round(lush*0.6) + 2) // in a few flat tones
			img.SetRGBA(x, y, color.RGBA{0x7e - 4*shade, 0xb4 - 3*shade, 0x58 - shade, 0xff})
		}
	}

	r := rand.New(rand.NewPCG(1, 1))
	anywhere := func() float64 { return margin + (size-2*margin)*r.Float64() }
	for range 520 {
		tuft(img, anywhere(), anywhere(), [...]color.RGBA{rgb(0x5c9746), rgb(0x93c468)}[r.IntN(2)])
	}
	for range 130 {
		flower(img, anywhere(), anywhere(), [...]color.RGBA{rgb(0xf4f0dc), rgb(0xf6d860), rgb(0xe9a6c4), rgb(0xb4c4f4)}[r.IntN(4)])
	}
	return img
}

func tuft(img *image.RGBA, x, y float64, c color.RGBA) {
	for _, lean := range [...]float64{-1, 0, 1} {
		for t := 0.0; t < 1; t += 0.1 {
			disc(img, x+lean*(2.5+4*t*t), y-t*(11-3*lean*lean), 1.5-0.7*t, 1, solid(c))
		}
	}
}

func flower(img *image.RGBA, x, y float64, c color.RGBA) {
	for petal := range 5 {
		sin, cos := math.Sincos(2 * math.Pi * float64(petal) / 5)
		disc(img, x+3*cos, y+2.5*sin, 2, 1, solid(c))
	}
	disc(img, x, y, 1.6, 1, solid(rgb(0xe09a30)))
}
