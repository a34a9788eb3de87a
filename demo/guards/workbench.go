package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/kaiware-bt/kaiware/demo/guards/game"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

// serveWorkbench starts the workbench, and prints its URL. A pause there holds the whole game.
func serveWorkbench(g *game.Game, addr string, out io.Writer) (*workbench.Workbench, error) {
	bench, err := workbench.Serve(workbench.Options{Addr: addr}, g.BT())
	if err == nil {
		g.IsHeld = func() bool { return bench.HoldsFrame(g.BT()) }
		fmt.Fprintln(out, bench.URL())
	}
	return bench, err
}

// playInRealTime plays round after round on autopilot, without a window, until it is interrupted or has
// played so many frames.
func playInRealTime(g *game.Game, frames uint) {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ticker := time.NewTicker(game.Frame)
	defer ticker.Stop()
	for frame := uint(0); interrupted.Err() == nil && (frames == 0 || frame < frames); frame++ {
		<-ticker.C
		if g.Outcome != game.Playing {
			g.Restart()
		}
		_ = g.Step(g.Autopilot()) // the workbench shows the errors
	}
}
