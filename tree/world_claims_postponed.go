package tree

import (
	"math/bits"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A claim in an earlier child of a reactive flow needs its answer at once: if it were running for want of one,
// it would abort the flow's later child. So with workers, agents that have such a claim are postponed. They
// tick after a round's answers, in order, on one goroutine.

// postponedTurns are the turns that one round has postponed.
type postponedTurns struct {
	places []uint64 // a bit for each agent whose turn is to come
	next   uint32   // the first place that has not been passed
	isOpen bool     // whether an agent that a claim wakes can still have its turn
}

func (p *postponedTurns) add(place uint32) {
	for int(place/64) >= len(p.places) {
		p.places = append(p.places, 0)
	}
	p.places[place/64] |= 1 << (place % 64)
}

// takeRow removes and returns the first span of consecutive postponed agents. It returns false if none is left.
func (p *postponedTurns) takeRow() (span, bool) {
	for word := p.next / 64; int(word) < len(p.places); word++ {
		if set := p.places[word]; set != 0 {
			first := bits.TrailingZeros64(set)
			end := first + bits.TrailingZeros64(^(set >> first))
			p.places[word], p.next = set>>end<<end, 64*word+uint32(end)
			return span{from: 64*word + uint32(first), to: p.next}, true
		}
	}
	return span{}, false
}

// postpones reports whether an agent's turn has to wait for finishRound, and if so adds it to the worker's
// list.
func (w *poolWorker) postpones(a *store.Agent) bool {
	if a.Tree == nil || !a.Tree.MayClaim || w.claims.ticksPostponed || !w.store.RetriesClaims(a) {
		return false
	}
	w.claims.postponed = append(w.claims.postponed, w.next-1)
	return true
}

// mayBePostponed reports whether another agent on the current tree might be postponed because of its grafts.
// Such an agent must not take the fast path of tickEach.
func (c *Context) mayBePostponed() bool {
	return c.pooled != nil && c.tree != nil && len(c.tree.Grafts) > 0 && c.store.GraftsMayClaim()
}

// postponeSleeper is called before a claim wakes an agent. If the agent is of the kind that is postponed, it
// gets a turn in this round. Otherwise its turn would depend on whether the round had skipped it as asleep,
// which a save does not record.
func (r *Runner) postponeSleeper(a *store.Agent) {
	if p := &r.claims.postponed; p.isOpen && isSoundAsleep(a, r.clock.now) && r.store.RetriesClaims(a) {
		if place := r.agents.placeOf(a); place >= p.next && place < r.frame.end {
			p.add(place)
		}
	}
}

// finishRound answers the claims of a round, and ticks the agents that it has postponed.
func (r *Runner) finishRound() {
	p, w := &r.claims.postponed, r.pool.workers[0]
	p.next, p.isOpen = 0, !r.hasBudget() // which grants no turn to a sleeper
	defer func() {
		p.places, p.isOpen, r.pool.ticking, w.claims.ticksPostponed = p.places[:0], false, false, false
	}()
	r.answerClaims()
	for _, other := range r.pool.workers {
		for _, place := range other.claims.postponed {
			p.add(place)
		}
		other.claims.postponed = other.claims.postponed[:0]
	}
	r.pool.ticking, w.claims.ticksPostponed = true, true
	for row, ok := p.takeRow(); ok; row, ok = p.takeRow() {
		w.tickSpan(row)
	}
}
