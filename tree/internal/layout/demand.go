package layout

import (
	"math"

	"github.com/kaiware-bt/kaiware/alloc"
)

// MaxWorkers is the most goroutines that tick the agents of one world.
const MaxWorkers = 64

// A Demand is a number of blocks of each class.
type Demand map[alloc.Class]int

// add adds n times other to d. A count that would overflow becomes the greatest int.
func (d Demand) add(other Demand, n int) {
	for class, blocks := range other {
		if blocks > 0 && n > (math.MaxInt-d[class])/blocks {
			d[class] = math.MaxInt
		} else {
			d[class] += n * blocks
		}
	}
}

// cover raises each count of d to at least the count in other, for demands that never coincide.
func (d Demand) cover(other Demand) {
	for class, blocks := range other {
		d[class] = max(d[class], blocks)
	}
}

// HeapFor returns a heap size with which so many agents on t never run out. If that is
// more than an int holds, it returns the greatest int.
func (t *Tree) HeapFor(agents int) int {
	total := Demand{}
	if t.Len() > 0 && agents > 0 {
		d := t.demands()
		total.add(d.each, agents)
		total.add(d.ticking, min(agents, MaxWorkers))
		total.add(d.once, 1)
	}
	return alloc.BytesFor(total)
}

// demands are the most that a crowd on one tree can hold: for each agent, in addition for each
// that is in the middle of a tick, and once for them all.
type demands struct{ each, ticking, once Demand }

func (t *Tree) sumDemands() demands {
	held, peak := t.DemandOf(RootID)
	each, once := t.LastingDemand()
	// An agent that removes itself keeps its blocks until its hook returns, and by then it
	// may have set up its successor.
	once.add(each, 1)
	each.add(held, 1)
	ticking := Demand{}
	for class, blocks := range peak {
		if blocks > held[class] {
			ticking[class] = blocks - held[class]
		}
	}
	return demands{each, ticking, once}
}

// LastingDemand returns the most blocks that variables, memories and events can take: for each agent, and once
// for the world. It assumes the worst, that every agent is a group of its own.
func (t *Tree) LastingDemand() (each, once Demand) {
	each, once = Demand{}, Demand{}
	for _, l := range t.Events.Values {
		if !l.FitsInSlot {
			each[l.Class] = t.EventsInHeap
		}
	}
	if len(t.Events.Values) > 0 {
		each[QueueClass]++
	}
	if len(t.Own) > 0 {
		each[t.VariablesClass]++
	}
	for _, id := range t.WithMemory {
		each[t.Nodes[id].Data.Memory.Class]++
	}
	for _, s := range t.Slots {
		switch s.Sharing {
		case PerGroup:
			each[s.Class]++
		case PerWorld:
			once[s.Class]++
		}
	}
	return each, once
}

// DemandOf returns the most blocks that a subtree's runs hold between ticks, and during a tick.
func (t *Tree) DemandOf(id NodeID) (held, peak Demand) {
	info := &t.Nodes[id]
	held, peak = Demand{}, Demand{}
	for _, child := range t.Nodes[id].Children {
		childHeld, childPeak := t.DemandOf(child)
		if info.Data.Branches > 1 {
			held.add(childHeld, 1)
			peak.add(childPeak, 1)
		} else {
			held.cover(childHeld)
			peak.cover(childPeak)
		}
	}
	if info.Flow.Reactive {
		peak.add(held, 1) // the winner starts before the loser ends
	}
	if class, ok := info.blockClass(); ok {
		held[class]++
		peak[class]++
	}
	return held, peak
}

// blockClass returns the class of the node's block, if it can have one.
func (info *Node) blockClass() (alloc.Class, bool) {
	if info.MarksSkips() {
		return MarkClass, true
	}
	return info.Data.Class, info.Data.HasBlock()
}
