package harness

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// runUntimed runs the frames with the collector off, and does nothing else that
// depends on their number. So it prints the checksum, but does not check it.
func (c command) runUntimed(out io.Writer, works []workload.Workload, engines []Engine) error {
	switch {
	case len(works) != 1 || len(engines) != 1:
		return errors.New("-untimed needs one engine and one workload; choose with -engines and -workloads")
	case !engines[0].Runs(works[0]):
		return errNothingToRun
	}
	if err := errors.Join(AtLeastOne("agents", c.Agents), AtLeastOne("frames", c.Frames)); err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	run, err := Start(engines[0], works[0], c.Agents)
	if err != nil {
		return err
	}
	if err := run.Advance(c.Frames); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s on %s: %d agents, %d frames, checksum %d\n", run.engine, run.work.Name, c.Agents, c.Frames, run.Crowd.Checksum())
	return err
}
