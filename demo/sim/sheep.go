package sim

import (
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

type bleatPorts struct {
	Range  btxml.In[float64] `default:"60" doc:"How far the bleat carries."`
	Within btxml.In[float64] `default:"240" doc:"A sheep farther than this from the danger keeps quiet."`
}

// bleat passes the alarm on, which is how it ripples through a flock.
func bleat(p bleatPorts) tree.Node {
	return tree.Do("Bleat", func(c *tree.Context) tree.Status {
		if here := body.Get(c.Entry()).Position; distance(here, danger.Get(c)) < p.Within.Get(c) {
			meadowOf(c).raiseAlarm(here, p.Range.Get(c), danger.Get(c))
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
		b := body.Get(c.Entry())
		move(c, b, b.Position.Sub(danger.Get(c)), p.Speed.Get(c))
		return tree.Running
	}).Uses(alarm.Into(danger))
}

// canBreed is true of an adult while the meadow has room for one more.
func canBreed(c *tree.Context) bool {
	m := meadowOf(c)
	return m.Len() < m.state.Capacity && body.Get(c.Entry()).Growth(c.Now()) == 1
}

var giveBirth = tree.Do("GiveBirth", func(c *tree.Context) tree.Status {
	if !canBreed(c) { // whatever a tree file says, the heap is sized for MaxAgents
		return tree.Failure
	}
	mother := body.Get(c.Entry())
	lamb := meadowOf(c).spawn(Body{Position: mother.Position, Heading: mother.Heading, Born: c.Now()})
	if err := home.Write(c.AgentOf(lamb), home.Get(c)); err != nil {
		c.Fail(err)
	}
	return tree.Success
})
