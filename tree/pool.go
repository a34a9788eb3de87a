package tree

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A Pool has places that agents take turns at: attack tokens, cover, seats. Each key, such as a target or a
// spot, has its own places in each world. Agents take them with [Claim], [TryClaim] and [ClaimAny]. Like a
// [Var], a pool is known by its name and type.
//
// A paused agent that waits keeps its turn, but is passed over. A paused holder keeps its place.
type Pool[K comparable] struct{ p *layout.Pool }

// NewPool returns a pool in which each key has the given number of places, unless [Pool.SetPlaces] sets
// another. A negative number is an error from [Compile].
func NewPool[K comparable](name string, places int) Pool[K] {
	p := &layout.Pool{Signature: layout.Signature{Name: name, Type: reflect.TypeFor[K]()}, Places: places}
	p.ID, p.NewKeys, p.HasEntityKeys = p.Identity(), store.NewKeys[K], p.Type == reflect.TypeFor[donburi.Entity]()
	persist.NotePool(p)
	return Pool[K]{p}
}

// Name returns the pool's name.
func (p Pool[K]) Name() string {
	if p.p == nil {
		return ""
	}
	return p.p.Name
}

// SetPlaces gives one key its own number of places. in is any handle in the world, such as the system's
// Everyone. Waiting agents take new places at once, and if there are now too many holders, they keep their
// places until they are done.
//
// The number lasts, and is saved, until it is set back to the pool's, or an entity in the key is removed. With
// Config.Workers, a hook's call takes effect at the end of the frame. It is an error for places to be negative.
func (p Pool[K]) SetPlaces(in Target, key K, places int) error {
	r, origin := worldOf(in)
	switch {
	case p.p == nil || r == nil || r.closed:
		return fmt.Errorf("tree: SetPlaces needs a pool from NewPool, and an open system: %w", ErrNoAgent)
	case places < 0 || !equalsItself(key):
		return fmt.Errorf("tree: pool %q: cannot give the key %v %d places", p.p.Name, key, places)
	}
	set := func(donburi.World) { r.setPlaces(p.p, unsafe.Pointer(&key), places) }
	if w := r.callingWorker(origin); w != nil {
		w.add(effect{apply: applyChange, argument: set})
	} else {
		set(nil)
	}
	return nil
}

// equalsItself is false for a key with a NaN in it, which no map could find again.
func equalsItself[K comparable](key K) bool { return key == key } //nolint:gocritic // see above

// isGone reports whether a key is an entity that is not alive, such as donburi.Null.
func (p Pool[K]) isGone(r *Runner, key K) bool {
	return p.p.HasEntityKeys && !r.isAlive(*(*donburi.Entity)(unsafe.Pointer(&key))) // invariant: then K is that type
}

// worldOf returns the runner of a target, which may be nil, and the origin of its handle.
func worldOf(target Target) (*Runner, origin) {
	h, w, _ := splitTarget(target)
	return cmp.Or(h.runner, w.runner), h.origin | w.origin
}

// queueOf returns the queue of a key, or nil if there is none: see store.ClaimTable.Find.
func (p Pool[K]) queueOf(r *Runner, key K) *store.ClaimQueue {
	if p.p == nil || r == nil {
		return nil
	}
	return store.FindKey(&r.claims.ClaimTable, p.p, key)
}

// Places returns how many places a key has. in is any handle in the world. With Config.Workers, a hook gets the
// state at the start of the frame, here and from IsFree, Holders and Waiters.
func (p Pool[K]) Places(in Target, key K) int {
	if p.p == nil {
		return 0
	}
	r, _ := worldOf(in)
	return p.queueOf(r, key).PlacesIn(p.p)
}

// IsFree reports whether a key has a place that nobody holds.
func (p Pool[K]) IsFree(in Target, key K) bool {
	r, _ := worldOf(in)
	return p.p != nil && p.queueOf(r, key).HasRoomIn(p.p)
}

// Holders returns the agents that hold a place of a key, in the order in which they asked.
func (p Pool[K]) Holders(in Target, key K) []donburi.Entity {
	r, _ := worldOf(in)
	return p.queueOf(r, key).HolderEntities()
}

// Waiters returns the agents that wait for a place of a key, in the order in which they asked.
func (p Pool[K]) Waiters(in Target, key K) []donburi.Entity {
	r, _ := worldOf(in)
	return p.queueOf(r, key).WaiterEntities()
}

// A ClaimStatus is what a [Snapshot] shows as the data of a node that claims a place.
type ClaimStatus struct {
	Pool    string
	Key     any
	Holding bool // or else it is waiting
}
