package harness

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
)

// writeTable prints one group of rows for each workload, under the method. In a
// group the query comes first, and then the engine that the rest are held against.
func writeTable(out io.Writer, p Plan, groups [][]Result) error {
	width := len("engine")
	for _, r := range groups[0] {
		width = max(width, len(r.Engine))
	}
	ratio := "time/" + groups[0][1].Engine
	var b strings.Builder
	fmt.Fprintf(&b, "%s, GOMAXPROCS %d, checksums right\n%s\n", p.method(), runtime.GOMAXPROCS(0), Machine())
	b.WriteString("Bytes are Go heap beyond the bare entity, with a share of any fixed heap.\n\n")
	fmt.Fprintf(&b, "workload  %-*s  queries  ns/agent  %s  bytes/agent  allocs/frame", width, "engine", ratio)
	for _, group := range groups {
		b.WriteString("\n")
		for _, r := range group {
			fmt.Fprintf(&b, "%-8s  %-*s  %7.2f  %8.1f  %*.2f  %11.0f  %12.1f\n",
				r.Workload, width, r.Engine, r.Queries, r.Nanos, len(ratio), r.Nanos/group[1].Nanos, r.Bytes, r.Allocs)
		}
	}
	_, err := io.WriteString(out, b.String())
	return err
}

func (p Plan) method() string {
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
