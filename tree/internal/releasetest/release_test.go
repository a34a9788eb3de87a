package releasetest

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
)

// How many seeds, from 0, have a recorded trace and a recorded save.
const (
	traceSeeds = 4000
	saveSeeds  = 1000
)

func TestMain(m *testing.M) {
	// The tests keep little and discard much, so by default the collector runs very often.
	debug.SetGCPercent(800)
	m.Run()
}

func TestTracesMatchTheRelease(t *testing.T) {
	want := readHashes(t, tracesFile, traceSeeds)
	forEachSeed(t, subset(traceSeeds), func(s *scenario, tr *trace) error {
		startGame(s, tr).finish()
		if want[s.seed] != outdated && tr.hash() != want[s.seed] {
			return errors.New("the trace differs from the release's")
		}
		return nil
	})
}

func TestSavesGoOnAsInTheRelease(t *testing.T) {
	want, saves := readHashes(t, restoredFile, saveSeeds), readSaves(t)
	forEachSeed(t, subset(saveSeeds), func(s *scenario, tr *trace) error {
		c, err := newCheckpoint(s)
		if err != nil {
			return err
		}
		check := func(whose string, save []byte) error {
			tr.text = tr.text[:0]
			if err := c.resume(save, tr); err != nil {
				return fmt.Errorf("%s save: %w", whose, err)
			}
			if want[s.seed] != outdated && tr.hash() != want[s.seed] {
				return fmt.Errorf("from %s save, the trace differs from the release's", whose)
			}
			return nil
		}
		return errors.Join(check("the release's", saves[s.seed]), check("this engine's", c.save))
	})
}

// subset returns how many of the seeds to play: a tenth under -short or -race.
func subset(seeds int) int {
	info, ok := debug.ReadBuildInfo()
	if testing.Short() || ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return seeds / 10
	}
	return seeds
}

// forEachSeed calls check, in parallel, with each seed's scenario and an empty
// trace. Of those that fail it shows the smallest, which is the easiest to debug.
func forEachSeed(t *testing.T, seeds int, check func(*scenario, *trace) error) {
	t.Helper()
	errs, workers := make([]error, seeds), runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			var tr trace
			for seed := first; seed < seeds; seed += workers {
				tr.text = tr.text[:0]
				errs[seed] = catchPanic(func() error { return check(newScenario(seed), &tr) })
			}
		})
	}
	wg.Wait()

	var failed []int
	var smallest *scenario
	for seed, err := range errs {
		if err == nil {
			continue
		}
		failed = append(failed, seed)
		if s := newScenario(seed); smallest == nil || s.size() < smallest.size() {
			smallest = s
		}
	}
	if smallest != nil {
		t.Fatalf("%d of %d seeds fail, beginning with %v. The smallest:\n%v%v\nTo see its trace: go test -run Show -seed %d",
			len(failed), seeds, failed[:min(len(failed), 20)], smallest, errs[smallest.seed], smallest.seed)
	}
}

func catchPanic(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return f()
}
