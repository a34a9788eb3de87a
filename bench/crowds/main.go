// Crowds measures what a large world costs: by size and number of workers, asleep on variables,
// with an order for every squad, and call by call at ten times the usual size. A wrong checksum is an error.
//
//	go run ./bench/crowds -chart crowds.svg
//	go run ./bench/crowds -parts scaling -workloads sentry -agents 100000 -workers 0,4,8
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
)

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "crowds:", err)
		os.Exit(1)
	}
}

type settings struct {
	workloads, chart string
	jobs             string
	sizes, workers   numbers
	runs, rounds     int
	ticks            int
}

func run(out io.Writer, args []string) error {
	s := settings{sizes: numbers{100, 1000, 10_000, 100_000, 1_000_000}, workers: numbers{0, 1, 2}}
	flags := flag.NewFlagSet("crowds", flag.ExitOnError)
	parts := flags.String("parts", "scaling,serial,watchful,orders,growth", "what to measure")
	flags.StringVar(&s.workloads, "workloads", "sentry,priority,squad,courier,asleep", "for scaling")
	flags.StringVar(&s.jobs, "jobs", "", "for growth, only the jobs with this `text` in their names")
	flags.StringVar(&s.chart, "chart", "", "also draw the scaling as an SVG `file`")
	flags.Var(&s.sizes, "agents", "sizes of the crowd, for scaling and serial")
	flags.Var(&s.workers, "workers", "numbers of workers; the others are compared with the first")
	flags.IntVar(&s.runs, "runs", 3, "fresh runs, over which the range is shown")
	flags.IntVar(&s.rounds, "rounds", 7, "turns that each takes in a run; the median counts")
	flags.IntVar(&s.ticks, "ticks", 500_000, "agents times frames in one turn")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if err := harness.AtLeastOne("runs", s.runs); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s\nRanges over %d runs, each the median of %d interleaved turns.\n", harness.Machine(), s.runs, s.rounds)
	for name := range strings.SplitSeq(*parts, ",") {
		part := map[string]func(io.Writer) error{"scaling": s.scaling, "serial": s.serial, "watchful": s.watchful, "orders": s.orders, "growth": s.growth}[name]
		if part == nil {
			return fmt.Errorf("no part is named %q; choose from scaling, serial, watchful, orders, growth", name)
		}
		if err := part(out); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// numbers are a flag's list.
type numbers []int

func (n *numbers) String() string { return fmt.Sprint(*n) }

func (n *numbers) Set(list string) error {
	*n = nil
	for word := range strings.SplitSeq(list, ",") {
		number, err := strconv.Atoi(word)
		if err != nil {
			return err
		}
		*n = append(*n, number)
	}
	return nil
}

// A series is one figure from each run.
type series []float64

func (s series) over(base series) (ratios series) {
	for i := range s {
		ratios = append(ratios, s[i]/base[i])
	}
	return ratios
}

func (s series) between(decimals int) string {
	return fmt.Sprintf("%.*f to %.*f", decimals, slices.Min(s), decimals, slices.Max(s))
}

// measure returns each engine's nanoseconds per agent and frame.
func (s *settings) measure(agents int, w workload.Workload, engines []harness.Engine) ([]series, error) {
	plan := harness.Plan{Agents: agents, Rounds: s.rounds, Frames: max(s.ticks/max(agents, 1), 2)}
	nanos := make([]series, len(engines))
	for range s.runs {
		groups, err := harness.Measure(plan, []workload.Workload{w}, engines)
		if err != nil {
			return nil, err
		}
		for i, result := range groups[0][1:] {
			nanos[i] = append(nanos[i], result.Nanos)
		}
	}
	return nanos, nil
}

// engine returns a harness.Engine whose crowds have a BTAgent.
func engine(name string, attach func(*workload.Crowd, workload.Workload) (harness.Frame, error)) harness.Engine {
	return harness.Engine{Name: name, Components: []donburi.IComponentType{components.BTAgent}, Attach: attach}
}

// newSystem returns a system for a crowd, and a frame that returns its first error.
func newSystem(crowd *workload.Crowd, config systems.Config) (*systems.BehaviorSystem, harness.Frame, error) {
	var failure error
	config.OnError = func(err error) { failure = cmp.Or(failure, err) }
	bt, err := systems.NewBehaviorSystem(crowd.World, config)
	return bt, func() error { bt.Step(workload.Step); return failure }, err
}
