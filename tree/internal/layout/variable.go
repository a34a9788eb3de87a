package layout

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// MaxDataSize is the limit, in bytes, on each of these: a node's runtime data, a payload, a shared variable,
// and all of an agent's own variables together.
const MaxDataSize = 16 << 10

// A Sharing says who shares one value of a variable.
type Sharing uint8

// The kinds of sharing.
const (
	PerAgent Sharing = iota
	PerGroup
	PerWorld
	EventStamp // like PerAgent, for the hidden variable that holds an event's last arrival
)

// IsShared reports whether several agents see one value.
func (s Sharing) IsShared() bool { return s == PerGroup || s == PerWorld }

// A Variable is a Var with its type erased.
type Variable struct {
	Signature
	ID               Identity
	Initial          unsafe.Pointer // points to the default
	Zero             unsafe.Pointer // points to the zero value
	DefaultNeedsCopy bool           // whether the default has slices or maps to copy
	Class            alloc.Class    // of a block that holds it alone

	Assign  func(to, from unsafe.Pointer)
	Unshare func(unsafe.Pointer) // gives a value slices and maps of its own

	Change func(change any, p unsafe.Pointer) // applies the func(T) T of an Update to a value
}

// ErrZeroVar is the error for a variable that no constructor has made.
var ErrZeroVar = errors.New("a variable is the zero Var; make it with NewVar")

// Check returns an error if the variable is nil or too large.
func (v *Variable) Check() error {
	switch {
	case v == nil:
		return ErrZeroVar
	case v.Type.Size() > MaxDataSize:
		return fmt.Errorf("variable %q takes %d bytes and the limit is %d; keep the bulk in a slice", v.Name, v.Type.Size(), MaxDataSize)
	}
	return nil
}

// ValueAt returns the variable's value at p. Invariant: p points to a value of v.Type.
func (v *Variable) ValueAt(p unsafe.Pointer) reflect.Value { return value.At(v.Type, p) }

// Bit returns the variable's bit in a 32-bit set of variables. Several variables may share a bit, so such a set
// can give false positives.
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
	Outer    *Variable // in an alias: the caller's variable that Variable stands for
	IsAlias  bool
	Event    *Event
	IsEvent  bool
	Into     bool // whether Event sets Variable
}

// GroupOf returns the group under which a shared variable's value is stored for the members of a group. A
// world's variable is stored under group 0.
func (v *Variable) GroupOf(group uint32) uint32 {
	if v.Sharing == PerWorld {
		return 0
	}
	return group
}
