package tree

import (
	"cmp"
	"unique"
	"unsafe"
)

// variable returns the address of the value that v means at the current node. That
// may be the default itself, unless it is for writing.
func (c *Context) variable(v *variable, writing bool) unsafe.Pointer {
	if a := c.agent; v != nil && a.variables > noVariables && c.id == a.instance && !c.is(traced) {
		if shortcut := &c.tree.shortcuts[v.id.hash%maxShortcuts]; shortcut.variable == v.id.handle {
			block := c.heap.Pointer(a.variables)
			if writing {
				shortcut.written.set(block)
			}
			return unsafe.Add(block, shortcut.offset)
		}
	}
	s := c.slotOf(v)
	p := c.locate(s, writing)
	if c.is(traced) && !writing {
		c.readVariable(s, p)
	}
	return p
}

// slotOf returns the slot that v means at the current node.
func (c *Context) slotOf(v *variable) *slot {
	if v == nil {
		c.Fail(errZeroVar)
	}
	s := c.tree.nodes[c.node].scope.find(v)
	if s == nil {
		c.Fail(c.tree.undeclared(v))
	}
	return s
}

// locate is variable for a slot of the current tree.
func (c *Context) locate(s *slot, writing bool) unsafe.Pointer {
	a, in := c.agent, c.instance
	if !s.isOwn {
		return c.locateShared(s, writing)
	}
	if s.top && in.id != a.instance { // a graft shares what its host declares too
		if host := a.tree.top.find(s.variable); host != nil {
			s, in = host, a.own()
		}
	}
	p, err := c.store.locate(a, in, s, writing)
	for err != nil {
		c.makeRoom(err)
		p, err = c.store.locate(a, in, s, writing)
	}
	return p
}

// locateShared is locate for a group's or the world's variable.
func (c *Context) locateShared(s *slot, writing bool) unsafe.Pointer {
	a, queue := c.agent, c.worker.writeQueue
	group := s.groupOf(a.group)
	if writing && queue != nil {
		return queue.writeLater(s.variable, group)
	}
	cached := &c.shared[s.id.hash%uint32(len(c.shared))]
	if cached.variable == s.id.handle && cached.group == group && cached.epoch == c.store.sharedEpoch {
		if writing {
			c.store.writes.note(s.variable, group)
		}
		return cached.value
	}
	s = c.withHostsDefault(s)
	var p unsafe.Pointer
	if queue != nil {
		p = c.store.peekShared(s.variable, group)
	}
	for p == nil {
		var err error
		if p, err = c.store.locateShared(s.variable, group, writing); err != nil {
			c.makeRoom(err)
		}
	}
	if c.store.isKnownWritten(s.variable, group, p) {
		*cached = sharedValue{s.id.handle, group, c.store.sharedEpoch, p}
	}
	return p
}

// withHostsDefault returns the slot whose default a shared variable has. In a graft, that is the
// host's if it declares the variable too.
func (c *Context) withHostsDefault(s *slot) *slot {
	if s.top && c.id != c.agent.instance {
		return cmp.Or(c.agent.tree.top.find(s.variable), s)
	}
	return s
}

// A sharedValue caches where a group's or the world's value is, from one agent to the next.
type sharedValue struct {
	variable unique.Handle[signature]
	group    uint32
	epoch    uint64
	value    unsafe.Pointer
}
