package game

import (
	"image"
	"math"

	dmath "github.com/yohamta/donburi/features/math"
)

// A Vec is a position or a direction, in pixels.
type Vec = dmath.Vec2

// TileSize is the side of a tile, in pixels.
const TileSize = 16

// The tiles of a level's plan. Any other is floor.
const (
	Wall  = '#'
	Crate = 'X'
	cover = 'c'
	start = 'P'
	gem   = 'G'
	exit  = 'E'
)

// A Level is a plan and the guards' posts in it. It never changes.
type Level struct {
	Plan             []string
	Posts            []Post
	Start, Gem, Exit Vec
	Cover            []Vec
}

// A Post is one guard's job. The route needs at least one point, where the guard starts.
type Post struct {
	Squad uint32
	Route []Vec
}

// Museum is the game's level.
var Museum = NewLevel([]string{
	"####################",
	"#E...#.......#.....#",
	"#....#.cX....#...G.#",
	"#.Xc......Xc.......#",
	"#............#.cX..#",
	"#....#.......#.....#",
	"##..####..######..##",
	"#..................#",
	"#....cX......Xc....#",
	"#..................#",
	"####..###..####..###",
	"#......#.....#.....#",
	"#P.Xc.....cX.....cX#",
	"####################",
},
	Post{Squad: 0, Route: []Vec{At(4, 1), At(4, 4), At(1, 5)}},
	Post{Squad: 0, Route: []Vec{At(6, 1), At(12, 1), At(12, 5), At(6, 5)}},
	Post{Squad: 0, Route: []Vec{At(18, 5), At(14, 5), At(14, 1), At(18, 1)}},
	Post{Squad: 1, Route: []Vec{At(1, 7), At(18, 7)}},
	Post{Squad: 1, Route: []Vec{At(18, 9), At(7, 9)}},
	Post{Squad: 1, Route: []Vec{At(9, 11), At(18, 11)}},
)

// NewLevel reads a plan, which must have walls all around.
func NewLevel(plan []string, posts ...Post) *Level {
	l := &Level{Plan: plan, Posts: posts}
	for y, row := range plan {
		for x, tile := range row {
			switch tile {
			case start:
				l.Start = At(x, y)
			case gem:
				l.Gem = At(x, y)
			case exit:
				l.Exit = At(x, y)
			case cover:
				l.Cover = append(l.Cover, At(x, y))
			}
		}
	}
	return l
}

// At returns the middle of a tile.
func At(x, y int) Vec {
	return Vec{X: (float64(x) + 0.5) * TileSize, Y: (float64(y) + 0.5) * TileSize}
}

func tileOf(p Vec) image.Point { return image.Pt(int(p.X/TileSize), int(p.Y/TileSize)) }

func (l *Level) isSolid(tile image.Point) bool {
	kind := l.Plan[tile.Y][tile.X]
	return kind == Wall || kind == Crate
}

// Ray returns how far one can see at an angle, up to a limit.
func (l *Level) Ray(from Vec, angle, limit float64) float64 {
	direction := Vec{X: 1}.Rotate(angle)
	for length := 0.0; length < limit; length++ {
		if l.isSolid(tileOf(from.Add(direction.MulScalar(length)))) {
			return length
		}
	}
	return limit
}

// isClear reports whether nothing solid lies between two points.
func (l *Level) isClear(from, to Vec) bool {
	distance := from.Distance(to)
	return l.Ray(from, from.Angle(to), distance) == distance
}

// bodyCorners outline the player or a guard.
var bodyCorners = [...]Vec{{X: -4, Y: -4}, {X: 4, Y: -4}, {X: -4, Y: 4}, {X: 4, Y: 4}}

// slide returns where a body gets to with a step, sliding along what is solid.
func (l *Level) slide(body, step Vec) Vec {
	for _, part := range [...]Vec{{X: step.X}, {Y: step.Y}} {
		if moved := body.Add(part); l.fits(moved) {
			body = moved
		}
	}
	return body
}

func (l *Level) fits(body Vec) bool {
	for _, corner := range bodyCorners {
		if l.isSolid(tileOf(body.Add(corner))) {
			return false
		}
	}
	return true
}

// turn returns the shortest turn from one angle to another, from -π to π.
func turn(from, to float64) float64 { return math.Remainder(to-from, 2*math.Pi) }
