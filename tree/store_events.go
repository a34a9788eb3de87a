package tree

import (
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// An agent's event queue is a row of blocks, one for each event. Their keys are
// their places in the queue, from 0.

// An eventKind gives an event a number, so that a block of it need hold no pointer.
type eventKind struct {
	event  *event
	number uint32
}

func (a *agent) eventKey(place uint8) alloc.Key { return a.own().key(eventKeys + uint32(place)) }

// listenerOf returns the agent's first tree or graft that listens to e, or nil.
func (st *store) listenerOf(a *agent, e *event) (first *Tree) {
	st.visitListeners(a, e, func(t *Tree, _ *listener) bool {
		first = t
		return false
	})
	return first
}

// visitListeners calls visit for each of those, until that returns false. A graft listens from
// when it is put in its slot.
func (st *store) visitListeners(a *agent, e *event, visit func(*Tree, *listener) bool) {
	offer := func(t *Tree) bool {
		l := t.events.get(e.id)
		return l == nil || visit(t, l)
	}
	for in := range st.instancesOf(a) {
		if !offer(in.tree) {
			return
		}
		for _, id := range in.tree.grafts {
			if t := st.grafted(in, id).tree; t != nil && !offer(t) {
				return
			}
		}
	}
}

// deliveryOf returns all that the agent's listeners ask for e, and how long its queue may be and
// still take that. The limit is zero if there are none.
func (st *store) deliveryOf(a *agent, e *event) (d delivery, limit int) {
	if t := a.tree; t != nil && len(t.grafts) == 0 {
		if l := t.events.get(e.id); l != nil {
			return l.delivery, t.limitFor(l)
		}
		return d, 0
	}
	st.visitListeners(a, e, func(t *Tree, l *listener) bool {
		if d.add(l.delivery); limit == 0 {
			limit = t.limitFor(l)
		} else if l.delivery.isUrgent {
			limit = max(limit, t.limitFor(l))
		}
		return true
	})
	return d, limit
}

// enqueue adds an event to a queue that holds at most limit, and returns the
// address of its payload.
func (st *store) enqueue(a *agent, e *event, limit int) (unsafe.Pointer, error) {
	if int(a.queued) >= limit {
		return nil, fmt.Errorf("%w at %d events; compile its tree with a higher QueueLimit", ErrQueueFull, limit)
	}
	if a.tree.events.get(e.id) != nil {
		// Its arrival writes a variable. Without room for that, refuse it now
		// rather than abort the agent then.
		if _, err := st.makeVariables(a, a.own()); err != nil {
			return nil, err
		}
	}
	block, err := st.allocate(e.class, a.eventKey(a.queued))
	if err != nil {
		return nil, err
	}
	a.queued++
	return st.initEvent(block, e), nil
}

// dropEarlier frees the events of one kind in a queue, from a place on.
func (st *store) dropEarlier(a *agent, e *event, from uint8) {
	st.keepEvents(a, func(place uint8) bool {
		queued, _ := st.queuedEvent(a, place)
		return place < from || queued.id != e.id
	})
}

// hasUrgentEvent reports whether one is in the agent's queue.
func (st *store) hasUrgentEvent(a *agent) bool {
	if a.queued == 0 || a.tree == nil || !a.tree.hasUrgent && len(a.tree.grafts) == 0 {
		return false
	}
	for place := range a.queued {
		e, _ := st.queuedEvent(a, place)
		if d, _ := st.deliveryOf(a, e); d.isUrgent {
			return true
		}
	}
	return false
}

// initEvent makes a block a queuedEvent of e, and returns its payload's address.
func (st *store) initEvent(block unsafe.Pointer, e *event) unsafe.Pointer {
	kind := st.eventKinds.get(e.id)
	if kind == nil {
		kind = &eventKind{e, uint32(len(st.eventKinds.values))}
		st.eventKinds.add(e.id, kind)
	}
	*(*uint32)(block) = kind.number // invariant: every queuedEvent begins with its kind
	return unsafe.Add(block, e.payloadAt)
}

// queuedEvent returns the event at a place in a queue, and its payload's address.
func (st *store) queuedEvent(a *agent, place uint8) (*event, unsafe.Pointer) {
	block := st.find(a.eventKey(place))
	e := st.eventKinds.values[*(*uint32)(block)].event
	return e, unsafe.Add(block, e.payloadAt)
}

// dropEvents frees the first n events of a queue.
func (st *store) dropEvents(a *agent, n uint8) {
	st.keepEvents(a, func(place uint8) bool { return place >= n })
}

// dropUnwantedEvents frees the events that an agent with a new tree does not listen to.
func (st *store) dropUnwantedEvents(a *agent) {
	st.keepEvents(a, func(place uint8) bool {
		e, _ := st.queuedEvent(a, place)
		return st.listenerOf(a, e) != nil
	})
}

// keepEvents frees the events that are not wanted, and moves the rest up.
func (st *store) keepEvents(a *agent, wanted func(place uint8) bool) {
	kept := uint8(0)
	for place := range a.queued {
		block := st.heap.Find(a.eventKey(place))
		if !wanted(place) {
			st.heap.Free(block)
			continue
		}
		if kept < place {
			st.heap.Unlink(block)
			st.heap.Link(block, a.eventKey(kept))
		}
		kept++
	}
	a.queued = kept
}
