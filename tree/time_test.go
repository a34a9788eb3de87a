package tree_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

func TestTimersAllowForRoundedSteps(t *testing.T) {
	for _, test := range []struct {
		length, step time.Duration
		steps        int
	}{
		{time.Second, time.Second / 60, 60},
		{time.Second, time.Second / 144, 144},
		{time.Second / 2, time.Second / 30, 15},
		{time.Second / 60, time.Second / 60, 1},
		{10 * time.Minute, time.Second / 60, 36_000},
		{time.Second + 10*time.Microsecond, time.Second / 60, 61},
		{time.Nanosecond, time.Second, 1},
		{time.Hour, ms * 999, 3604},
	} {
		for _, timer := range []tree.Node{tree.Sleep(test.length), tree.Timeout(test.length, tree.Sleep(24*time.Hour))} {
			compiled := tree.MustCompile(timer)
			r, steps := newRig(compiled, 1), 0
			for r.Step(test.step); r.agents[0].Status() == tree.Running && steps <= test.steps; steps++ {
				r.Step(test.step)
			}
			if steps != test.steps {
				t.Errorf("took %d steps of %v, want %d:\n%v", steps, test.step, test.steps, compiled)
			}
		}
	}
}

func TestTheLongestSleepDoesNotOverflow(t *testing.T) {
	r := newRig(tree.MustCompile(tree.Sleep(time.Duration(math.MaxInt64))), 1)
	for range 2 {
		if r.Step(time.Hour); r.agents[0].Status() != tree.Running {
			t.Fatalf("status = %v, want Running", r.agents[0].Status())
		}
	}
}

func TestAWaitingAgentIsSkippedAndDoesNotLeap(t *testing.T) {
	var ticks []tree.Time
	wait := tree.Do("Wait", func(c *tree.Context) tree.Status {
		if ticks = append(ticks, c.Now()); c.Delta() != ms {
			t.Errorf("Delta = %v, want one step", c.Delta())
		}
		c.WakeAt(c.After(4 * ms))
		return tree.Running
	})
	root := tree.Repeat(tree.Forever, tree.Timeout(time.Hour, tree.Parallel(tree.All, 1, wait, tree.Sleep(time.Hour))))
	r := newRig(tree.MustCompile(root), 1)
	for range 10 {
		r.Step(ms)
	}
	if want := []tree.Time{1e6, 5e6, 9e6}; !slices.Equal(ticks, want) {
		t.Errorf("ticked at %v, want %v", ticks, want)
	}
}
