package store

import (
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A WorldPool is one pool's state in one world. It has a queue for each key that has had claims lately, or has
// its own number of places.
type WorldPool struct {
	*layout.Pool
	Queues []*ClaimQueue
	keys   poolKeys

	sweepAt int // the number of queues at which the idle ones are dropped

	full [knownLists]fullKeys // of the lists that FirstFree has searched lately
}

// A ClaimQueue is the seats of one key.
type ClaimQueue struct {
	Holders, Waiters seatList
	Places           int
	indexInList      [knownLists]int32 // for each known list, the index of its bit in WorldPool.full plus one; zero for none
	HasOwnPlaces     bool
	wasUsed          bool // since the last sweep

	inlineSeats [4]listedSeat // backs short lists, so that they share the queue's cache lines

	Pool   *WorldPool
	Key    unsafe.Pointer
	paused seatList // the waiters whose agents are paused
	Notes  QueueNotes
}

func (q *ClaimQueue) emptyLists() {
	q.Holders, q.Waiters, q.paused = q.inlineSeats[:0:2], q.inlineSeats[2:2], nil
}

// QueueNotes are scratch fields for two passes in package tree: answering a round's claims, and the search for
// deadlocks. AskedIn and SearchedIn number the pass that wrote the field after them, so nothing needs clearing.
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

// WaiterEntities is HolderEntities for the waiters, paused or not.
func (q *ClaimQueue) WaiterEntities() []donburi.Entity {
	if q == nil {
		return nil
	}
	return entitiesOf(q.Waiters, q.paused)
}

// ClearFullBits must be called after anything that may have given the key a free place.
func (q *ClaimQueue) ClearFullBits() {
	if q.indexInList != [knownLists]int32{} {
		for list := range q.indexInList {
			q.clearFullBit(list)
		}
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
	scratch K // so that a key need not escape

	lists  [knownLists]knownList[K]
	oldest int // the index of the list to replace next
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

// Find returns the queue of a key, or nil if there is none. A key without a queue has no claims, and the pool's
// number of places.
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

// QueueOf is Find, but makes the queue if there is none. A queue without seats is dropped by a later Sweep.
func (t *ClaimTable) QueueOf(p *layout.Pool, key unsafe.Pointer) *ClaimQueue {
	pool := t.poolOf(p)
	q := pool.keys.find(key)
	if q == nil {
		q = pool.keys.add(key)
		q.Pool, pool.Queues = pool, append(pool.Queues, q)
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

// Sweep drops the queues that have been idle since the last sweep; keys in steady use keep theirs. It acts
// every 256 frames, and sooner for a pool that has grown by half.
func (t *ClaimTable) Sweep(frame uint64) {
	for _, p := range t.Pools.Values {
		if frame%256 != 0 && len(p.Queues) < p.sweepAt {
			continue
		}
		p.Queues = slices.DeleteFunc(p.Queues, func(q *ClaimQueue) bool {
			isIdle := !q.wasUsed && !q.HasOwnPlaces && !q.Notes.IsSuspect && len(q.Holders)+len(q.Waiters)+len(q.paused) == 0
			if q.wasUsed = false; isIdle {
				q.ClearFullBits()
				p.keys.remove(q)
			}
			return isIdle
		})
		p.sweepAt = len(p.Queues) + max(len(p.Queues)/2, 1024)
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
