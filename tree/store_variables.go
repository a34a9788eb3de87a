package tree

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// An instance's variables lie in one block, which is made by the first write, or the first
// read of a default that has slices or maps. Until then, reads give the defaults.
//
// A variable that has been written keeps its value when its agent gets another tree or is
// restored. Any other takes the default that it then finds.

// locate returns the address of the value of a slot that is not shared. Unless it is for
// writing, that may be the default itself.
func (st *store) locate(a *agent, in instance, s *slot, writing bool) (unsafe.Pointer, error) {
	if !writing && !s.deep {
		return st.peek(a, in, s), nil
	}
	block, err := st.makeVariables(a, in)
	if err != nil {
		return nil, err
	}
	if writing {
		s.written.set(block)
	}
	return unsafe.Add(block, s.offset), nil
}

// peek is locate for a look that changes nothing, and so may share memory with the default.
func (st *store) peek(a *agent, in instance, s *slot) unsafe.Pointer {
	if !s.isOwn {
		return st.peekShared(s.variable, a.group)
	}
	if block := st.variablesOf(a, in); block != nil {
		return unsafe.Add(block, s.offset)
	}
	return s.initial
}

// makeVariables is variablesOf, but makes the block if there is none.
func (st *store) makeVariables(a *agent, in instance) (unsafe.Pointer, error) {
	if block := st.variablesOf(a, in); block != nil {
		return block, nil
	}
	block, err := st.allocate(in.tree.variablesClass, in.key(variablesKey))
	if err == nil {
		in.tree.resetVariables(block)
		a.variables = 0
	}
	return block, err
}

// Invariant, in these two: block is the variables of the flag's tree.
func (f writtenFlag) set(block unsafe.Pointer) { *(*uint8)(unsafe.Add(block, f.offset)) |= f.mask }
func (f writtenFlag) isSet(block unsafe.Pointer) bool {
	return *(*uint8)(unsafe.Add(block, f.offset))&f.mask != 0
}

// isWritten reports whether a slot has been assigned to, or has had a slice or map changed in
// place. The block may be nil.
func (s *slot) isWritten(block unsafe.Pointer) bool {
	return block != nil && (s.written.isSet(block) || (s.deep || s.written.mask == 0) && s.hasChanged(unsafe.Add(block, s.offset)))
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

// A carriedValue is a value on its way to a slot of another tree.
type carriedValue struct {
	slot  *slot
	value reflect.Value
}

// writtenVariables returns copies of an instance's written variables that a tree has too.
func (st *store) writtenVariables(from instance, to *Tree) (values []carriedValue) {
	block := st.find(from.key(variablesKey))
	if block == nil || to == nil {
		return nil
	}
	for _, s := range from.tree.own {
		if next := to.ownSlot(s.fullName, s.sharing == eventStamp); next != nil && next.id == s.id && s.isWritten(block) {
			values = append(values, carriedValue{next, value.Clone(s.valueAt(unsafe.Add(block, s.offset)))})
		}
	}
	return values
}

// putVariables writes carried values, but for any that has been written meanwhile.
func (st *store) putVariables(a *agent, values []carriedValue) error {
	if len(values) == 0 {
		return nil
	}
	block, err := st.makeVariables(a, a.own())
	if err != nil {
		return err
	}
	for _, v := range values {
		if !v.slot.isWritten(block) {
			v.slot.valueAt(unsafe.Add(block, v.slot.offset)).Set(v.value)
			v.slot.written.set(block)
		}
	}
	return nil
}
