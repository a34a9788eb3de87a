package harness

import (
	"fmt"
	"io"
	"runtime"
	"strings"
)

// writeTable prints one group of rows for each workload, under the method.
func writeTable(out io.Writer, p Plan, groups [][]Result) error {
	width := len("engine")
	for _, group := range groups {
		for _, r := range group {
			width = max(width, len(r.Engine))
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%d agents, median of %d rounds of %d frames, checksums right; %s %s/%s\n",
		p.Agents, p.Rounds, p.Frames, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	b.WriteString("Bytes are Go heap beyond the bare entity, with a share of any fixed heap.\n\n")
	fmt.Fprintf(&b, "workload  %-*s  queries  ns/agent  bytes/agent  allocs/frame", width, "engine")
	for _, group := range groups {
		b.WriteString("\n")
		for _, r := range group {
			fmt.Fprintf(&b, "%-8s  %-*s  %7.2f  %8.1f  %11.0f  %12.1f\n",
				r.Workload, width, r.Engine, r.Queries, r.Nanos, r.Bytes, r.Allocs)
		}
	}
	_, err := io.WriteString(out, b.String())
	return err
}
