package main

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

// A tint multiplies red, green, blue and alpha.
type tint [4]float32

var plain = tint{1, 1, 1, 1}

func (t tint) faded(alpha float64) tint { return tint{t[0], t[1], t[2], t[3] * float32(alpha)} }

// A batch gathers parts of one image, and draws them all in one call.
type batch struct {
	vertices []ebiten.Vertex
	indices  []uint32
}

// add stretches a part of the image over a rectangle of the screen.
func (b *batch) add(part image.Rectangle, at, size sim.Vec, t tint) {
	n := uint32(len(b.vertices))
	b.indices = append(b.indices, n, n+1, n+2, n+1, n+2, n+3)
	for _, corner := range [...]sim.Vec{{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}} {
		dst, src := at.Add(size.Mul(corner)), vec(part.Min).Add(vec(part.Size()).Mul(corner))
		b.vertices = append(b.vertices, ebiten.Vertex{
			DstX: float32(dst.X), DstY: float32(dst.Y), SrcX: float32(src.X), SrcY: float32(src.Y),
			ColorR: t[0], ColorG: t[1], ColorB: t[2], ColorA: t[3],
		})
	}
}

// flush draws the batch and empties it.
func (b *batch) flush(screen, img *ebiten.Image) {
	screen.DrawTriangles32(b.vertices, b.indices, img, &ebiten.DrawTrianglesOptions{Filter: ebiten.FilterLinear})
	b.vertices, b.indices = b.vertices[:0], b.indices[:0]
}
