package tree

// An agent's queue is a row of blocks, one for each event, keyed by their places.

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// ErrQueueFull says that an agent missed an event because too many were waiting.
var ErrQueueFull = errors.New("its queue is full")

func (a *agent) mailKey(place uint8) alloc.Key { return a.own().key(mailKeys + uint32(place)) }

// send queues an event for a target, and calls fill with each new payload.
func send(to Target, e *event, fill func(unsafe.Pointer)) {
	if e == nil {
		panic("tree: Send of the zero Event; make it with NewEvent")
	}
	h, w, isCrowd := unpack(to)
	if isCrowd {
		for a := range w.members() {
			w.runner.post(a, e, fill)
		}
	} else if a := h.joined(); a != nil {
		h.runner.post(a, e, fill)
	}
	if r := cmp.Or(h.runner, w.runner); r != nil {
		r.tidy()
	}
}

func (r *Runner) post(a *agent, e *event, fill func(unsafe.Pointer)) {
	t := r.listenerOf(a, e)
	if t == nil || a.retired() {
		return
	}
	r.makeUpPause(a)
	var payload unsafe.Pointer
	var err error
	if int(a.mail) < t.queueLimit {
		payload, err = r.appendLetter(a, e)
	} else {
		err = fmt.Errorf("%w at %d events; compile its tree with a higher QueueLimit", ErrQueueFull, t.queueLimit)
	}
	if err != nil {
		r.report(&AgentError{Entity: a.entity, Err: fmt.Errorf("missed event %q: %w", e.name, err)})
		return
	}
	fill(payload)
	a.rouse()
}

// listenerOf returns the agent's tree or graft that listens to e, or nil. A graft
// listens from when it is put in its slot.
func (r *Runner) listenerOf(a *agent, e *event) *Tree {
	for in := range r.instancesOf(a) {
		if in.tree.events[e.id] != nil {
			return in.tree
		}
		for _, id := range in.tree.grafts {
			if t := r.grafted(in, id).tree; t != nil && t.events[e.id] != nil {
				return t
			}
		}
	}
	return nil
}

// appendLetter adds a letter to a queue, and returns the address of its payload.
func (r *Runner) appendLetter(a *agent, e *event) (unsafe.Pointer, error) {
	if l := a.tree.events[e.id]; l != nil {
		// Its arrival writes a variable. Without room for that, refuse it now
		// rather than abort the agent then.
		if _, err := r.locate(a.own(), a.group, l.lastCame, true); err != nil {
			return nil, err
		}
	}
	p, err := r.allocate(e.class, a.mailKey(a.mail))
	if err != nil {
		return nil, err
	}
	a.mail++
	return r.address(p, e), nil
}

// address makes the block at p a letter of e, and returns its payload's address.
func (r *Runner) address(p unsafe.Pointer, e *event) unsafe.Pointer {
	kind, known := r.eventKinds[e.id]
	if !known {
		kind = uint32(len(r.events))
		r.events, r.eventKinds[e.id] = append(r.events, e), kind
	}
	*(*uint32)(p) = kind // invariant: every letter begins with its kind
	return unsafe.Add(p, e.payloadAt)
}

// letter returns the event at a place in a queue, and its payload's address.
func (r *Runner) letter(a *agent, place uint8) (*event, unsafe.Pointer) {
	p := r.find(a.mailKey(place))
	e := r.events[*(*uint32)(p)]
	return e, unsafe.Add(p, e.payloadAt)
}

// dropMail frees the first n letters of a queue.
func (r *Runner) dropMail(a *agent, n uint8) {
	r.keepMail(a, func(place uint8) bool { return place >= n })
}

// filterMail frees the letters that an agent with a new tree does not listen to.
func (r *Runner) filterMail(a *agent) {
	r.keepMail(a, func(place uint8) bool {
		e, _ := r.letter(a, place)
		return r.listenerOf(a, e) != nil
	})
}

// keepMail frees the letters that are not wanted, and moves the rest up.
func (r *Runner) keepMail(a *agent, wanted func(place uint8) bool) {
	kept := uint8(0)
	for place := range a.mail {
		block := r.heap.Find(a.mailKey(place))
		if !wanted(place) {
			r.heap.Free(block)
			continue
		}
		r.heap.Unlink(block)
		r.heap.Link(block, a.mailKey(kept))
		kept++
	}
	a.mail = kept
}

// announce lets this tick's events set the current instance's variables.
func (c *Context) announce() {
	for place := range c.arrived {
		e, payload := c.runner.letter(c.agent, place)
		l := c.tree.events[e.id]
		if l == nil {
			continue
		}
		*(*Time)(c.locate(l.lastCame, true)) = cmp.Or(c.Now(), timeZero) // zero means never
		for _, s := range l.into {
			s.valueAt(c.locate(s, true)).Set(reflect.NewAt(e.typ, payload).Elem())
		}
	}
}

// openMail delivers the events that are waiting.
func (c *Context) openMail() {
	c.position, c.arrived = position{}, c.agent.mail
	c.announce()
}

// closeMail ends the life of this tick's events.
func (c *Context) closeMail() {
	c.runner.dropMail(c.agent, c.arrived)
	c.arrived, c.heard = 0, 0
}

// nextLetter returns the place and payload of the first e among this tick's
// events, from a place on. The payload is nil if there is none.
func (c *Context) nextLetter(e *event, from uint8) (uint8, unsafe.Pointer) {
	if from == 0 {
		c.requireEvent(e)
	}
	for place := from; place < c.arrived; place++ {
		if kind, payload := c.runner.letter(c.agent, place); kind.id == e.id {
			return place, payload
		}
	}
	return 0, nil
}

// unheard returns the first of this tick's events for a node to act on. One that
// was already waiting hears them all. One that has just started hears those
// after the event that led to its start, so that no event does duty twice.
func (c *Context) unheard(waiting *bool) uint8 {
	if *waiting {
		return 0
	}
	*waiting = true
	return c.heard
}

// hear notes that the event at a place has moved the tree on.
func (c *Context) hear(place uint8) { c.heard = max(c.heard, place+1) }

// tickAlongside ticks child i as though its siblings had heard nothing since
// before was taken from c.heard.
func (c *Context) tickAlongside(i int, before uint8) Status {
	siblings := c.heard
	c.heard = before
	status := c.TickChild(i)
	c.heard = max(c.heard, siblings)
	return status
}
