package tree

import "unsafe"

// slotOf returns the slot that v means at the current node.
func (c *Context) slotOf(v *variable) *slot {
	if v == nil {
		c.Fail(errZeroVar)
	}
	slot := c.tree.info[c.node].scope.find(v)
	if slot == nil {
		c.Fail(c.tree.undeclared(v))
	}
	return slot
}

// locate returns the address of a slot's value, which may be the default itself
// unless it is for writing.
func (c *Context) locate(s *slot, writing bool) unsafe.Pointer {
	a, in := c.agent, c.instance
	if s.top && in.id != a.instance { // a graft shares what its host declares too
		if host := a.tree.top.find(s.variable); host != nil {
			s, in = host, a.own()
		}
	}
	cached := in.id == a.instance && !s.sharing.isShared()
	if cached && c.variables == 0 {
		c.variables = c.heap.Find(in.key(variablesKey))
	}
	if cached && c.variables != 0 {
		return unsafe.Add(c.heap.Pointer(c.variables), s.offset)
	}
	p, err := c.store.locate(a, in, s, writing || s.deep)
	if err != nil {
		c.Fail(err)
	}
	return p
}
