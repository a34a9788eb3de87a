package store

import (
	"cmp"
	"container/heap"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A claim lives in the runtime data of its node, so whatever ends or drops that run ends the claim. The table
// here only links the claims of each key, and is rebuilt from that data whenever a restore or a migration has
// replaced it. Workers only read it.

// A Ticket says how a claim stands. The names of its fields are part of the save format.
type Ticket struct {
	state ClaimState
	turn  uint64 // orders all the seats of a world
	Seat  uint32 `bt:"-"` // the number of its seat in the table, or zero
}

// State returns how the claim stands.
func (t *Ticket) State() ClaimState { return t.state }

// Turn returns the claim's place in the order of all claims.
func (t *Ticket) Turn() uint64 { return t.turn }

// Refuse fails a claim that has no seat.
func (t *Ticket) Refuse() { t.state, t.Seat = ClaimRefused, 0 }

// A ClaimState says how a claim stands.
type ClaimState uint8

// These are part of the save format.
const (
	ClaimAsked ClaimState = iota // to be answered at the end of the frame
	ClaimWaiting
	ClaimHeld
	ClaimRefused
)

// A Claimant is a running node that claims a place.
type Claimant struct {
	Agent *Agent
	*layout.Claiming
	Ticket *Ticket // at the start of the node's runtime data
}

// Key returns the address of the key that it claims.
func (c Claimant) Key() unsafe.Pointer { return unsafe.Add(unsafe.Pointer(c.Ticket), c.KeyAt) }

// A Seat is all the claims of one agent on one key. They hold one place together, or wait for one.
type Seat struct {
	Queue        *ClaimQueue // nil while the seat is unused
	Turn         uint64
	Entity       donburi.Entity
	Next         *Seat      // the next seat with the same entity id
	Tickets      []*Ticket  // of its claims
	inlineTicket [1]*Ticket // backs Tickets, so that a seat with one claim allocates nothing

	number uint32
	index  int32 // in its list
	list   listKind
}

// A listKind says in which list of its queue a seat is.
type listKind uint8

const (
	holding listKind = iota
	waiting
	paused
)

// seatsPerChunk keeps the list of chunks short enough to stay in the cache.
const seatsPerChunk = 64

// Holds reports whether the seat has a place.
func (s *Seat) Holds() bool { return s.list == holding }

// A ClaimTable has the claims of one world.
type ClaimTable struct {
	Pools layout.IdentityMap[WorldPool]
	Turns uint64 // how many seats there have been

	seats    []*[seatsPerChunk]Seat // by number, less one
	count    uint32
	spare    []*Seat
	byEntity []*Seat // by entity id: the head of the list that Seat.Next links
}

// SeatsOf returns the head of the list of seats for e's id, or nil. Ids are reused, so check each seat's
// Entity.
func (t *ClaimTable) SeatsOf(e donburi.Entity) *Seat {
	if uint(e.Id()) < uint(len(t.byEntity)) {
		return t.byEntity[e.Id()]
	}
	return nil
}

// SeatIn returns an entity's seat in a queue, or nil if it has none. The queue may be nil.
func (t *ClaimTable) SeatIn(q *ClaimQueue, e donburi.Entity) *Seat {
	s := t.SeatsOf(e)
	for s != nil && (s.Queue != q || s.Entity != e) {
		s = s.Next
	}
	return s
}

// HoldsAny reports whether an entity holds any place.
func (t *ClaimTable) HoldsAny(e donburi.Entity) bool {
	s := t.SeatsOf(e)
	for s != nil && !s.Holds() {
		s = s.Next
	}
	return s != nil
}

// SeatOf returns a ticket's seat. It returns nil if the ticket has none, or the table has been rebuilt since.
func (t *ClaimTable) SeatOf(ticket *Ticket) *Seat {
	if i := ticket.Seat - 1; i < t.count {
		if s := &t.seats[i/seatsPerChunk][i%seatsPerChunk]; s.Queue != nil && s.Turn == ticket.turn {
			return s
		}
	}
	return nil
}

// NewSeat gives an agent a seat without claims, as a holder or as a waiter.
func (t *ClaimTable) NewSeat(a *Agent, q *ClaimQueue, turn uint64, holds bool) (s *Seat) {
	if last := len(t.spare) - 1; last >= 0 {
		s, t.spare = t.spare[last], t.spare[:last]
	} else {
		if t.count%seatsPerChunk == 0 {
			t.seats = append(t.seats, new([seatsPerChunk]Seat))
		}
		s = &t.seats[t.count/seatsPerChunk][t.count%seatsPerChunk]
		t.count++
		s.number, s.Tickets = t.count, s.inlineTicket[:0]
	}
	id := int(a.Entity.Id())
	if id >= len(t.byEntity) {
		t.byEntity = append(t.byEntity, make([]*Seat, id+1-len(t.byEntity))...)
	}
	s.Entity, s.Queue, s.Turn, s.Next, t.byEntity[id] = a.Entity, q, turn, t.byEntity[id], s
	if t.Turns = max(t.Turns, turn); holds {
		s.hold()
	} else {
		s.wait(a.Is(Paused))
	}
	return s
}

// Add adds a claim to the seat, and fills in the claim's ticket.
func (s *Seat) Add(who Claimant) {
	s.Tickets = append(s.Tickets, who.Ticket)
	if *who.Ticket = (Ticket{ClaimWaiting, s.Turn, s.number}); s.Holds() {
		who.Ticket.state = ClaimHeld
	}
}

// Drop ends one of the seat's claims, and reports whether that was the last.
func (s *Seat) Drop(ticket *Ticket) bool {
	if i, last := slices.Index(s.Tickets, ticket), len(s.Tickets)-1; i >= 0 {
		s.Tickets[i], s.Tickets = s.Tickets[last], s.Tickets[:last]
	}
	return len(s.Tickets) == 0
}

// Remove ends a seat. It is up to the caller to pass the seat's place on.
func (t *ClaimTable) Remove(s *Seat) {
	link := &t.byEntity[s.Entity.Id()]
	for *link != s {
		link = &(*link).Next
	}
	*link = s.Next
	s.leaveList()
	s.Queue, s.Tickets, t.spare = nil, s.Tickets[:0], append(t.spare, s)
}

func (s *Seat) hold() { s.Queue.Holders.add(s, holding) }

func (s *Seat) wait(isPaused bool) {
	if isPaused {
		s.Queue.paused.add(s, paused)
		return
	}
	waiters := &s.Queue.Waiters
	if waiters.add(s, waiting); s.Turn < (*waiters)[(s.index-1)/2].Turn {
		heap.Fix(waiters, int(s.index))
	}
}

func (s *Seat) leaveList() {
	switch q := s.Queue; s.list {
	case holding:
		q.Holders.remove(s)
	case paused:
		q.paused.remove(s)
	case waiting:
		if q.Waiters.remove(s); int(s.index) < len(q.Waiters) && len(q.Waiters) > 1 {
			heap.Fix(&q.Waiters, int(s.index))
		}
	}
}

// SetPaused says whether the seat's agent is paused. A paused waiter keeps its turn, but is passed over. A
// holder is not affected.
func (s *Seat) SetPaused(isPaused bool) {
	if !s.Holds() {
		s.leaveList()
		s.wait(isPaused)
	}
}

// Grant gives a waiting seat a place.
func (s *Seat) Grant() {
	s.leaveList()
	s.hold()
	for _, t := range s.Tickets {
		t.state = ClaimHeld
	}
}

// A seatList is some seats of one key. The waiters are a min-heap by turn; the other lists are in no order.
type seatList []listedSeat

// A listedSeat has its turn at hand, so that sorting need not fetch the seat.
type listedSeat struct {
	*Seat
	Turn uint64
}

func (l *seatList) add(s *Seat, kind listKind) {
	s.list, s.index, *l = kind, int32(len(*l)), append(*l, listedSeat{s, s.Turn})
}

// remove puts the last seat in the place of s.
func (l *seatList) remove(s *Seat) {
	last := len(*l) - 1
	moved := (*l)[last]
	(*l)[s.index], moved.index, *l = moved, s.index, (*l)[:last]
}

func (l seatList) Len() int           { return len(l) }
func (l seatList) Less(i, j int) bool { return l[i].Turn < l[j].Turn }

func (l seatList) Swap(i, j int) {
	l[i], l[j] = l[j], l[i]
	l[i].index, l[j].index = int32(i), int32(j)
}

// Push and Pop are there for heap.Fix, which calls neither.
func (seatList) Push(any) {}
func (seatList) Pop() any { return nil }

// entitiesOf returns the entities of the seats in some lists, in the order of their turns.
func entitiesOf(lists ...seatList) (all []donburi.Entity) {
	seats := slices.Concat(lists...)
	slices.SortFunc(seats, func(a, b listedSeat) int { return cmp.Compare(a.Turn, b.Turn) })
	for _, s := range seats {
		all = append(all, s.Entity)
	}
	return all
}
