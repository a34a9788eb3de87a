package sim

import (
	"math"

	"github.com/yohamta/donburi"
	dmath "github.com/yohamta/donburi/features/math"
)

// The size of the field, in pixels.
const (
	Width  = 1280
	Height = 720
)

// Vec is a point or a direction on the field.
type Vec = dmath.Vec2

// Activity is what an agent is doing.
type Activity uint8

// The activities.
const (
	Resting Activity = iota
	Walking
	Fleeing
)

// String returns the activity's name, in lower case.
func (a Activity) String() string {
	return [...]string{Resting: "resting", Walking: "walking", Fleeing: "fleeing"}[a]
}

// Body is the visible part of an agent. Its tree's leaves write it.
type Body struct {
	Position Vec
	Heading  Vec // a unit vector
	Activity Activity
}

var body = donburi.NewComponentType[Body]()

// advance moves b along its heading, but not off the field.
func (b *Body) advance(distance float64) {
	p := b.Position.Add(b.Heading.MulScalar(distance))
	b.Position = Vec{X: min(max(p.X, 0), Width), Y: min(max(p.Y, 0), Height)}
}

// bounce mirrors a point beyond an edge back onto the field. Clamping it would
// gather the crowd along the edges.
func bounce(p Vec) Vec {
	return Vec{
		X: Width - math.Abs(Width-math.Abs(p.X)),
		Y: Height - math.Abs(Height-math.Abs(p.Y)),
	}
}
