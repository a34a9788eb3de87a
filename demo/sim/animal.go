package sim

import (
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// A variable holds what only the trees care about. Each animal has its own hunger.
var hunger = tree.NewVar("hunger", 0)

type posePorts struct {
	As btxml.In[Activity] `port:",required" doc:"What the animal is seen doing from now on."`
}

func pose(p posePorts) tree.Node {
	return tree.Do("Pose", func(c *tree.Context) tree.Status {
		b := tree.Component(c, body)
		b.Activity, b.Since = p.As.Get(c), c.Now()
		return tree.Success
	})
}

type wanderPorts struct {
	Around btxml.In[Vec]     `doc:"The middle of where to go; without it, where the animal is."`
	Range  btxml.In[float64] `default:"170"`
	Speed  btxml.In[float64] `default:"30" doc:"In units a second."`
}

// stroll is the runtime data of wander. It takes room on the heap only while
// the animal is on its way.
type stroll struct{ goal Vec }

func wander(p wanderPorts) tree.Node {
	return tree.Action("Wander", tree.Hooks[stroll]{
		OnInitialize: func(c *tree.Context, s *stroll) {
			middle := tree.Component(c, body).Position
			if p.Around.IsSet() {
				middle = p.Around.Get(c)
			}
			s.goal = meadowOf(c).confine(scatter(c.Rand(), middle, p.Range.Get(c)))
		},
		Update: func(c *tree.Context, s *stroll) tree.Status {
			return approach(c, s.goal, p.Speed.Get(c))
		},
	})
}

// reach is how near an animal must come to a place, or its prey, to be there.
const reach = 16

// approach moves the animal toward goal, and succeeds once it is there.
func approach(c *tree.Context, goal Vec, speed float64) tree.Status {
	b := tree.Component(c, body)
	if distance(goal, b.Position) <= reach {
		return tree.Success
	}
	move(c, b, goal.Sub(b.Position), speed)
	return tree.Running
}

// move takes one tick's step in a direction, or straight on if that is zero.
func move(c *tree.Context, b *Body, direction Vec, speed float64) {
	if !direction.IsZero() {
		b.Heading = direction.Normalized()
	}
	b.Position = meadowOf(c).confine(b.Position.Add(b.Heading.MulScalar(speed * c.Delta().Seconds())))
}
