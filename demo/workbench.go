package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/kaiware-bt/kaiware/demo/sim"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

// serveWorkbench starts the workbench, and prints its URL.
func serveWorkbench(m *sim.Meadow, opts options, out io.Writer) (*workbench.Workbench, error) {
	bench, err := workbench.Serve(workbench.Options{Addr: opts.workbench, Folder: opts.trees}, m.BT)
	if err == nil {
		fmt.Fprintln(out, bench.URL())
	}
	return bench, err
}

// runInRealTime steps m without a window until it is interrupted, or for so many frames if that is not zero.
func runInRealTime(m *sim.Meadow, frames int) {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ticker := time.NewTicker(sim.FrameTime)
	defer ticker.Stop()
	for frame := 0; interrupted.Err() == nil && (frames == 0 || frame < frames); frame++ {
		<-ticker.C
		m.Cursor = circlingCursor(m, frame)
		_ = m.Step() // the workbench shows the errors
		m.TakeLosses()
	}
}
