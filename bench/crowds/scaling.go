package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// scaling prints the cost of an agent for each workload, size and number of workers.
func (s *settings) scaling(out io.Writer) error {
	var lineup []harness.Engine
	heading := "\n| ns an agent | Agents |"
	for _, n := range s.workers {
		lineup = append(lineup, engines.WithWorkers(n))
		heading += fmt.Sprintf(" Workers %d |", n)
	}
	fmt.Fprintf(out, "%s Speed of %d over %d |\n| --- |%s\n", heading, s.workers[len(s.workers)-1], s.workers[0], strings.Repeat(" --: |", len(lineup)+2))

	var panels []harness.Panel
	for name := range strings.SplitSeq(s.workloads, ",") {
		w, err := workload.Named(name)
		if err != nil {
			return err
		}
		panel := harness.Panel{Title: name, Lines: make([]harness.Line, len(lineup))}
		for _, agents := range s.sizes {
			nanos, err := s.measure(agents, w, lineup)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "| `%s` | %d |", name, agents)
			for i, times := range nanos {
				fmt.Fprintf(out, " %s |", times.between(0))
				panel.Lines[i] = harness.Line{Name: lineup[i].Name, Nanos: append(panel.Lines[i].Nanos, harness.Median(times))}
			}
			fmt.Fprintf(out, " %s |\n", nanos[0].over(nanos[len(nanos)-1]).between(2))
		}
		panels = append(panels, panel)
	}
	if s.chart == "" {
		return nil
	}
	note := fmt.Sprintf("Median of %d runs. %s", s.runs, harness.Machine())
	return os.WriteFile(s.chart, harness.DrawPanels("Nanoseconds per agent and frame (lower is faster)", note, s.sizes, panels), 0o644)
}
