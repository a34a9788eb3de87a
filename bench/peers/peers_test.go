package main

import (
	"testing"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

func TestKnownChecksums(t *testing.T) {
	for _, w := range workload.All() {
		for _, e := range peers {
			if !e.Runs(w) {
				continue
			}
			t.Run(w.Name+"/"+e.Name, func(t *testing.T) {
				for _, known := range w.Known {
					if got := advanced(t, e, w, known.Agents, known.Frames).Crowd.Checksum(); got != known.Checksum {
						t.Errorf("got %d, want %+v", got, known)
					}
				}
			})
		}
	}
}

// On decide go-behaviortree allocates nothing itself, so any allocation is ours.
func TestStatelessTreeDoesNotAllocate(t *testing.T) {
	decide, err := workload.Named("decide")
	if err != nil {
		t.Fatal(err)
	}
	run := advanced(t, goBehaviorTree, decide, 100, 1)
	if allocs := testing.AllocsPerRun(3, func() { err = run.Advance(64) }); allocs > 0 || err != nil {
		t.Errorf("got %v allocations and error %v, want neither", allocs, err)
	}
}

func advanced(t *testing.T, e harness.Engine, w workload.Workload, agents, frames int) *harness.Run {
	t.Helper()
	run, err := harness.Start(e, w, agents)
	if err == nil {
		err = run.Advance(frames)
	}
	if err != nil {
		t.Fatal(err)
	}
	return run
}
