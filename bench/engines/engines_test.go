package engines

import (
	"math"
	"slices"
	"testing"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

func TestKnownChecksums(t *testing.T) {
	for _, w := range workload.All() {
		for _, e := range All() {
			if !e.Runs(w) {
				continue
			}
			t.Run(w.Name+"/"+e.Name, func(t *testing.T) {
				for _, known := range w.Known {
					run, err := harness.Start(e, w, known.Agents)
					must(t, err)
					must(t, run.Advance(known.Frames))
					if got := run.Crowd.Checksum(); got != known.Checksum {
						t.Errorf("got %d, want %+v", got, known)
					}
				}
			})
		}
	}
}

func TestDefaultHeapCarriesACrowd(t *testing.T) {
	growth := map[string]float64{}
	for _, name := range defaultHeapWorkloads {
		w, err := workload.Named(name)
		must(t, err)
		total := footprint(t, w, defaultHeapAgents)
		each := total / defaultHeapAgents
		t.Logf("%s: %.1f bytes an agent in all", w.Name, each)
		if each > 170 {
			t.Errorf("%s takes %.1f bytes an agent, want at most 170", w.Name, each)
		}
		// One agent pays for the shared tree and the fixed heap; the rest add this.
		growth[w.Name] = (total - footprint(t, w, 1)) / (defaultHeapAgents - 1)
	}
	if big, patrol := growth["big"], growth["patrol"]; math.Abs(big-patrol) > 1 {
		t.Errorf("a further agent takes %.1f bytes on big and %.1f on patrol, want the same", big, patrol)
	}
}

// footprint returns all the Go heap that kaiware adds to a running crowd. It
// fails the test on a wrong checksum or an engine error, such as a full heap.
func footprint(t *testing.T, w workload.Workload, agents int) float64 {
	t.Helper()
	groups, err := harness.Measure(harness.Plan{Agents: agents, Rounds: 1, Frames: 192}, []workload.Workload{w}, []harness.Engine{kaiware})
	must(t, err)
	return groups[0][1].Bytes * float64(agents)
}

func TestFramesDoNotAllocate(t *testing.T) {
	for _, w := range workload.All() {
		agents := 1000
		if slices.Contains(defaultHeapWorkloads, w.Name) {
			agents = defaultHeapAgents // which nearly fill that heap
		}
		for _, e := range []harness.Engine{kaiware, kaiwareXML} {
			run, err := harness.Start(e, w, agents)
			must(t, err)
			// AllocsPerRun warms up with one call. It rounds its average down, so
			// one counted call of many frames is stricter than many calls of one.
			// It also counts the Go runtime's own rare allocations, so one is counted again.
			count := func() float64 { return testing.AllocsPerRun(1, func() { err = run.Advance(harness.WarmUp) }) }
			if allocs := count(); allocs > 0 && count() > 0 {
				t.Errorf("%s on %s allocates %v times in %d frames", w.Name, e.Name, allocs, harness.WarmUp)
			}
			must(t, err)
		}
	}
}

func TestLargerCrowdGetsALargerHeap(t *testing.T) {
	run, err := harness.Start(kaiware, workload.All()[0], 5*defaultHeapAgents)
	must(t, err)
	must(t, run.Advance(4))
	must(t, run.Check())
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
