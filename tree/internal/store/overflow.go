package store

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// An overflow holds the events of a queue that come after the ones in the fixed heap. They are on Go's heap, so
// no flood can take the room that runs need.
type overflow struct {
	events      []WaitingEvent
	serial      uint32 // of the next event to be added
	mayHoldTime bool   // whether any event that has been added can hold a Time

	// searched lets DropEarlier stop early. It has, for each event, the serial before which none of that kind is
	// left.
	searched map[layout.Identity]uint32
}

// A shard keeps a little of what its overflows have used, so that a busy agent allocates nothing.
const mostSpareEvents, mostSpareBytes = 256, 16 << 10

func (s *shardQueues) makeOverflow(a *Agent) *overflow {
	o := s.overflows[a.Instance]
	if o == nil {
		if o, s.spare = s.spare, nil; o == nil {
			o = &overflow{searched: map[layout.Identity]uint32{}}
		}
		s.overflows[a.Instance] = o
	}
	return o
}

func (s *shardQueues) closeIfEmpty(a *Agent, o *overflow) {
	if len(o.events) == 0 {
		delete(s.overflows, a.Instance)
		if clear(o.searched); cap(o.events) <= mostSpareEvents {
			o.serial, o.mayHoldTime, s.spare = 0, false, o
		}
	}
}

// add adds an event, and returns the address of its payload.
func (o *overflow) add(kind *eventKind, isUrgent bool) unsafe.Pointer {
	payload := kind.newPayload()
	o.mayHoldTime = o.mayHoldTime || kind.MayHoldTime
	o.events, o.serial = append(o.events, WaitingEvent{kind.Event, payload, isUrgent, o.serial}), o.serial+1
	return payload
}

func (kind *eventKind) newPayload() (payload unsafe.Pointer) {
	if last := len(kind.spare) - 1; last >= 0 {
		payload, kind.spare = kind.spare[last], kind.spare[:last]
		return payload
	}
	return reflect.New(kind.Type).UnsafePointer()
}

func (s *shardQueues) freePayload(e WaitingEvent) {
	if kind := s.kindOf(e.Event); len(kind.spare) < mostSpareEvents && len(kind.spare)*int(e.Type.Size()) < mostSpareBytes {
		e.Assign(e.Payload, e.Zero)
		kind.spare = append(kind.spare, e.Payload)
	}
}

// dropFromOverflow frees the first n events of an agent's overflow, and moves as many of the rest to the heap
// as fit.
func (st *Store) dropFromOverflow(a *Agent, n int) {
	s, q := st.queueOf(a)
	o, gone := s.overflows[a.Instance], 0
	for _, e := range o.events {
		if gone < n {
			q.uncount(e.Urgent)
		} else if payload := st.addToHeap(a, q, s.kindOf(e.Event), e.Urgent); payload != nil {
			e.Assign(payload, e.Payload)
		} else {
			break
		}
		s.freePayload(e)
		gone++
	}
	o.events = slices.Delete(o.events, 0, gone)
	clear(o.searched)
	s.closeIfEmpty(a, o)
}

func (s *shardQueues) dropEarlierInOverflow(a *Agent, q *queue, e *layout.Event, from int) {
	o := s.overflows[a.Instance]
	for i, searched := len(o.events)-1, o.searched[e.ID]; i >= from && o.events[i].serial >= searched; i-- {
		if other := o.events[i]; other.ID == e.ID {
			q.uncount(other.Urgent)
			s.freePayload(other)
			o.events = slices.Delete(o.events, i, i+1)
		}
	}
	o.searched[e.ID] = o.serial
	s.closeIfEmpty(a, o)
}

// HasFlooded reports whether an event has been sent to an overflow since the last call.
func (st *Store) HasFlooded() (flooded bool) {
	for _, s := range st.queues {
		if s != nil && s.hasFlooded {
			flooded, s.hasFlooded = true, false
		}
	}
	return flooded
}

// EvictEvents moves an agent's events out of the heap, and reports whether there were any. The agent
// must not be in a tick.
func (st *Store) EvictEvents(a *Agent) bool {
	if !a.HasEvents {
		return false
	}
	s, q := st.queueOf(a)
	if q.block == 0 {
		return false
	}
	o, slots := s.makeOverflow(a), st.slotsOf(q)
	o.events = slices.Insert(o.events, 0, make([]WaitingEvent, len(slots))...)
	for i := range slots {
		e := st.read(s, &slots[i])
		o.events[i] = WaitingEvent{Event: e.Event, Payload: s.kindOf(e.Event).newPayload(), Urgent: e.Urgent}
		e.Assign(o.events[i].Payload, e.Payload)
		o.mayHoldTime = o.mayHoldTime || e.MayHoldTime
	}
	length, urgent := q.length, q.urgent
	st.removeSlots(q, 0, len(slots))
	q.length, q.urgent = length, urgent
	clear(o.searched)
	return true
}
