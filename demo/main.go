// Demo shows a crowd of agents that share one behavior tree. They walk, rest
// and flee from the cursor. Run it with -h for its flags.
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
	s, err := sim.New(opts.seed)
	if err != nil {
		return err
	}
	defer s.Close()
	if opts.trees != "" {
		if err := s.Watch(os.DirFS(opts.trees)); err != nil {
			return fmt.Errorf("-trees %s:\n%w", opts.trees, err)
		}
	}
	s.Add(opts.agents)
	if opts.headless {
		return runHeadless(s, opts.frames, out)
	}
	return runWindow(s, opts)
}
