package main

import (
	"fmt"
	"io"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// serial prints how much of a frame of sentries comes before the ticks, or after them.
func (s *settings) serial(out io.Writer) error {
	w, err := workload.Named("sentry")
	if err != nil {
		return err
	}
	fmt.Fprint(out, "\n| `sentry`, agents | Workers | Outside the ticks, ns an agent | The whole frame |\n| --: | --: | --: | --: |\n")
	for _, agents := range s.sizes {
		var outside [2]series
		whole, err := s.measure(agents, w, []harness.Engine{timed(1, &outside[0]), timed(2, &outside[1])})
		if err != nil {
			return err
		}
		for i := range outside {
			fmt.Fprintf(out, "| %d | %d | %.1f | %s |\n", agents, i+1, harness.Median(outside[i]), whole[i].between(0))
		}
	}
	return nil
}

// timed notes each frame's time outside the ticks. One more agent reads the clock: it has the
// first tick, and so also the first effect.
func timed(workers int, outside *series) harness.Engine {
	return engine(fmt.Sprint("Workers ", workers), func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		t, err := engines.Compile(w, crowd)
		if err != nil {
			return nil, err
		}
		crowd.Each(func(e *donburi.Entry) { components.BTAgent.Get(e).Tree = t })
		bt, step, err := newSystem(crowd, systems.Config{HeapBytes: systems.HeapFor(t, crowd.Agents), Workers: workers})
		if err != nil {
			return nil, err
		}
		var firstTick, firstEffect time.Time
		noteEffect := func(donburi.World) { firstEffect = time.Now() }
		timer := crowd.World.Entry(crowd.World.Create(components.BTAgent))
		components.BTAgent.Get(timer).Tree = tree.MustCompile(tree.Script(func(c *tree.Context) {
			firstTick = time.Now()
			c.Defer(noteEffect)
		}))
		return func() error {
			began := time.Now()
			err := step()
			*outside = append(*outside, float64(firstTick.Sub(began)+time.Since(firstEffect))/float64(crowd.Agents))
			return err
		}, bt.Agent(timer).SetInterval(1) // which makes it join before the others
	})
}
