package layout

import (
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// An Event is an Event with its type erased.
type Event struct {
	Signature
	ID    Identity
	Stamp *Variable // when it last came, or zero

	Class     alloc.Class // of a queuedEvent
	PayloadAt uintptr
	Unshare   func(unsafe.Pointer) // gives a payload slices and maps of its own
	Delivery
}

// A Delivery is how an event gets through a queue.
type Delivery struct{ KeepsLatest, IsUrgent bool }

// Add includes the settings of another delivery.
func (d *Delivery) Add(other Delivery) {
	d.KeepsLatest, d.IsUrgent = d.KeepsLatest || other.KeepsLatest, d.IsUrgent || other.IsUrgent
}

// defaultQueueLimit is how many events an agent can have waiting, unless its tree
// has a [QueueLimit].
const defaultQueueLimit = 16

// A Listener is one event of a compiled tree.
type Listener struct {
	*Event
	Delivery Delivery // of all its declarations
	LastCame *Slot
	Into     []*Slot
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
		l = &Listener{Event: e, LastCame: k.useVariable(id, s, e.Stamp)}
		k.Events.Add(e.ID, l)
	}
	l.Delivery.Add(e.Delivery)
	k.HasUrgent = k.HasUrgent || e.IsUrgent
	if d.Into {
		if slot := k.useVariable(id, s, d.Variable); slot != nil {
			l.Into = append(l.Into, slot)
		}
	}
}

// LimitFor returns how long a queue may be and still take an event.
func (t *Tree) LimitFor(l *Listener) int {
	if l.Delivery.IsUrgent {
		return 2 * t.QueueLimit
	}
	return t.QueueLimit
}
