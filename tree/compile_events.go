package tree

import "fmt"

// A listener is one event of a compiled tree.
type listener struct {
	*event
	delivery delivery // of all its declarations
	lastCame *slot
	into     []*slot
}

func (k *compiler) useEvent(id nodeID, s *scope, d declaration) {
	e := d.event
	switch {
	case e == nil:
		k.reject(id, "an event is the zero Event; make it with NewEvent")
		return
	case e.typ.Size() > MaxDataSize:
		k.reject(id, fmt.Sprintf("the payload of event %q takes %d bytes and the limit is %d", e.name, e.typ.Size(), MaxDataSize))
		return
	}
	l := k.events.get(e.id)
	if l == nil {
		if k.top.find(e.stamp) != nil {
			k.reject(id, fmt.Sprintf("event %q is declared with two types of payload, one of them %v; rename one", e.name, e.typ))
		}
		l = &listener{event: e, lastCame: k.useVariable(id, s, e.stamp)}
		k.events.add(e.id, l)
	}
	l.delivery.add(e.delivery)
	k.hasUrgent = k.hasUrgent || e.isUrgent
	if d.into {
		if slot := k.useVariable(id, s, d.variable); slot != nil {
			l.into = append(l.into, slot)
		}
	}
}

// limitFor returns how long a queue may be and still take an event.
func (t *Tree) limitFor(l *listener) int {
	if l.delivery.isUrgent {
		return 2 * t.queueLimit
	}
	return t.queueLimit
}
