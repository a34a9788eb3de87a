package tree

import (
	"fmt"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// maxInterval is the longest interval between an agent's ticks, in frames.
const maxInterval = persist.MaxInterval

// SetInterval makes the agent tick on one frame in so many; 1 is every frame, and 3,600 the most. It gets
// whichever frames the fewest other agents with that interval have. However often the interval changes, two
// ticks are never closer than the shortest of those intervals, and the agent keeps getting turns. Its timers
// still measure game time, and end on its first tick after their time; [Context.Delta] covers the whole gap. An
// urgent event brings an extra tick.
func (h Agent) SetInterval(frames int) error {
	if frames < 1 || frames > maxInterval {
		return h.fail(fmt.Errorf("the interval is %d frames; give 1 to %d", frames, maxInterval))
	}
	if h.queueIfOnWorker(effect{apply: applySetInterval, number: frames}) {
		return nil
	}
	a, err := h.join()
	if err != nil || frames == h.Interval() {
		return err
	}
	r := h.runner
	r.shiftTimesByPause(a)
	clock := r.pacing.clockOf(a)
	if !a.Is(store.Paced) {
		clock.lastTurn, clock.overdue = r.timeOf(a), false
	}
	next := r.frameOf(a) + 1
	soonest, latest := r.allowedWaits(a, next, frames)
	r.pacing.stop(a)
	r.pacing.start(a, frames, r.pacing.leastLoadedPhase(frames, next, soonest, latest))
	clock.newPace = true
	return nil
}

// allowedWaits returns the fewest and the most frames that an agent may sit out before its first turn at a new
// interval. They count from the frame numbered next.
func (r *Runner) allowedWaits(a *store.Agent, next uint64, interval int) (soonest, latest int) {
	if !a.Is(store.Paced) {
		return 0, interval - 1
	}
	clock := r.pacing.clockOf(a)
	old, planned := int(clock.interval), framesUntilPhase(int(clock.phase), int(clock.interval), next)
	waited := old - 1 - planned // frames since its last turn
	latest = interval - 1
	if clock.newPace {
		// Its phase no longer says when that was. The time only gives a guess, as steps may be
		// uneven: good enough for a turn that comes later, but not for one that comes sooner.
		since, step := r.timeOf(a).Sub(clock.lastTurn), r.clock.step
		if since > 0 || step == 0 {
			spare := 0
			if step > 0 && since%step == 0 {
				spare = max(old, interval) - 1 - int(min(since/step, maxInterval))
			}
			return min(planned, max(interval-2, 0)), min(latest, max(planned, spare))
		}
		waited = 0
	}
	return min(max(min(old, interval)-1-waited, 0), latest), latest
}

// framesUntilPhase returns how many frames lie between the frame numbered next and the first frame with the
// given phase.
func framesUntilPhase(phase, interval int, next uint64) int {
	return (phase + interval - int(next%uint64(interval))) % interval
}

// leastLoadedPhase returns the phase with the fewest agents, among the phases that are soonest to latest frames
// away.
func (p *pacing) leastLoadedPhase(interval int, next uint64, soonest, latest int) int {
	load, best := p.loadOf(interval), -1
	for phase := range load {
		if wait := framesUntilPhase(phase, interval, next); wait >= soonest && wait <= latest && (best < 0 || load[phase] < load[best]) {
			best = phase
		}
	}
	return best
}

// Interval returns the number of frames from one of the agent's ticks to the next.
func (h Agent) Interval() int {
	h.requireOwn()
	if a := h.record(); a != nil && a.Is(store.Paced) {
		return int(h.runner.pacing.clockOf(a).interval)
	}
	return 1
}

// pacing is the state of the agents that have an interval, or are paused.
type pacing struct {
	clocks    []agentClock    // by entity id
	phaseLoad map[int][]int32 // by interval: how many agents tick on each of its frames
}

// An agentClock is what only a paced or paused agent needs.
type agentClock struct {
	lastTurn, pausedAt Time

	interval, phase uint16
	newPace         bool // it has had no turn since its interval was set
	overdue         bool // a budget has put it off, so it has a turn whatever its phase
}

func (p *pacing) clockOf(a *store.Agent) *agentClock {
	for int(a.Entity.Id()) >= len(p.clocks) {
		p.clocks = append(p.clocks, agentClock{})
	}
	return &p.clocks[a.Entity.Id()]
}

func (p *pacing) loadOf(interval int) []int32 {
	if p.phaseLoad == nil {
		p.phaseLoad = map[int][]int32{}
	}
	if p.phaseLoad[interval] == nil {
		p.phaseLoad[interval] = make([]int32, interval)
	}
	return p.phaseLoad[interval]
}

// start makes an agent tick on the frames whose number, modulo interval, is phase.
func (p *pacing) start(a *store.Agent, interval, phase int) {
	clock := p.clockOf(a)
	clock.interval, clock.phase = uint16(interval), uint16(phase)
	a.Set(store.Paced, true)
	if interval > 1 {
		p.loadOf(interval)[phase]++
	}
}

// stop takes away an agent's interval, if it has one.
func (p *pacing) stop(a *store.Agent) {
	if a.Is(store.Paced) {
		if clock := p.clockOf(a); clock.interval > 1 { // a worker may be stopping one of 1
			p.loadOf(int(clock.interval))[clock.phase]--
		}
		a.Set(store.Paced, false)
	}
}

func (p *pacing) isOverdue(a *store.Agent) bool { return a.Is(store.Paced) && p.clockOf(a).overdue }

// hasTurn reports whether a paced or paused agent has a turn in this frame.
func (r *Runner) hasTurn(a *store.Agent) bool {
	clock := r.pacing.clockOf(a)
	return !a.Is(store.Paused) && (clock.overdue || r.clock.frame%uint64(clock.interval) == uint64(clock.phase) || r.store.HasUrgentEvent(a))
}

// takePacedTurn uses up the turn of a paced agent, and returns the time since its last turn. It returns false
// if the agent has no turn in this frame.
func (r *Runner) takePacedTurn(a *store.Agent) (time.Duration, bool) {
	if !r.hasTurn(a) {
		return 0, false
	}
	clock := r.pacing.clockOf(a)
	delta := r.clock.now.Sub(clock.lastTurn)
	clock.lastTurn, clock.newPace, clock.overdue = r.clock.now, false, false
	if clock.interval == 1 {
		r.pacing.stop(a)
	}
	return delta, true
}

// isWaitingForTurn reports whether the present frame has yet to reach the agent.
func (r *Runner) isWaitingForTurn(a *store.Agent) bool {
	place := r.agents.placeOf(a)
	if place < uint32(len(r.budget.passed)) {
		return r.frame.running && !r.budget.passed[place]
	}
	return r.frame.running && place >= r.worker.next && place < r.frame.end
}

// timeOf returns the time of the latest frame whose turns have passed the agent.
func (r *Runner) timeOf(a *store.Agent) Time {
	if r.isWaitingForTurn(a) {
		return r.clock.now.Add(-r.clock.step)
	}
	return r.clock.now
}

// frameOf returns the number of the latest frame whose turns have passed the agent.
func (r *Runner) frameOf(a *store.Agent) uint64 {
	if r.isWaitingForTurn(a) {
		return r.clock.frame - 1
	}
	return r.clock.frame
}

// Pause stops the agent's ticks and freezes its timers. A tick that is under way is finished first. Nothing is
// aborted, events wait in its queue, and it keeps any places that it holds.
func (h Agent) Pause() {
	if h.queueIfOnWorker(effect{apply: applyPause}) {
		return
	}
	if a := h.syncedRecord(); a != nil && !a.Is(store.Paused) {
		a.Set(store.Paused, true)
		h.runner.pacing.clockOf(a).pausedAt = h.runner.timeOf(a)
		h.runner.pauseClaims(a)
	}
}

// Resume ends a pause. It adds the length of the pause to each [Time] in the agent's runtime data, own
// variables and waiting events, in slices and maps too but not behind a pointer. A Time that was stored during
// the pause gains only the rest of the pause. Times in components and shared variables are not moved.
func (h Agent) Resume() {
	if h.queueIfOnWorker(effect{apply: applyResume}) {
		return
	}
	a := h.record()
	if a == nil || !a.Is(store.Paused) {
		return
	}
	h.runner.shiftTimesByPause(a)
	a.Set(store.Paused, false)
	a.WakeNow()
	h.runner.pauseClaims(a)
}

// shiftTimesByPause adds the length of an agent's pause so far to its Times. Call it before anything that may
// give a paused agent a new Time, so that the new Time gains only the rest of the pause.
func (r *Runner) shiftTimesByPause(a *store.Agent) {
	if !a.Is(store.Paused) || a.Is(store.Leaving) {
		return
	}
	clock, now := r.pacing.clockOf(a), r.timeOf(a)
	if gap := now.Sub(clock.pausedAt); gap > 0 {
		clock.pausedAt, clock.lastTurn = now, clock.lastTurn.Add(gap)
		shiftTimes(&r.store, a, gap)
	}
}

// IsPaused reports whether the agent is paused.
func (h Agent) IsPaused() bool {
	h.requireOwn()
	a := h.record()
	return a != nil && a.Is(store.Paused)
}
