package tree

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Linking claims again, after a restore or a migration has replaced the data that they live in.

// mayHaveClaims reports whether an agent's tree can claim a place at all.
func (r *Runner) mayHaveClaims(a *store.Agent) bool {
	return a.Tree != nil && a.Tree.MayClaim
}

// appendClaimants appends the claims of an agent that is not in a tick.
func (r *Runner) appendClaimants(all []store.Claimant, a *store.Agent) []store.Claimant {
	if !r.mayHaveClaims(a) {
		return all
	}
	r.store.VisitRunning(a.Own(), &a.Root, func(n store.RunningNode) {
		if claiming := n.Tree.Nodes[n.ID].Data.Claiming; claiming != nil {
			all = append(all, store.Claimant{Agent: a, Claiming: claiming, Ticket: (*store.Ticket)(r.store.Heap.Pointer(n.Block))})
		}
	})
	return all
}

// relinkClaims rebuilds the seats of some agents from their runtime data, and applies the given numbers of
// places. A seat that an agent still has keeps its turn. For any other claim it calls newSeat.
func (r *Runner) relinkClaims(agents []*store.Agent, places []persist.Places, newSeat func(store.Claimant, *store.ClaimQueue) *store.Seat) {
	var all []store.Claimant
	var touched []*store.ClaimQueue
	for _, a := range agents {
		first := len(all)
		all = r.appendClaimants(all, a)
		touched = r.unlinkSeats(touched, a, all[first:])
	}
	for _, p := range places {
		r.setPlaces(p.Pool, p.Key, p.Number)
	}
	r.seatAgain(all, func(who store.Claimant, q *store.ClaimQueue) *store.Seat {
		touched = append(touched, q)
		return newSeat(who, q)
	})
	for _, a := range agents {
		r.pauseClaims(a)
	}
	for _, q := range touched {
		r.passPlacesOn(q)
	}
}

// unlinkSeats takes the old tickets out of an agent's seats, and removes the seats that none of its claims
// refers to. It appends the queues of all the agent's seats to queues.
func (r *Runner) unlinkSeats(queues []*store.ClaimQueue, a *store.Agent, claims []store.Claimant) []*store.ClaimQueue {
	table := &r.claims
	for next := table.SeatsOf(a.Entity); next != nil; {
		seat := next
		next, queues, seat.Tickets = seat.Next, append(queues, seat.Queue), seat.Tickets[:0]
		if !slices.ContainsFunc(claims, func(who store.Claimant) bool {
			return isSeated(who) && who.Ticket.Turn() == seat.Turn && (who.Ticket.State() == store.ClaimHeld) == seat.Holds() && table.Find(who.Pool, who.Key()) == seat.Queue
		}) {
			table.Remove(seat)
		}
	}
	return queues
}

// seatAsBefore gives a claim the turn and the place that its data says.
func (r *Runner) seatAsBefore(who store.Claimant, q *store.ClaimQueue) *store.Seat {
	return r.claims.NewSeat(who.Agent, q, who.Ticket.Turn(), who.Ticket.State() == store.ClaimHeld)
}

// seatAsNewcomer queues a claim behind everyone else's. A claim that was held takes a free place, even if
// others wait.
func (r *Runner) seatAsNewcomer(who store.Claimant, q *store.ClaimQueue) *store.Seat {
	return r.claims.NewSeat(who.Agent, q, r.claims.Turns+1, q.HasRoom() && (who.Ticket.State() == store.ClaimHeld || len(q.Waiters) == 0))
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
