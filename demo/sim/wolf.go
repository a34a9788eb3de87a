package sim

import (
	"math"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

type sniffPorts struct {
	Every btxml.In[time.Duration]   `default:"200ms"`
	Range btxml.In[float64]         `default:"300"`
	Prey  btxml.Out[donburi.Entity] `doc:"The nearest sheep in range, if any."`
	Gap   btxml.Out[float64]        `doc:"How far away that is, or infinity."`
}

// sniff is a service: while its child runs, it looks for prey now and then.
func sniff(p sniffPorts, child tree.Node) tree.Node {
	return tree.Service("Sniff", p.Every.Get, func(c *tree.Context) {
		here, prey, gap := tree.Component(c, body).Position, donburi.Null, math.Inf(1)
		for s := range meadowOf(c).grid.near(here, p.Range.Get(c)) {
			if d := distance(here, s.position); d < gap {
				prey, gap = s.sheep, d
			}
		}
		p.Prey.Set(c, prey)
		p.Gap.Set(c, gap)
	}, child)
}

type chasePorts struct {
	Prey  btxml.In[donburi.Entity] `port:",required"`
	Speed btxml.In[float64]        `default:"50"`
}

func chase(p chasePorts) tree.Node {
	return tree.Do("Chase", func(c *tree.Context) tree.Status {
		prey, alive := c.Lookup(p.Prey.Get(c))
		if !alive {
			return tree.Failure // another wolf was quicker
		}
		return approach(c, meadowOf(c).positionOf(prey), p.Speed.Get(c))
	})
}

type snarlPorts struct {
	Range btxml.In[float64] `default:"110" doc:"How far the snarl carries."`
}

func snarl(p snarlPorts) tree.Node {
	return tree.Do("Snarl", func(c *tree.Context) tree.Status {
		here := tree.Component(c, body).Position
		callOut(c, here, p.Range.Get(c), here)
		return tree.Success
	})
}

type eatPorts struct {
	Prey btxml.In[donburi.Entity] `port:",required"`
}

func eat(p eatPorts) tree.Node {
	return tree.Do("Eat", func(c *tree.Context) tree.Status {
		c.Despawn(p.Prey.Get(c)) // safe in the middle of a frame
		return tree.Success
	})
}
