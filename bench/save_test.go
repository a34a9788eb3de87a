package main

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// BenchmarkSave takes turns at a query and at each way to save and
// restore a crowd, and reports those in queries. The checksum shows that the restored
// agents went on as they should.
func BenchmarkSave(b *testing.B) {
	for _, name := range []string{"sentry", "guard"} {
		b.Run(name, func(b *testing.B) { saveCrowd(b, start(b, name)) })
	}
}

// newQuery returns the unit of time: a query over a crowd of its own.
func newQuery() harness.Frame { return harness.EachAgent(workload.NewCrowd(agents), harness.QueryWork) }

func saveCrowd(b *testing.B, run *harness.Run) {
	query := newQuery()
	s := &snapshots{bt: systems.From(run.Crowd.World)}
	run.Crowd.Each(func(e *donburi.Entry) { s.agents = append(s.agents, s.bt.Agent(e)) })
	frame := func() error { return run.Advance(1) }
	steps := []struct {
		unit string
		do   func() error
		took time.Duration
	}{
		{do: query}, // brings its crowd back into the caches, for the next
		{do: query},
		{do: frame},
		{do: frame},
		{unit: "queries/SaveAll", do: s.saveAll},
		{unit: "queries/RestoreAll", do: s.restoreAll},
		{do: frame}, // a game does not restore twice running
		{unit: "queries/AppendSave", do: s.saveEach},
		{unit: "queries/Restore", do: s.restoreEach},
	}
	err := errors.Join(run.Advance(harness.WarmUp), s.saveAll(), s.restoreAll(), s.saveEach())
	runtime.GC()
	b.ReportAllocs()
	for err == nil && b.Loop() {
		for i := range steps {
			began := time.Now()
			err = errors.Join(err, steps[i].do())
			steps[i].took += time.Since(began)
		}
	}
	if err = errors.Join(err, run.Check()); err != nil {
		b.Fatal(err)
	}
	for _, step := range steps {
		if step.unit != "" {
			b.ReportMetric(float64(step.took)/float64(steps[1].took), step.unit)
		}
	}
	b.ReportMetric(float64(s.all.Len())/agents, "B/agent-in-SaveAll")
	b.ReportMetric(float64(len(s.each))/agents, "B/agent-alone")
}

func start(b *testing.B, name string) *harness.Run {
	works, all := workload.All(), engines.All()
	work := slices.IndexFunc(works, func(w workload.Workload) bool { return w.Name == name })
	kaiware := slices.IndexFunc(all, func(e harness.Engine) bool { return e.Name == "kaiware" })
	run, err := harness.Start(all[kaiware], works[work], agents)
	if err != nil {
		b.Fatal(err)
	}
	return run
}

// snapshots saves a crowd into buffers that it reuses.
type snapshots struct {
	bt     *systems.BehaviorSystem
	agents []tree.Agent
	all    bytes.Buffer
	each   []byte
	ends   []int // of each agent's save
}

func (s *snapshots) saveAll() error {
	s.all.Reset()
	return s.bt.SaveAll(&s.all)
}

func (s *snapshots) restoreAll() error { return s.bt.RestoreAll(bytes.NewReader(s.all.Bytes())) }

func (s *snapshots) saveEach() (err error) {
	s.each, s.ends = s.each[:0], s.ends[:0]
	for _, a := range s.agents {
		if s.each, err = a.AppendSave(s.each); err != nil {
			return err
		}
		s.ends = append(s.ends, len(s.each))
	}
	return nil
}

func (s *snapshots) restoreEach() error {
	start := 0
	for i, a := range s.agents {
		if err := a.Restore(s.each[start:s.ends[i]]); err != nil {
			return err
		}
		start = s.ends[i]
	}
	return nil
}
