package tree

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Linking claims again, after a restore or a migration has replaced the data that they live in.

// appendClaimants appends the claims of an agent that is not in a tick.
func (r *Runner) appendClaimants(all []store.Claimant, a *store.Agent) []store.Claimant {
	if a.Tree == nil || !a.Tree.MayClaim {
		return all
	}
	r.store.VisitRunning(a.Own(), &a.Root, func(n store.RunningNode) {
		if claiming := n.Tree.Nodes[n.ID].Data.Claiming; claiming != nil {
			all = append(all, store.Claimant{Agent: a, Claiming: claiming, Ticket: (*store.Ticket)(r.store.Heap.Pointer(n.Block))})
		}
	})
	return all
}

// relinkClaims makes the table anew from the agents' data. It keeps the keys' numbers of places.
func (r *Runner) relinkClaims() {
	r.claims.Clear()
	var all []store.Claimant
	for a := range r.agents.all() {
		all = r.appendClaimants(all, a)
	}
	r.seatAgain(all, func(who store.Claimant, q *store.ClaimQueue) *store.Seat {
		return r.claims.NewSeat(who.Agent, q, who.Ticket.Turn(), who.Ticket.State() == store.ClaimHeld)
	})
	for _, p := range r.claims.Pools.Values {
		for _, q := range p.Queues {
			r.passPlacesOn(q)
		}
	}
}

// exchangeClaims follows the restore of one agent. A seat that it still has keeps its turn. Its other
// claims queue behind everyone else's, but a holder takes a free place.
func (r *Runner) exchangeClaims(a *store.Agent) {
	table, restored := &r.claims, r.appendClaimants(nil, a)
	var left []*store.ClaimQueue
	for next := table.SeatsOf(a.Entity); next != nil; {
		seat := next
		next, left, seat.Tickets = seat.Next, append(left, seat.Queue), seat.Tickets[:0]
		if !slices.ContainsFunc(restored, func(who store.Claimant) bool {
			return isSeated(who) && who.Ticket.Turn() == seat.Turn && (who.Ticket.State() == store.ClaimHeld) == seat.Holds() && table.Find(who.Pool, who.Key()) == seat.Queue
		}) {
			table.Remove(seat)
		}
	}
	r.seatAgain(restored, func(who store.Claimant, q *store.ClaimQueue) *store.Seat {
		left = append(left, q)
		return table.NewSeat(a, q, table.Turns+1, q.HasRoom() && (who.Ticket.State() == store.ClaimHeld || len(q.Waiters) == 0))
	})
	r.pauseClaims(a)
	for _, q := range left {
		r.passPlacesOn(q)
	}
}

func isSeated(who store.Claimant) bool {
	return who.Ticket.State() == store.ClaimHeld || who.Ticket.State() == store.ClaimWaiting
}

// seatAgain adds claims to their agents' seats in the order of their turns, and calls newSeat where there is none.
func (r *Runner) seatAgain(all []store.Claimant, newSeat func(store.Claimant, *store.ClaimQueue) *store.Seat) {
	slices.SortStableFunc(all, func(a, b store.Claimant) int { return cmp.Compare(a.Ticket.Turn(), b.Ticket.Turn()) })
	for _, who := range all {
		was := who.Ticket.State()
		if who.Ticket.Seat = 0; !isSeated(who) {
			who.Agent.WakeNow() // to ask again, or to fail
			continue
		}
		q := r.claims.QueueOf(who.Pool, who.Key())
		seat := r.claims.SeatIn(q, who.Agent.Entity)
		if seat == nil {
			seat = newSeat(who, q)
		}
		if seat.Add(who); who.Ticket.State() != was {
			who.Agent.WakeNow()
		}
	}
}
