package tree

import (
	"iter"

	"github.com/yohamta/donburi"
)

// chunkSize leaves room for the Go allocator's header in 8 KiB.
const chunkSize = 127

// A roster holds the agents in the order in which they joined, which is the
// order of their ticks. It grows by chunks, so a record moves only in compact.
type roster struct {
	chunks []*[chunkSize]agent
	byID   []address // where each entity id's latest record was; that says whether it still is
	roles  []*Role   // by entity id: the component with which that record began
	places uint32    // in use, vacant ones too
	vacant uint32

	putOffFrom uint32 // the place at which a budget last ran out

	spans  []span // cover the places
	groups groupIndex
}

// A span is agents in a row whose blocks are in one shard of the heap.
type span struct{ from, to, shard uint32 }

// appendSpan adds one more agent to a list of spans.
func appendSpan(spans []span, place, shard uint32) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].to == place && spans[last].shard == shard {
		spans[last].to++
		return spans
	}
	return append(spans, span{place, place + 1, shard})
}

func (r *roster) placeOf(a *agent) uint32 { return r.byID[a.entity.Id()].place() }

func (r *roster) at(place uint32) *agent { return &r.chunks[place/chunkSize][place%chunkSize] }

// An address is a place as its chunk and its index there, which takes no division to reach.
type address uint32

func addressOf(place uint32) address { return address(place/chunkSize<<8 | place%chunkSize) }

func (s address) place() uint32 { return uint32(s>>8*chunkSize + s&0xff) }

func (r *roster) in(s address) *agent { return &r.chunks[s>>8][uint8(s)] }

// slice returns the records from one place up to another, or to the end of a chunk.
func (r *roster) slice(from, to uint32) []agent {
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
		for from, end := uint32(0), r.places; from < end; from += chunkSize {
			chunk := r.slice(from, end)
			for i := range chunk {
				if a := &chunk[i]; a.entity != donburi.Null && !yield(a) {
					return
				}
			}
		}
	}
}

// add returns a blank record for an entity whose blocks will be in a shard, last in the order.
func (r *roster) add(e donburi.Entity, role *Role, shard uint32) *agent {
	r.spans = appendSpan(r.spans, r.places, shard)
	if int(r.places) == len(r.chunks)*chunkSize {
		r.chunks = append(r.chunks, new([chunkSize]agent))
	}
	for int(e.Id()) >= len(r.byID) {
		r.byID, r.roles = append(r.byID, 0), append(r.roles, nil)
	}
	r.byID[e.Id()], r.roles[e.Id()] = addressOf(r.places), role
	a := r.at(r.places)
	*a = agent{entity: e, due: Never, flags: asleep}
	r.places++
	return a
}

func (r *roster) vacate(a *agent) {
	if r.find(a.entity) == a {
		r.roles[a.entity.Id()] = nil
	}
	*a = agent{due: Never, flags: asleep}
	r.vacant++
}

func (r *roster) reset() {
	for place := range r.places {
		*r.at(place) = agent{}
	}
	r.places, r.vacant, r.putOffFrom, r.spans = 0, 0, 0, r.spans[:0]
	r.groups.reset()
}

// compact closes the gaps, once there are enough to be worth it.
func (r *roster) compact(st *store) {
	if r.vacant <= r.places/8 {
		return
	}
	kept := uint32(0)
	r.spans = r.spans[:0]
	r.groups.reset()
	for place := range r.places {
		if place == r.putOffFrom {
			r.putOffFrom = kept
		}
		a := r.at(place)
		if a.entity == donburi.Null {
			continue
		}
		r.spans = appendSpan(r.spans, kept, st.shardOf(a.instance))
		if kept < place {
			if id := a.entity.Id(); r.byID[id] == addressOf(place) {
				r.byID[id] = addressOf(kept)
			}
			*r.at(kept), *a = *a, agent{}
		}
		kept++
	}
	r.places, r.vacant = kept, 0
}
