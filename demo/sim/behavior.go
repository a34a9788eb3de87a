package sim

import (
	"math"

	"github.com/kaiware-bt/kaiware/tree"
)

// Speeds are in pixels a second, distances in pixels.
const (
	walkSpeed    = 45
	fleeSpeed    = 170
	strollLength = 160 // the longest walk between two rests
	ScareRadius  = 90  // an agent this near the cursor flees
	safeRadius   = 170 // and stops once it is this far away
)

var scared = tree.Condition("Scared", func(c *tree.Context) bool {
	away := fromCursor(c)
	return away.Dot(&away) < ScareRadius*ScareRadius
})

var flee = tree.Do("Flee", func(c *tree.Context) tree.Status {
	away := fromCursor(c)
	if away.Magnitude() >= safeRadius {
		return tree.Success
	}
	b := body.Get(c.Entry())
	b.Activity = Fleeing
	if !away.IsZero() {
		b.Heading = away.Normalized()
	}
	b.advance(fleeSpeed * c.Delta().Seconds())
	return tree.Running
})

// stroll is the runtime data of walk. It takes room on the heap only while
// the agent is walking.
type stroll struct{ goal Vec }

var walk = tree.Action("Walk", tree.Hooks[stroll]{
	OnInitialize: func(c *tree.Context, s *stroll) {
		b := body.Get(c.Entry())
		offset := Vec{X: strollLength * c.Rand().Float64()}.Rotate(2 * math.Pi * c.Rand().Float64())
		s.goal = bounce(b.Position.Add(offset))
		b.Heading = s.goal.Sub(b.Position).Normalized()
		b.Activity = Walking
	},
	Update: func(c *tree.Context, s *stroll) tree.Status {
		b := body.Get(c.Entry())
		step := walkSpeed * c.Delta().Seconds()
		if s.goal.Sub(b.Position).Magnitude() <= step {
			b.Position = s.goal
			return tree.Success
		}
		b.advance(step)
		return tree.Running
	},
})

var sit = tree.Do("Sit", func(c *tree.Context) tree.Status {
	body.Get(c.Entry()).Activity = Resting
	return tree.Success
})

// fromCursor leads from the cursor to the agent. The tree is shared, so it
// finds its own simulation through Env.
func fromCursor(c *tree.Context) Vec {
	return body.Get(c.Entry()).Position.Sub(tree.Env[*Sim](c).Cursor)
}
