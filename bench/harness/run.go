// Package harness times engines on the workloads, side by side, and refuses any
// result whose checksum is wrong. To compare further engines, describe each as
// an [Engine] and pass them all to [Main].
package harness

import (
	"fmt"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// An Engine is one way to run the workloads.
type Engine struct {
	Name string

	// Omits names the workloads that the engine cannot express.
	Omits []string

	// Checksum, if not nil, takes the place of the workload's, for an engine whose agents act on each other in another order.
	Checksum func(w workload.Workload, agents, frames int) uint32

	// Components are what each agent is created with, besides its Body.
	Components []donburi.IComponentType

	// Attach readies a fresh crowd to run w.
	Attach func(crowd *workload.Crowd, w workload.Workload) (Frame, error)
}

// Runs reports whether the engine can express w.
func (e Engine) Runs(w workload.Workload) bool { return !slices.Contains(e.Omits, w.Name) }

// A Frame ticks every agent of a crowd once.
type Frame func() error

// query is the engine that defines the unit. It runs only workload.Unit.
var query = Engine{
	Name: "query",
	Attach: func(crowd *workload.Crowd, _ workload.Workload) (Frame, error) {
		return EachAgent(crowd, QueryWork), nil
	},
}

// QueryWork is what the query does for each agent.
func QueryWork(e *donburi.Entry) { workload.Body.Get(e).Record(1) }

// EachAgent returns the Frame that drives tick from a donburi query.
func EachAgent(crowd *workload.Crowd, tick func(*donburi.Entry)) Frame {
	return func() error {
		crowd.Each(tick)
		return nil
	}
}

// A Run is one engine running one workload on a crowd of its own.
type Run struct {
	Crowd *workload.Crowd

	engine   string
	checksum func(workload.Workload, int, int) uint32
	work     workload.Workload
	frame    Frame
}

// Start makes a crowd and attaches the engine to it.
func Start(e Engine, w workload.Workload, agents int) (*Run, error) {
	if e.Checksum == nil {
		e.Checksum = workload.Workload.Checksum
	}
	r := &Run{Crowd: workload.NewCrowd(agents, e.Components...), checksum: e.Checksum, engine: e.Name, work: w}
	var err error
	if r.frame, err = e.Attach(r.Crowd, w); err != nil {
		return nil, r.failed(err)
	}
	return r, nil
}

// StartQuery starts the run whose time per agent is the unit.
func StartQuery(agents int) (*Run, error) { return Start(query, workload.Unit(), agents) }

// Advance runs so many frames, and stops at the first error.
func (r *Run) Advance(frames int) error {
	for range frames {
		if err := r.frame(); err != nil {
			return r.failed(fmt.Errorf("frame %d: %w", r.Crowd.Frame, err))
		}
		r.Crowd.Frame++
	}
	return nil
}

// Check returns an error unless the crowd's checksum is right for the frames
// that it has run.
func (r *Run) Check() error {
	agents, frames := r.Crowd.Agents, int(r.Crowd.Frame)
	if got, want := r.Crowd.Checksum(), r.checksum(r.work, agents, frames); got != want {
		return r.failed(fmt.Errorf("checksum of %d agents after %d frames is %d, want %d", agents, frames, got, want))
	}
	return nil
}

func (r *Run) failed(err error) error { return fmt.Errorf("%s on %s: %w", r.engine, r.work.Name, err) }
