package nodes

import (
	"fmt"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A mode is what a node does in every tick of a sample.
type mode string

const (
	running  mode = "running"
	wholeRun mode = "whole run"
)

// A row is one line of the table. A mode that makes no sense for it is nil.
type row struct {
	name              string
	running, wholeRun *sample
}

func (r row) engineName(m mode) string { return fmt.Sprintf("kaiware, %s, %s", r.name, m) }

// A sample is a tree to time.
type sample struct {
	root   tree.Node
	leaves int        // that are to count themselves in each tick
	graft  *tree.Tree // to begin in the slot, if any
}

// counted is how many leaves have run in this frame. Samples take turns on one
// goroutine, so one counter serves them all.
var counted int

// settling is the number of frames in which a sample may still differ from its
// steady state, as a RunOnce does in its first.
const settling = 2

// enginesOf returns an engine for every sample, to run on workload.Empty.
func enginesOf(rows []row) (all []harness.Engine) {
	for _, r := range append([]row{baseline}, rows...) {
		if r.running != nil {
			all = append(all, r.running.engine(r.engineName(running), running))
		}
		if r.wholeRun != nil {
			all = append(all, r.wholeRun.engine(r.engineName(wholeRun), wholeRun))
		}
	}
	return all
}

// engine returns an engine that checks the sample after each of its frames.
func (s *sample) engine(name string, m mode) harness.Engine {
	e := engines.Custom(name, s.root, s.graft)
	attach := e.Attach
	e.Attach = func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		frame, err := attach(crowd, w)
		if err != nil {
			return nil, err
		}
		bt := systems.From(crowd.World)
		var last tree.Agent
		crowd.Each(func(e *donburi.Entry) { last = bt.Agent(e) })
		ping.Send(bt.Everyone(), 1) // a tree that waits for it then sends the next itself
		return func() error {
			counted = 0
			if err := frame(); err != nil || crowd.Frame < settling {
				return err
			}
			return s.check(m, crowd.Agents, last.Status())
		}, nil
	}
	return e
}

func (s *sample) check(m mode, agents int, status tree.Status) error {
	if want := s.leaves * agents; counted != want {
		return fmt.Errorf("%d leaves ran, want %d", counted, want)
	}
	if (status == tree.Running) != (m == running) {
		return fmt.Errorf("the root's status is %v", status)
	}
	return nil
}
