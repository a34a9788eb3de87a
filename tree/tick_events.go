package tree

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// The events that are in an agent's queue when its tick begins have arrived. Every
// node can see them during that tick, and they are freed after it.
//
// A node that waits for an event consumes the one that moves it on. A node that
// starts later in the same tick sees only the events after that one. Otherwise
// one event would end every WaitForEvent in a sequence.

// deliverEvents makes the queued events this tick's.
func (c *Context) deliverEvents() {
	c.position, c.arrived, c.mode = position{}, c.agent.Queued, c.mode|needsTidying
	if c.is(traced) {
		c.tellEvents()
	}
	c.storeEvents()
}

// storeEvents writes the arrival times and payloads of this tick's events to the
// current instance's variables. One that a graft shares with others is written only by the
// first to get here, or a payload that the tree has dealt with would arrive again.
func (c *Context) storeEvents() {
	earlier := len(c.worker.stored)
	for place := range c.arrived {
		e, payload := c.store.QueuedEvent(c.agent, place)
		l := c.tree.Events.Get(e.ID)
		if l == nil {
			continue
		}
		*(*Time)(c.locate(l.LastCame, true)) = notZero(c.Now()) // zero means never
		for _, s := range l.Into {
			target := eventTarget{e.ID, s.ID}
			if c.outlastsGrafts(s) {
				if slices.Contains(c.worker.stored[:earlier], target) {
					continue
				}
				c.worker.stored = append(c.worker.stored, target)
			}
			p := c.locate(s, true)
			s.Assign(p, payload)
			s.Unshare(p)
		}
	}
}

// An eventTarget is a variable that an event sets.
type eventTarget struct{ event, variable layout.Identity }

// outlastsGrafts reports whether a slot of the current tree is one that grafts can share: a
// group's, the world's, or one at the top of the agent's own tree.
func (c *Context) outlastsGrafts(s *layout.Slot) bool {
	return !s.IsOwn || s.Top && c.agent.Tree.TopSlot(s.Variable) != nil
}

// dropEvents frees this tick's events.
func (c *Context) dropEvents() {
	c.store.DropEvents(c.agent, c.arrived)
	c.arrived, c.consumed, c.worker.stored = 0, 0, c.worker.stored[:0]
}

// arrivedEvents returns how many events this tick has. Their places count from 0.
func (c *Context) arrivedEvents() uint8 { return c.arrived }

// consumedEvents returns the place after that of the last consumed event.
func (c *Context) consumedEvents() uint8 { return c.consumed }

// eventAt returns the event at a place, and its payload's address.
func (c *Context) eventAt(place uint8) (*layout.Event, unsafe.Pointer) {
	return c.store.QueuedEvent(c.agent, place)
}

// passes calls a user's filter.
func (c *Context) passes(filter func(*Context, unsafe.Pointer) bool, payload unsafe.Pointer) bool {
	passes := filter(c, payload)
	c.stopIfEnded()
	return passes
}

// nextEvent returns the place and payload of the first e among this tick's
// events, from a place on. The payload is nil if there is none.
func (c *Context) nextEvent(e *layout.Event, from uint8) (uint8, unsafe.Pointer) {
	if from == 0 {
		c.requireEvent(e)
	}
	for place := from; place < c.arrived; place++ {
		if kind, payload := c.store.QueuedEvent(c.agent, place); kind.ID == e.ID {
			return place, payload
		}
	}
	return 0, nil
}

// consume notes that the event at a place has moved the tree on.
func (c *Context) consume(place uint8) { c.consumed = max(c.consumed, place+1) }

// tickAlongside ticks a child of a parallel node, whose children do not consume
// events for each other. before is consumedEvents from before the first of them.
func (c *Context) tickAlongside(child childBranch, before uint8) Status {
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
