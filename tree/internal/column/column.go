// Package column reads components straight from donburi's storage. That gives what Entry.Component
// gives, without its two calls through an interface. It also finds entries without writing to them.
//
// It relies on unexported fields of donburi. Invariant: they are read only after [Of] has shown by
// reflection that they have the types assumed here.
package column

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/yohamta/donburi"
)

// Columns are the components of one world, now and as it changes.
type Columns struct {
	byType  *[]*[][]unsafe.Pointer // indexed by component type id, then archetype, then row
	entries *[]*donburi.Entry      // by id
}

// An entry is laid out like a donburi.Entry.
type entry struct {
	world  unsafe.Pointer
	id     uint32
	entity donburi.Entity
	at     *Location
}

// A Location says where an entity is in each of its columns.
type Location struct{ archetype, row int }

// Row returns the entity's place in its archetype.
func (at *Location) Row() int { return at.row }

// LocationOf returns an entry's Location. donburi keeps one for each entity id, and changes it in place.
func LocationOf(e *donburi.Entry) *Location { return (*entry)(unsafe.Pointer(e)).at }

// Of returns the columns of a world.
func Of(world donburi.World) (Columns, error) {
	components := reflect.ValueOf(world.StorageAccessor().Components)
	byType, entries := fieldOf(components, "storages"), entriesOf(reflect.ValueOf(world), components, 5)
	if !byType.IsValid() || !entries.CanAddr() || entries.Type() != reflect.TypeFor[[]*donburi.Entry]() || !hasExpectedLayout(byType.Type()) {
		return Columns{}, errors.New("this version of donburi keeps its components in a way that kaiware does not know; use one from v1.15.4 to v1.15.8")
	}
	return Columns{(*[]*[][]unsafe.Pointer)(byType.Addr().UnsafePointer()), (*[]*donburi.Entry)(entries.Addr().UnsafePointer())}, nil
}

// entriesOf finds donburi's slice of entries in the world whose storage is components. A game may have wrapped
// that world in structs, which it searches up to depth levels deep. It returns the zero Value if it finds none.
func entriesOf(world, components reflect.Value, depth int) reflect.Value {
	if own := fieldOf(world, "components"); own.Kind() == reflect.Pointer && own.UnsafePointer() == components.UnsafePointer() {
		return fieldOf(world, "entries")
	}
	wrapper := indirect(world)
	for i := 0; depth > 0 && wrapper.Kind() == reflect.Struct && i < wrapper.NumField(); i++ {
		if entries := entriesOf(wrapper.Field(i), components, depth-1); entries.IsValid() {
			return entries
		}
	}
	return reflect.Value{}
}

// indirect follows pointers and interfaces from v to the value that they lead to.
func indirect(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}

// fieldOf returns a field of the struct that v is or leads to, or the zero Value.
func fieldOf(v reflect.Value, name string) reflect.Value {
	if v = indirect(v); v.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	if field, ok := v.Type().FieldByName(name); ok && len(field.Index) == 1 {
		return v.Field(field.Index[0])
	}
	return reflect.Value{}
}

// hasExpectedLayout reports whether donburi's storage and entries are laid out as this package assumes.
func hasExpectedLayout(byType reflect.Type) bool {
	has := func(pointer reflect.Type, name string, offset uintptr, kind reflect.Kind) (reflect.Type, bool) {
		if pointer.Kind() != reflect.Pointer || pointer.Elem().Kind() != reflect.Struct {
			return pointer, false
		}
		field, ok := pointer.Elem().FieldByName(name)
		if !ok {
			return pointer, false
		}
		return field.Type, field.Offset == offset && field.Type.Kind() == kind
	}
	rows, hasRows := has(byType.Elem(), "storages", 0, reflect.Slice)
	_, hasEntity := has(reflect.TypeFor[*donburi.Entry](), "entity", unsafe.Offsetof(entry{}.entity), reflect.Uint64)
	at, hasLocation := has(reflect.TypeFor[*donburi.Entry](), "loc", unsafe.Offsetof(entry{}.at), reflect.Pointer)
	_, hasArchetype := has(at, "Archetype", 0, reflect.Int)
	_, hasRow := has(at, "Component", unsafe.Offsetof(Location{}.row), reflect.Int)
	return hasRows && rows == reflect.TypeFor[[][]unsafe.Pointer]() && hasEntity && hasLocation && hasArchetype && hasRow
}

// Get returns an entity's component with the id of a type. Like Entry.Component, it panics if there is none.
func (c Columns) Get(at *Location, typeID int) unsafe.Pointer {
	return (*(*c.byType)[typeID])[at.archetype][at.row]
}

// Find is Get, but returns nil if the entity lacks the component. Some entity must have had that type.
func (c Columns) Find(at *Location, typeID int) unsafe.Pointer {
	if columns := *(*c.byType)[typeID]; at.archetype < len(columns) && at.row < len(columns[at.archetype]) {
		return columns[at.archetype][at.row]
	}
	return nil
}

// Rows returns the components of one type in an archetype. The archetype must have that type, and at least one
// entity.
func (c Columns) Rows(typeID, archetype int) []unsafe.Pointer {
	return (*(*c.byType)[typeID])[archetype]
}

// Entry returns the entry of a live entity, for goroutines that only read the world. They cannot use
// World.Entry, which writes to the entry. If a World.Entry call for a stale entity has overwritten the entry,
// it returns a corrected copy.
func (c Columns) Entry(entity donburi.Entity) *donburi.Entry {
	found := (*c.entries)[entity.Id()]
	if found.Entity() != entity {
		mended := *found
		(*entry)(unsafe.Pointer(&mended)).entity = entity
		return &mended
	}
	return found
}

// HasIssued reports whether the world is known to have had an entity, or a later one with its id.
func (c Columns) HasIssued(entity donburi.Entity) bool {
	const flagBits = 0x7f << 25 // which donburi never sets
	if int(entity.Id()) >= len(*c.entries) || (*c.entries)[entity.Id()] == nil {
		return false
	}
	latest := (*c.entries)[entity.Id()].Entity()
	return latest&flagBits == 0 && latest.Version() >= entity.Version()
}
