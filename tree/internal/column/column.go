// Package column reads an entity's component straight from donburi's storage. That
// gives what Entry.Component gives, without its two calls through an interface. It also
// finds entries without writing to them.
//
// It relies on unexported fields of donburi. Invariant: they are read only after
// reflection has shown that they have the types assumed here.
package column

import (
	"reflect"
	"unsafe"

	"github.com/yohamta/donburi"
)

// A Column is one world's components of one type, by archetype and then by row.
type Column [][]unsafe.Pointer

// A location says where an entity is in each of its columns.
type location struct{ archetype, row int }

var locationOffset, hasLocation = findLocation()

// findLocation returns where an Entry keeps the pointer to its location.
func findLocation() (offset uintptr, ok bool) {
	field, ok := reflect.TypeFor[donburi.Entry]().FieldByName("loc")
	if !ok || field.Type.Kind() != reflect.Pointer || field.Type.Elem().Kind() != reflect.Struct {
		return 0, false
	}
	isIntAt := func(name string, offset uintptr) bool {
		part, ok := field.Type.Elem().FieldByName(name)
		return ok && part.Type.Kind() == reflect.Int && part.Offset == offset
	}
	return field.Offset, isIntAt("Archetype", 0) && isIntAt("Component", unsafe.Offsetof(location{}.row))
}

// Of returns a world's column for a type, which stays valid as the world changes. It
// returns nil if this version of donburi stores its components in some other way.
func Of(world donburi.World, t donburi.IComponentType) *Column {
	field := reflect.ValueOf(world.StorageAccessor().Components.Storage(t)).Elem().FieldByName("storages")
	if !hasLocation || !field.IsValid() || field.Type() != reflect.TypeFor[[][]unsafe.Pointer]() {
		return nil
	}
	return (*Column)(field.Addr().UnsafePointer())
}

// Get returns the component of an entry, or nil if it finds none.
func (c *Column) Get(entry *donburi.Entry) unsafe.Pointer {
	at, archetypes := *(**location)(unsafe.Add(unsafe.Pointer(entry), locationOffset)), *c
	if uint(at.archetype) < uint(len(archetypes)) {
		if rows := archetypes[at.archetype]; uint(at.row) < uint(len(rows)) {
			return rows[at.row]
		}
	}
	return nil
}
