package sim

import (
	"errors"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin"
)

const (
	flockSize   = 50 // animals, of which one is a wolf
	flockRadius = 190
)

// Add brings in n animals, a flock at a time, or as many as MaxAgents allows.
func (m *Meadow) Add(n int) error {
	defer m.fillGrid()
	n = min(n, MaxAgents-m.state.Capacity)
	m.state.Capacity += n
	r, wolves := rand.New(m.state.Random), m.Census().Wolves

	for i := range n {
		pasture := m.pasture(m.state.Flocks + i/flockSize)
		b := Body{Position: scatter(r, pasture, flockRadius), Heading: anyDirection(r), Born: m.BT.Now() - childhood}
		switch {
		case wolves < (m.Len()+1)/flockSize:
			wolves++
			b.Species, b.Position = Wolf, m.confine(pasture.Sub(b.Heading.MulScalar(1.7*flockRadius)))
		case r.IntN(10) == 0:
			b.Born = m.BT.Now()
		}
		agent := m.BT.AgentOf(m.spawn(b))
		err := hunger.Write(agent, r.IntN(3))
		if b.Species == Sheep {
			err = errors.Join(err, home.Write(agent, pasture), fatigue.Write(agent, r.IntN(5)))
		}
		if err != nil {
			return err
		}
	}
	m.state.Flocks += (n + flockSize - 1) / flockSize
	return nil
}

// pasture returns where a flock lives. These two steps, the R2 sequence, spread
// any number of flocks evenly.
func (m *Meadow) pasture(flock int) Vec {
	_, x := math.Modf(0.5 + 0.7548777*float64(flock))
	_, y := math.Modf(0.5 + 0.5698403*float64(flock))
	margin := Vec{X: flockRadius, Y: flockRadius}
	return m.state.Size.Sub(margin.MulScalar(2)).Mul(Vec{X: x, Y: y}).Add(margin)
}

// spawn creates an animal, and tags it if it is new.
func (m *Meadow) spawn(b Body) donburi.Entity {
	if b.Tag == 0 {
		m.state.Tags++
		b.Tag = m.state.Tags
	}
	entry := m.ecs.World.Entry(m.ecs.World.Create(body, plugin.BTAgent))
	body.SetValue(entry, b)
	plugin.BTAgent.SetValue(entry, plugin.BTAgentData{Tree: m.trees[b.Species]})
	return entry.Entity()
}

// Remove takes n animals away, or all if there are fewer. Removing the entity
// is enough: its running nodes end and their memory goes back to the heap.
func (m *Meadow) Remove(n int) {
	for range min(n, m.Len()) {
		entry, _ := m.animals.First(m.ecs.World)
		entry.Remove()
	}
	m.state.Capacity = max(m.state.Capacity-n, 0)
	m.fillGrid()
}

// Len returns the number of animals. A leaf may call it, since it uses no query.
func (m *Meadow) Len() int { return m.ecs.World.Len() }

// Animals yields every animal.
func (m *Meadow) Animals() iter.Seq2[donburi.Entity, *Body] {
	return func(yield func(donburi.Entity, *Body) bool) {
		for entry := range m.animals.Iter(m.ecs.World) {
			if !yield(entry.Entity(), body.Get(entry)) {
				return
			}
		}
	}
}

// A Census counts the animals by kind, and again by Activity.
type Census struct {
	Sheep, Lambs, Wolves int
	Doing                [len(activityNames)]int
}

// Census counts the animals.
func (m *Meadow) Census() (c Census) {
	now := m.BT.Now()
	for _, b := range m.Animals() {
		c.Doing[b.Activity]++
		switch {
		case b.Species == Wolf:
			c.Wolves++
		case b.Growth(now) < 1:
			c.Lambs++
		default:
			c.Sheep++
		}
	}
	return c
}

// Body returns the body of an entity, or nil if it is gone.
func (m *Meadow) Body(entity donburi.Entity) *Body {
	if !m.ecs.World.Valid(entity) {
		return nil
	}
	return body.Get(m.ecs.World.Entry(entity))
}
