// Package scale measures kaiware's time and memory where a game strains it: with
// a million agents, with many small worlds on all cores, with agents that come and
// go, and with crowds that are no longer in neat order. A wrong checksum is an error.
package scale

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/kaiware-bt/kaiware/bench/harness"
)

// An experiment is one subcommand.
type experiment interface {
	// declare binds its settings to flags, whose defaults are the full size.
	declare(flags *flag.FlagSet)
	run() (report, error)
}

// Run runs the named subcommand and prints its report.
func Run(out io.Writer, name string, args []string) error {
	e := map[string]experiment{"million": new(million), "rooms": new(rooms), "churn": new(churn), "rough": new(rough)}[name]
	if e == nil {
		return fmt.Errorf("no subcommand is named %q; choose from million, rooms, churn, rough, nodes, or give the table's -workloads and -engines", name)
	}
	flags := flag.NewFlagSet("bench "+name, flag.ExitOnError)
	e.declare(flags)
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("%s: unexpected argument %q", name, flags.Arg(0))
	}
	r, err := e.run()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return r.write(out)
}

// A report is a table under its method.
type report struct {
	method, legend string
	rows           []string // of cells between tabs, the heading first
}

func (r *report) add(format string, cells ...any) {
	r.rows = append(r.rows, fmt.Sprintf(format, cells...))
}

func (r *report) write(out io.Writer) error {
	fmt.Fprintf(out, "%s, checksums right\n%s\n%s\n\n", r.method, harness.Machine(), r.legend)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, strings.Join(r.rows, "\t\n"), "\t\n")
	return table.Flush()
}

// timed returns the nanoseconds that f takes.
func timed(f func()) float64 {
	start := time.Now()
	f()
	return float64(time.Since(start))
}

const (
	nanosPerMilli = 1e6
	kibibyte      = 1 << 10
	mebibyte      = 1 << 20
)
