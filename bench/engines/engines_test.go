package engines

import (
	"math"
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

func TestAnAgentIsSmall(t *testing.T) {
	const agents = 40_000
	growth := map[string]float64{}
	for name, limit := range map[string]float64{"guard": 160, "patrol": 160, "big": 160, "asleep": 160, "sentry": 260} {
		w, err := workload.Named(name)
		must(t, err)
		total := footprint(t, w, agents)
		// One agent pays for the shared tree; the rest add this.
		growth[w.Name] = (total - footprint(t, w, 1)) / (agents - 1)
		if growth[w.Name] > limit {
			t.Errorf("%s takes %.1f bytes an agent, want at most %v", w.Name, growth[w.Name], limit)
		}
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
		engines := []harness.Engine{kaiware, kaiwareXML}
		if w.Root.Kind == workload.Squad { // its busiest frame comes by chance, so the default heap goes on taking a page now and then
			sized, err := Shared(w)
			must(t, err)
			engines = []harness.Engine{sized}
		}
		for _, e := range engines {
			run, err := harness.Start(e, w, 5000)
			must(t, err)
			must(t, run.Advance(256)) // until the default heap has the pages that it needs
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

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
