package value

import (
	"reflect"
	"sync"
)

// A Finder finds the parts of type T within other types. The zero Finder is ready,
// and is safe for concurrent use.
type Finder[T any] struct {
	known sync.Map // from reflect.Type to []uintptr
}

// Offsets returns where the Ts lie in a value of a type. It does not look behind
// pointers, or into slices and maps.
func (f *Finder[T]) Offsets(typ reflect.Type) (offsets []uintptr) {
	if known, ok := f.known.Load(typ); ok {
		return known.([]uintptr)
	}
	include := func(part reflect.Type, at uintptr) {
		for _, offset := range f.Offsets(part) {
			offsets = append(offsets, at+offset)
		}
	}
	switch {
	case typ == reflect.TypeFor[T]():
		offsets = []uintptr{0}
	case typ.Kind() == reflect.Struct:
		for i := range typ.NumField() {
			include(typ.Field(i).Type, typ.Field(i).Offset)
		}
	case typ.Kind() == reflect.Array && len(f.Offsets(typ.Elem())) > 0:
		for i := range uintptr(typ.Len()) {
			include(typ.Elem(), i*typ.Elem().Size())
		}
	}
	f.known.Store(typ, offsets)
	return offsets
}
