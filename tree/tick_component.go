package tree

import (
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/column"
)

// Component returns the agent's component of a type, like t.Get(c.Entry()) but
// faster, most of all when several hooks of one tick ask for the same type.
//
// The pointer is as good as one kept from earlier in the tick. It outlasts SetValue
// and changes to other components. After a hook replaces this component, with Set
// or by removing it, use t.Get for the rest of that tick.
func Component[T any](c *Context, t *donburi.ComponentType[T]) *T {
	if c.componentType != unsafe.Pointer(t) {
		c.fetchComponent(unsafe.Pointer(t))
	}
	return (*T)(c.component) // invariant: it is a component of componentType
}

// fetchComponent puts the agent's component of a type in the cache.
func (c *Context) fetchComponent(componentType unsafe.Pointer) {
	// Invariant: a ComponentType is laid out alike for every T, and only its id is used.
	t := (*donburi.ComponentType[struct{}])(componentType)
	var p unsafe.Pointer
	if id, columns := uint(t.Id()), c.worker.columns; id < uint(len(columns)) && columns[id] != nil {
		p = columns[id].Get(c.agent.entry)
	}
	if p == nil {
		p = c.findColumn(t)
	}
	c.component, c.componentType = p, componentType
}

// findColumn asks donburi for the agent's component, and notes the column for next time.
func (c *Context) findColumn(t donburi.IComponentType) unsafe.Pointer {
	p := c.agent.entry.Component(t) // panics if it has none
	for int(t.Id()) >= len(c.worker.columns) {
		c.worker.columns = append(c.worker.columns, nil)
	}
	c.worker.columns[t.Id()] = column.Of(c.agent.entry.World, t)
	return p
}
