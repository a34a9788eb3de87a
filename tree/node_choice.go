package tree

import (
	"math"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Choice is a child with a score or a weight: see [Scored] and [Weighted].
type Choice struct {
	node   Node
	number param[float64]
}

// Scored is a choice of a [Utility]. Its score is any number but NaN.
func Scored[F FloatParam](score F, child Node) Choice {
	s := passThroughSpec("Scored", child)
	s.isTest = true
	return Choice{number: floatParam(s, score, "score", math.Inf(-1), math.Inf(1)), node: s.node()}
}

// Weighted is a choice of a [RandomFallback]. Its weight must not be negative.
func Weighted[F FloatParam](weight F, child Node) Choice {
	s := passThroughSpec("Weighted", child)
	return Choice{number: floatParam(s, weight, "weight", 0, math.MaxFloat32), node: s.node()}
}

// Named returns the choice with a label: see [Node.Named].
func (ch Choice) Named(label string) Choice {
	ch.node = ch.node.Named(label)
	return ch
}

// WithID returns the choice with a stable id: see [Node.WithID].
func (ch Choice) WithID(id string) Choice {
	ch.node = ch.node.WithID(id)
	return ch
}

// WithParams returns the choice with other text in listings: see [Node.WithParams].
func (ch Choice) WithParams(params ...string) Choice {
	ch.node = ch.node.WithParams(params...)
	return ch
}

// nodesOf returns the nodes of some choices. A choice that was not made by the named constructor gets a
// mistake.
func nodesOf(choices []Choice, constructor string) []Node {
	nodes := make([]Node, len(choices))
	for i, choice := range choices {
		nodes[i] = choice.node.edit(func(s *spec) {
			s.require(s.Name == constructor, "is a %s choice, and its parent needs %s", s.Name, constructor)
		})
	}
	return nodes
}

// RandomFallback is a [Fallback] that tries its children in a random order. It draws each from the children not
// yet tried in this run, with chances in proportion to their weights, which it reads at each draw. A child
// whose weight is zero is never tried, and counts as a failure.
func RandomFallback(choices ...Choice) Node {
	choices = slices.Clone(choices)
	return randomOrderNode("RandomFallback", Failure, nodesOf(choices, "Weighted"), func(c *Context, i int) float64 {
		return choices[i].number.get(c)
	})
}

// RandomSequence is a [Sequence] that runs its children in a new random order
// each time.
func RandomSequence(children ...Node) Node {
	return randomOrderNode("RandomSequence", Success, children, func(*Context, int) float64 { return 1 })
}

// randomOrderNode makes a sequence or fallback that draws its next child by weight. goOn is the result that
// moves it on.
func randomOrderNode(name string, goOn Status, children []Node, weight func(*Context, int) float64) Node {
	s := stateful(name, Hooks[series]{Update: func(c *Context, s *series) Status {
		for {
			child := c.child(int(s.child))
			if !child.isRunning() {
				pick := drawChild(c, weight)
				if pick < 0 {
					break
				}
				s.child, child = uint16(pick), c.child(pick)
			}
			switch status := c.tickAndWait(child); status {
			case Skipped:
				s.skipped++
			case goOn:
			default:
				return status
			}
		}
		if int(s.skipped) == c.Children() {
			return Skipped
		}
		return goOn
	}}, len(children))
	s.behavior.OneAtATime = true
	migrateData(s, func(s *series, change layout.ChildChange) bool {
		*s = series{uint16(max(change.Running, 0)), uint16(change.Results[Skipped])}
		return true
	})
	s.setChildren(children)
	return s.node()
}

// drawChild picks one of the children not yet ticked in this run, or returns -1.
func drawChild(c *Context, weight func(*Context, int) float64) int {
	pick, total := -1, 0.0
	for i := range c.Children() {
		if c.child(i).status() != Idle {
			continue
		}
		// Reservoir sampling: a child replaces the pick with the probability w/total.
		if w := weight(c, i); w > 0 {
			total += w
			if c.Rand().Float64()*total < w {
				pick = i
			}
		}
	}
	return pick
}

// Chance runs child with the given probability, from 0 to 1, and passes on its
// status. Otherwise it fails. Each run reads the probability and draws once.
func Chance[F FloatParam](probability F, child Node) Node {
	var odds param[float64]
	s := decoratorSpec("Chance", child, control{start: func(c *Context) move {
		if odds.get(c) > c.Rand().Float64() {
			return toChild(0)
		}
		return returning(Failure)
	}})
	odds = floatParam(s, probability, "probability", 0, 1)
	return s.node()
}
