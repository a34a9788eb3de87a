package tree

import (
	"unsafe"

	"github.com/yohamta/donburi"
)

// Component returns the agent's component of a type, like t.Get(c.Entry()), but
// asks donburi only once a tick. That pays in trees that test many conditions.
//
// The pointer is as good as one kept from earlier in the tick. It outlasts SetValue
// and changes to other components. After a hook replaces this component, with Set
// or by removing it, use t.Get for the rest of that tick.
func Component[T any](c *Context, t *donburi.ComponentType[T]) *T {
	id := int(t.Id())
	f := &c.fetched[uint(id)%uint(len(c.fetched))]
	if f.tick != c.tick || f.id != id {
		*f = fetched{c.tick, id, c.agent.entry.Component(t)}
	}
	return (*T)(f.value) // invariant: id is that of T's component type
}

// fetched is a component that has been asked for.
type fetched struct {
	tick  uint64
	id    int
	value unsafe.Pointer
}
