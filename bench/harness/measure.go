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

// A Plan says how much to measure. Every field must be at least 1.
type Plan struct {
	Agents int
	Rounds int // turns that each engine takes
	Frames int // in one turn
}

func (p Plan) validate() error {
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

// Measure times the query and then each engine on w, turn about, so that a
// change in the machine's pace falls on all alike. The results are in that
// order. A wrong checksum is an error.
func Measure(p Plan, w workload.Workload, engines []Engine) ([]Result, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	trials, err := startTrials(p.Agents, w, engines)
	if err != nil {
		return nil, err
	}
	// The order changes, so that no engine always inherits another's garbage.
	order := rand.New(rand.NewPCG(1, 2))
	for range p.Rounds {
		for _, i := range order.Perm(len(trials)) {
			if err := trials[i].turn(p.Frames); err != nil {
				return nil, err
			}
		}
	}
	unit := trials[0]
	var results []Result
	for _, t := range trials {
		if err := t.Check(); err != nil {
			return nil, err
		}
		results = append(results, Result{
			Workload: w.Name,
			Engine:   t.engine,
			Nanos:    Median(t.nanos),
			Queries:  Median(t.nanos) / Median(unit.nanos),
			Bytes:    float64(t.bytes-unit.bytes) / float64(p.Agents),
			Allocs:   float64(t.allocs) / float64(p.Rounds*p.Frames),
		})
	}
	return results, nil
}

// A trial is a run and what has been measured of it.
type trial struct {
	*Run
	bytes  int64     // of Go heap that it holds, crowd included
	nanos  []float64 // per agent and frame, in each turn
	allocs uint64    // in all turns
}

// startTrials returns a warm trial of the query, and then one of each engine.
func startTrials(agents int, w workload.Workload, engines []Engine) ([]*trial, error) {
	trials := make([]*trial, 0, 1+len(engines))
	before := LiveBytes()
	add := func(run *Run, err error) error {
		if err != nil {
			return err
		}
		if err := run.Advance(WarmUp); err != nil {
			return err
		}
		after := LiveBytes()
		trials = append(trials, &trial{Run: run, bytes: after - before})
		before = after
		return nil
	}
	err := add(StartQuery(agents))
	for i := 0; i < len(engines) && err == nil; i++ {
		err = add(Start(engines[i], w, agents))
	}
	return trials, err
}

func (t *trial) turn(frames int) error {
	awaitCollector()
	mallocs := memStats().Mallocs
	start := time.Now()
	err := t.Advance(frames)
	elapsed := time.Since(start)
	t.allocs += memStats().Mallocs - mallocs
	t.nanos = append(t.nanos, float64(elapsed)/float64(frames)/float64(t.Crowd.Agents))
	return err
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
