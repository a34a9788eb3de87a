// Package nodes measures what each built-in node adds to a tick. Every tree is one
// node with the least that makes it run, and is held against a tree of one leaf.
package nodes

import (
	"flag"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// Run is the subcommand: it reads the flags, measures and prints a Markdown table.
func Run(out io.Writer, args []string) error {
	var p harness.Plan
	flags := flag.NewFlagSet("bench nodes", flag.ExitOnError)
	flags.IntVar(&p.Agents, "agents", 1000, "size of each tree's crowd")
	flags.IntVar(&p.Rounds, "rounds", 51, "turns that each tree takes; the median is shown")
	flags.IntVar(&p.Frames, "frames", 16, "frames in one turn")
	only := flags.String("only", "", "measure only the rows that this `regexp` matches")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("nodes: unexpected argument %q; choose rows with -only", flags.Arg(0))
	}
	chosen, err := matching(*only)
	if err != nil {
		return fmt.Errorf("nodes: -only: %w", err)
	}
	times, err := measure(p, chosen)
	if err != nil {
		return fmt.Errorf("nodes: %w", err)
	}
	return writeTable(out, p, chosen, times)
}

func matching(pattern string) ([]row, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(rows(), func(r row) bool { return !re.MatchString(r.name) })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no row matches %q", pattern)
	}
	return chosen, nil
}

// measure returns the nanoseconds per tick of the rows and the baseline, by the
// names of their engines.
func measure(p harness.Plan, rows []row) (map[string]float64, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	groups, err := harness.Measure(p, []workload.Workload{workload.Empty()}, enginesOf(rows))
	if err != nil {
		return nil, err
	}
	times := map[string]float64{}
	for _, r := range groups[0] {
		times[r.Engine] = r.Nanos
	}
	return times, nil
}

const legend = `Times are ns per tick, over the first row: a tree of one bare leaf, whose whole time is shown.
Under "running" the node only goes on; under "whole run" it starts and ends in the tick.
A row that names further nodes includes them. A built-in leaf runs alone, so an agent that only waits can cost less than the first row.
Its whole run, like a refusal, comes before a bare leaf in a Sequence or Fallback.`

func writeTable(out io.Writer, p harness.Plan, rows []row, times map[string]float64) error {
	var b strings.Builder
	line := func(name string, cell func(mode) string) {
		b.WriteString("| " + name)
		for _, m := range []mode{running, wholeRun} {
			b.WriteString(" | " + cell(m))
		}
		b.WriteString(" |\n")
	}
	fmt.Fprintf(&b, "%s, one thread, leaves counted\n%s\n%s\n\n", p.Method(), harness.Machine(), legend)
	line("Node", func(m mode) string { return string(m) })
	line("---", func(mode) string { return "---:" })
	line(baseline.name, func(m mode) string { return fmt.Sprintf("%.1f", times[baseline.engineName(m)]) })
	for _, r := range rows {
		line(r.name, func(m mode) string {
			nanos, measured := times[r.engineName(m)]
			if !measured {
				return ""
			}
			return fmt.Sprintf("%+.1f", nanos-times[baseline.engineName(m)])
		})
	}
	_, err := io.WriteString(out, b.String())
	return err
}
