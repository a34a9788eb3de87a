package tree_test

import (
	"testing"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

func TestOutcomesAreWhatTracesTell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, newWorld := drawPatchSaga(t, func(*shape) {})
		counted, traced := newWorld(), newWorld()
		defer counted.Probe().CountOutcomes()()
		want := map[tree.NodeRef]tree.Outcome{}
		traced.Probe().TraceFirst(func(step tree.TraceStep) bool {
			o := want[step.Node]
			switch {
			case step.Kind == tree.NodeStarted:
				o.Starts++
			case step.Kind != tree.NodeEnded:
			case step.Status == tree.Success:
				o.Successes++
			case step.Status == tree.Failure:
				o.Failures++
			case step.Status == tree.Aborted:
				o.Aborts++
			}
			want[step.Node] = o
			return false
		})
		g.live(span{1, 20}.draw(t, "frames"), counted, traced)
		for of, outcomes := range counted.Probe().Outcomes() {
			for i, got := range outcomes {
				if got.Failed = donburi.Null; got != want[of.Node(i)] && len(counted.errors) == 0 {
					t.Fatalf("%s has %+v, want %+v", of.Node(i).Path(), got, want[of.Node(i)])
				}
			}
		}
	})
}
