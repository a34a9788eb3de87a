package scale

import (
	"flag"
	"fmt"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// million runs each workload but squad on one very large crowd.
type million struct{ harness.Plan }

func (m *million) declare(flags *flag.FlagSet) {
	flags.IntVar(&m.Agents, "agents", 1_000_000, "size of the crowd")
	flags.IntVar(&m.Rounds, "rounds", 7, "turns beside the query; the median is shown")
	flags.IntVar(&m.Frames, "frames", 16, "frames in one turn")
}

func (m *million) run() (report, error) {
	r := report{
		method: fmt.Sprintf("%d agents on one thread, median of %d rounds of %d frames", m.Agents, m.Rounds, m.Frames),
		legend: "Memory is Go heap beyond the bare entities, kaiware's fixed heap included.",
	}
	r.add("workload\tms/frame\tns/agent\tqueries\tMiB\tbytes/agent\tallocs/frame")
	for _, w := range workload.All() {
		if w.Root.Kind == workload.Squad {
			continue // an event for a group can cost a walk over the whole world
		}
		groups, err := harness.Measure(m.Plan, []workload.Workload{w}, []harness.Engine{engines.Kaiware()})
		if err != nil {
			return r, err
		}
		got, agents := groups[0][1], float64(m.Agents)
		r.add("%s\t%.2f\t%.1f\t%.2f\t%.1f\t%.0f\t%.1f",
			w.Name, got.Nanos*agents/nanosPerMilli, got.Nanos, got.Queries, got.Bytes*agents/mebibyte, got.Bytes, got.Allocs)
	}
	return r, nil
}
