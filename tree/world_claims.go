package tree

import (
	"reflect"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// How claims are answered and released. Package store has their table.

// worldClaims are the claims of one world, and the state of the passes over them.
type worldClaims struct {
	store.ClaimTable

	// keysMentioning has, for each entity, the keys that contain it and have their own number of places.
	// Removing the entity resets those numbers.
	keysMentioning map[donburi.Entity]map[*store.ClaimQueue]struct{}

	answers   answerRound
	postponed postponedTurns
	deadlocks deadlockSearch
}

// answerClaim gives a claim a place, queues it or refuses it.
func (r *Runner) answerClaim(who store.Claimant, of *claimKind) {
	if of.pick != nil && !of.pick(r, who.Agent.Entity, unsafe.Pointer(who.Ticket)) {
		who.Ticket.Refuse()
		return
	}
	r.answerInQueue(r.claims.QueueOf(who.Pool, who.Key()), who, of.waits)
}

// answerInQueue is answerClaim for a claim whose key is settled.
func (r *Runner) answerInQueue(q *store.ClaimQueue, who store.Claimant, waits bool) {
	table := &r.claims
	seat := table.SeatIn(q, who.Agent.Entity)
	holds := seat != nil && seat.Holds() || seat == nil && q.HasRoom()
	if !holds && !waits {
		who.Ticket.Refuse()
		return
	}
	if seat == nil {
		seat = table.NewSeat(who.Agent, q, table.Turns+1, holds)
	}
	if seat.Add(who); !holds && table.HoldsAny(seat.Entity) {
		table.deadlocks.suspect(q)
	}
}

// releaseClaim ends a claim, if it has a seat, and passes any place on.
func (r *Runner) releaseClaim(t *store.Ticket) {
	seat := r.claims.SeatOf(t)
	if seat == nil {
		return
	}
	q := seat.Queue
	if seat.Drop(t) {
		r.claims.Remove(seat)
		r.passPlacesOn(q)
	}
}

// passPlacesOn gives the free places of a key to its waiters.
func (r *Runner) passPlacesOn(q *store.ClaimQueue) {
	if q.ClearFullBits(); len(q.Waiters) > 0 && len(q.Holders) >= q.Places {
		r.claims.deadlocks.suspect(q) // the remaining holders may all be waiting themselves
	}
	for len(q.Waiters) > 0 && q.HasRoom() {
		seat := q.Waiters[0].Seat
		seat.Grant()
		r.wakeEntity(seat.Entity)
	}
}

func (r *Runner) wakeEntity(e donburi.Entity) {
	if a := r.agents.find(e); a != nil {
		r.postponeSleeper(a)
		a.WakeNow()
	}
}

// pauseClaims updates an agent's waiting seats when its pause starts or ends.
func (r *Runner) pauseClaims(a *store.Agent) {
	for seat := r.claims.SeatsOf(a.Entity); seat != nil; seat = seat.Next {
		if seat.Entity == a.Entity && !seat.Holds() {
			seat.SetPaused(a.Is(store.Paused))
			r.passPlacesOn(seat.Queue)
		}
	}
}

// setPlaces gives a key a number of places, unless it mentions an entity that has gone.
func (r *Runner) setPlaces(p *layout.Pool, key unsafe.Pointer, places int) {
	mentioned := entitiesIn(value.At(p.Type, key))
	for _, e := range mentioned {
		if !r.isAlive(e) || r.isBeingRemoved(e) {
			return
		}
	}
	r.givePlaces(r.claims.QueueOf(p, key), mentioned, places, places != p.Places)
}

func (r *Runner) givePlaces(q *store.ClaimQueue, mentioned []donburi.Entity, places int, areOwn bool) {
	for _, e := range mentioned {
		r.claims.noteMention(e, q, areOwn)
	}
	q.Places, q.HasOwnPlaces = places, areOwn
	r.passPlacesOn(q)
}

var entityChanger = value.NewChanger[donburi.Entity]()

// entitiesIn returns the entities in a key, but for Null.
func entitiesIn(key reflect.Value) (all []donburi.Entity) {
	entityChanger.Change(value.Clone(key), func(e *donburi.Entity) {
		if *e != donburi.Null {
			all = append(all, *e)
		}
	})
	return all
}

// noteMention updates keysMentioning when a key that contains an entity gains or loses its own number of
// places.
func (w *worldClaims) noteMention(e donburi.Entity, q *store.ClaimQueue, hasOwnPlaces bool) {
	if w.keysMentioning == nil {
		w.keysMentioning = map[donburi.Entity]map[*store.ClaimQueue]struct{}{}
	}
	if hasOwnPlaces && w.keysMentioning[e] == nil {
		w.keysMentioning[e] = map[*store.ClaimQueue]struct{}{}
	}
	if hasOwnPlaces {
		w.keysMentioning[e][q] = struct{}{}
	} else if delete(w.keysMentioning[e], q); len(w.keysMentioning[e]) == 0 {
		delete(w.keysMentioning, e)
	}
}

// resetPlacesMentioning gives the keys that mention an entity their pool's number of places again.
func (r *Runner) resetPlacesMentioning(e donburi.Entity) {
	for q := range r.claims.keysMentioning[e] {
		r.givePlaces(q, entitiesIn(value.At(q.Pool.Type, q.Key)), q.Pool.Places, false)
	}
}
