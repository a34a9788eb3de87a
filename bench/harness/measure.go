package harness

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// WarmUp is the number of untimed frames that bring a run to its steady state.
const WarmUp = 64

// A Plan says how much to measure. Every count must be at least 1.
type Plan struct {
	Agents int
	Rounds int // turns that each engine takes
	Frames int // in one turn
}

// Validate returns an error that names each count below 1.
func (p Plan) Validate() error {
	return errors.Join(AtLeastOne("agents", p.Agents), AtLeastOne("rounds", p.Rounds), AtLeastOne("frames", p.Frames))
}

// AtLeastOne returns an error that names a count, unless it is positive.
func AtLeastOne(name string, n int) error {
	if n < 1 {
		return fmt.Errorf("%s must be at least 1, not %d", name, n)
	}
	return nil
}

// A Result is what one engine costs on one workload.
type Result struct {
	Workload, Engine string

	Nanos   float64 // per agent and frame, in the median round
	Queries float64 // Nanos over the query's
	Bytes   float64 // of Go heap per agent, beyond an entity with only a Body
	Allocs  float64 // Go allocations per frame
}

// Measure times the query, and each engine on each workload that it runs. All take
// a turn in every round, so that a change in the machine's pace falls on all alike.
// A wrong checksum is an error.
//
// It returns a group for each workload that some engine runs: the query's result,
// and then the engines' in their order.
func Measure(p Plan, works []workload.Workload, engines []Engine) (groups [][]Result, err error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	field := lineup{agents: p.Agents}
	if err := field.fill(works, engines); err != nil {
		return nil, err
	}
	if err := play(p, field.trials); err != nil {
		return nil, err
	}
	for _, t := range field.trials {
		if err := t.run.Check(); err != nil {
			return nil, err
		}
	}
	unit := field.trials[0]
	for i, w := range works {
		group := []Result{unit.result(p, w, unit)}
		for _, t := range field.trials[1:] {
			if t.work == i {
				group = append(group, t.result(p, w, unit))
			}
		}
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// TimeInTurns times warm runs as [Measure] does, and returns each one's nanoseconds per agent and
// frame. It is for crowds whose history the workload does not know, so the caller checks their checksums.
func TimeInTurns(p Plan, runs []*Run) (nanos []float64, err error) {
	var trials []*trial
	for _, run := range runs {
		trials = append(trials, &trial{run: run})
	}
	runtime.GC() // or the collection of the set-up's garbage is timed too
	if err := play(p, trials); err != nil {
		return nil, err
	}
	for _, t := range trials {
		nanos = append(nanos, Median(t.nanos))
	}
	return nanos, nil
}

// play gives the trials their turns.
func play(p Plan, trials []*trial) error {
	// The order changes, so that no engine always inherits another's garbage.
	order := rand.New(rand.NewPCG(1, 2))
	for range p.Rounds {
		for _, i := range order.Perm(len(trials)) {
			t := trials[i]
			elapsed, allocs, err := t.run.turn(p.Frames)
			if err != nil {
				return err
			}
			t.nanos = append(t.nanos, float64(elapsed)/float64(p.Frames)/float64(p.Agents))
			t.allocs += allocs
		}
	}
	return nil
}

// A trial is a run and what has been measured of it.
type trial struct {
	run    *Run
	engine string
	work   int       // the index of its workload
	bytes  int64     // of Go heap that it holds, crowd included
	nanos  []float64 // per agent and frame, in each turn
	allocs uint64    // in all turns
}

func (t *trial) result(p Plan, w workload.Workload, unit *trial) Result {
	return Result{
		Workload: w.Name,
		Engine:   t.engine,
		Nanos:    Median(t.nanos),
		Queries:  Median(t.nanos) / Median(unit.nanos),
		Bytes:    float64(t.bytes-unit.bytes) / float64(p.Agents),
		Allocs:   float64(t.allocs) / float64(p.Rounds*p.Frames),
	}
}

// turn times so many frames. An untimed one comes first, to refill the caches
// that the other runs have used since.
func (r *Run) turn(frames int) (elapsed time.Duration, allocs uint64, err error) {
	if err := r.Advance(1); err != nil {
		return 0, 0, err
	}
	mallocs := memStats().Mallocs
	start := time.Now()
	err = r.Advance(frames)
	elapsed = time.Since(start)
	allocs = memStats().Mallocs - mallocs
	awaitCollector()
	return elapsed, allocs, err
}

// awaitCollector lets a collection that is under way finish, so that one engine's
// garbage is not marked in the next one's turn. It starts none.
func awaitCollector() { debug.SetGCPercent(debug.SetGCPercent(-1)) }

// LiveBytes returns the size of all that is reachable on the Go heap.
func LiveBytes() int64 {
	runtime.GC()
	runtime.GC() // a sync.Pool lets go only at the second
	return int64(memStats().HeapAlloc)
}

func memStats() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

// Median returns the middle of values, of which there must be at least one.
func Median(values []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}
