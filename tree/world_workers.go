package tree

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/race"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// With Config.Workers, a frame has three parts. The game's goroutine looks at the world. Then the workers take
// a shard at a time and tick its agents, and each keeps a list of what those do to anything but themselves.
// Last, the game's goroutine carries out the lists in the order of agents: see world_deferred.go. So it makes
// no difference which worker ticked which agent.

// MaxWorkers is the most goroutines that tick the agents of one world.
const MaxWorkers = layout.MaxWorkers

// jobsPerWorker is how many shards each worker should have to choose from, so that they all
// finish at about the same time.
const jobsPerWorker = 8

// worthSharing is the least work for which waking another goroutine saves time.
const worthSharing = 500 * time.Microsecond

// maxSpins is how often the game's goroutine yields while it waits for the others. Then it goes
// to sleep, from which it may take as long to wake.
const maxSpins = 2000

// A workerPool ticks the agents of a world that has workers.
type workerPool struct {
	workers []*poolWorker // the first runs on the game's goroutine

	// A round is one call of tickWithWorkers. None of this changes while it is ticking.
	ticking  bool
	round    uint64
	spans    []span
	jobs     []int32 // for each shard that has agents in the round, its first span
	nextSpan []int32 // by span: the next of the same shard, or zero

	lastSpan []int32         // by shard: its latest span so far, plus one
	takenIn  []atomic.Uint64 // by job: the latest round in which a worker took it
	helpers  sync.WaitGroup
	busy     atomic.Int32 // how many helpers are still at work, which a WaitGroup does not tell

	nanosPerAgent float64   // the average work in recent rounds, which decides whether the next round gets helpers
	segments      []segment // of the whole frame
}

// A poolWorker is a worker whose effects wait for the end of the frame.
type poolWorker struct {
	worker
	effectList
	claims claimNotes
	runner *Runner
	index  int
	exited bool   // whether a hook has ended the worker's goroutine, as t.Fatal does
	help   func() // kept, so that a go statement allocates nothing

	_ [64]byte // keeps the next one off its cache lines
}

func (r *Runner) newPoolWorker(index int) *poolWorker {
	w := &poolWorker{runner: r, index: index}
	w.worker = r.newWorker(w)
	w.writeQueue = w
	w.help = func() {
		defer r.pool.helpers.Done()
		defer r.pool.busy.Add(-1)
		w.exited = true
		w.takeJobs()
		w.exited = false
	}
	return w
}

// tickWithWorkers gives turns to the agents in some spans.
func (r *Runner) tickWithWorkers(spans []span) {
	p, agents := &r.pool, 0
	for _, s := range spans {
		agents += int(s.to - s.from)
	}
	if r.store.HasFlooded() && r.mayRunOutOfRoom() { // a worker's hook cannot make room
		r.evictEvents()
	}
	p.planJobs(spans, len(r.store.IDs))
	helpers := min(len(p.workers), len(p.jobs)) - 1
	// A profile and OnStart are not made for several goroutines. Under the race detector even
	// the smallest round is shared, so that it can see what a leaf shares.
	if r.worker.tracesAll || time.Duration(cmp.Or(p.nanosPerAgent, defaultNanosPerAgent)*float64(agents)) < worthSharing && !race.IsDetected {
		helpers = 0
	}
	for _, w := range p.workers {
		w.tracesAll = r.worker.tracesAll
	}
	layout, began := r.archetypeChecksum(), time.Now()
	r.runRound(max(helpers, 0))
	took := time.Since(began)
	r.finishRound()
	for _, w := range p.workers {
		if w.exited { // with one worker, the hook would have ended the game's goroutine
			w.exited = false
			runtime.Goexit()
		}
	}
	p.noteWork(took*time.Duration(max(helpers, 0)+1), agents)
	if r.archetypeChecksum() != layout {
		r.worker.report(errWorldChanged)
	}
}

// mayRunOutOfRoom reports whether the heap is over half full, and smaller than HeapFor says.
func (r *Runner) mayRunOutOfRoom() bool {
	heap := r.store.Heap.Stats()
	return 2*heap.UsedPages > heap.TotalPages && r.countDemand().bytes > int64(heap.TotalBytes)
}

// defaultNanosPerAgent is the work that an agent is assumed to need when the clock has measured nothing.
const defaultNanosPerAgent = 50

// noteWork adds a round's duration to the moving average. A coarse clock, as on Windows, reads most rounds as
// zero and a few as very long, so one reading counts for little.
func (p *workerPool) noteWork(took time.Duration, agents int) {
	latest := cmp.Or(float64(took)/float64(max(agents, 1)), defaultNanosPerAgent)
	p.nanosPerAgent = (3*cmp.Or(p.nanosPerAgent, latest) + latest) / 4
}

func (r *Runner) runRound(helpers int) {
	p := &r.pool
	r.shortage.advice = nil
	p.ticking, p.round = true, p.round+1
	r.store.SharedEpoch++ // the game may have changed a value in place
	isCutShort := true
	defer func() {
		if p.ticking = false; isCutShort { // by a hook that has ended the game's goroutine
			r.answerClaims()
		}
	}()
	if helpers == 0 {
		r.tickAlone(p.spans)
	} else {
		r.tickWithHelpers(helpers)
	}
	isCutShort = false
}

func (r *Runner) tickWithHelpers(helpers int) {
	p := &r.pool
	r.store.Heap.SetConcurrent(true)
	defer r.store.Heap.SetConcurrent(false)
	p.helpers.Add(helpers)
	p.busy.Store(int32(helpers))
	defer p.helpers.Wait()
	for _, w := range p.workers[1 : 1+helpers] {
		go w.help()
	}
	p.workers[0].takeJobs()
	for spins := 0; p.busy.Load() > 0 && spins < maxSpins; spins++ {
		runtime.Gosched()
	}
}

// tickAlone is a round without helpers. It joins spans, since shards matter to it only for preloading.
func (r *Runner) tickAlone(spans []span) {
	for i := 0; i < len(spans); i++ {
		s := spans[i]
		for ; i+1 < len(spans) && spans[i+1].from == s.to && !r.preloads(); i++ {
			s.to = spans[i+1].to
		}
		r.pool.workers[0].tickSpan(s)
	}
}

// planJobs chains the spans of each shard, since one goroutine must tick them all.
func (p *workerPool) planJobs(spans []span, shards int) {
	if p.lastSpan == nil {
		p.lastSpan, p.takenIn = make([]int32, shards), make([]atomic.Uint64, shards)
	}
	p.spans, p.jobs, p.nextSpan = spans, p.jobs[:0], p.nextSpan[:0]
	for i, s := range spans {
		p.nextSpan = append(p.nextSpan, 0)
		if last := p.lastSpan[s.shard]; last == 0 {
			p.jobs = append(p.jobs, int32(i))
		} else {
			p.nextSpan[last-1] = int32(i)
		}
		p.lastSpan[s.shard] = int32(i + 1)
	}
	for _, first := range p.jobs {
		p.lastSpan[spans[first].shard] = 0
	}
}

// takeJobs does every job that no other worker has taken. It starts at the worker's own share, whose agents its
// core may still have cached from the last frame, and wraps around.
func (w *poolWorker) takeJobs() {
	p := &w.runner.pool
	n := uint32(len(p.jobs))
	for job := range wrapAround(uint32(w.index)*n/uint32(len(p.workers)), n) {
		if taken := &p.takenIn[job]; taken.Load() == p.round || taken.Swap(p.round) == p.round {
			continue
		}
		for i, more := p.jobs[job], true; more; more = i != 0 {
			w.tickSpan(p.spans[i])
			i = p.nextSpan[i]
		}
	}
}

func (w *poolWorker) tickSpan(s span) {
	first, firstAsk := len(w.effects), len(w.claims.asks)
	place, end := s.from, min(s.to, w.runner.frame.end)
	if w.claims.ticksPostponed {
		place += w.runner.frame.end // after all the others
	} else {
		w.runner.preload(s)
	}
	for w.next = s.from; w.next < end; {
		w.runner.giveTurns(&w.worker, end)
		w.queuePending()
	}
	if len(w.effects) > first {
		w.segments = append(w.segments, segment{place, w, first, len(w.effects)})
	}
	if len(w.claims.asks) > firstAsk {
		w.claims.askedIn = append(w.claims.askedIn, segment{place, w, firstAsk, len(w.claims.asks)})
	}
}

var errWorldChanged = errors.New("tree: with Config.Workers, a hook must not create an entity, or add or remove a component, and one has; do that in c.Defer")

// archetypeChecksum returns a number that changes when an entity is created or changes its components.
func (r *Runner) archetypeChecksum() (sum uint64) {
	for _, archetype := range r.world.Archetypes() {
		sum = sum*0x9e3779b97f4a7c15 + uint64(archetype.Count())
	}
	return sum
}

// An origin says which worker's Context made a handle, and in which round. It is zero for a
// handle that was made outside any.
type origin uint64

func (c *Context) origin() origin {
	if c.pooled == nil {
		return 0
	}
	return origin(c.runner.pool.round*MaxWorkers + uint64(c.pooled.index))
}

// workersAreTicking reports whether workers are ticking, and so whether the caller is one of their hooks.
func (r *Runner) workersAreTicking() bool { return r != nil && r.pool.ticking }

// callingWorker returns the worker whose hook is using a handle, or nil if workers are not ticking. Only the
// handle's origin can say which worker that is. So it panics for a handle that was not made in this round,
// which aborts the calling agent.
func (r *Runner) callingWorker(o origin) *poolWorker {
	if !r.workersAreTicking() {
		return nil
	}
	if uint64(o)/MaxWorkers != r.pool.round {
		panic(errForeignHandle)
	}
	return r.pool.workers[o%MaxWorkers]
}

var errForeignHandle = errors.New("with Config.Workers, a hook must get its handles from its Context, in this frame: " +
	"keep the entity, and use c.Self, c.AgentOf, c.Group or c.Everyone")

// serving returns the agent whose hook the worker is running.
func (w *poolWorker) serving() *store.Agent { return w.contexts[0].agent }

// requireIdle panics if workers are ticking, which aborts the calling agent with the error.
func (r *Runner) requireIdle(what string) {
	if r.workersAreTicking() {
		panic(fmt.Errorf("with Config.Workers, a hook must not call %s; do that in c.Defer", what))
	}
}

// isOtherAgent reports whether a worker's hook is using a handle on an agent other than its own.
func (h Agent) isOtherAgent() bool {
	w := h.runner.callingWorker(h.origin)
	return w != nil && w.serving().Entity != h.entity
}

// checkOwn returns an error if a worker's hook is using a handle on another agent.
func (h Agent) checkOwn() error {
	if h.isOtherAgent() {
		return h.fail(errOtherAgent)
	}
	return nil
}

// requireOwn is checkOwn for a method that has no error to return.
func (h Agent) requireOwn() {
	if err := h.checkOwn(); err != nil {
		panic(err)
	}
}

var errOtherAgent = errors.New("with Config.Workers, a hook cannot read another agent, which may be ticking; read a copy that the game makes between frames")
