package sim

import (
	"iter"

	"github.com/yohamta/donburi"
)

const cellSize = 80

// A grid finds the sheep near a point without looking at all the others. It
// is filled anew after each frame, and allocates only when the flock grows.
type grid struct {
	columns, rows int
	first         []int32 // for each cell, its first spot
	spots         []spot  // numbered from 1, so that 0 ends a cell's list
}

// A spot is where a sheep stood at the start of the frame.
type spot struct {
	sheep    donburi.Entity
	position Vec
	next     int32 // in the same cell
	alarmed  bool  // in this frame
}

// reset empties the grid, and makes it cover a meadow of the given size.
func (g *grid) reset(size Vec) {
	g.columns, g.rows = int(size.X/cellSize)+1, int(size.Y/cellSize)+1
	if cells := g.columns * g.rows; len(g.first) != cells {
		g.first = make([]int32, cells)
	}
	clear(g.first)
	g.spots = g.spots[:0]
}

func (g *grid) add(sheep donburi.Entity, position Vec) {
	column, row := g.cell(position.X, position.Y)
	first := &g.first[row*g.columns+column]
	g.spots = append(g.spots, spot{sheep: sheep, position: position, next: *first})
	*first = int32(len(g.spots))
}

func (g *grid) cell(x, y float64) (column, row int) {
	return min(max(int(x/cellSize), 0), g.columns-1), min(max(int(y/cellSize), 0), g.rows-1)
}

// near yields the spots within radius of p.
func (g *grid) near(p Vec, radius float64) iter.Seq[*spot] {
	return func(yield func(*spot) bool) {
		left, top := g.cell(p.X-radius, p.Y-radius)
		right, bottom := g.cell(p.X+radius, p.Y+radius)
		for row := top; row <= bottom; row++ {
			for column := left; column <= right; column++ {
				for i := g.first[row*g.columns+column]; i != 0; i = g.spots[i-1].next {
					if s := &g.spots[i-1]; distance(s.position, p) <= radius && !yield(s) {
						return
					}
				}
			}
		}
	}
}
