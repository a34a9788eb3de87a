package layout

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// An Event is a tree.Event with its type erased.
type Event struct {
	Signature
	ID    Identity
	Stamp *Variable // the hidden variable that holds the Time of its last arrival, or zero for never

	FitsInSlot  bool           // whether a payload fits in an EventSlot
	Class       alloc.Class    // of the block for a payload that does not fit
	Zero        unsafe.Pointer // points to the zero payload
	Assign      func(to, from unsafe.Pointer)
	Unshare     func(unsafe.Pointer) // gives a payload slices and maps of its own
	MayShare    bool                 // whether Unshare has anything to do
	MayHoldTime bool                 // whether a payload can hold a Time, which a pause must shift
	Delivery
}

// A Delivery is how an event gets through a queue.
type Delivery struct{ KeepsLatest, IsUrgent bool }

// Add includes the settings of another delivery.
func (d *Delivery) Add(other Delivery) {
	d.KeepsLatest, d.IsUrgent = d.KeepsLatest || other.KeepsLatest, d.IsUrgent || other.IsUrgent
}

const (
	defaultQueueLimit = 4096 // how many events an agent can have waiting, unless its tree has a QueueLimit
	maxEventsInHeap   = 16   // how many of an agent's waiting events are kept in the heap

	// MaxQueueLimit is the highest QueueLimit.
	MaxQueueLimit = 30_000
	// MaxQueueLength allows for urgent events, which can fill a queue to twice its limit.
	MaxQueueLength = 2 * MaxQueueLimit
)

// A QueueBlock has the first events that wait for an agent.
type QueueBlock [maxEventsInHeap]EventSlot

// QueueClass is the class of a QueueBlock.
var QueueClass, _ = alloc.ClassOf(reflect.TypeFor[QueueBlock]())

// An EventSlot is one event in a QueueBlock.
type EventSlot struct {
	Kind    uint32       // twice the event's number in the shard, plus one if it is urgent
	Block   alloc.Handle // of its payload, unless that is small and has no pointers
	Payload uint64
}

// A Listener is one event of a compiled tree.
type Listener struct {
	*Event
	Delivery    Delivery // the combined settings of all its declarations
	LastArrival *Slot    // the slot of the event's Stamp
	Into        []*Slot  // the variables that each arrival sets
}

func (k *Builder) useEvent(id NodeID, s *Scope, d Declaration) {
	e := d.Event
	switch {
	case e == nil:
		k.Reject(id, "an event is the zero Event; make it with NewEvent")
		return
	case e.Type.Size() > MaxDataSize:
		k.Reject(id, fmt.Sprintf("the payload of event %q takes %d bytes and the limit is %d", e.Name, e.Type.Size(), MaxDataSize))
		return
	}
	l := k.Events.Get(e.ID)
	if l == nil {
		if k.Top.Find(e.Stamp) != nil {
			k.Reject(id, fmt.Sprintf("event %q is declared with two types of payload, one of them %v; rename one", e.Name, e.Type))
		}
		l = &Listener{Event: e, LastArrival: k.useVariable(id, s, e.Stamp)}
		k.Events.Add(e.ID, l)
	}
	l.Delivery.Add(e.Delivery)
	if id != 0 {
		k.eventUses = append(k.eventUses, eventUse{id, l})
	}
	if d.Into {
		if slot := k.useVariable(id, s, d.Variable); slot != nil {
			l.Into = append(l.Into, slot)
		}
	}
}
