package tree

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Workers only note which claims begin and end. When their round is over, the places are freed and then given
// out. Agents that ask in one round have seen nothing of each other. With a fixed rule, the same agent would
// win each time, or none would. So two things are random: the order of the agents that try for one place, and
// which of them gives up first. The random numbers depend only on saved state.

// claimNotes are what one worker has noted in a round.
type claimNotes struct {
	asks           []ask
	releases       []release
	cooldownStarts []cooldownStart
	askedIn        []segment // which span of agents made each range of asks
	postponed      []uint32  // the places of agents that need their answers at once: see finishRound
	ticksPostponed bool      // whether the worker is ticking postponed agents, whose claims are answered at once
}

// An ask is a claim that waits for its answer. Its Ticket is nil if its run has ended meanwhile.
type ask struct {
	store.Claimant
	kind     *claimKind
	queue    *store.ClaimQueue
	isNested bool // whether its agent holds a place
}

// A release is the end of a claim, to be applied when the round is over.
type release struct {
	ticket store.Ticket
	at     *store.Ticket // the ticket's old address, only for comparing; the block may have another use by now
}

// A cooldownStart is the start of a shared cooldown for one group.
type cooldownStart struct {
	ready *layout.Variable
	group uint32
	until Time
}

// An answerRound has the scratch lists of answerClaims, which are reused from round to round.
type answerRound struct {
	number    uint64
	segments  []segment
	freed     []*store.ClaimQueue
	asks      []*ask
	contested []*ask
	waiters   []*ask
}

// defersClaims reports whether the hook's claims are answered only when the round is over.
func (c *Context) defersClaims() bool { return c.pooled != nil && !c.pooled.claims.ticksPostponed }

// answerClaims applies the releases and answers the asks of the round that has just ended. It runs no hook.
func (r *Runner) answerClaims() {
	r.applyReleases()
	round := &r.claims.answers
	round.segments, round.asks = round.segments[:0], round.asks[:0]
	for _, w := range r.pool.workers {
		round.segments, w.claims.askedIn = append(round.segments, w.claims.askedIn...), w.claims.askedIn[:0]
	}
	slices.SortFunc(round.segments, byPlace)
	hasTries := false
	for _, s := range round.segments {
		for i := s.from; i < s.to; i++ {
			if a := &s.worker.claims.asks[i]; a.Ticket != nil {
				round.asks, hasTries = append(round.asks, a), hasTries || !a.kind.waits
			}
		}
	}
	if hasTries {
		r.answerContested()
	} else {
		for _, a := range round.asks {
			r.answerAsk(a)
		}
	}
	for _, w := range r.pool.workers {
		clear(w.claims.asks)
		w.claims.asks = w.claims.asks[:0]
	}
}

// applyReleases ends all the released claims before it passes any place on, since a waiter may itself have been
// released.
func (r *Runner) applyReleases() {
	table, round := &r.claims, &r.claims.answers
	round.freed = round.freed[:0]
	for _, w := range r.pool.workers {
		for i := range w.claims.releases {
			ended := &w.claims.releases[i]
			if seat := table.SeatOf(&ended.ticket); seat != nil && seat.Drop(ended.at) {
				round.freed = append(round.freed, seat.Queue)
				table.Remove(seat)
			}
		}
		for _, started := range w.claims.cooldownStarts {
			started.report(&r.worker, r.explainNoRoom(r.startSharedCooldown(started))) // to make room would run hooks
		}
		w.claims.releases, w.claims.cooldownStarts = w.claims.releases[:0], w.claims.cooldownStarts[:0]
	}
	for _, q := range round.freed {
		r.passPlacesOn(q)
	}
}

func (r *Runner) answerAsk(a *ask) {
	if a.Ticket.Seat = 0; a.queue != nil && a.kind.pick == nil {
		r.answerInQueue(a.queue, a.Claimant, a.kind.waits)
	} else {
		r.answerClaim(a.Claimant, a.kind)
	}
	if a.Ticket.State() != store.ClaimWaiting {
		a.Agent.WakeNow()
	}
}

// answerContested answers a round that has claims which do not wait, such as a TryClaim. Asks for a key with
// too few places are answered in random order.
func (r *Runner) answerContested() {
	table, round := &r.claims, &r.claims.answers
	isFirst, dice := table.Turns == 0, r.clock.frame<<32^table.Turns
	round.number++
	holders := 0
	for _, a := range round.asks {
		if a.queue = table.QueueOf(a.Pool, a.Key()); a.queue.Notes.AskedIn != round.number {
			a.queue.Notes.AskedIn, a.queue.Notes.Asks = round.number, len(a.queue.Holders)
		}
		if a.queue.Notes.Asks++; table.HoldsAny(a.Agent.Entity) {
			a.isNested, holders = true, holders+1
		}
	}
	round.contested = round.contested[:0]
	for _, a := range round.asks {
		if a.kind.pick != nil || a.queue.Notes.Asks > a.queue.Places {
			round.contested = append(round.contested, a)
		} else {
			r.answerAsk(a)
		}
	}
	if !isFirst {
		round.shuffle(&dice)
	}
	for _, a := range round.contested {
		// Two that each want the other's place must not both give up, again and again.
		if r.answerAsk(a); a.isNested && holders > 1 && a.Ticket.State() == store.ClaimRefused && splitMix(&dice)%2 == 0 {
			*a.Ticket = store.Ticket{}
		}
	}
}

// shuffle puts the contested claims in a random order. The claims that wait keep their order among themselves.
func (round *answerRound) shuffle(dice *uint64) {
	all := round.contested
	round.waiters = round.waiters[:0]
	for i, a := range all {
		if a.kind.waits {
			round.waiters = append(round.waiters, a)
		}
		j := splitMix(dice) >> 32 * uint64(i+1) >> 32
		all[i], all[j] = all[j], a
	}
	for i, next := 0, 0; next < len(round.waiters); i++ {
		if all[i].kind.waits {
			all[i], next = round.waiters[next], next+1
		}
	}
}

func byPlace(a, b segment) int { return cmp.Compare(a.place, b.place) }
