package main

import (
	"runtime"
	"testing"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

const agents = 10_000

// BenchmarkQuery gives the unit: divide another's ns/agent by this one's.
func BenchmarkQuery(b *testing.B) {
	run, err := harness.StartQuery(agents)
	if err != nil {
		b.Fatal(err)
	}
	timeFrames(b, run)
}

func BenchmarkFrame(b *testing.B) {
	for _, w := range workload.All() {
		for _, e := range engines.All() {
			if !e.Runs(w) {
				continue
			}
			b.Run(w.Name+"/"+e.Name, func(b *testing.B) {
				run, err := harness.Start(e, w, agents)
				if err != nil {
					b.Fatal(err)
				}
				timeFrames(b, run)
			})
		}
	}
}

// timeFrames makes one frame the benchmark's operation, and checks the checksum.
func timeFrames(b *testing.B, run *harness.Run) {
	b.ReportAllocs()
	err := run.Advance(harness.WarmUp)
	runtime.GC() // or the collection of the set-up's garbage is timed too
	for err == nil && b.Loop() {
		err = run.Advance(1)
	}
	if err == nil {
		err = run.Check()
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/agents, "ns/agent")
}
