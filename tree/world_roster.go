package tree

import (
	"iter"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// chunkSize leaves room for the Go allocator's header in 8 KiB.
const chunkSize = 113

// A chunk is some records in a row.
type chunk struct {
	records [chunkSize]store.Agent
	_       byte // so that the end of the records is an address within the chunk
}

// A row is some records of one chunk. A loop over it takes a third fewer instructions than one over a slice.
// Invariant: both pointers are to records of that chunk, or just past the last.
type row struct{ from, to unsafe.Pointer }

func rowOf(records []store.Agent) row {
	from := unsafe.Pointer(unsafe.SliceData(records))
	return row{from, unsafe.Add(from, uintptr(len(records))*unsafe.Sizeof(store.Agent{}))}
}

func (r row) isEmpty() bool       { return r.from == r.to }
func (r row) first() *store.Agent { return (*store.Agent)(r.from) }
func (r row) rest() row           { return row{unsafe.Add(r.from, unsafe.Sizeof(store.Agent{})), r.to} }
func (r row) len() int            { return int((uintptr(r.to) - uintptr(r.from)) / unsafe.Sizeof(store.Agent{})) }

// A roster holds the agents in the order in which they joined, which is the
// order of their ticks. It grows by chunks, so a record moves only in compact.
type roster struct {
	chunks []*chunk
	byID   []chunkAddress // by entity id: where its latest record was; check the record's Entity
	places uint32         // how many places are in use, vacant ones included
	vacant uint32

	putOffFrom uint32 // the place at which a budget last ran out

	spans  []span // all the places, in order, cut wherever the shard changes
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

func (r *roster) placeOf(a *store.Agent) uint32 { return r.byID[a.Entity.Id()].place() }

func (r *roster) at(place uint32) *store.Agent {
	return &r.chunks[place/chunkSize].records[place%chunkSize]
}

// A chunkAddress is a place in the roster as a chunk and an index in it, which takes no division to reach.
type chunkAddress uint32

func chunkAddressOf(place uint32) chunkAddress {
	return chunkAddress(place/chunkSize<<8 | place%chunkSize)
}

func (s chunkAddress) place() uint32 { return uint32(s>>8*chunkSize + s&0xff) }

func (r *roster) atAddress(s chunkAddress) *store.Agent { return &r.chunks[s>>8].records[uint8(s)] }

// slice returns the records from one place up to another, or to the end of a chunk.
func (r *roster) slice(from, to uint32) []store.Agent {
	rest := r.chunks[from/chunkSize].records[from%chunkSize:]
	return rest[:min(uint32(len(rest)), to-from)]
}

func (r *roster) live() int { return int(r.places - r.vacant) }

// find returns the record of an entity, or nil.
func (r *roster) find(e donburi.Entity) *store.Agent {
	if uint(e.Id()) < uint(len(r.byID)) && e != donburi.Null {
		if a := r.atAddress(r.byID[e.Id()]); a.Entity == e {
			return a
		}
	}
	return nil
}

// recordsFrom returns the records from the latest one with e's id to the end of its chunk, or nil for an
// unknown id.
func (r *roster) recordsFrom(e donburi.Entity) []store.Agent {
	if uint(e.Id()) >= uint(len(r.byID)) {
		return nil
	}
	at := r.byID[e.Id()]
	return r.chunks[at>>8].records[uint8(at):]
}

// all yields the agents in order. It skips any that join or leave during the loop.
func (r *roster) all() iter.Seq[*store.Agent] {
	return func(yield func(*store.Agent) bool) {
		for from, end := uint32(0), r.places; from < end; from += chunkSize {
			records := r.slice(from, end)
			for i := range records {
				if a := &records[i]; a.Entity != donburi.Null && !yield(a) {
					return
				}
			}
		}
	}
}

// add returns a blank record for an entity whose blocks will be in a shard, last in the order.
func (r *roster) add(e donburi.Entity, component *store.Role, shard uint32) *store.Agent {
	r.spans = appendSpan(r.spans, r.places, shard)
	if int(r.places) == len(r.chunks)*chunkSize {
		r.chunks = append(r.chunks, new(chunk))
	}
	for int(e.Id()) >= len(r.byID) {
		r.byID = append(r.byID, 0)
	}
	r.byID[e.Id()] = chunkAddressOf(r.places)
	a := r.at(r.places)
	*a = store.Agent{Entity: e, Component: component, Due: layout.Never, Flags: store.Asleep}
	r.places++
	return a
}

func (r *roster) vacate(a *store.Agent) {
	if place, isListed := r.listedPlaceOf(a); isListed {
		r.groups.remove(a.Group, place)
	}
	*a = store.Agent{Due: layout.Never, Flags: store.Asleep}
	r.vacant++
}

func (r *roster) reset() {
	for place := range r.places {
		*r.at(place) = store.Agent{}
	}
	r.places, r.vacant, r.putOffFrom, r.spans = 0, 0, 0, r.spans[:0]
	r.groups.reset()
}

// compact closes the gaps, once there are enough to be worth it.
func (r *roster) compact(st *store.Store) {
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
		if a.Entity == donburi.Null {
			continue
		}
		r.spans = appendSpan(r.spans, kept, st.ShardOf(a.Instance))
		if kept < place {
			if id := a.Entity.Id(); r.byID[id] == chunkAddressOf(place) {
				r.byID[id] = chunkAddressOf(kept)
			}
			*r.at(kept), *a = *a, store.Agent{}
		}
		kept++
	}
	r.places, r.vacant = kept, 0
}
