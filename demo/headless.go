package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

const headlessFrames = 600

// runHeadless steps s as fast as it can, and prints how that went. A cursor
// circles the field in the user's stead, so that the whole tree runs.
func runHeadless(s *sim.Sim, frames int, out io.Writer) error {
	frames = cmp.Or(frames, headlessFrames)
	middle := sim.Vec{X: sim.Width / 2, Y: sim.Height / 2}

	start := time.Now()
	for frame := range frames {
		s.Cursor = middle.Add(sim.Vec{X: sim.Height / 3}.Rotate(float64(frame) / 60))
		if err := s.Step(); err != nil {
			return err
		}
	}
	treeTime := time.Since(start) / time.Duration(frames)

	fmt.Fprintf(out, "frames    %d\n%s", frames, figures(s, treeTime))
	for activity, n := range s.Census() {
		fmt.Fprintf(out, "%-9s %d\n", sim.Activity(activity), n)
	}
	_, err := fmt.Fprintf(out, "checksum  %016x\n", s.Checksum())
	return err
}

// figures describes s in three lines, for the window and the terminal alike.
func figures(s *sim.Sim, treeTime time.Duration) string {
	heap := s.Stats().Heap
	return fmt.Sprintf("agents    %d\ntrees     %.3f ms a frame\nheap      %.1f KiB used, %.1f KiB peak\n",
		s.Len(), treeTime.Seconds()*1000, float64(heap.UsedBytes)/1024, float64(heap.PeakBytes)/1024)
}
