package tree

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// The events that are in an agent's queue when its tick begins have arrived. Every
// node can see them during that tick, and they are freed after it.
//
// A node that waits for an event consumes the one that moves it on. A node that
// starts later in the same tick sees only the events after that one. Otherwise
// one event would end every WaitForEvent in a sequence.

// deliverEvents makes the queued events this tick's.
func (c *Context) deliverEvents() {
	c.position, c.arrived, c.mode = position{}, c.store.AppendEvents(c.arrived, c.agent), c.mode|needsCleanUp
	if c.is(traced) {
		c.tellEvents()
	}
	c.storeEvents()
}

// storeEvents writes the arrival times and payloads of this tick's events to the current instance's variables.
// A variable that several instances share is written only by the first of them, or a payload that the tree has
// dealt with would arrive again.
func (c *Context) storeEvents() {
	earlier := len(c.worker.stored)
	var previous *layout.Event
	var l *layout.Listener
	for i := range c.arrived {
		e := &c.arrived[i]
		if e.Event != previous {
			if previous, l = e.Event, c.tree.Events.Get(e.ID); l != nil {
				*(*Time)(c.locate(l.LastArrival, true)) = notZero(c.Now()) // zero means never
			}
		}
		if l != nil && len(l.Into) > 0 {
			c.storePayload(e, l, earlier)
		}
	}
}

func (c *Context) storePayload(e *store.WaitingEvent, l *layout.Listener, earlier int) {
	for _, s := range l.Into {
		if target := (eventTarget{e.ID, s.ID}); len(c.agent.Tree.Grafts) > 0 && c.isSharedWithGrafts(s) {
			if i := slices.Index(c.worker.stored, target); i < 0 {
				c.worker.stored = append(c.worker.stored, target)
			} else if i < earlier {
				continue
			}
		}
		p := c.locate(s, true)
		s.Assign(p, e.Payload)
		s.Unshare(p)
	}
}

// An eventTarget is a variable that an event sets.
type eventTarget struct{ event, variable layout.Identity }

// isSharedWithGrafts reports whether a slot of the current tree is one that grafts can share: a
// group's, the world's, or one at the top of the agent's own tree.
func (c *Context) isSharedWithGrafts(s *layout.Slot) bool {
	return !s.IsOwn || s.Top && c.agent.Tree.TopSlot(s.Variable) != nil
}

// dropEvents frees this tick's events.
func (c *Context) dropEvents() {
	c.store.DropEvents(c.agent, len(c.arrived))
	if c.arrived = c.arrived[:0]; cap(c.arrived) > 256 { // it would keep a flood's payloads alive
		c.arrived = nil
	}
	c.consumed, c.worker.stored = 0, c.worker.stored[:0]
}

// passes calls a user's filter.
func (c *Context) passes(filter func(*Context, unsafe.Pointer) bool, payload unsafe.Pointer) bool {
	passes := filter(c, payload)
	c.stopIfEnded()
	return passes
}

// nextEvent returns the index and payload of the first e among this tick's events, starting at the index from.
// The payload is nil if there is none.
func (c *Context) nextEvent(e *layout.Event, from int) (int, unsafe.Pointer) {
	if from == 0 && (e == nil || c.tree.Events.Get(e.ID) == nil) {
		c.requireEvent(e)
	}
	return c.nextDeclaredEvent(e, from)
}

// nextDeclaredEvent is nextEvent for an event that the tree is known to declare.
func (c *Context) nextDeclaredEvent(e *layout.Event, from int) (int, unsafe.Pointer) {
	for place := from; place < len(c.arrived); place++ {
		if other := &c.arrived[place]; other.ID.Handle == e.ID.Handle {
			return place, other.Payload
		}
	}
	return 0, nil
}

// consume notes that the event at an index of c.arrived has moved the tree on.
func (c *Context) consume(place int) { c.consumed = max(c.consumed, place+1) }

// tickAlongside ticks a child of a parallel node, whose children do not consume events for each other. before
// is c.consumed as it was before the first child's tick.
func (c *Context) tickAlongside(child childBranch, before int) Status {
	siblings := c.consumed
	c.consumed = before
	status := c.tickChild(child)
	c.consumed = max(c.consumed, siblings)
	return status
}

func (c *Context) requireEvent(e *layout.Event) {
	if e == nil || c.tree.Events.Get(e.ID) == nil {
		c.Fail(fmt.Errorf("the tree does not declare the event %q; pass it to Compile, or to the node's Uses", Event[struct{}]{e}.Name()))
	}
}
