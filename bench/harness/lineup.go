package harness

import "github.com/kaiware-bt/kaiware/bench/workload"

// A lineup starts the trials of one measurement.
type lineup struct {
	agents int
	trials []*trial
	meter  heapMeter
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
	t.run, t.bytes, err = l.meter.start(e, w, l.agents)
	l.trials = append(l.trials, t)
	return err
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
