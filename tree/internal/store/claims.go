package store

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Ticket says how a claim stands. The names of its fields are part of the save format.
type Ticket struct {
	state ClaimState
	turn  uint64 // orders all the claims of a world
	Claim uint32 `bt:"-"` // its number in the world's table, or zero
}

// State returns how the claim stands.
func (t *Ticket) State() ClaimState { return t.state }

// SetState changes that.
func (t *Ticket) SetState(s ClaimState) { t.state = s }

// Turn returns the claim's place in the order of all claims.
func (t *Ticket) Turn() uint64 { return t.turn }

// SetTurn changes that.
func (t *Ticket) SetTurn(turn uint64) { t.turn = turn }

// A ClaimState says how a claim stands.
type ClaimState uint8

// These are part of the save format.
const (
	ClaimAsked ClaimState = iota // to be answered at the end of the frame
	ClaimWaiting
	ClaimHeld
	ClaimRefused
)

// A claim lives in the runtime data of its node, so whatever ends or drops that run ends the claim.
// The table here only links the claims of each key, and is made anew from that data whenever a
// restore or a migration has replaced it. Workers only read it.

// A ClaimTable has the claims of one world.
type ClaimTable struct {
	Pools  layout.IdentityMap[WorldPool]
	Claims []*claim // by number, less one
	Spare  []*claim
	Turns  uint64 // how many claims there have been
}

// A WorldPool is the keys of one pool that have claims, or a number of places of their own.
type WorldPool struct {
	*layout.Pool
	PoolKeys
}

// PoolKeys is a TypedKeys[K]. Invariant: its methods are given only pointers to a K.
type PoolKeys interface {
	find(key unsafe.Pointer) *ClaimQueue
	queueOf(key unsafe.Pointer) *ClaimQueue // which it makes on first need
	Forget(*ClaimQueue)
	All() []*ClaimQueue
}

// TypedKeys are the keys of a pool, each with its claims.
type TypedKeys[K comparable] struct {
	Queues map[K]*ClaimQueue
	spare  []*ClaimQueue
}

// NewTypedKeys returns an empty set.
func NewTypedKeys[K comparable]() *TypedKeys[K] { return &TypedKeys[K]{Queues: map[K]*ClaimQueue{}} }

func (k *TypedKeys[K]) find(key unsafe.Pointer) *ClaimQueue { return k.Queues[*(*K)(key)] }

func (k *TypedKeys[K]) queueOf(key unsafe.Pointer) *ClaimQueue {
	q := k.find(key)
	if q != nil {
		return q
	}
	if last := len(k.spare) - 1; last >= 0 {
		q, k.spare = k.spare[last], k.spare[:last]
	} else {
		q = &ClaimQueue{Keys: k, Key: unsafe.Pointer(new(K)), Places: UsualPlaces}
	}
	*(*K)(q.Key), k.Queues[*(*K)(key)] = *(*K)(key), q
	return q
}

// Forget drops a key that has no claims.
func (k *TypedKeys[K]) Forget(q *ClaimQueue) {
	delete(k.Queues, *(*K)(q.Key))
	*(*K)(q.Key), k.spare = *new(K), append(k.spare, q)
}

// All returns the queue of each key, in no order.
func (k *TypedKeys[K]) All() []*ClaimQueue { return slices.Collect(maps.Values(k.Queues)) }

// A ClaimQueue is the claims of one key.
type ClaimQueue struct {
	Keys             PoolKeys
	Key              unsafe.Pointer
	Places           int
	Holders, Waiters ClaimList
}

// UsualPlaces says that a key has as many as its pool gives.
const UsualPlaces = -1

// EmptyQueue stands for a key without claims.
var EmptyQueue ClaimQueue

// PlacesIn returns the number of places of a key, whose queue may be nil.
func (q *ClaimQueue) PlacesIn(p *layout.Pool) int {
	if q == nil || q.Places == UsualPlaces {
		return p.Places
	}
	return q.Places
}

// HasRoomIn reports whether a key, whose queue may be nil, has a free place.
func (q *ClaimQueue) HasRoomIn(p *layout.Pool) bool {
	return cmp.Or(q, &EmptyQueue).Holders.Len < q.PlacesIn(p)
}

type claim struct {
	Number uint32
	Turn   uint64
	Pool   *layout.Pool
	Entity donburi.Entity
	Data   alloc.Key // of its node

	Queue      *ClaimQueue
	list       *ClaimList
	prev, Next *claim
}

// A ClaimList is in the order of turns.
type ClaimList struct {
	First, last *claim
	Len         int
}

// Push adds a claim at the end.
func (l *ClaimList) Push(c *claim) {
	c.list, c.prev, c.Next = l, l.last, nil
	if l.last == nil {
		l.First = c
	} else {
		l.last.Next = c
	}
	l.last = c
	l.Len++
}

// Remove takes a claim out.
func (l *ClaimList) Remove(c *claim) {
	if c.prev == nil {
		l.First = c.Next
	} else {
		c.prev.Next = c.Next
	}
	if c.Next == nil {
		l.last = c.prev
	} else {
		c.Next.prev = c.prev
	}
	l.Len--
}

// Entities returns whose the claims are.
func (l *ClaimList) Entities() (all []donburi.Entity) {
	for c := l.First; c != nil; c = c.Next {
		all = append(all, c.Entity)
	}
	return all
}

// QueueOf returns the queue of a key, which it makes on first need.
func (t *ClaimTable) QueueOf(p *layout.Pool, key unsafe.Pointer) *ClaimQueue {
	keys := t.Pools.Get(p.ID)
	if keys == nil {
		keys = &WorldPool{p, p.NewKeys().(PoolKeys)}
		t.Pools.Add(p.ID, keys)
	}
	return keys.queueOf(key)
}

// A Claimant is a running node that claims a place.
type Claimant struct {
	Entity donburi.Entity
	*layout.Claiming
	Key    alloc.Key
	Ticket *Ticket // at the start of its data
}

// PoolKey returns the address of the key that it claims.
func (c Claimant) PoolKey() unsafe.Pointer { return unsafe.Add(unsafe.Pointer(c.Ticket), c.KeyAt) }

// QueueIn is QueueOf for its key.
func (c Claimant) QueueIn(t *ClaimTable) *ClaimQueue { return t.QueueOf(c.Pool, c.PoolKey()) }

// FindQueue is QueueIn, but returns nil instead of making one.
func (t *ClaimTable) FindQueue(c Claimant) *ClaimQueue {
	if keys := t.Pools.Get(c.Pool.ID); keys != nil {
		return keys.find(c.PoolKey())
	}
	return nil
}

// Remove ends a claim, and passes its place to nobody.
func (t *ClaimTable) Remove(c *claim) {
	c.list.Remove(c)
	*c, t.Spare = claim{Number: c.Number}, append(t.Spare, c)
}

// Enter puts a claim in the table, as a holder or last among the waiters.
func (t *ClaimTable) Enter(who Claimant, q *ClaimQueue, holds bool) {
	if len(t.Spare) == 0 {
		t.Claims = append(t.Claims, &claim{Number: uint32(len(t.Claims) + 1)})
		t.Spare = append(t.Spare, t.Claims[len(t.Claims)-1])
	}
	c := t.Spare[len(t.Spare)-1]
	t.Spare = t.Spare[:len(t.Spare)-1]
	c.Turn, c.Pool, c.Entity, c.Data, c.Queue = who.Ticket.turn, who.Pool, who.Entity, who.Key, q
	if who.Ticket.Claim = c.Number; holds {
		who.Ticket.state = ClaimHeld
		q.Holders.Push(c)
	} else {
		who.Ticket.state = ClaimWaiting
		q.Waiters.Push(c)
	}
}
