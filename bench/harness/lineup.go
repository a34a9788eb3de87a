package harness

import "github.com/kaiware-bt/kaiware/bench/workload"

// A lineup starts the trials of one measurement, and owns its child process.
type lineup struct {
	agents  int
	release string // the program for the child
	trials  []*trial
	meter   heapMeter
	child   *child // nil until an engine needs it
}

// fill starts a trial of the query, and then one of each engine on each workload.
// It goes engine by engine, because every start collects garbage, which is slow
// once the later engines' large crowds exist.
func (l *lineup) fill(works []workload.Workload, engines []Engine) error {
	if err := l.add(query, workload.Unit(), 0); err != nil {
		return err
	}
	for _, e := range engines {
		for i, w := range works {
			if !e.Runs(w) {
				continue
			}
			if err := l.add(e, w, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lineup) add(e Engine, w workload.Workload, index int) (err error) {
	t := &trial{engine: e.Name, work: index}
	if e.original == "" {
		t.run, t.bytes, err = l.meter.start(e, w, l.agents)
	} else {
		t.run, t.bytes, err = l.startInChild(e.original, w)
	}
	l.trials = append(l.trials, t)
	return err
}

func (l *lineup) startInChild(engine string, w workload.Workload) (run timedRun, bytes int64, err error) {
	if l.child == nil {
		if l.child, err = startChild(l.release); err != nil {
			return nil, 0, err
		}
	}
	l.meter = heapMeter{} // or the next run here would be charged for the pipes
	return l.child.start(engine, w.Name, l.agents)
}

func (l *lineup) close() error {
	if l.child == nil {
		return nil
	}
	return l.child.close()
}

// A heapMeter finds the Go heap that each of a series of runs holds.
type heapMeter struct {
	live int64 // after the last start, or 0 if unknown
}

// start returns a warm run and its bytes. The earlier runs must still be alive.
func (m *heapMeter) start(e Engine, w workload.Workload, agents int) (*Run, int64, error) {
	before := m.live
	if before == 0 {
		before = LiveBytes()
	}
	run, err := Start(e, w, agents)
	if err == nil {
		err = run.Advance(WarmUp)
	}
	m.live = LiveBytes()
	return run, m.live - before, err
}
