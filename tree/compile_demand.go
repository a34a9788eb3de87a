package tree

import (
	"math"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A demand is a number of blocks of each class.
type demand map[alloc.Class]int

// add makes d enough for itself and, at the same time, n of other.
func (d demand) add(other demand, n int) {
	for class, blocks := range other {
		if blocks > 0 && n > (math.MaxInt-d[class])/blocks {
			d[class] = math.MaxInt
		} else {
			d[class] += n * blocks
		}
	}
}

// cover makes d enough for either itself or other.
func (d demand) cover(other demand) {
	for class, blocks := range other {
		d[class] = max(d[class], blocks)
	}
}

// HeapFor returns a heap size with which so many agents on t never run out. If that is
// more than an int holds, it returns the greatest int.
func (t *Tree) HeapFor(agents int) int {
	total := demand{}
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
type demands struct{ each, ticking, once demand }

func (t *Tree) sumDemands() demands {
	held, peak := t.demandOf(rootID)
	each, once := t.lastingDemand()
	// An agent that removes itself keeps its blocks until its hook returns, and by then it
	// may have set up its successor.
	once.add(each, 1)
	each.add(held, 1)
	ticking := demand{}
	for class, blocks := range peak {
		if blocks > held[class] {
			ticking[class] = blocks - held[class]
		}
	}
	return demands{each, ticking, once}
}

// lastingDemand returns the most that is held outside runs, for each agent and
// for the world. Every agent may be a group of its own.
func (t *Tree) lastingDemand() (each, once demand) {
	each, once = demand{}, demand{}
	for _, l := range t.events.values {
		each[l.class] = max(each[l.class], t.limitFor(l))
	}
	if len(t.own) > 0 {
		each[t.variablesClass]++
	}
	for _, id := range t.withMemory {
		each[t.info[id].behavior.memory.class]++
	}
	for _, s := range t.slots {
		switch s.sharing {
		case perGroup:
			each[s.class]++
		case perWorld:
			once[s.class]++
		}
	}
	return each, once
}

// demandOf returns the most that a subtree holds between ticks, and during one.
func (t *Tree) demandOf(id nodeID) (held, peak demand) {
	info := &t.info[id]
	held, peak = demand{}, demand{}
	for _, child := range t.nodes[id].children {
		childHeld, childPeak := t.demandOf(child)
		if info.behavior.branches > 1 {
			held.add(childHeld, 1)
			peak.add(childPeak, 1)
		} else {
			held.cover(childHeld)
			peak.cover(childPeak)
		}
	}
	if info.flow.reactive {
		peak.add(held, 1) // the winner starts before the loser ends
	}
	if class, ok := info.blockClass(); ok {
		held[class]++
		peak[class]++
	}
	return held, peak
}

// blockClass returns the class of the node's block, if it can have one.
func (info *nodeInfo) blockClass() (alloc.Class, bool) {
	if info.marksSkips() {
		return markClass, true
	}
	return info.behavior.class, info.behavior.hasBlock()
}
