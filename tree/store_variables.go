package tree

// An instance's variables lie in one block, and each shared value in a block of
// its own. A block is made by the first write; until then reads give the default.

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

var errZeroVar = errors.New("a variable is the zero Var; make it with NewVar")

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

// undeclared explains that t, which may be nil, does not have v.
func (t *Tree) undeclared(v *variable) error {
	if t != nil && t.top != nil {
		for _, s := range t.top.slots {
			if s.name == v.name && s.id != v.id && s.sharing != eventStamp {
				return fmt.Errorf("the tree's variable %q is %v, not %v", v.name, s.variable, v)
			}
		}
	}
	return fmt.Errorf("the tree does not declare the %v variable %q; pass it to Compile, or to the node's Uses", v.typ, v.name)
}

// locate returns the address of a slot's value, which may be the default itself
// unless it is for writing.
func (c *Context) locate(s *slot, writing bool) unsafe.Pointer {
	r, a, in := c.runner, c.agent, c.instance
	if s.top && in.id != a.instance { // a graft shares what its host declares too
		if host := a.tree.top.find(s.variable); host != nil {
			s, in = host, a.own()
		}
	}
	cached := in.id == a.instance && !s.sharing.isShared()
	if cached && c.variables == 0 {
		c.variables = r.heap.Find(in.key(variablesKey))
	}
	if cached && c.variables != 0 {
		return unsafe.Add(r.heap.Pointer(c.variables), s.offset)
	}
	p, err := r.locate(in, a.group, s, writing || s.deep)
	if err != nil {
		c.Fail(err)
	}
	return p
}

// locate returns the address of a slot's value for an instance in a group. If it
// has no block, it makes one if so told, and otherwise returns the default.
func (r *Runner) locate(in instance, group uint32, s *slot, create bool) (unsafe.Pointer, error) {
	if s.sharing.isShared() {
		return r.locateShared(s.variable, group, create)
	}
	block := r.find(in.key(variablesKey))
	if block == nil {
		if !create {
			return s.initial, nil
		}
		var err error
		if block, err = r.allocate(in.tree.variablesClass, in.key(variablesKey)); err != nil {
			return nil, err
		}
		for _, s := range in.tree.own {
			s.reset(unsafe.Add(block, s.offset))
		}
	}
	return unsafe.Add(block, s.offset), nil
}

// A sharedVariable is a runner's record of a group or world variable. It has an
// instance id of its own, under which each group's value goes by the group.
type sharedVariable struct {
	*variable
	instance uint32
	groups   map[uint32]bool // those that have a value; a world's is group 0
}

func (s *sharedVariable) key(group uint32) alloc.Key {
	return alloc.Key{Instance: s.instance, Node: group}
}

func (r *Runner) locateShared(v *variable, group uint32, create bool) (unsafe.Pointer, error) {
	if v.sharing == perWorld {
		group = 0
	}
	shared := r.shared[v.id]
	if shared != nil {
		if p := r.find(shared.key(group)); p != nil {
			return p, nil
		}
	}
	if !create {
		return v.initial, nil
	}
	if shared == nil {
		shared = &sharedVariable{v, r.newInstance(), map[uint32]bool{}}
		r.shared[v.id] = shared
	}
	p, err := r.allocate(v.class, shared.key(group))
	if err == nil {
		shared.groups[group] = true
		v.reset(p)
	}
	return p, err
}

// carryVariables moves an agent's variables to the tree that it is about to run.
// One that still has its old default takes the new one.
func (r *Runner) carryVariables(a *agent, to *Tree) {
	type key struct {
		fullName string
		id       identity
	}
	var kept map[key]reflect.Value
	if block := r.find(a.own().key(variablesKey)); block != nil && to != nil {
		kept = map[key]reflect.Value{}
		for _, s := range a.tree.own {
			if value := s.valueAt(unsafe.Add(block, s.offset)); !s.isDefault(value) {
				clone := reflect.New(s.typ).Elem()
				clone.Set(value)
				kept[key{s.fullName, s.id}] = clone
			}
		}
	}
	r.wipe(a.own())
	if len(kept) == 0 {
		return
	}
	for _, s := range to.own {
		if value, ok := kept[key{s.fullName, s.id}]; ok {
			p, err := r.locate(instance{to, a.instance}, a.group, s, true)
			if err != nil {
				r.report(&AgentError{Entity: a.entity, Err: fmt.Errorf("keeping its variables: %w", err)})
				return
			}
			s.valueAt(p).Set(value)
		}
	}
}
