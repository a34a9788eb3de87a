// Demo shows a meadow of sheep and wolves, thousands of agents that share two
// behavior trees. Run it with -h for its flags.
//
// The trees and the world are in package sim; this package draws them.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/kaiware-bt/kaiware/demo/sim"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	opts, err := parseOptions(args, out)
	if errors.Is(err, flag.ErrHelp) {
		return nil
	}
	if err != nil {
		return err
	}
	m, err := sim.NewWithWorkers(opts.seed, opts.agents, opts.workers)
	if err != nil {
		return err
	}
	defer m.Close()
	if opts.trees != "" {
		if err := m.Watch(os.DirFS(opts.trees)); err != nil {
			return fmt.Errorf("-trees %s:\n%w", opts.trees, err)
		}
	}
	var bench *workbench.Workbench
	if opts.workbench != "" {
		if bench, err = serveWorkbench(m, opts, out); err != nil {
			return err
		}
		defer bench.Close()
	}
	switch {
	case !opts.headless:
		return runWindow(m, opts, bench)
	case bench == nil:
		return runHeadless(m, opts.frames, out)
	}
	runInRealTime(m, opts.frames)
	return nil
}
