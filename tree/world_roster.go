package tree

import (
	"iter"

	"github.com/yohamta/donburi"
)

// An agent is what the runner keeps of one entity outside the heap. Every frame
// reads all of them, so it is kept small.
type agent struct {
	wake   Time // it has nothing to do before this
	entity donburi.Entity
	tree   *Tree
	group  uint32
	flags  agentFlags
	mail   uint8  // how many events are in its queue
	marks  uint16 // how many it holds: see skips.go

	entry           *donburi.Entry
	root            branch
	instance        uint32
	interval, phase uint16 // if it is paced
	rand            uint64
}

type agentFlags uint8

const (
	runsOnce agentFlags = 1 << iota
	leaving             // its last hooks are running, or have run
	removed             // it is leaving because its entity or component is
	paused
	paced   // it has an interval
	newPace // it has had no turn since that was set
	overdue // it gets a turn out of step
	watched
)

func (a *agent) is(flags agentFlags) bool { return a.flags&flags != 0 }

func (a *agent) set(flag agentFlags, on bool) {
	a.flags &^= flag
	if on {
		a.flags |= flag
	}
}

// retired reports whether the agent has no more ticks to come.
func (a *agent) retired() bool {
	return a.tree == nil || a.tree.nodes == nil || a.is(leaving) || a.is(runsOnce) && a.root.last.finished()
}

// rouse makes the agent tick on its next turn, if it ticks at all.
func (a *agent) rouse() {
	a.wake = 0
	if a.retired() {
		a.wake = Never
	}
}

// chunkSize leaves room for the Go allocator's header in 8 KiB.
const chunkSize = 127

// A roster holds the agents in the order in which they joined, which is the
// order of their ticks. It grows by chunks, so a record moves only in compact.
type roster struct {
	chunks []*[chunkSize]agent
	byID   []seat // an entity id's last; the record says whether it is still there
	places uint32 // in use, vacant ones too
	vacant uint32
}

func (r *roster) at(place uint32) *agent { return &r.chunks[place/chunkSize][place%chunkSize] }

// A seat is a place as its chunk and its index there, which takes no division to reach.
type seat uint32

func seatOf(place uint32) seat { return seat(place/chunkSize<<8 | place%chunkSize) }

func (s seat) place() uint32 { return uint32(s>>8*chunkSize + s&0xff) }

func (r *roster) in(s seat) *agent { return &r.chunks[s>>8][uint8(s)] }

// stretch returns the records from one place up to another, or to the end of a chunk.
func (r *roster) stretch(from, to uint32) []agent {
	rest := r.chunks[from/chunkSize][from%chunkSize:]
	return rest[:min(uint32(len(rest)), to-from)]
}

func (r *roster) live() int { return int(r.places - r.vacant) }

// find returns the record of an entity, or nil.
func (r *roster) find(e donburi.Entity) *agent {
	if uint(e.Id()) < uint(len(r.byID)) && e != donburi.Null {
		if a := r.in(r.byID[e.Id()]); a.entity == e {
			return a
		}
	}
	return nil
}

// all yields the agents that are there when it starts and when their turn comes.
func (r *roster) all() iter.Seq[*agent] {
	return func(yield func(*agent) bool) {
		for place := range r.places {
			if a := r.at(place); a.entity != donburi.Null && !yield(a) {
				return
			}
		}
	}
}

// add returns a blank record for an entity, last in the order.
func (r *roster) add(e donburi.Entity) *agent {
	if int(r.places) == len(r.chunks)*chunkSize {
		r.chunks = append(r.chunks, new([chunkSize]agent))
	}
	for int(e.Id()) >= len(r.byID) {
		r.byID = append(r.byID, 0)
	}
	r.byID[e.Id()] = seatOf(r.places)
	a := r.at(r.places)
	*a = agent{entity: e, wake: Never}
	r.places++
	return a
}

func (r *roster) vacate(a *agent) {
	*a = agent{wake: Never}
	r.vacant++
}

func (r *roster) reset() {
	for place := range r.places {
		*r.at(place) = agent{}
	}
	r.places, r.vacant = 0, 0
}

// compact closes the gaps, once there are enough to be worth it.
func (r *roster) compact() {
	if r.vacant <= r.places/8 {
		return
	}
	kept := uint32(0)
	for place := range r.places {
		a := r.at(place)
		if a.entity == donburi.Null {
			continue
		}
		if kept < place {
			if id := a.entity.Id(); r.byID[id] == seatOf(place) {
				r.byID[id] = seatOf(kept)
			}
			*r.at(kept), *a = *a, agent{}
		}
		kept++
	}
	r.places, r.vacant = kept, 0
}
