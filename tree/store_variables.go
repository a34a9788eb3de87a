package tree

import (
	"reflect"
	"unsafe"
)

// An instance's variables lie in one block, which is made by the first write.
// Until then, reads give the defaults.

// locate returns the address of a slot's value for an instance of an agent. If it
// has no block, it makes one if so told, and otherwise returns the default.
func (st *store) locate(a *agent, in instance, s *slot, create bool) (unsafe.Pointer, error) {
	if s.sharing.isShared() {
		return st.locateShared(s.variable, a.group, create)
	}
	block := st.variablesOf(a, in)
	if block == nil {
		if !create {
			return s.initial, nil
		}
		var err error
		if block, err = st.allocate(in.tree.variablesClass, in.key(variablesKey)); err != nil {
			return nil, err
		}
		in.tree.resetVariables(block)
		a.variables = 0
	}
	return unsafe.Add(block, s.offset), nil
}

// variablesOf returns the address of the variables of an agent's instance, or nil.
func (st *store) variablesOf(a *agent, in instance) unsafe.Pointer {
	if in.id != a.instance {
		return st.find(in.key(variablesKey))
	}
	if a.variables == 0 {
		a.variables = max(st.heap.Find(in.key(variablesKey)), noVariables)
	}
	if a.variables == noVariables {
		return nil
	}
	return st.heap.Pointer(a.variables)
}

// resetVariables fills a block of variables with their defaults.
func (t *Tree) resetVariables(block unsafe.Pointer) {
	for _, s := range t.own {
		s.reset(unsafe.Add(block, s.offset))
	}
}

// findSlot returns the slot of v at the top of an agent's tree or, failing that,
// of a running graft.
func (st *store) findSlot(a *agent, v *variable) (instance, *slot) {
	for in := range st.instancesOf(a) {
		if s := in.tree.topSlot(v); s != nil {
			return in, s
		}
	}
	return instance{}, nil
}

// keptValue returns the address of the value that a slot takes along to another
// tree, or nil if the slot is to have that tree's default.
func (st *store) keptValue(in instance, s *slot) unsafe.Pointer {
	block := st.find(in.key(variablesKey))
	if block == nil || s.isDefault(s.valueAt(unsafe.Add(block, s.offset))) {
		return nil
	}
	return unsafe.Add(block, s.offset)
}

// carryVariables moves an agent's variables to the tree that it is about to run,
// and frees all else that it kept for the old one.
func (st *store) carryVariables(a *agent, to *Tree) error {
	type key struct {
		fullName string
		id       identity
	}
	var kept map[key]reflect.Value
	if a.tree != nil && to != nil {
		kept = map[key]reflect.Value{}
		for _, s := range a.tree.own {
			if p := st.keptValue(a.own(), s); p != nil {
				clone := reflect.New(s.typ).Elem()
				clone.Set(s.valueAt(p))
				kept[key{s.fullName, s.id}] = clone
			}
		}
	}
	st.freeLasting(a.own())
	a.variables = 0
	if len(kept) == 0 {
		return nil
	}
	for _, s := range to.own {
		if old, ok := kept[key{s.fullName, s.id}]; ok {
			p, err := st.locate(a, instance{to, a.instance}, s, true)
			if err != nil {
				return err
			}
			s.valueAt(p).Set(old)
		}
	}
	return nil
}
