package tree

import (
	"fmt"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// WaitForEvent is a leaf that is running until e arrives, and then succeeds. The agent is not ticked meanwhile.
//
// An event that arrived in the tick in which it starts counts too. But one arrival does not end two waits in a
// row: after a wait or a transition has taken an event, only later ones count. To act on every one of a burst
// of events, use [Event.Received]. The children of a parallel node do not take events from each other.
func WaitForEvent[T any](e Event[T]) Node { return waitSpec(e.e, e.Name(), nil).node().Uses(e) }

// WaitForEventIf is a [WaitForEvent] that passes over the arrivals whose payload fails a filter.
func WaitForEventIf[T any](e Event[T], filter func(c *Context, payload T) bool) Node {
	s := waitSpec(e.e, e.Name()+" if func", eraseFilter(filter))
	noteFunction(s, filter)
	s.require(filter != nil, "its filter is nil")
	return s.node().Uses(e)
}

// eraseFilter returns a filter that takes a payload's address. Invariant: that is a T.
func eraseFilter[T any](filter func(*Context, T) bool) func(*Context, unsafe.Pointer) bool {
	return func(c *Context, payload unsafe.Pointer) bool {
		c.candidate = (*T)(payload)
		defer func() { c.candidate = nil }()
		return filter(c, *(*T)(payload))
	}
}

func waitSpec(e *layout.Event, text string, filter func(*Context, unsafe.Pointer) bool) *spec {
	s := stateful("WaitForEvent", Hooks[bool]{Update: func(c *Context, waiting *bool) Status {
		from := 0
		if !*waiting {
			from, *waiting = c.consumed, true
		}
		for place, payload := c.nextDeclaredEvent(e, from); payload != nil; place, payload = c.nextDeclaredEvent(e, place+1) {
			if filter == nil || c.passes(filter, payload) {
				c.consume(place)
				return Success
			}
		}
		c.WakeAt(Never)
		return Running
	}}, 0)
	s.Params = []string{text}
	setDetail(s, func(*bool) (string, Time) { return "waits for the event " + e.Name, 0 })
	return s
}

// EventWithin is a condition: e has arrived, at most d ago. It reads d on every
// tick.
func EventWithin[T any, D DurationParam](e Event[T], d D) Node {
	s := newSpec(layout.ConditionKind, "EventWithin", e.Name())
	limit := durationParam(s, d)
	s.isTest = true
	s.test = func(c *Context) bool {
		ago, came := e.Since(c)
		return came && ago <= limit.get(c)
	}
	return s.node().Uses(e)
}

// An Audience says to whom [SendEvent] sends, as seen from the sender.
type Audience uint8

// The audiences. The last two include the sender.
const (
	ToSelf Audience = iota
	ToGroup
	ToEveryone
)

// String returns "self", "group" or "everyone".
func (a Audience) String() string {
	if a > ToEveryone {
		return fmt.Sprintf("Audience(%d)", a)
	}
	return [...]string{"self", "group", "everyone"}[a]
}

// A RecipientParam is an [Audience], or a function or variable that gives one
// entity.
type RecipientParam interface {
	Audience | func(*Context) donburi.Entity | Var[donburi.Entity]
}

// SendEvent is a leaf that sends e and succeeds, whether or not anyone listens.
// It reads the recipient, then the payload.
func SendEvent[T any, R RecipientParam, P Param[T]](e Event[T], to R, payload P) Node {
	s := newSpec(layout.DoKind, "SendEvent", e.Name())
	s.require(e.e != nil, "its event is the zero Event; make it with NewEvent")
	var entity param[donburi.Entity]
	audience, isAudience := any(to).(Audience)
	if isAudience {
		s.Params = append(s.Params, audience.String())
		s.require(audience <= ToEveryone, "%v is no audience", audience)
	} else {
		entity = newParam[donburi.Entity](s, to, nil)
	}
	value := newParam[T](s, payload, nil)
	s.do = func(c *Context) Status {
		switch {
		case !isAudience:
			e.Send(c.AgentOf(entity.get(c)), value.get(c))
		case audience == ToSelf:
			e.Send(c.Self(), value.get(c))
		case audience == ToGroup:
			e.Send(c.Group(c.group()), value.get(c))
		default:
			e.Send(c.Everyone(), value.get(c))
		}
		return Success
	}
	return s.node()
}
