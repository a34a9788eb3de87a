package tree

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A claim lives in the runtime data of its node, so whatever ends or drops that run ends the claim.
// The table here only links the claims of each key, and is made anew from that data whenever a
// restore or a migration has replaced it. Workers only read it.

type claimTable struct {
	pools  identityMap[worldPool]
	claims []*claim // by number, less one
	spare  []*claim
	turns  uint64 // how many claims there have been
}

// A worldPool is the keys of one pool that have claims, or a number of places of their own.
type worldPool struct {
	*pool
	poolKeys
}

// poolKeys is a typedKeys[K]. Invariant: its methods are given only pointers to a K.
type poolKeys interface {
	find(key unsafe.Pointer) *claimQueue
	queueOf(key unsafe.Pointer) *claimQueue // which it makes on first need
	forget(*claimQueue)
	all() []*claimQueue
}

type typedKeys[K comparable] struct {
	queues map[K]*claimQueue
	spare  []*claimQueue
}

func (k *typedKeys[K]) find(key unsafe.Pointer) *claimQueue { return k.queues[*(*K)(key)] }

func (k *typedKeys[K]) queueOf(key unsafe.Pointer) *claimQueue {
	q := k.find(key)
	if q != nil {
		return q
	}
	if last := len(k.spare) - 1; last >= 0 {
		q, k.spare = k.spare[last], k.spare[:last]
	} else {
		q = &claimQueue{keys: k, key: unsafe.Pointer(new(K)), places: usualPlaces}
	}
	*(*K)(q.key), k.queues[*(*K)(key)] = *(*K)(key), q
	return q
}

func (k *typedKeys[K]) forget(q *claimQueue) {
	delete(k.queues, *(*K)(q.key))
	*(*K)(q.key), k.spare = *new(K), append(k.spare, q)
}

func (k *typedKeys[K]) all() []*claimQueue { return slices.Collect(maps.Values(k.queues)) }

// A claimQueue is the claims of one key.
type claimQueue struct {
	keys             poolKeys
	key              unsafe.Pointer
	places           int
	holders, waiters claimList
}

// usualPlaces says that a key has as many as its pool gives.
const usualPlaces = -1

var emptyQueue claimQueue

// placesIn returns the number of places of a key, whose queue may be nil.
func (q *claimQueue) placesIn(p *pool) int {
	if q == nil || q.places == usualPlaces {
		return p.places
	}
	return q.places
}

func (q *claimQueue) hasRoomIn(p *pool) bool {
	return cmp.Or(q, &emptyQueue).holders.len < q.placesIn(p)
}

type claim struct {
	number uint32
	turn   uint64
	pool   *pool
	entity donburi.Entity
	data   alloc.Key // of its node

	queue      *claimQueue
	list       *claimList
	prev, next *claim
}

// A claimList is in the order of turns.
type claimList struct {
	first, last *claim
	len         int
}

func (l *claimList) push(c *claim) {
	c.list, c.prev, c.next = l, l.last, nil
	if l.last == nil {
		l.first = c
	} else {
		l.last.next = c
	}
	l.last = c
	l.len++
}

func (l *claimList) remove(c *claim) {
	if c.prev == nil {
		l.first = c.next
	} else {
		c.prev.next = c.next
	}
	if c.next == nil {
		l.last = c.prev
	} else {
		c.next.prev = c.prev
	}
	l.len--
}

func (l *claimList) entities() (all []donburi.Entity) {
	for c := l.first; c != nil; c = c.next {
		all = append(all, c.entity)
	}
	return all
}

func (t *claimTable) queueOf(p *pool, key unsafe.Pointer) *claimQueue {
	keys := t.pools.get(p.id)
	if keys == nil {
		keys = &worldPool{p, p.newKeys()}
		t.pools.add(p.id, keys)
	}
	return keys.queueOf(key)
}

// A claimant is a running node that claims a place.
type claimant struct {
	entity donburi.Entity
	*claiming
	key    alloc.Key
	ticket *ticket // at the start of its data
}

func (c claimant) poolKey() unsafe.Pointer { return unsafe.Add(unsafe.Pointer(c.ticket), c.keyAt) }

func (c claimant) queueIn(t *claimTable) *claimQueue { return t.queueOf(c.pool, c.poolKey()) }

// findQueue is queueIn, but returns nil instead of making one.
func (t *claimTable) findQueue(c claimant) *claimQueue {
	if keys := t.pools.get(c.pool.id); keys != nil {
		return keys.find(c.poolKey())
	}
	return nil
}

func (t *claimTable) remove(c *claim) {
	c.list.remove(c)
	*c, t.spare = claim{number: c.number}, append(t.spare, c)
}

// enter puts a claim in the table, as a holder or last among the waiters.
func (t *claimTable) enter(who claimant, q *claimQueue, holds bool) {
	if len(t.spare) == 0 {
		t.claims = append(t.claims, &claim{number: uint32(len(t.claims) + 1)})
		t.spare = append(t.spare, t.claims[len(t.claims)-1])
	}
	c := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	c.turn, c.pool, c.entity, c.data, c.queue = who.ticket.turn, who.pool, who.entity, who.key, q
	if who.ticket.claim = c.number; holds {
		who.ticket.state = claimHeld
		q.holders.push(c)
	} else {
		who.ticket.state = claimWaiting
		q.waiters.push(c)
	}
}
