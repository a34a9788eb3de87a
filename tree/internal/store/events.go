package store

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// An agent's event queue is a row of blocks, one for each event. Their keys are
// their places in the queue, from 0.

// ErrQueueFull is tree.ErrQueueFull.
var ErrQueueFull = errors.New("its queue is full")

// An eventKind gives an event a number, so that a block of it need hold no pointer.
type eventKind struct {
	event  *layout.Event
	number uint32
}

// EventKey returns the key of the event at a place in the queue.
func (a *Agent) EventKey(place uint8) alloc.Key { return a.Own().Key(eventKeys + uint32(place)) }

// ListenerOf returns the agent's first tree or graft that listens to e, or nil.
func (st *Store) ListenerOf(a *Agent, e *layout.Event) (first *layout.Tree) {
	st.visitListeners(a, e, func(t *layout.Tree, _ *layout.Listener) bool {
		first = t
		return false
	})
	return first
}

// visitListeners calls visit for each of those, until that returns false. A graft listens from
// when it is put in its slot.
func (st *Store) visitListeners(a *Agent, e *layout.Event, visit func(*layout.Tree, *layout.Listener) bool) {
	offer := func(t *layout.Tree) bool {
		l := t.Events.Get(e.ID)
		return l == nil || visit(t, l)
	}
	for in := range st.InstancesOf(a) {
		if !offer(in.Tree) {
			return
		}
		for _, id := range in.Tree.Grafts {
			if t := st.Grafted(in, id).Tree; t != nil && !offer(t) {
				return
			}
		}
	}
}

// DeliveryOf returns all that the agent's listeners ask for e, and how long its queue may be and
// still take that. The limit is zero if there are none.
func (st *Store) DeliveryOf(a *Agent, e *layout.Event) (d layout.Delivery, limit int) {
	if t := a.Tree; t != nil && len(t.Grafts) == 0 {
		if l := t.Events.Get(e.ID); l != nil {
			return l.Delivery, t.LimitFor(l)
		}
		return d, 0
	}
	st.visitListeners(a, e, func(t *layout.Tree, l *layout.Listener) bool {
		if d.Add(l.Delivery); limit == 0 {
			limit = t.LimitFor(l)
		} else if l.Delivery.IsUrgent {
			limit = max(limit, t.LimitFor(l))
		}
		return true
	})
	return d, limit
}

// Enqueue adds an event to a queue that holds at most limit, and returns the
// address of its payload.
func (st *Store) Enqueue(a *Agent, e *layout.Event, limit int) (unsafe.Pointer, error) {
	if int(a.Queued) >= limit {
		return nil, fmt.Errorf("%w at %d events; compile its tree with a higher QueueLimit", ErrQueueFull, limit)
	}
	if a.Tree.Events.Get(e.ID) != nil {
		// Its arrival writes a variable. Without room for that, refuse it now
		// rather than abort the agent then.
		if _, err := st.makeVariables(a, a.Own()); err != nil {
			return nil, err
		}
	}
	block, err := st.allocate(e.Class, a.EventKey(a.Queued))
	if err != nil {
		return nil, err
	}
	a.Queued++
	return st.InitEvent(block, e), nil
}

// DropEarlier frees the events of one kind in a queue, from a place on.
func (st *Store) DropEarlier(a *Agent, e *layout.Event, from uint8) {
	st.keepEvents(a, func(place uint8) bool {
		queued, _ := st.QueuedEvent(a, place)
		return place < from || queued.ID != e.ID
	})
}

// HasUrgentEvent reports whether one is in the agent's queue.
func (st *Store) HasUrgentEvent(a *Agent) bool {
	if a.Queued == 0 || a.Tree == nil || !a.Tree.HasUrgent && len(a.Tree.Grafts) == 0 {
		return false
	}
	for place := range a.Queued {
		e, _ := st.QueuedEvent(a, place)
		if d, _ := st.DeliveryOf(a, e); d.IsUrgent {
			return true
		}
	}
	return false
}

// InitEvent makes a block a QueuedEvent of e, and returns its payload's address.
func (st *Store) InitEvent(block unsafe.Pointer, e *layout.Event) unsafe.Pointer {
	kind := st.eventKinds.Get(e.ID)
	if kind == nil {
		kind = &eventKind{e, uint32(len(st.eventKinds.Values))}
		st.eventKinds.Add(e.ID, kind)
	}
	*(*uint32)(block) = kind.number // invariant: every QueuedEvent begins with its kind
	return unsafe.Add(block, e.PayloadAt)
}

// QueuedEvent returns the event at a place in a queue, and its payload's address.
func (st *Store) QueuedEvent(a *Agent, place uint8) (*layout.Event, unsafe.Pointer) {
	block := st.Find(a.EventKey(place))
	e := st.eventKinds.Values[*(*uint32)(block)].event
	return e, unsafe.Add(block, e.PayloadAt)
}

// DropEvents frees the first n events of a queue.
func (st *Store) DropEvents(a *Agent, n uint8) {
	st.keepEvents(a, func(place uint8) bool { return place >= n })
}

// DropUnwantedEvents frees the events that an agent with a new tree does not listen to.
func (st *Store) DropUnwantedEvents(a *Agent) {
	st.keepEvents(a, func(place uint8) bool {
		e, _ := st.QueuedEvent(a, place)
		return st.ListenerOf(a, e) != nil
	})
}

// keepEvents frees the events that are not wanted, and moves the rest up.
func (st *Store) keepEvents(a *Agent, wanted func(place uint8) bool) {
	kept := uint8(0)
	for place := range a.Queued {
		block := st.Heap.Find(a.EventKey(place))
		if !wanted(place) {
			st.Heap.Free(block)
			continue
		}
		if kept < place {
			st.Heap.Unlink(block)
			st.Heap.Link(block, a.EventKey(kept))
		}
		kept++
	}
	a.Queued = kept
}
