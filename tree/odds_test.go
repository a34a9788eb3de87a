package tree_test

import (
	"math"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
)

func TestRandomNodesKeepToTheirOdds(t *testing.T) {
	const runs, sixth = 6000, 1.0 / 6
	says := func(text string, result tree.Status) tree.Node {
		return tree.Do(text, func(c *tree.Context) tree.Status { stageOf(c).log(text); return result })
	}
	weighted := func(weight int, text string) tree.Choice { return tree.Weighted(weight, says(text, tree.Failure)) }
	for name, test := range map[string]struct {
		root tree.Node
		odds map[string]float64 // of each trace of a run
	}{
		"Chance": {tree.Chance(0.3, says("a", tree.Success)), map[string]float64{"a": 0.3, "": 0.7}},
		"RandomSequence": {
			tree.RandomSequence(says("a", tree.Success), says("b", tree.Success), says("c", tree.Success)),
			map[string]float64{"abc": sixth, "acb": sixth, "bac": sixth, "bca": sixth, "cab": sixth, "cba": sixth},
		},
		"RandomFallback": {
			tree.RandomFallback(weighted(1, "a"), weighted(0, "x"), weighted(2, "b"), weighted(3, "c")),
			map[string]float64{"abc": 1.0 / 15, "acb": 0.1, "bac": 1.0 / 12, "bca": 0.25, "cab": sixth, "cba": 1.0 / 3},
		},
		"RandomSleep": { // a dot for each frame
			tree.SimpleParallel(tree.RandomSleep(3*ms, 2*ms), says(".", tree.Running)),
			map[string]float64{"..": 0.25, "...": 0.25, "....": 0.25, ".....": 0.25},
		},
		"RandomSleep is at least zero": {
			tree.SimpleParallel(tree.RandomSleep(0, 2*ms), says(".", tree.Running)),
			map[string]float64{"": 0.5, ".": 0.25, "..": 0.25},
		},
	} {
		r, seen := newRig(tree.MustCompile(test.root), 1), map[string]int{}
		for range runs {
			for r.Step(ms); r.agents[0].Status() == tree.Running; {
				r.Step(ms)
			}
			seen[strings.ReplaceAll(r.stages[r.agents[0].Entity()].flush(), " ", "")]++
		}
		if len(seen) != len(test.odds) {
			t.Errorf("%s: saw %v, want the odds %v", name, seen, test.odds)
		}
		for trace, p := range test.odds {
			if mean, deviation := runs*p, math.Sqrt(runs*p*(1-p)); math.Abs(float64(seen[trace])-mean) > 4*deviation {
				t.Errorf("%s: %q came %d times, want about %.0f", name, trace, seen[trace], mean)
			}
		}
	}
}
