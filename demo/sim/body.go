package sim

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/yohamta/donburi"
	dmath "github.com/yohamta/donburi/features/math"

	"github.com/kaiware-bt/kaiware/tree"
)

// Vec is a point or a direction in the meadow. A sheep is about 30 units long.
type Vec = dmath.Vec2

// Species says which tree an animal runs.
type Species uint8

// The species.
const (
	Sheep Species = iota
	Wolf
)

// Activity is what an animal is seen doing.
type Activity uint8

// The activities.
const (
	Walking Activity = iota
	Grazing
	Resting
	Startled
	Fleeing
	Stalking
	Pouncing
	Eating
)

var activityNames = [...]string{"walking", "grazing", "resting", "startled", "fleeing", "stalking", "pouncing", "eating"}

// String returns the activity's name, as tree files write it.
func (a Activity) String() string { return activityNames[a] }

// childhood is how long a lamb takes to grow up.
const childhood = tree.Time(time.Minute)

// Body is the visible part of an animal. Its tree's leaves write it.
type Body struct {
	Tag      int // a number of its own, which unlike its entity outlasts a load
	Species  Species
	Born     tree.Time
	Position Vec
	Heading  Vec // a unit vector
	Activity Activity
	Since    tree.Time // when the activity began

	frameStart Vec // a copy of Position, which no leaf writes
}

var body = donburi.NewComponentType[Body]()

// Growth goes from 0 at birth to 1 for an adult.
func (b *Body) Growth(now tree.Time) float64 { return min(float64(now-b.Born)/float64(childhood), 1) }

// scatter returns a random point of a disc.
func scatter(r *rand.Rand, center Vec, radius float64) Vec {
	return center.Add(anyDirection(r).MulScalar(radius * math.Sqrt(r.Float64())))
}

func anyDirection(r *rand.Rand) Vec { return Vec{X: 1}.Rotate(2 * math.Pi * r.Float64()) }

func distance(a, b Vec) float64 { return a.Sub(b).Magnitude() }
