// Guards is a small stealth game: take the gem, and reach the exit.
//
// The arrow keys or W A S D move, Shift sneaks, Space sets off a firecracker, R
// restarts and Esc quits. Run it with -h for its flags.
//
// The rules and the guards' tree are in package game; this package draws them.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/kaiware-bt/kaiware/demo/guards/game"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

const headlessFrames = 3600

type options struct {
	seed       uint64
	workers    uint
	frames     uint
	screenshot string
	workbench  string
	autopilot  bool
	headless   bool
}

func main() {
	var o options
	flag.Uint64Var(&o.seed, "seed", 1, "seed the guards with `N`")
	flag.UintVar(&o.workers, "workers", 0, "tick the guards on `N` goroutines (0: one after another)")
	flag.UintVar(&o.frames, "frames", 0, fmt.Sprintf("exit after `N` frames (0: never, or %d with -headless)", headlessFrames))
	flag.StringVar(&o.screenshot, "screenshot", "", "save the last frame to `FILE`, as PNG")
	flag.StringVar(&o.workbench, "workbench", "", "serve the workbench on `ADDR`, such as :7373; with -headless, play on in real time")
	flag.BoolVar(&o.autopilot, "autopilot", false, "let the player run for the gem and the exit unaided")
	flag.BoolVar(&o.headless, "headless", false, "open no window; play one round on autopilot, and print what the guards do")
	flag.Parse()

	if err := run(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "guards:", err)
		os.Exit(1)
	}
}

func run(o options, out io.Writer) error {
	if o.headless && o.screenshot != "" {
		return errors.New("-screenshot has nothing to save with -headless")
	}
	g, err := game.New(game.Museum, o.seed, int(o.workers))
	if err != nil {
		return err
	}
	defer g.Close()
	var bench *workbench.Workbench
	if o.workbench != "" {
		if bench, err = serveWorkbench(g, o.workbench, out); err != nil {
			return err
		}
		defer bench.Close()
	}
	if o.headless && bench != nil {
		playInRealTime(g, o.frames)
		return nil
	}
	if o.headless {
		return narrate(g, cmp.Or(o.frames, headlessFrames), out)
	}
	return show(g, o, bench)
}

// narrate plays a round on autopilot, and prints each change of a guard's state.
func narrate(g *game.Game, frames uint, out io.Writer) error {
	states := make([]string, len(g.Guards))
	var frame uint
	for ; frame < frames && g.Outcome == game.Playing; frame++ {
		if err := g.Step(g.Autopilot()); err != nil {
			return err
		}
		for i, guard := range g.Guards {
			if state, _ := g.Mind(guard); state != states[i] {
				states[i] = state
				fmt.Fprintf(out, "frame %d: guard %d: %s\n", frame, i, state)
			}
		}
	}
	_, err := fmt.Fprintf(out, "%s after %d frames, with health %d\n", g.Outcome, frame, g.Player.Health)
	return err
}
