package tree_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
)

// roundRobin runs one child in each run, and the next in the next. A child
// that is aborted keeps its turn.
func roundRobin(children ...tree.Node) tree.Node {
	turn := tree.NewVar("turn", 0)
	return tree.SubTree("RoundRobin", tree.Composite("Turns", tree.Hooks[struct{}]{
		Update: func(c *tree.Context, _ *struct{}) tree.Status {
			c.WakeAt(tree.Never) // only the child has anything to do
			status := c.TickChild(turn.Get(c))
			if status != tree.Running {
				turn.Set(c, (turn.Get(c)+1)%c.Children())
			}
			return status
		},
	}, children...), turn)
}

// exampleRateLimit lets child start so many times in a period, and otherwise
// fails. A start counts however its run ends.
func exampleRateLimit(starts int, period time.Duration, child tree.Node) tree.Node {
	left, refill := tree.NewVar("left", 0), tree.NewVar("refill", tree.Time(0))
	return tree.SubTree("RateLimit", tree.Decorator("Gate", tree.Hooks[bool]{
		OnInitialize: func(c *tree.Context, admitted *bool) {
			if c.Now() >= refill.Get(c) {
				left.Set(c, starts)
				refill.Set(c, c.After(period))
			}
			if *admitted = left.Get(c) > 0; *admitted {
				left.Set(c, left.Get(c)-1)
			}
		},
		Update: func(c *tree.Context, admitted *bool) tree.Status {
			if !*admitted {
				return tree.Failure
			}
			c.WakeAt(tree.Never)
			return c.TickChild(0)
		},
	}, child), left, refill)
}

func ExampleComposite_roundRobin() {
	bt, _ := exampleStart(roundRobin(exampleSay("jab"), exampleTask("hook", 2), exampleSay("kick")))
	exampleRun(bt, 5)
	// Output:
	// 1s jab
	// 2s hook starts
	// 3s hook ends: Success
	// 4s kick
	// 5s jab
}

func ExampleDecorator_rateLimit() {
	bt, _ := exampleStart(exampleRateLimit(2, 4*time.Second, exampleSay("shout")))
	exampleRun(bt, 8)
	// Output:
	// 1s shout
	// 2s shout
	// 5s shout
	// 6s shout
}

// An exampleLog notes how its leaves start and end.
type exampleLog []string

// leaf takes two ticks to succeed.
func (l *exampleLog) leaf(name string) tree.Node {
	return tree.Action(name, tree.Hooks[int]{
		OnInitialize: func(*tree.Context, *int) { *l = append(*l, name) },
		Update: func(_ *tree.Context, ticks *int) tree.Status {
			if *ticks++; *ticks < 2 {
				return tree.Running
			}
			return tree.Success
		},
		OnTerminate: func(_ *tree.Context, _ *int, how tree.Status) { *l = append(*l, fmt.Sprint(how)) },
	})
}

func (l *exampleLog) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(*l, want) {
		t.Errorf("the leaves logged %q, want %q", *l, want)
	}
}

func TestExampleRoundRobinKeepsItsPlaceWhenAborted(t *testing.T) {
	var log exampleLog
	h := bttest.New(t, roundRobin(log.leaf("a"), log.leaf("b"), log.leaf("c")))
	for range 2 {
		h.Tick()
		h.Tick()
		h.Tick()
		h.Abort()
	}
	log.expect(t, "a", "Success", "b", "Aborted", "b", "Success", "c", "Aborted")
}

func TestExampleRateLimitCountsAnAbortedStart(t *testing.T) {
	var log exampleLog
	h := bttest.New(t, exampleRateLimit(2, time.Second, log.leaf("a")))
	for range 2 {
		h.Tick()
		h.Abort()
	}
	for frame := 2; frame < 60; frame++ {
		if got := h.Tick(); got != tree.Failure {
			t.Fatalf("frame %d of the period gave %v, want Failure", frame, got)
		}
	}
	h.Tick()
	log.expect(t, "a", "Aborted", "a", "Aborted", "a")
}
