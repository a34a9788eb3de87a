package sim

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	home    = tree.NewVar("home", Vec{}) // the middle of the flock's pasture
	fatigue = tree.NewVar("fatigue", 0)
)

// An alarm says where the danger is. No sheep looks out for wolves or for the
// cursor, so one that grazes or rests is not ticked until this event wakes it.
var (
	alarm  = tree.NewEvent[Vec]("alarm")
	danger = tree.NewVar("danger", Vec{})
)

// raiseAlarm warns the sheep within radius of p. Each hears one alarm a frame
// at most, so that no crowd can fill its queue.
func (m *Meadow) raiseAlarm(p Vec, radius float64, threat Vec) {
	for s := range m.grid.near(p, radius) {
		if !s.alarmed {
			s.alarmed = true
			alarm.Send(m.BT.AgentOf(s.sheep), threat)
		}
	}
}

// callOut is raiseAlarm for a leaf, which must not write to the grid if there are workers.
func callOut(c *tree.Context, p Vec, radius float64, threat Vec) {
	m := meadowOf(c)
	if m.workers == 0 { // Defer would do, but its function is an allocation
		m.raiseAlarm(p, radius, threat)
		return
	}
	c.Defer(func(donburi.World) { m.raiseAlarm(p, radius, threat) })
}

type bleatPorts struct {
	Range  btxml.In[float64] `default:"60" doc:"How far the bleat carries."`
	Within btxml.In[float64] `default:"240" doc:"A sheep farther than this from the danger keeps quiet."`
}

// bleat passes the alarm on, which is how it ripples through a flock.
func bleat(p bleatPorts) tree.Node {
	return tree.Do("Bleat", func(c *tree.Context) tree.Status {
		if here := tree.Component(c, body).Position; distance(here, danger.Get(c)) < p.Within.Get(c) {
			callOut(c, here, p.Range.Get(c), danger.Get(c))
		}
		return tree.Success
	}).Uses(alarm.Into(danger))
}

type fleePorts struct {
	Speed btxml.In[float64] `default:"110"`
}

// flee runs from the latest danger until it is aborted.
func flee(p fleePorts) tree.Node {
	return tree.Do("Flee", func(c *tree.Context) tree.Status {
		b := tree.Component(c, body)
		move(c, b, b.Position.Sub(danger.Get(c)), p.Speed.Get(c))
		return tree.Running
	}).Uses(alarm.Into(danger))
}

// canBreed is true of an adult while the meadow has room for one more.
func canBreed(c *tree.Context) bool {
	return meadowOf(c).hasRoom() && tree.Component(c, body).Growth(c.Now()) == 1
}

func (m *Meadow) hasRoom() bool { return m.Len() < m.state.Capacity }

var giveBirth = tree.Do("GiveBirth", func(c *tree.Context) tree.Status {
	if !canBreed(c) { // whatever a tree file says, the heap is sized for MaxAgents
		return tree.Failure
	}
	m, mother, pasture := meadowOf(c), tree.Component(c, body), home.Get(c)
	lamb := Body{Position: mother.Position, Heading: mother.Heading, Born: c.Now()}
	c.Defer(func(donburi.World) {
		if !m.hasRoom() { // with workers, other mothers have seen the same free place
			return
		}
		if err := home.Write(m.BT.AgentOf(m.spawn(lamb)), pasture); err != nil {
			m.complain(err)
		}
	})
	return tree.Success
})
