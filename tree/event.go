package tree

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// An Event is a kind of message with a payload of type T; use struct{} for none. Like a [Var] it is known by
// its name and type, and a tree must declare the events that it listens to. An agent ignores the others.
//
// Events wait in the agent's queue, and wake it. They all arrive, in order, at its next tick, and are gone
// after that tick, even if it is cut short. An agent that has finished with Once set takes no more events.
type Event[T any] struct{ e *layout.Event }

// NewEvent returns a kind of event. A T must take at most [MaxDataSize] bytes, or [Compile] reports an error.
func NewEvent[T any](name string) Event[T] {
	e := &layout.Event{Signature: layout.Signature{Name: name, Type: reflect.TypeFor[T]()}, Stamp: newVar(name, Time(0), layout.EventStamp).v}
	e.ID = e.Identity()
	e.Unshare, e.MayShare, e.Zero = value.Unsharer(e.Type), value.MayShare(e.Type), unsafe.Pointer(new(T))
	e.Assign = func(to, from unsafe.Pointer) { *(*T)(to) = *(*T)(from) } // invariant: these are payloads of e
	e.Class, _ = alloc.ClassOf(e.Type)                                   // Compile reports one that is too large
	e.FitsInSlot = e.Type.Size() <= unsafe.Sizeof(layout.EventSlot{}.Payload) && !e.Class.HoldsPointers()
	e.MayHoldTime = mayHoldTime(e.Type, map[reflect.Type]bool{})
	return Event[T]{e}
}

// mayHoldTime reports whether a value of a type can hold a Time. It does not look behind pointers.
func mayHoldTime(typ reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[typ] {
		return false
	}
	switch seen[typ] = true; typ.Kind() {
	case reflect.Array, reflect.Slice:
		return mayHoldTime(typ.Elem(), seen)
	case reflect.Map:
		return mayHoldTime(typ.Key(), seen) || mayHoldTime(typ.Elem(), seen)
	case reflect.Struct:
		return slices.ContainsFunc(reflect.VisibleFields(typ), func(f reflect.StructField) bool { return mayHoldTime(f.Type, seen) })
	}
	return typ == reflect.TypeFor[Time]() || typ.Kind() == reflect.Interface
}

// KeepLatest returns the event in a form of which at most one waits in a queue. A new one removes the old one
// and joins the end of the queue; it is urgent if the old one was. Use it for what is sent again and again,
// such as a footstep.
//
// Here and for [Event.Urgent], it is enough that the sender uses the result, or that the recipient's tree or
// one of its grafts declares it. An event can be both.
func (e Event[T]) KeepLatest() Event[T] { return e.with(layout.Delivery{KeepsLatest: true}) }

// Urgent returns the event in a form that ordinary events cannot crowd out: a full queue still accepts it, up
// to twice its limit. The recipient ticks in the next frame at the latest, whatever its interval, and before
// other agents under a budget. A paused agent still waits.
func (e Event[T]) Urgent() Event[T] { return e.with(layout.Delivery{IsUrgent: true}) }

func (e Event[T]) with(d layout.Delivery) Event[T] {
	if e.e == nil {
		return e
	}
	changed := *e.e
	changed.Add(d)
	return Event[T]{&changed}
}

// Name returns the event's name.
func (e Event[T]) Name() string {
	if e.e == nil {
		return ""
	}
	return e.e.Name
}

func (e Event[T]) declared() layout.Declaration { return layout.Declaration{Event: e.e, IsEvent: true} }
func (e Event[T]) apply(k *compiler)            { k.Declare(0, k.Top, e.declared()) }

// Into declares that each arrival of the event sets v to its payload, before the tick, whatever is running.
// Each arrival sets v once, even if the agent's tree and its grafts all declare this.
func (e Event[T]) Into(v Var[T]) Declaration {
	return pairDeclaration{layout.Declaration{Event: e.e, IsEvent: true, Variable: v.v, Into: true}}
}

// Send queues the event for an agent or a crowd. Each recipient gets its own copy of the payload's slices and
// maps. Send panics for the zero Event.
//
// An agent that is gone, or whose tree has no event of this name, ignores it. If the agent's queue is full, or
// its tree expects another type of payload, it misses the event and Config.OnError is told.
//
// With Config.Workers, a hook's event is queued at once for its own agent, and at the end of the frame for
// others.
func (e Event[T]) Send(to Target, payload T) {
	// Invariant, here and below: a queued event has the event's type of payload.
	send(to, e.e, func(p unsafe.Pointer) { *(*T)(p) = payload })
}

// Received yields the payloads of this kind that arrived in this tick, in order. Every node that asks sees them
// all. If the tree does not declare the event, it aborts the agent with an error.
func (e Event[T]) Received(c *Context) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i, p := c.nextEvent(e.e, 0); p != nil && yield(*(*T)(p)); {
			i, p = c.nextEvent(e.e, i+1)
		}
	}
}

// Since returns how long ago the event last arrived, and false if it never has. The tree must declare the
// event, but no node need have been waiting for it.
func (e Event[T]) Since(c *Context) (time.Duration, bool) {
	c.requireEvent(e.e)
	if stamp := (Var[Time]{e.e.Stamp}).Get(c); stamp != 0 {
		return c.Now().Sub(stamp), true
	}
	return 0, false
}

// QueueLimit sets how many events, 1 to 30,000, can wait for one agent of the tree; the default is 4,096. The
// events that arrive in a tick count until that tick is over. An agent whose queue is full misses the new
// event, and Config.OnError gets [ErrQueueFull].
func QueueLimit(events int) Option {
	return optionFunc(func(k *compiler) {
		if k.QueueLimit = events; events < 1 || events > layout.MaxQueueLimit {
			k.Reject(0, fmt.Sprintf("QueueLimit is %d; give 1 to %d", events, layout.MaxQueueLimit))
		}
	})
}
