package engines

import (
	"testing"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

func TestKnownChecksums(t *testing.T) {
	for _, w := range workload.All() {
		for _, e := range All() {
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

// Measure itself fails on a wrong checksum or on any error from the engine,
// such as a full heap.
func TestDefaultHeapCarriesACrowd(t *testing.T) {
	plan := harness.Plan{Agents: defaultHeapAgents, Rounds: 4, Frames: 16}
	bytes := map[string]float64{}
	for _, w := range workload.All() {
		results, err := harness.Measure(plan, w, []harness.Engine{kaiware})
		must(t, err)
		got := results[1].Bytes
		t.Logf("%s: %.1f bytes an agent", w.Name, got)
		if got > 160 {
			t.Errorf("%s takes %.1f bytes an agent, want at most 160", w.Name, got)
		}
		bytes[w.Name] = got
	}
	// The crowd shares one copy of the tree. Allow big's 300 bytes a node.
	if extra := (bytes["big"] - bytes["patrol"]) * defaultHeapAgents; extra > 300*1153 {
		t.Errorf("big takes %.0f bytes more than patrol, which its tree does not explain", extra)
	}
}

func TestFramesDoNotAllocate(t *testing.T) {
	for _, w := range workload.All() {
		run, err := harness.Start(kaiware, w, defaultHeapAgents)
		must(t, err)
		// AllocsPerRun warms up with one call. It rounds its average down, so
		// one counted call of many frames is stricter than many calls of one.
		if allocs := testing.AllocsPerRun(1, func() { err = run.Advance(harness.WarmUp) }); allocs > 0 {
			t.Errorf("%s allocates %v times in %d frames", w.Name, allocs, harness.WarmUp)
		}
		must(t, err)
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
