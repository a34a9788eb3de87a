package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kaiware-bt/kaiware/demo/sim"
	"github.com/kaiware-bt/kaiware/tree"
)

type options struct {
	agents     int
	workers    int
	seed       uint64
	frames     int
	screenshot string
	trees      string
	workbench  string
	inspect    bool
	headless   bool
}

// parseOptions reads the command line. For -h it writes the flags to help and
// returns flag.ErrHelp.
func parseOptions(args []string, help io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("demo", flag.ContinueOnError)
	flags.IntVar(&o.agents, "agents", 5000, fmt.Sprintf("start with `N` agents, at most %d", sim.MaxAgents))
	flags.IntVar(&o.workers, "workers", 0, "tick the agents on `N` goroutines; any number from 1 gives the same run (0: one agent after another)")
	flags.Uint64Var(&o.seed, "seed", 1, "seed the run with `N`")
	flags.IntVar(&o.frames, "frames", 0, fmt.Sprintf("exit after `N` frames (0: never, or %d with -headless)", headlessFrames))
	flags.StringVar(&o.screenshot, "screenshot", "", "save the last frame to `FILE`, as PNG")
	flags.StringVar(&o.trees, "trees", "", "load the trees from `DIR`, such as demo/sim/trees, and again when they are saved; the workbench can edit them")
	flags.StringVar(&o.workbench, "workbench", "", "serve the workbench on `ADDR`, such as :7373; with -headless, run in real time")
	flags.BoolVar(&o.inspect, "inspect", false, "start with the inspector open on one agent")
	flags.BoolVar(&o.headless, "headless", false, "open no window; print figures and a checksum")

	flags.SetOutput(io.Discard) // main reports the error, once
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(help)
		flags.Usage()
		return o, err
	case err != nil:
		return o, fmt.Errorf("%w (-h lists the flags)", err)
	case strings.HasPrefix(o.workbench, "-"): // it has taken the next flag as its value
		return o, errors.New("-workbench needs an address, as in -workbench :7373")
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q (-h lists the flags)", flags.Arg(0))
	}
	return o, o.check()
}

func (o options) check() error {
	switch {
	case o.agents < 0 || o.agents > sim.MaxAgents:
		return fmt.Errorf("-agents is %d, must be from 0 to %d", o.agents, sim.MaxAgents)
	case o.workers < 0 || o.workers > tree.MaxWorkers:
		return fmt.Errorf("-workers is %d, must be from 0 to %d", o.workers, tree.MaxWorkers)
	case o.frames < 0:
		return fmt.Errorf("-frames is %d, must not be negative", o.frames)
	case o.trees != "" && !isFolder(o.trees):
		return fmt.Errorf("-trees: there is no folder %s", o.trees)
	case o.inspect && o.headless:
		return errors.New("-inspect needs a window, so it cannot go with -headless")
	case o.screenshot == "":
		return nil
	case o.headless:
		return errors.New("-screenshot needs a window, so it cannot go with -headless")
	}
	// The file is written last. Find a wrong path now, not after the run.
	if isFolder(o.screenshot) {
		return fmt.Errorf("-screenshot: %s is a folder, must be a file", o.screenshot)
	}
	if dir := filepath.Dir(o.screenshot); !isFolder(dir) {
		return fmt.Errorf("-screenshot: there is no folder %s", dir)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
