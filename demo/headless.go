package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

const headlessFrames = 600

// runHeadless steps m as fast as it can, and prints how that went.
func runHeadless(m *sim.Meadow, frames int, out io.Writer) error {
	frames = cmp.Or(frames, headlessFrames)

	var trees time.Duration
	start := time.Now()
	for frame := range frames {
		m.Cursor = circlingCursor(m, frame)
		if err := m.Step(); err != nil {
			return err
		}
		trees += m.TreeTime()
		for _, line := range m.TakeLosses() {
			fmt.Fprintf(out, "frame %d: %s\n", frame, line)
		}
	}
	whole, n := time.Since(start), time.Duration(frames)

	census := m.Census()
	fmt.Fprintf(out, "frames      %d\n", frames)
	fmt.Fprintf(out, "agents      %d: %d sheep, %d lambs, %d wolves\n", m.Len(), census.Sheep, census.Lambs, census.Wolves)
	fmt.Fprintf(out, "simulation  %s a frame\ntrees       %s of that\n", milliseconds(whole/n), milliseconds(trees/n))
	fmt.Fprintf(out, "heap        %s\n", heapUse(m))
	for activity, n := range census.Doing {
		fmt.Fprintf(out, "%-11s %d\n", sim.Activity(activity), n)
	}
	_, err := fmt.Fprintf(out, "checksum    %016x\n", m.Checksum())
	return err
}

// circlingCursor returns where a cursor is that circles the meadow in the user's stead.
func circlingCursor(m *sim.Meadow, frame int) sim.Vec {
	middle := m.Size().DivScalar(2)
	return middle.Add(sim.Vec{X: middle.Y / 2}.Rotate(float64(frame) / 300))
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func heapUse(m *sim.Meadow) string {
	heap := m.BT.Stats().Heap
	return fmt.Sprintf("%d KiB used, peak at most %d KiB", heap.UsedBytes>>10, (heap.PeakBytes+1023)>>10)
}
