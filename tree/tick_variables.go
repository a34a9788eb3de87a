package tree

import (
	"cmp"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// variable returns the address of the value that v means at the current node, for reading. That
// may be the default itself.
func (c *Context) variable(v *layout.Variable) unsafe.Pointer {
	if block := c.agent.Variables; v != nil && block > store.NoVariables {
		if shortcut := c.shortcuts.For(v); shortcut.Variable == v.ID.Handle {
			return unsafe.Add(c.heap.Pointer(block), shortcut.Offset)
		}
	}
	return c.findVariable(v, false)
}

// variableToWrite is variable for writing.
func (c *Context) variableToWrite(v *layout.Variable) unsafe.Pointer {
	if block := c.agent.Variables; v != nil && block > store.NoVariables {
		if shortcut := c.shortcuts.For(v); shortcut.Variable == v.ID.Handle {
			variables := c.heap.Pointer(block)
			shortcut.Written.Set(variables)
			return unsafe.Add(variables, shortcut.Offset)
		}
	}
	return c.findVariable(v, true)
}

// findVariable is variable without a shortcut.
func (c *Context) findVariable(v *layout.Variable, writing bool) unsafe.Pointer {
	s := c.slotOf(v)
	p := c.locate(s, writing)
	if c.is(traced) && !writing {
		c.readVariable(s, p)
	}
	return p
}

// slotOf returns the slot that v means at the current node.
func (c *Context) slotOf(v *layout.Variable) *layout.Slot {
	if v == nil {
		c.Fail(layout.ErrZeroVar)
	}
	s := c.tree.Nodes[c.node].Scope.Find(v)
	if s == nil {
		c.Fail(c.tree.Undeclared(v))
	}
	return s
}

// locate is variable for a slot of the current tree.
func (c *Context) locate(s *layout.Slot, writing bool) unsafe.Pointer {
	a, in := c.agent, c.instance()
	if !s.IsOwn {
		return c.locateShared(s, writing)
	}
	if in.ID == a.Instance && a.Variables > store.NoVariables {
		return s.In(c.heap.Pointer(a.Variables), writing)
	}
	if s.Top && in.ID != a.Instance { // a graft shares what its host declares too
		if host := a.Tree.Top.Find(s.Variable); host != nil {
			s, in = host, a.Own()
		}
	}
	p, err := c.store.Locate(a, in, s, writing)
	for err != nil {
		c.makeRoom(err)
		p, err = c.store.Locate(a, in, s, writing)
	}
	return p
}

// locateShared is locate for a group's or the world's variable.
func (c *Context) locateShared(s *layout.Slot, writing bool) unsafe.Pointer {
	a, queue := c.agent, c.worker.writeQueue
	group := s.GroupOf(a.Group)
	if writing && queue != nil {
		return queue.writeLater(s.Variable, group)
	}
	cached := &c.sharedCache[s.ID.Hash%uint32(len(c.sharedCache))]
	if cached.slot == s && cached.host == a.Tree && cached.group == group && cached.epoch == c.store.SharedEpoch && (cached.isWritten || !writing) {
		if writing {
			c.store.Writes.Note(s.Variable, group)
		}
		return cached.value
	}
	v := c.withHostsDefault(s).Variable
	var p unsafe.Pointer
	if queue != nil {
		if p = c.store.PeekShared(v, group); p == v.Initial && v.DefaultNeedsCopy {
			p = c.worker.copyOfDefault(v)
		}
	}
	for p == nil {
		var err error
		if p, err = c.store.LocateShared(v, group, writing); err != nil {
			c.makeRoom(err)
		}
	}
	if queue != nil || p != v.Initial || !c.store.HasSharedValue(v, group) { // or else a change in place to the unwritten copy would go unnoticed
		*cached = sharedValue{s, a.Tree, c.store.SharedEpoch, p, group, writing}
	}
	return p
}

// copyOfDefault is what a worker reads of a shared variable that has not been written. The default itself
// belongs to every world, so no hook may get hold of its slices and maps.
func (w *worker) copyOfDefault(v *layout.Variable) unsafe.Pointer {
	if w.defaults[v] == nil {
		if w.defaults == nil {
			w.defaults = map[*layout.Variable]unsafe.Pointer{}
		}
		w.defaults[v] = value.Copy(v.ValueAt(v.Initial)).Addr().UnsafePointer()
	}
	return w.defaults[v]
}

// withHostsDefault returns the slot that supplies a shared variable's default. In a graft, that is the slot of
// the agent's own tree, if it declares the variable too.
func (c *Context) withHostsDefault(s *layout.Slot) *layout.Slot {
	if s.Top && c.instanceID != c.agent.Instance {
		return cmp.Or(c.agent.Tree.Top.Find(s.Variable), s)
	}
	return s
}

// A sharedValue caches where a group's or the world's value is, from one agent to the next.
type sharedValue struct {
	slot      *layout.Slot
	host      *layout.Tree // the agent's own tree, which may supply the default
	epoch     uint64
	value     unsafe.Pointer
	group     uint32
	isWritten bool // whether the address may be used for writing too
}
