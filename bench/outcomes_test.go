package main

import (
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
)

// BenchmarkOutcomes takes turns at frames with and without the counting of outcomes. It reports how much
// longer a frame takes, as the median over the rounds.
func BenchmarkOutcomes(b *testing.B) {
	for _, name := range []string{"guard", "sentry", "priority", "patrol", "decide", "courier", "asleep"} {
		b.Run(name, func(b *testing.B) {
			run := start(b, name)
			timed := func() float64 {
				began := time.Now()
				must(b, run.Advance(32))
				return time.Since(began).Seconds()
			}
			var ratios []float64
			for before := timed(); b.Loop(); {
				stop := systems.From(run.Crowd.World).Probe().CountOutcomes()
				counted := timed()
				stop()
				after := timed()
				ratios, before = append(ratios, 2*counted/(before+after)), after
			}
			must(b, run.Check())
			b.ReportMetric(100*(middle(ratios)-1), "%counted")
			b.ReportMetric(0, "ns/op")
		})
	}
}
