package harness

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// Main is the whole of a benchmark command: it reads the flags, measures the
// engines and prints the table. On an error it exits. apart is the default of
// the flag of that name.
func Main(engines []Engine, apart bool) {
	var c command
	flag.IntVar(&c.Agents, "agents", 10_000, "size of the crowd")
	flag.IntVar(&c.Rounds, "rounds", 15, "turns that each engine takes; the median is shown")
	flag.IntVar(&c.Frames, "frames", 32, "frames in one turn")
	flag.IntVar(&c.threads, "threads", 1, "GOMAXPROCS; with more, or 0 for all, an engine's garbage is collected on another core")
	flag.StringVar(&c.workloads, "workloads", "", "comma-separated `names` of workloads to run (default all)")
	flag.StringVar(&c.engines, "engines", "", "comma-separated `names` of engines to run beside the query (default all)")
	flag.StringVar(&c.chart, "chart", "", "also draw the times as an SVG `file`")
	flag.BoolVar(&c.apart, "apart", apart, "measure one workload after another: less memory, but no ratios between workloads")
	flag.BoolVar(&c.untimed, "untimed", false, "only run -frames frames of one engine on one workload, for a tool that counts instructions")
	profile := flag.String("cpuprofile", "", "write a CPU profile to `file`")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "bench: unexpected argument %q; choose with -workloads and -engines\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := profiled(*profile, func() error { return c.run(os.Stdout, engines) }); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// command holds what the flags ask for.
type command struct {
	Plan
	workloads, engines string
	chart              string
	threads            int

	apart, untimed bool
}

func (c command) run(out io.Writer, engines []Engine) error {
	works, err := pick("workload", c.workloads, workload.All(), func(w workload.Workload) string { return w.Name })
	if err != nil {
		return err
	}
	engines, err = pick("engine", c.engines, engines, func(e Engine) string { return e.Name })
	if err != nil {
		return err
	}
	if c.threads > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(c.threads))
	}
	if c.untimed {
		return c.runUntimed(out, works, engines)
	}
	groups, err := c.measure(works, engines)
	if err != nil {
		return err
	}
	if len(groups) == 0 {
		return errNothingToRun
	}
	if err := writeTable(out, c.Plan, groups, !c.apart); err != nil || c.chart == "" {
		return err
	}
	if err := os.WriteFile(c.chart, drawChart(c.Plan, Machine(), groups), 0o666); err != nil {
		return fmt.Errorf("-chart: %w", err)
	}
	return nil
}

var errNothingToRun = errors.New("no chosen engine can express a chosen workload")

func (c command) measure(works []workload.Workload, engines []Engine) (groups [][]Result, err error) {
	if !c.apart {
		return Measure(c.Plan, works, engines)
	}
	for one := range slices.Chunk(works, 1) {
		group, err := Measure(c.Plan, one, engines)
		if err != nil {
			return nil, err
		}
		groups = append(groups, group...)
	}
	return groups, nil
}

// pick returns the items that a comma-separated list names, or all for an empty one.
func pick[T any](what, list string, all []T, nameOf func(T) string) ([]T, error) {
	if list == "" {
		return all, nil
	}
	var names []string
	for _, item := range all {
		names = append(names, nameOf(item))
	}
	var picked []T
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, strings.TrimSpace(name))
		if i < 0 {
			return nil, fmt.Errorf("no %s is named %q; choose from %s", what, name, strings.Join(names, ", "))
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

// profiled calls f, and writes its CPU profile to path unless that is empty.
func profiled(path string, f func() error) (err error) {
	if path == "" {
		return f()
	}
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("-cpuprofile: %w", err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return fmt.Errorf("-cpuprofile: %w", err)
	}
	defer pprof.StopCPUProfile()
	return f()
}
