package layout

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// MaxDataSize is the most bytes of runtime data, of a payload, of a shared variable, and of all of an agent's own.
const MaxDataSize = 16 << 10

// A Sharing says who has a value of a variable.
type Sharing uint8

// Who has a value of its own.
const (
	PerAgent Sharing = iota
	PerGroup
	PerWorld
	EventStamp // like PerAgent, but for when an event last came
)

// IsShared reports whether several agents see one value.
func (s Sharing) IsShared() bool { return s == PerGroup || s == PerWorld }

// A Variable is a Var with its type erased.
type Variable struct {
	Signature
	ID               Identity
	Initial          unsafe.Pointer // to the default, of type typ
	Zero             unsafe.Pointer // to the zero value
	DefaultNeedsCopy bool           // whether the default has slices or maps to copy
	Class            alloc.Class    // of a block that holds it alone

	Assign  func(to, from unsafe.Pointer)
	Unshare func(unsafe.Pointer) // gives a value slices and maps of its own

	Change func(change any, p unsafe.Pointer) // applies the func(T) T of an Update to a value
}

// ErrZeroVar is the error for a variable that no constructor has made.
var ErrZeroVar = errors.New("a variable is the zero Var; make it with NewVar")

// Check says why a variable, which may be nil, cannot be used.
func (v *Variable) Check() error {
	switch {
	case v == nil:
		return ErrZeroVar
	case v.Type.Size() > MaxDataSize:
		return fmt.Errorf("variable %q takes %d bytes and the limit is %d; keep the bulk in a slice", v.Name, v.Type.Size(), MaxDataSize)
	}
	return nil
}

// ValueAt returns the variable's value at p. Invariant: p points to a typ.
func (v *Variable) ValueAt(p unsafe.Pointer) reflect.Value { return value.At(v.Type, p) }

// Bit is the variable's bit in a set that errs on the side of yes.
func (v *Variable) Bit() uint32 { return 1 << (v.ID.Hash % 32) }

// HasChanged reports whether the value at p differs from the default that it was reset to.
func (v *Variable) HasChanged(p unsafe.Pointer) bool {
	return !value.Same(v.ValueAt(p), v.ValueAt(v.Initial))
}

// Reset gives the variable at p its default.
func (v *Variable) Reset(p unsafe.Pointer) {
	v.Assign(p, v.Initial)
	if v.DefaultNeedsCopy {
		value.Unshare(v.ValueAt(p))
	}
}

// A Declaration has a variable, an event or both.
type Declaration struct {
	Variable *Variable
	Outer    *Variable // what variable stands for, in an alias
	IsAlias  bool
	Event    *Event
	IsEvent  bool
	Into     bool // whether event sets variable
}

// GroupOf returns the group whose value of a shared variable the members of a group see.
func (v *Variable) GroupOf(group uint32) uint32 {
	if v.Sharing == PerWorld {
		return 0
	}
	return group
}
