package store

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// An instance's variables lie in one block, which is made by the first write, or the first
// read of a default that has slices or maps. Until then, reads give the defaults.
//
// A variable that has been written keeps its value when its agent gets another tree or is
// restored. Any other takes the default that it then finds.

// Locate returns the address of the value of a slot that is not shared. Unless it is for
// writing, that may be the default itself.
func (st *Store) Locate(a *Agent, in Instance, s *layout.Slot, writing bool) (unsafe.Pointer, error) {
	if !writing && !s.DefaultNeedsCopy {
		return st.Peek(a, in, s), nil
	}
	block, err := st.makeVariables(a, in)
	if err != nil {
		return nil, err
	}
	return s.In(block, writing), nil
}

// Peek returns the address of a slot's value, only for reading. It allocates nothing, so the value may share
// slices and maps with the default.
func (st *Store) Peek(a *Agent, in Instance, s *layout.Slot) unsafe.Pointer {
	if !s.IsOwn {
		return st.PeekShared(s.Variable, a.Group)
	}
	if block := st.VariablesOf(a, in); block != nil {
		return unsafe.Add(block, s.Offset)
	}
	return s.Initial
}

// makeVariables is VariablesOf, but makes the block if there is none.
func (st *Store) makeVariables(a *Agent, in Instance) (unsafe.Pointer, error) {
	if block := st.VariablesOf(a, in); block != nil {
		return block, nil
	}
	block, err := st.allocate(in.Tree.VariablesClass, in.Key(VariablesKey))
	if err == nil {
		ResetVariables(in.Tree, block)
		a.Variables = 0
	}
	return block, err
}

// MakeOwnVariables makes the block of an agent's variables, if it has none.
func (st *Store) MakeOwnVariables(a *Agent) error {
	_, err := st.makeVariables(a, a.Own())
	return err
}

// VariablesOf returns the address of the variables of an agent's instance, or nil.
func (st *Store) VariablesOf(a *Agent, in Instance) unsafe.Pointer {
	if in.ID != a.Instance {
		return st.Find(in.Key(VariablesKey))
	}
	if a.Variables == 0 {
		a.Variables = max(st.Heap.Find(in.Key(VariablesKey)), NoVariables)
	}
	if a.Variables == NoVariables {
		return nil
	}
	return st.Heap.Pointer(a.Variables)
}

// ResetVariables fills a block of variables with their defaults.
func ResetVariables(t *layout.Tree, block unsafe.Pointer) {
	for _, s := range t.Own {
		s.Reset(unsafe.Add(block, s.Offset))
	}
}

// FindSlot returns the slot of v at the top of an agent's tree or, failing that,
// of a running graft.
func (st *Store) FindSlot(a *Agent, v *layout.Variable) (Instance, *layout.Slot) {
	for in := range st.InstancesOf(a) {
		if s := in.Tree.TopSlot(v); s != nil {
			return in, s
		}
	}
	return Instance{}, nil
}

// A CarriedValue is a value on its way to a slot of another tree.
type CarriedValue struct {
	slot  *layout.Slot
	value reflect.Value
}

// WrittenVariables returns copies of an instance's written variables, for the ones that the tree to declares
// too.
func (st *Store) WrittenVariables(from Instance, to *layout.Tree) (values []CarriedValue) {
	block := st.Find(from.Key(VariablesKey))
	if block == nil || to == nil {
		return nil
	}
	for _, s := range from.Tree.Own {
		if next := to.OwnSlot(s.FullName, s.Sharing == layout.EventStamp); next != nil && next.ID == s.ID && s.IsWritten(block) {
			values = append(values, CarriedValue{next, value.Clone(s.ValueAt(unsafe.Add(block, s.Offset)))})
		}
	}
	return values
}

// PutVariables writes carried values to an agent's variables. It skips any variable that has been written
// meanwhile.
func (st *Store) PutVariables(a *Agent, values []CarriedValue) error {
	if len(values) == 0 {
		return nil
	}
	block, err := st.makeVariables(a, a.Own())
	if err != nil {
		return err
	}
	for _, v := range values {
		if !v.slot.IsWritten(block) {
			v.slot.ValueAt(unsafe.Add(block, v.slot.Offset)).Set(v.value)
			v.slot.Written.Set(block)
		}
	}
	return nil
}
