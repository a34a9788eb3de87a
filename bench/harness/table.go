package harness

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// writeTable prints one group of rows for each workload, under the method. In a
// group the query comes first. Workloads are compared only if they were interleaved.
func writeTable(out io.Writer, p Plan, groups [][]Result, interleaved bool) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s, GOMAXPROCS %d, checksums right\n%s\n", p.Method(), runtime.GOMAXPROCS(0), Machine())
	b.WriteString("Bytes are Go heap beyond the bare entity, with a share of any fixed heap.\n\n")

	all := slices.Concat(groups...)
	columns := []column{
		{"queries", func(r Result) string { return fmt.Sprintf("%.2f", r.Queries) }},
		{"ns/agent", func(r Result) string { return fmt.Sprintf("%.1f", r.Nanos) }},
		{"time/" + all[1].Engine, func(r Result) string { return ratio(r, all, r.Workload, all[1].Engine) }},
		{"time/workload", func(r Result) string {
			if !interleaved {
				return noValue
			}
			return ratioToBase(r, all)
		}},
		{"bytes/agent", func(r Result) string { return fmt.Sprintf("%.0f", r.Bytes) }},
		{"allocs/frame", func(r Result) string { return fmt.Sprintf("%.1f", r.Allocs) }},
	}
	columns = slices.DeleteFunc(columns, func(c column) bool {
		return !slices.ContainsFunc(all, func(r Result) bool { return c.cell(r) != noValue })
	})
	writeRows(&b, columns, groups)
	_, err := io.WriteString(out, b.String())
	return err
}

type column struct {
	heading string
	cell    func(Result) string
}

const noValue = "-"

func writeRows(b *strings.Builder, columns []column, groups [][]Result) {
	engineWidth, widths := len("engine"), make([]int, len(columns))
	for _, r := range slices.Concat(groups...) {
		engineWidth = max(engineWidth, len(r.Engine))
		for i, c := range columns {
			widths[i] = max(widths[i], len(c.heading), len(c.cell(r)))
		}
	}
	row := func(work, engine string, cell func(column) string) {
		fmt.Fprintf(b, "%-8s  %-*s", work, engineWidth, engine)
		for i, c := range columns {
			fmt.Fprintf(b, "  %*s", widths[i], cell(c))
		}
		b.WriteString("\n")
	}
	row("workload", "engine", func(c column) string { return c.heading })
	for i, group := range groups {
		if i > 0 {
			b.WriteString("\n")
		}
		for _, r := range group {
			row(r.Workload, r.Engine, func(c column) string { return c.cell(r) })
		}
	}
}

// ratio returns r's time over that of an engine on a workload, if that was measured.
func ratio(r Result, all []Result, work, engine string) string {
	i := slices.IndexFunc(all, func(other Result) bool { return other.Workload == work && other.Engine == engine })
	if i < 0 {
		return noValue
	}
	return fmt.Sprintf("%.2f", r.Nanos/all[i].Nanos)
}

// ratioToBase compares r with the same engine on its workload's Base, as in "1.10/guard".
func ratioToBase(r Result, all []Result) string {
	w, err := workload.Named(r.Workload)
	if err != nil || r.Engine == query.Name {
		return noValue
	}
	if value := ratio(r, all, w.Base, r.Engine); value != noValue {
		return value + "/" + w.Base
	}
	return noValue
}

// Method says how much the plan measures.
func (p Plan) Method() string {
	return fmt.Sprintf("%d agents, median of %d rounds of %d frames", p.Agents, p.Rounds, p.Frames)
}

// Machine describes the processor and the Go release that are running.
func Machine() string {
	return fmt.Sprintf("%s, %d logical CPUs, %s %s/%s", processor(), runtime.NumCPU(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	for line := range strings.Lines(string(info)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	return "unknown processor"
}
