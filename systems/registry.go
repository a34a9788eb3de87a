package systems

import (
	"errors"
	"runtime"
	"sync"
	"weak"

	"github.com/yohamta/donburi"
)

// registry finds a world's system, and keeps neither alive. A world keeps its system alive, through its
// OnRemove callback.
var registry = struct {
	sync.Mutex
	systems map[donburi.WorldId]weak.Pointer[BehaviorSystem]
}{systems: map[donburi.WorldId]weak.Pointer[BehaviorSystem]{}}

// From returns the system of a world, or nil if it has none that is open.
func From(world donburi.World) *BehaviorSystem {
	if world == nil {
		return nil
	}
	registry.Lock()
	defer registry.Unlock()
	return registry.systems[world.Id()].Value()
}

// register makes s the system of its world, and returns how to undo that.
func register(s *BehaviorSystem) (unregister func(), err error) {
	id, entry := s.world.Id(), weak.Make(s)
	registry.Lock()
	defer registry.Unlock()
	if registry.systems[id].Value() != nil {
		return nil, errors.New("systems: this world already has a BehaviorSystem; get it with From, or Close it first")
	}
	registry.systems[id] = entry

	drop := func(id donburi.WorldId) {
		registry.Lock()
		defer registry.Unlock()
		if registry.systems[id] == entry {
			delete(registry.systems, id)
		}
	}
	runtime.AddCleanup(s, drop, id)

	// A callback cannot be taken back, so it lets go of the system instead.
	open := s
	s.world.OnRemove(func(_ donburi.World, e donburi.Entity) {
		if open != nil {
			open.runner.Remove(e)
		}
	})
	return func() { open = nil; drop(id) }, nil
}
