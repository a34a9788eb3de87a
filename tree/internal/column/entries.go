package column

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"
)

// Entries finds the entries of one world, for goroutines that only read it. World.Entry will
// not do for them, since it writes to the entry that it returns.
type Entries struct {
	world donburi.World
	byID  *[]*donburi.Entry // nil if this version of donburi keeps them in some other way
	lock  sync.Mutex        // for World.Entry, in that case
}

var entityField, hasEntity = reflect.TypeFor[donburi.Entry]().FieldByName("entity")

// EntriesOf returns the entries of a world, now and as it changes.
func EntriesOf(world donburi.World) *Entries {
	entries := &Entries{world: world}
	inner := reflect.Indirect(reflect.ValueOf(world))
	if inner.Kind() != reflect.Struct || !hasEntity || entityField.Type != reflect.TypeFor[donburi.Entity]() {
		return entries
	}
	if field := inner.FieldByName("entries"); field.CanAddr() && field.Type() == reflect.TypeFor[[]*donburi.Entry]() {
		entries.byID = (*[]*donburi.Entry)(field.Addr().UnsafePointer())
	}
	return entries
}

// Get returns the entry of a live entity. If a World.Entry of a stale one has spoiled that, it
// returns a mended copy.
func (e *Entries) Get(entity donburi.Entity) *donburi.Entry {
	if e.byID == nil {
		e.lock.Lock()
		defer e.lock.Unlock()
		return e.world.Entry(entity)
	}
	entry := (*e.byID)[entity.Id()]
	if entry.Entity() != entity {
		mended := *entry
		*(*donburi.Entity)(unsafe.Add(unsafe.Pointer(&mended), entityField.Offset)) = entity
		return &mended
	}
	return entry
}
