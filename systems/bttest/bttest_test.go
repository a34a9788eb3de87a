package bttest_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
)

// A fakeT is a test that only records its failures.
type fakeT struct {
	testing.TB
	failures string
	log      string
	cleanups []func()
}

func (t *fakeT) Failed() bool                      { return t.failures != "" }
func (t *fakeT) Logf(format string, args ...any)   { t.log += fmt.Sprintf(format, args...) }
func (*fakeT) Helper()                             {}
func (t *fakeT) Cleanup(f func())                  { t.cleanups = append(t.cleanups, f) }
func (t *fakeT) Errorf(format string, args ...any) { t.failures += fmt.Sprintf(format, args...) }
func (t *fakeT) Fatalf(format string, args ...any) { t.Errorf(format, args...); runtime.Goexit() }

// failuresOf runs a test, with its cleanups, and returns what it reported.
func failuresOf(test func(testing.TB)) string {
	t, done := new(fakeT), make(chan struct{})
	go func() { defer close(done); test(t) }()
	<-done
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
	return t.failures + t.log
}

// endless runs until it is aborted.
func endless(onTerminate func(tree.Status)) tree.Node {
	return tree.Action("Endless", tree.Hooks[int]{
		Update:      func(*tree.Context, *int) tree.Status { return tree.Running },
		OnTerminate: func(_ *tree.Context, _ *int, how tree.Status) { onTerminate(how) },
	})
}

var (
	crash = tree.Do("Crash", func(*tree.Context) tree.Status { panic("boom") })
	leave = tree.Do("Leave", func(c *tree.Context) tree.Status {
		c.Despawn(c.Entry().Entity())
		return tree.Success
	})
)

func TestFaultsFailTheTest(t *testing.T) {
	for want, test := range map[string]func(testing.TB){
		"Crash: panic: boom": func(t testing.TB) { bttest.New(t, crash).Tick() },
		"panic: at cleanup":  func(t testing.TB) { bttest.New(t, endless(func(tree.Status) { panic("at cleanup") })).Tick() },
		"at least one child": func(t testing.TB) { bttest.New(t, tree.Sequence()) },
		"the tree is nil":    func(t testing.TB) { bttest.New(t, (*tree.Tree)(nil)) },
		"Config.HeapBytes":   func(t testing.TB) { bttest.NewWith(t, systems.Config{HeapBytes: -1}, eat) },
		"negative":           func(t testing.TB) { bttest.New(t, eat).TickFor(-1) },
		"has been removed":   func(t testing.TB) { h := bttest.New(t, leave); h.Tick(); h.Entry() },
	} {
		if got := failuresOf(test); !strings.Contains(got, want) {
			t.Errorf("the test reported %q, want %q", got, want)
		}
	}
}

func TestAFailedTestShowsTheAgent(t *testing.T) {
	for want, root := range map[string]tree.Node{
		"Running at 1s\n  Endless = 0\nhistory:\n   1.000s Started Endless\n": endless(func(tree.Status) {}),
		"no such agent": leave,
	} {
		got := failuresOf(func(t testing.TB) {
			bttest.NewWith(t, systems.Config{FixedStep: time.Second}, root).Tick()
			t.Errorf("wrong")
		})
		if !strings.Contains(got, want) {
			t.Errorf("the test reported %q, want %q", got, want)
		}
	}
}

func TestAbortAndCleanupEndTheRun(t *testing.T) {
	var ends []tree.Status
	failures := failuresOf(func(inner testing.TB) {
		h := bttest.New(inner, tree.MustCompile(endless(func(how tree.Status) { ends = append(ends, how) })))
		h.Tick()
		h.Abort()
		if h.Status() != tree.Aborted || h.Running() != nil || len(ends) != 1 {
			t.Errorf("after Abort: status %v, running %v, ends %v", h.Status(), h.Running(), ends)
		}
		h.Tick()
	})
	if failures != "" || !slices.Equal(ends, []tree.Status{tree.Aborted, tree.Aborted}) {
		t.Errorf("failures %q, ends %v; want none, and two aborts", failures, ends)
	}
}

func TestTickForCountsWholeFrames(t *testing.T) {
	for _, c := range []struct{ step, d, frames time.Duration }{
		{bttest.DefaultStep, 0, 0},
		{bttest.DefaultStep, 1, 1},
		{bttest.DefaultStep, time.Second, 60},
		{bttest.DefaultStep, time.Minute, 3600},
		{time.Second, 2500 * time.Millisecond, 3},
		{time.Second, 2 * time.Hour, 3601}, // the tree finishes first
	} {
		t.Run(c.d.String(), func(t *testing.T) {
			t.Parallel()
			h := bttest.NewWith(t, systems.Config{FixedStep: c.step}, tree.Sleep(time.Hour))
			h.TickFor(c.d)
			if got := h.System().Now().Sub(0) / c.step; got != c.frames {
				t.Errorf("ran %d frames, want %d", got, c.frames)
			}
		})
	}
}

func TestLeavesReachTheirRoom(t *testing.T) {
	var h *bttest.Harness
	h = bttest.NewWith(t, systems.Config{Env: "cave"}, tree.Condition("Home", func(c *tree.Context) bool {
		return tree.Env[string](c) == "cave" && c.ECS().World == h.World() && c.Entry().HasComponent(Hunger)
	}), Hunger, components.BTAgent, Hunger)
	if got := h.Tick(); got != tree.Success {
		t.Errorf("got %v, want Success", got)
	}
}

func TestOnErrorTakesTheErrors(t *testing.T) {
	errs := 0
	h := bttest.NewWith(t, systems.Config{OnError: func(error) { errs++ }}, crash)
	if got := h.Tick(); got != tree.Aborted || errs != 1 {
		t.Errorf("got %v and %d errors, want Aborted and 1", got, errs)
	}
}

func TestRemovedAgentIsAborted(t *testing.T) {
	h := bttest.New(t, leave)
	if got := h.Tick(); got != tree.Aborted || !h.Removed() {
		t.Errorf("got %v, removed %v; want Aborted, true", got, h.Removed())
	}
}
