// Package value copies, formats and searches values of types that are known only
// at run time: users' variables, payloads and runtime data.
package value

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// At returns the value at p. Invariant: p points to a typ.
func At(typ reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(typ, p).Elem() }

// Assigner returns a function that copies one value of a type over another. Invariant: it is given only
// pointers to that type.
func Assigner(typ reflect.Type) func(to, from unsafe.Pointer) {
	if class, err := alloc.ClassOf(typ); err != nil || class.HoldsPointers() {
		return func(to, from unsafe.Pointer) { At(typ, to).Set(At(typ, from)) }
	}
	size := typ.Size()
	return func(to, from unsafe.Pointer) {
		copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
	}
}

// Clone returns an addressable copy of v, as an assignment makes it.
func Clone(v reflect.Value) reflect.Value {
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	return clone
}

// Copy returns a copy of v that shares no slice or map with it.
func Copy(v reflect.Value) reflect.Value {
	clone := Clone(v)
	Unshare(clone)
	return clone
}

// CopyIfSmall is Copy, or else Clone if the slices and maps in v have more than 1,000 elements.
func CopyIfSmall(v reflect.Value) reflect.Value {
	if subtractElements(v, 1000) < 0 {
		return Clone(v)
	}
	return Copy(v)
}

// subtractElements returns room less the number of elements in v's arrays, slices and maps. It stops counting
// once the result is negative.
func subtractElements(v reflect.Value, room int) int {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			room = subtractElements(v.Field(i), room)
		}
	case reflect.Array, reflect.Slice, reflect.Map:
		if room -= v.Len(); room < 0 {
			return room
		}
		for _, element := range v.Seq2() {
			room = subtractElements(element, room)
		}
	}
	return room
}

// Unshare replaces the slices and maps within the addressable value v by copies, and reports whether
// there were any. It does not follow pointers.
func Unshare(v reflect.Value) (copied bool) {
	w := rewriter{search: &containers}
	w.rewrite(v, 0, nil)
	return w.copied
}

// MayShare reports whether a value of the type can have a slice or a map that [Unshare] would copy.
func MayShare(typ reflect.Type) bool { return containers.mayFindIn(typ) }

// Unsharer returns [Unshare] for the values of one type. Invariant: it is given only pointers to that type.
func Unsharer(typ reflect.Type) func(unsafe.Pointer) {
	if !MayShare(typ) {
		return func(unsafe.Pointer) {}
	}
	return func(p unsafe.Pointer) { Unshare(At(typ, p)) }
}

// Copier returns a function that gives a T slices and maps of its own. It allocates nothing for a T
// that has none.
func Copier[T any]() func(T) T {
	if !MayShare(reflect.TypeFor[T]()) {
		return func(v T) T { return v }
	}
	return func(v T) T {
		Unshare(reflect.ValueOf(&v).Elem())
		return v
	}
}

// writable returns the addressable v, free of the limits on unexported fields.
// Invariant: this is the same memory with the same type.
func writable(v reflect.Value) reflect.Value { return At(v.Type(), v.Addr().UnsafePointer()) }
