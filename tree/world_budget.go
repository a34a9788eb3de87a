package tree

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A frame with a budget gives turns to three sets of agents in order: the agents with an urgent event; the
// agents that were put off, starting with the first of them; and all the others, starting where the second set
// ended. Once the budget is spent, it puts off the rest. An agent that is put off is marked overdue, and gets
// an interval of 1 if it has none, so that its Delta covers the gap. When urgent events keep the others waiting
// for too long, some of the others go first.

// A budget is what a frame may spend, and has spent.
type budget struct {
	goesFirst *store.Agent // during a save: the first of the agents that have been put off

	ticks  int // so far
	putOff int
	passed []bool   // by place in the roster: whether the frame has dealt with the agent
	urgent []uint32 // see giveUrgentTurns

	// Time is spent in batches of ticks, between which the clock is read.
	began     time.Time
	firstTick time.Time
	spentAt   time.Time     // when the time ran out; zero until then
	batchLeft int           // ticks until the next reading
	tail      time.Duration // how long the last frame that ran out of time still took afterwards
	granted   []span        // the agents whose ticks have been granted to the workers
}

func (r *Runner) hasBudget() bool { return r.config.TickBudget > 0 || r.config.TimeBudget > 0 }

// beginBudget resets the budget, at the very start of a frame.
func (r *Runner) beginBudget() {
	b := &r.budget
	b.ticks, b.putOff, b.batchLeft, b.passed = 0, 0, 0, b.passed[:0]
	if r.config.TimeBudget > 0 {
		b.began, b.spentAt = time.Now(), time.Time{}
	}
}

// endBudget measures the tail, at the very end of a frame.
func (r *Runner) endBudget() {
	if b := &r.budget; !b.spentAt.IsZero() {
		b.tail = min(time.Since(b.spentAt), r.config.TimeBudget/2)
	}
}

// giveBudgetedTurns gives every agent its turn, or puts it off.
func (r *Runner) giveBudgetedTurns() {
	b, places := &r.budget, r.frame.end
	b.passed = slices.Grow(b.passed, int(places))[:places]
	clear(b.passed)
	start, first := uint32(0), r.firstOverdue()
	if first != nil {
		start = r.agents.placeOf(first)
	}
	if first != nil && r.isStarving(first) {
		r.giveReservedTurns(start, places)
	}
	r.giveUrgentTurns(places)
	if first != nil {
		for place := range wrapAround(start, places) {
			if !b.passed[place] && r.pacing.isOverdue(r.agents.at(place)) && r.offerTurn(place) {
				start = place
			}
		}
	}
	for place := range wrapAround(start, places) {
		if !b.passed[place] {
			r.offerTurn(place)
		}
	}
	r.tickGranted()
}

// usualTicks returns how many ticks the budget gives in a frame.
func (r *Runner) usualTicks() int {
	if r.config.TimeBudget > 0 {
		return max(r.frame.ticked, 1)
	}
	return r.config.TickBudget
}

// isStarving reports whether an overdue agent has waited four times as long as the budget takes to tick every
// agent once.
func (r *Runner) isStarving(a *store.Agent) bool {
	clock := r.pacing.clockOf(a)
	frames := int(clock.interval) + 4*(r.agents.live()/r.usualTicks()+1)
	return r.clock.now.Sub(clock.lastTurn)/time.Duration(frames) >= r.clock.step
}

// giveReservedTurns gives a quarter of the budget, on average, to overdue agents without an urgent event.
func (r *Runner) giveReservedTurns(start, places uint32) {
	left := (r.usualTicks() + int(r.clock.frame%4)) / 4
	for place := range wrapAround(start, places) {
		if left == 0 {
			return
		}
		if a := r.agents.at(place); r.pacing.isOverdue(a) && !r.store.HasUrgentEvent(a) && r.needsTick(a) && r.spendTick() {
			r.budget.passed[place], left = true, left-1
			r.grantTurn(place)
		}
	}
}

// giveUrgentTurns ticks the agents with an urgent event, the longest overdue first. It puts nobody off, since
// that would move the place at which the next frame starts.
func (r *Runner) giveUrgentTurns(places uint32) {
	b := &r.budget
	b.urgent = b.urgent[:0]
	for place := range places {
		if a := r.agents.at(place); !b.passed[place] && r.store.HasUrgentEvent(a) {
			b.urgent = append(b.urgent, place)
		}
	}
	since := func(place uint32) Time {
		if a := r.agents.at(place); r.pacing.isOverdue(a) {
			return r.pacing.clockOf(a).lastTurn
		}
		return Never
	}
	slices.SortStableFunc(b.urgent, func(p, q uint32) int { return cmp.Compare(since(p), since(q)) })
	for _, place := range b.urgent {
		if r.needsTick(r.agents.at(place)) && r.spendTick() {
			b.passed[place] = true
			r.grantTurn(place)
		}
	}
}

// wrapAround yields the numbers below n, beginning at start and wrapping around to 0.
func wrapAround(start, n uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for place, left := start, n; left > 0 && yield(place); left-- {
			if place++; place == n {
				place = 0
			}
		}
	}
}

// firstOverdue returns the overdue agent that goes first in the next frame, or nil if there is none.
func (r *Runner) firstOverdue() *store.Agent {
	agents := &r.agents
	for place := range wrapAround(min(agents.putOffFrom, max(agents.places, 1)-1), agents.places) {
		if a := agents.at(place); r.pacing.isOverdue(a) {
			return a
		}
	}
	return nil
}

// offerTurn grants an agent a tick if it needs one and the budget allows, and reports whether it did. An agent
// that needs a tick and gets none is put off.
func (r *Runner) offerTurn(place uint32) bool {
	b, a := &r.budget, r.agents.at(place)
	b.passed[place] = true
	switch {
	case !r.needsTick(a):
		if a.Is(store.Paced) {
			r.takePacedTurn(a)
		}
		return false
	case !r.spendTick():
		r.putOff(a)
		return false
	}
	r.grantTurn(place)
	return true
}

// grantTurn ticks an agent now or, with workers, adds it to the next round.
func (r *Runner) grantTurn(place uint32) {
	if b := &r.budget; r.config.Workers > 0 {
		b.granted = appendSpan(b.granted, place, r.store.ShardOf(r.agents.at(place).Instance))
	} else {
		r.tickPlaces(place, place+1)
	}
}

// needsTick reports whether an agent has a turn in this frame, and something to do in it.
func (r *Runner) needsTick(a *store.Agent) bool {
	r.store.NoteSharedWrites(a)
	if a.Is(store.Paced|store.Paused) && !r.hasTurn(a) {
		return false
	}
	if a.Is(store.NeedsRecheck) && a.IsAsleepAt(layout.Time(r.clock.now)) {
		r.worker.recheck(a)
		r.freePending()
	}
	return !a.IsAsleepAt(layout.Time(r.clock.now))
}

func (r *Runner) putOff(a *store.Agent) {
	clock := r.pacing.clockOf(a)
	if !a.Is(store.Paced) {
		r.pacing.start(a, 1, 0)
		clock.lastTurn, clock.newPace = r.clock.now.Add(-r.clock.step), false
	}
	clock.overdue = true
	if r.budget.putOff == 0 {
		r.agents.putOffFrom = r.agents.placeOf(a)
	}
	r.budget.putOff++
}

// spendTick takes one tick from the budget, and reports whether there was one.
func (r *Runner) spendTick() bool {
	b := &r.budget
	if r.config.TickBudget > 0 && b.ticks == r.config.TickBudget {
		return false
	}
	if r.config.TimeBudget > 0 {
		if b.batchLeft == 0 && b.spentAt.IsZero() {
			r.tickGranted()
			b.batchLeft = r.nextBatchSize()
		}
		if b.batchLeft == 0 {
			return false
		}
		b.batchLeft--
	}
	b.ticks++
	return true
}

// nextBatchSize returns how many ticks should take half the time that is left, judging by the ticks so far. The
// first batch is never empty, so that a frame always makes progress.
func (r *Runner) nextBatchSize() int {
	const largestBatch, largestBatchOfWorkers = 16, 16 << 10
	b, now := &r.budget, time.Now()
	left := r.config.TimeBudget - b.tail - now.Sub(b.began)
	switch {
	case b.ticks == 0:
		b.firstTick = now
		return max(r.config.Workers, 1)
	case left <= 0:
		b.spentAt = now
		return 0
	}
	each, most := max(now.Sub(b.firstTick)/time.Duration(b.ticks), 1), largestBatch
	if r.config.Workers > 0 {
		most = largestBatchOfWorkers
	}
	return int(max(min(left/2/each, time.Duration(min(most, 4*b.ticks))), 1))
}

// tickGranted has the workers tick the agents that have been granted turns.
func (r *Runner) tickGranted() {
	if b := &r.budget; len(b.granted) > 0 {
		r.tickWithWorkers(b.granted)
		b.granted = b.granted[:0]
	}
}
