package workload

import (
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/filter"
)

// Step is the game time of one frame.
const Step = time.Second / frameRate

const frameRate = 60

// Body is the one game component of an agent.
var Body = donburi.NewComponentType[BodyData]()

// BodyData is what the leaves read and write. Its methods are the leaves' own
// work, which every engine shares.
type BodyData struct {
	Phase uint32 // sets the agent apart from its neighbours
	Sum   uint32 // of all that it has recorded
}

// When reports whether When(k, p) succeeds in the given frame.
func (b *BodyData) When(frame, k, p uint32) bool { return ((frame+b.Phase)/16+k)&(p-1) == 0 }

// Alert returns the value that an AlertService stores in the given frame.
func (b *BodyData) Alert(frame uint32) int { return int((frame + b.Phase) / 32 % 4) }

// Record folds k into the Sum.
func (b *BodyData) Record(k uint32) { b.Sum = b.Sum*31 + k }

// WorkTicks returns how many ticks Work(k, n) takes this agent.
func (b *BodyData) WorkTicks(n uint32) uint32 { return n + b.Phase%4 }

// Work does one of the ticks that are left, and reports whether it was the last.
func (b *BodyData) Work(k uint32, left *uint32) (done bool) {
	b.Record(k)
	*left--
	return *left == 0
}

func phase(agent int) uint32 { return uint32(agent+1) * 2654435761 >> 16 }

// A Crowd is a world of agents.
type Crowd struct {
	World  donburi.World
	Agents int
	Frame  uint32 // the one being run; between frames, the next

	query *donburi.Query
}

// NewCrowd returns agents that hold a Body and the zero value of each extra
// component.
func NewCrowd(agents int, extra ...donburi.IComponentType) *Crowd {
	world := donburi.NewWorld()
	layout := append([]donburi.IComponentType{Body}, extra...)
	for i := range agents {
		Body.Get(world.Entry(world.Create(layout...))).Phase = phase(i)
	}
	return &Crowd{World: world, Agents: agents, query: donburi.NewQuery(filter.Contains(Body))}
}

// Each visits every agent by a donburi query.
func (c *Crowd) Each(visit func(*donburi.Entry)) { c.query.Each(c.World, visit) }

// Checksum returns the total of the agents' Sums.
func (c *Crowd) Checksum() uint32 {
	var total uint32
	c.Each(func(e *donburi.Entry) { total += Body.Get(e).Sum })
	return total
}
