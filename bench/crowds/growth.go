package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A job is work that should take time in proportion to its size.
type job struct {
	name    string
	size    int // the usual one
	workers int

	// prepare fills a world, and returns the work to time.
	prepare func(w *world, size int) func()
}

// growth prints how much longer each job takes at ten times its usual size.
func (s *settings) growth(out io.Writer) error {
	fmt.Fprint(out, "\n| Job | Size | µs | At ten times the size, times as long |\n| --- | --: | --: | --: |\n")
	for _, j := range jobs {
		if !strings.Contains(j.name, s.jobs) {
			continue
		}
		var small, large series
		for range s.rounds {
			first, err := j.time(j.size)
			second, otherErr := j.time(10 * j.size)
			if err = cmp.Or(err, otherErr); err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
			small, large = append(small, first), append(large, second)
		}
		fmt.Fprintf(out, "| %s | %d | %.0f | %.0f |\n", j.name, j.size, harness.Median(small), harness.Median(large)/harness.Median(small))
	}
	return nil
}

// time returns the microseconds that the job takes in a new world.
func (j job) time(size int) (float64, error) {
	w := &world{entities: donburi.NewWorld()}
	var err error
	if w.BehaviorSystem, err = systems.NewBehaviorSystem(w.entities, systems.Config{Workers: j.workers, OnError: w.check}); err != nil {
		return 0, err
	}
	defer w.Close()
	work := j.prepare(w, size)
	runtime.GC()
	began := time.Now()
	work()
	return float64(time.Since(began)) / float64(time.Microsecond), w.failure
}

// A world is where one job runs.
type world struct {
	*systems.BehaviorSystem
	entities donburi.World
	agents   []*donburi.Entry
	failure  error // the first
	expected error // which is no failure
}

func (w *world) check(err error) {
	if w.expected == nil || !errors.Is(err, w.expected) {
		w.failure = cmp.Or(w.failure, err)
	}
}

// spawn adds agents that take turns at some trees, in groups of a size.
func (w *world) spawn(agents, groupSize int, roots ...tree.Node) {
	var trees []*tree.Tree
	for _, root := range roots {
		trees = append(trees, tree.MustCompile(root))
	}
	for i := range agents {
		entry := w.entities.Entry(w.entities.Create(components.BTAgent))
		components.BTAgent.SetValue(entry, components.BTAgentData{Tree: trees[i%len(trees)], Group: uint32(i / groupSize)})
		w.agents = append(w.agents, entry)
	}
}

func (w *world) step() { w.Step(workload.Step) }

// frames returns work that is so many frames.
func (w *world) frames(n int) func() {
	return func() {
		for range n {
			w.step()
		}
	}
}

// each returns work that is a call for each agent, after a frame that is not timed.
func (w *world) each(call func(i int, agent tree.Agent)) func() {
	w.step()
	return func() {
		for i, entry := range w.agents {
			call(i, w.Agent(entry))
		}
	}
}
