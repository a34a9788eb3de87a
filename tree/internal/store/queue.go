package store

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// The first few events in an agent's queue are in one block, which is not in the index. Any further
// ones, and those for which the heap has no room, wait outside it: see overflow.go.

// A WaitingEvent is one event in a queue.
type WaitingEvent struct {
	*layout.Event
	Payload unsafe.Pointer
	Urgent  bool
	serial  uint32 // its number in the order of entering the overflow
}

// A queue is the events of one agent.
type queue struct {
	block          alloc.Handle // a layout.QueueBlock; zero if none is in the heap
	length, urgent uint16
	inHeap         uint8
	isPlain        bool // whether no event in the block is urgent, or has a block for its payload
}

// shardQueues are the queues of one shard's agents, so that workers need not share any.
type shardQueues struct {
	queues     []queue              // by the instance's number in the shard
	overflows  map[uint32]*overflow // by instance
	spare      *overflow
	hasFlooded bool // see HasFlooded
	kinds      layout.IdentityMap[eventKind]
}

// An eventKind gives an event a number, so that a queue's block need hold no pointer.
type eventKind struct {
	*layout.Event
	number uint32
	spare  []unsafe.Pointer // payloads for an overflow
}

// queueOf returns an agent's queue, and the shard that holds it. The agent must have had an event.
func (st *Store) queueOf(a *Agent) (*shardQueues, *queue) {
	s := st.queues[st.ShardOf(a.Instance)]
	return s, &s.queues[st.numberInShard(a.Instance)]
}

func (st *Store) makeQueue(a *Agent) (*shardQueues, *queue) {
	s, i := st.queues[st.ShardOf(a.Instance)], st.numberInShard(a.Instance)
	if s == nil {
		s = &shardQueues{overflows: map[uint32]*overflow{}}
		st.queues[st.ShardOf(a.Instance)] = s
	}
	if i >= len(s.queues) {
		s.queues = append(s.queues, make([]queue, i+1-len(s.queues))...)
	}
	return s, &s.queues[i]
}

func (s *shardQueues) kindOf(e *layout.Event) *eventKind {
	kind := s.kinds.Get(e.ID)
	if kind == nil {
		kind = &eventKind{Event: e, number: uint32(len(s.kinds.Values))}
		s.kinds.Add(e.ID, kind)
	}
	return kind
}

// slotsOf returns the events of a queue that are in the heap. There must be some.
func (st *Store) slotsOf(q *queue) []layout.EventSlot {
	return (*layout.QueueBlock)(st.Heap.Pointer(q.block))[:q.inHeap] // invariant: see queue.block
}

// read returns the event in a slot.
func (st *Store) read(s *shardQueues, slot *layout.EventSlot) WaitingEvent {
	e := WaitingEvent{Event: s.kinds.Values[slot.Kind/2].Event, Payload: unsafe.Pointer(&slot.Payload), Urgent: slot.Kind%2 == 1}
	if slot.Block != 0 {
		e.Payload = st.Heap.Pointer(slot.Block)
	}
	return e
}

// QueueLength returns how many events wait for an agent.
func (st *Store) QueueLength(a *Agent) int {
	if !a.HasEvents {
		return 0
	}
	_, q := st.queueOf(a)
	return int(q.length)
}

// HasUrgentEvent reports whether an urgent event is in the agent's queue.
func (st *Store) HasUrgentEvent(a *Agent) bool {
	if !a.HasEvents {
		return false
	}
	_, q := st.queueOf(a)
	return q.urgent > 0
}

// Enqueue adds an event to a queue that has fewer than layout.MaxQueueLength, and returns the address at which
// the caller must put its payload.
func (st *Store) Enqueue(a *Agent, e *layout.Event, isUrgent bool) (payload unsafe.Pointer) {
	s, q := st.makeQueue(a)
	kind := s.kindOf(e)
	if q.length == uint16(q.inHeap) {
		payload = st.addToHeap(a, q, kind, isUrgent)
	}
	if q.count(a, isUrgent); payload == nil {
		payload, s.hasFlooded = s.makeOverflow(a).add(kind, isUrgent), true
	}
	return payload
}

// A Route caches the look-ups of sending one event, for the next agent with the same tree and shard.
type Route struct {
	event    *layout.Event
	tree     *layout.Tree
	number   uint32 // of the shard
	shard    *shardQueues
	kind     *eventKind
	isUrgent bool
}

// RouteTo returns the route for an event that has just been enqueued for a. It is valid only if the agent's
// tree has no grafts, and the event is not KeepLatest.
func (st *Store) RouteTo(a *Agent, e *layout.Event, isUrgent bool) Route {
	s, _ := st.queueOf(a)
	return Route{e, a.Tree, st.ShardOf(a.Instance), s, s.kindOf(e), isUrgent}
}

// EnqueueByRoute is the fast path of Enqueue. It needs an agent that matches the route, has a block of
// variables and room in its queue's block, and is not paused, leaving or Once. Otherwise it does nothing, and
// returns nil.
func (st *Store) EnqueueByRoute(r *Route, a *Agent, e *layout.Event) (payload unsafe.Pointer) {
	i := st.numberInShard(a.Instance)
	if e != r.event || a.Tree != r.tree || st.ShardOf(a.Instance) != r.number || i >= len(r.shard.queues) ||
		a.Variables <= NoVariables || a.Is(Paused|Leaving|RunsOnce) {
		return nil
	}
	if q := &r.shard.queues[i]; q.length == uint16(q.inHeap) {
		if payload = st.addToHeap(a, q, r.kind, r.isUrgent); payload != nil {
			q.count(a, r.isUrgent)
		}
	}
	return payload
}

func (q *queue) count(a *Agent, isUrgent bool) {
	if q.length, a.HasEvents = q.length+1, true; isUrgent {
		q.urgent++
	}
}

func (q *queue) uncount(isUrgent bool) {
	if q.length--; isUrgent {
		q.urgent--
	}
}

// addToHeap adds an event to the part of a queue that is in the heap. It returns nil if there is no room.
func (st *Store) addToHeap(a *Agent, q *queue, kind *eventKind, isUrgent bool) (payload unsafe.Pointer) {
	var slots unsafe.Pointer
	switch {
	case q.block == 0:
		if q.block, slots = st.Heap.TakeUnindexed(layout.QueueClass, a.Instance); slots == nil {
			return nil
		}
		q.isPlain = true
	case int(q.inHeap) >= a.Tree.EventsInHeap:
		return nil
	default:
		slots = st.Heap.Pointer(q.block)
	}
	slot := &(*layout.QueueBlock)(slots)[q.inHeap]
	if slot.Kind, slot.Block, payload = 2*kind.number, 0, unsafe.Pointer(&slot.Payload); isUrgent {
		slot.Kind, q.isPlain = slot.Kind+1, false
	}
	if !kind.FitsInSlot {
		if slot.Block, payload = st.Heap.TakeUnindexed(kind.Class, a.Instance); payload == nil {
			st.removeSlots(q, 0, 0) // which frees a block that is empty
			return nil
		}
		q.isPlain = false
	}
	q.inHeap++
	return payload
}

// removeSlots frees some of the events of a queue that are in the heap, and moves the later ones up.
func (st *Store) removeSlots(q *queue, from, to int) {
	slots := st.slotsOf(q)
	for i := from; i < to && !q.isPlain; i++ {
		if q.urgent -= uint16(slots[i].Kind % 2); slots[i].Block != 0 {
			st.Heap.Free(slots[i].Block)
		}
	}
	q.length, q.inHeap = q.length-uint16(to-from), q.inHeap-uint8(to-from)
	for i := to; i < len(slots); i++ {
		slots[from+i-to] = slots[i]
	}
	if q.inHeap == 0 {
		st.Heap.FreeUnindexed(layout.QueueClass, q.block, unsafe.Pointer(unsafe.SliceData(slots)))
		q.block = 0
	}
}

// AppendEvents appends an agent's events, in order. A payload stays where it is until an earlier event is dropped.
func (st *Store) AppendEvents(all []WaitingEvent, a *Agent) []WaitingEvent {
	return st.appendEvents(all, a, false)
}

// AppendTimedEvents is AppendEvents, but skips the overflow if no payload there can hold a Time.
func (st *Store) AppendTimedEvents(all []WaitingEvent, a *Agent) []WaitingEvent {
	return st.appendEvents(all, a, true)
}

func (st *Store) appendEvents(all []WaitingEvent, a *Agent, onlyTimed bool) []WaitingEvent {
	if !a.HasEvents {
		return all
	}
	s, q := st.queueOf(a)
	if q.block != 0 {
		slots := st.slotsOf(q)
		for i := range slots {
			all = append(all, st.read(s, &slots[i]))
		}
	}
	if q.length > uint16(q.inHeap) {
		if o := s.overflows[a.Instance]; o.mayHoldTime || !onlyTimed {
			all = append(all, o.events...)
		}
	}
	return all
}

// DropEvents frees the first n events of a queue, or all if it has fewer.
func (st *Store) DropEvents(a *Agent, n int) {
	if !a.HasEvents {
		return
	}
	_, q := st.queueOf(a)
	inHeap := min(n, int(q.inHeap))
	if inHeap > 0 {
		st.removeSlots(q, 0, inHeap)
	}
	if q.length > uint16(q.inHeap) {
		st.dropFromOverflow(a, n-inHeap)
	}
	a.HasEvents = q.length > 0
}

// DropAllEvents empties a queue.
func (st *Store) DropAllEvents(a *Agent) { st.DropEvents(a, layout.MaxQueueLength) }

// DropEarlier frees the events of one kind in a queue, starting at the index from. It reports whether any was
// urgent.
func (st *Store) DropEarlier(a *Agent, e *layout.Event, from int) (wasUrgent bool) {
	if !a.HasEvents {
		return false
	}
	s, q := st.queueOf(a)
	urgent := q.urgent
	if q.length > uint16(q.inHeap) {
		s.dropEarlierInOverflow(a, q, e, max(from-int(q.inHeap), 0))
	}
	for i, number := int(q.inHeap)-1, s.kindOf(e).number; i >= from; i-- {
		if st.slotsOf(q)[i].Kind/2 == number {
			st.removeSlots(q, i, i+1)
		}
	}
	a.HasEvents = q.length > 0
	return q.urgent < urgent
}

// PutEvents adds copies of some events to an agent's queue.
func (st *Store) PutEvents(a *Agent, events []WaitingEvent) {
	for _, e := range events {
		e.Assign(st.Enqueue(a, e.Event, e.Urgent), e.Payload)
	}
}

// DropUnwantedEvents is called when an agent has got a new tree. It frees the events that the tree does not
// listen to, and makes the others urgent if the tree declares them so.
func (st *Store) DropUnwantedEvents(a *Agent) {
	var kept []WaitingEvent
	for _, e := range st.AppendEvents(nil, a) {
		if d, limit := st.DeliveryOf(a, e.Event); limit > 0 {
			kept = append(kept, WaitingEvent{Event: e.Event, Payload: reflect.New(e.Type).UnsafePointer(), Urgent: e.Urgent || d.IsUrgent})
			e.Assign(kept[len(kept)-1].Payload, e.Payload)
		}
	}
	st.DropAllEvents(a)
	st.PutEvents(a, kept)
}
