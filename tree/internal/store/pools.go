package store

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A WorldPool is the keys of one pool that have had claims lately, or have a number of places of their own.
type WorldPool struct {
	*layout.Pool
	Queues []*ClaimQueue
	keys   poolKeys

	sweepAt int // the number of queues at which the idle ones are dropped

	// full has a bit for each key of the list that FirstFree last searched. If it is set, the key has no free place.
	full []uint64
}

// A ClaimQueue is the seats of one key.
type ClaimQueue struct {
	Holders, Waiters seatList
	Places           int
	placeInList      int32 // see WorldPool.full; plus one
	HasOwnPlaces     bool
	wasUsed          bool // since the last sweep

	room [4]listedSeat // for short lists, so that they share its cache lines

	Pool   *WorldPool
	Key    unsafe.Pointer
	paused seatList // the other waiters
	Notes  QueueNotes
}

func (q *ClaimQueue) emptyLists() { q.Holders, q.Waiters, q.paused = q.room[:0:2], q.room[2:2], nil }

// QueueNotes are what passes over some keys note about each. A number says which pass wrote the fields after it.
type QueueNotes struct {
	AskedIn uint64
	Asks    int

	SearchedIn uint64
	Vertex     int

	IsSuspect bool // of a deadlock
}

// HasRoom reports whether the key has a free place.
func (q *ClaimQueue) HasRoom() bool { return len(q.Holders) < q.Places }

// HolderEntities returns who holds a place, in the order of asking. The queue may be nil.
func (q *ClaimQueue) HolderEntities() []donburi.Entity {
	if q == nil {
		return nil
	}
	return entitiesOf(q.Holders)
}

// WaiterEntities is HolderEntities for those who wait.
func (q *ClaimQueue) WaiterEntities() []donburi.Entity {
	if q == nil {
		return nil
	}
	return entitiesOf(q.Waiters, q.paused)
}

// NoteRoom follows anything that may have given the key a free place.
func (q *ClaimQueue) NoteRoom() {
	if place := int(q.placeInList) - 1; place >= 0 && place/64 < len(q.Pool.full) {
		q.Pool.full[place/64] &^= 1 << (place % 64)
	}
}

// poolKeys is a typedKeys[K]. Invariant: its methods are given only pointers to a K.
type poolKeys interface {
	find(key unsafe.Pointer) *ClaimQueue
	add(key unsafe.Pointer) *ClaimQueue
	remove(*ClaimQueue)
}

type typedKeys[K comparable] struct {
	queues  map[K]*ClaimQueue
	spare   []*ClaimQueue
	scratch K   // so that a key need not escape
	list    []K // a copy of the start of the list that WorldPool.full is about
	places  int // of the pool, when that was made
}

// NewKeys is the NewKeys of a layout.Pool.
func NewKeys[K comparable]() any { return &typedKeys[K]{queues: map[K]*ClaimQueue{}} }

func (k *typedKeys[K]) find(key unsafe.Pointer) *ClaimQueue { return k.queues[*(*K)(key)] }

func (k *typedKeys[K]) add(key unsafe.Pointer) (q *ClaimQueue) {
	if last := len(k.spare) - 1; last >= 0 {
		q, k.spare = k.spare[last], k.spare[:last]
	} else {
		q = &ClaimQueue{Key: unsafe.Pointer(new(K))}
		q.emptyLists()
	}
	*(*K)(q.Key), k.queues[*(*K)(key)] = *(*K)(key), q
	return q
}

func (k *typedKeys[K]) remove(q *ClaimQueue) {
	delete(k.queues, *(*K)(q.Key))
	*(*K)(q.Key), k.spare = *new(K), append(k.spare, q)
}

// Find returns the queue of a key, or nil if it has no claims and the pool's own number of places.
func (t *ClaimTable) Find(p *layout.Pool, key unsafe.Pointer) *ClaimQueue {
	if pool := t.Pools.Get(p.ID); pool != nil {
		return pool.keys.find(key)
	}
	return nil
}

func (t *ClaimTable) poolOf(p *layout.Pool) *WorldPool {
	pool := t.Pools.Get(p.ID)
	if pool == nil {
		pool = &WorldPool{Pool: p, keys: p.NewKeys().(poolKeys)}
		t.Pools.Add(p.ID, pool)
	}
	return pool
}

// QueueOf is Find, but makes the queue if there is none. One without seats lasts until the next Sweep.
func (t *ClaimTable) QueueOf(p *layout.Pool, key unsafe.Pointer) *ClaimQueue {
	pool := t.poolOf(p)
	q := pool.keys.find(key)
	if q == nil {
		q = pool.keys.add(key)
		q.Pool, q.placeInList, pool.Queues = pool, 0, append(pool.Queues, q)
	}
	return q.use(p)
}

func (q *ClaimQueue) use(p *layout.Pool) *ClaimQueue {
	if q.wasUsed = true; !q.HasOwnPlaces {
		q.Places = p.Places
	}
	return q
}

// FindKey is Find for a key with its type.
func FindKey[K comparable](t *ClaimTable, p *layout.Pool, key K) *ClaimQueue {
	if pool := t.Pools.Get(p.ID); pool != nil {
		return pool.keys.(*typedKeys[K]).queues[key]
	}
	return nil
}

// QueueOfKey is QueueOf for a key with its type.
func QueueOfKey[K comparable](t *ClaimTable, p *layout.Pool, key K) *ClaimQueue {
	if q := FindKey(t, p, key); q != nil {
		return q.use(p)
	}
	keys := t.poolOf(p).keys.(*typedKeys[K])
	keys.scratch = key
	return t.QueueOf(p, unsafe.Pointer(&keys.scratch))
}

// Sweep drops the keys that have been idle for a while, so that those in steady use cost no more than a
// search. It does so every few hundred frames, and for a pool that has doubled.
func (t *ClaimTable) Sweep(frame uint64) {
	for _, p := range t.Pools.Values {
		if frame%256 != 0 && len(p.Queues) < p.sweepAt {
			continue
		}
		p.Queues = slices.DeleteFunc(p.Queues, func(q *ClaimQueue) bool {
			isIdle := !q.wasUsed && !q.HasOwnPlaces && !q.Notes.IsSuspect && len(q.Holders)+len(q.Waiters)+len(q.paused) == 0
			if q.wasUsed = false; isIdle {
				q.NoteRoom()
				p.keys.remove(q)
			}
			return isIdle
		})
		p.sweepAt = len(p.Queues) + max(len(p.Queues)/2, 1024)
	}
}

// LongList is the length of a list of keys from which FirstFree remembers which of them are full.
const LongList = 64

// FirstFree returns the index of the first key in a list that has a free place, or -1. It passes over those that
// are not usable. Many agents can search one long list in a time that grows little with its length. It writes to
// the table only if it may.
func FirstFree[K comparable](t *ClaimTable, p *layout.Pool, list []K, isUsable func(K) bool, mayWrite bool) int {
	pool := t.Pools.Get(p.ID)
	if pool == nil {
		return slices.IndexFunc(list, func(key K) bool { return p.Places > 0 && isUsable(key) })
	}
	keys := pool.keys.(*typedKeys[K])
	isLong, i := len(list) >= LongList, 0
	isKnown := isLong && keys.places == p.Places && len(keys.list) <= len(list) && bytes.Equal(bytesOf(keys.list), bytesOf(list[:len(keys.list)]))
	if mayWrite = mayWrite && isLong; mayWrite && !isKnown {
		clear(keys.list)
		keys.list, keys.places, pool.full, isKnown = keys.list[:0], p.Places, pool.full[:0], true
	}
	for ; ; i++ {
		if isKnown {
			i = pool.nextUnknown(i)
		}
		if i >= len(list) {
			return -1
		}
		q := keys.queues[list[i]]
		if q.HasRoomIn(p) && isUsable(list[i]) {
			return i
		}
		if mayWrite && q != nil && !q.HasRoomIn(p) {
			keys.list = append(keys.list, list[min(len(keys.list), i+1):i+1]...)
			pool.noteFull(q, i)
		}
	}
}

// HasRoomIn is HasRoom for a queue that may be nil, or may have been made for another pool of the same name.
func (q *ClaimQueue) HasRoomIn(p *layout.Pool) bool {
	return q == nil && p.Places > 0 || q != nil && len(q.Holders) < q.PlacesIn(p)
}

// PlacesIn returns the number of places of a key, whose queue may be nil.
func (q *ClaimQueue) PlacesIn(p *layout.Pool) int {
	if q == nil || !q.HasOwnPlaces {
		return p.Places
	}
	return q.Places
}

// nextUnknown returns the first place in the list, from one on, that is not known to be full.
func (p *WorldPool) nextUnknown(from int) int {
	for ; from/64 < len(p.full); from += 64 - from%64 {
		if unknown := ^p.full[from/64] >> (from % 64); unknown != 0 {
			return from + bits.TrailingZeros64(unknown)
		}
	}
	return from
}

// noteFull sets the bit of a key. One that is in the list twice has only one bit at a time.
func (p *WorldPool) noteFull(q *ClaimQueue, place int) {
	q.NoteRoom()
	for place/64 >= len(p.full) {
		p.full = append(p.full, 0)
	}
	p.full[place/64] |= 1 << (place % 64)
	q.placeInList = int32(place + 1)
}

func (p *WorldPool) forgetFull() { clear(p.full) }

// bytesOf returns the memory of some keys. Keys with the same bytes are equal, if they equal themselves.
func bytesOf[K comparable](keys []K) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(keys))), len(keys)*int(unsafe.Sizeof(*new(K))))
}
