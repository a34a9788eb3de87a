package tree_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// A plan holds only so many tests. Those past it are still made, in the same order.
func TestEveryTestAboveALeafIsRepeatedHoweverMany(t *testing.T) {
	shapes := map[string]func(tests []func(*tree.Context) bool, leaf tree.Node) tree.Node{
		"wide Priority": func(tests []func(*tree.Context) bool, leaf tree.Node) tree.Node {
			var cases []tree.PriorityCase
			for _, test := range tests {
				cases = append(cases, tree.Case(test, tree.AlwaysSuccess()))
			}
			return tree.Priority(append(cases, tree.Otherwise(leaf))...)
		},
		"deep Priority": func(tests []func(*tree.Context) bool, leaf tree.Node) tree.Node {
			for i := len(tests) - 1; i >= 0; i-- {
				leaf = tree.Timeout(time.Hour, tree.Priority(tree.Case(tests[i], tree.AlwaysSuccess()), tree.Otherwise(leaf)))
			}
			return leaf
		},
		"wide ReactiveFallback": func(tests []func(*tree.Context) bool, leaf tree.Node) tree.Node {
			var children []tree.Node
			for _, test := range tests {
				children = append(children, tree.ScriptCondition(test))
			}
			return tree.ReactiveFallback(append(children, leaf)...)
		},
	}
	for name, shape := range shapes {
		for _, n := range []int{1, 15, 16, 17, 40} {
			for _, turning := range []int{0, n / 2, n - 1} {
				var tests []func(*tree.Context) bool
				var allFalse []string
				for i := range n {
					id, answers := fmt.Sprint("t", i), []int{0}
					if i == turning {
						answers = []int{0, 0, 1}
					}
					tests, allFalse = append(tests, truths(id, answers...)), append(allFalse, id+"=0 ")
				}
				r := newRig(tree.MustCompile(shape(tests, act("a", "R"))), 1)
				for _, want := range []string{
					strings.Join(allFalse, "") + "+a a:R > R",
					strings.Join(allFalse, "") + "a:R > R",
					strings.Join(allFalse[:turning], "") + fmt.Sprint("t", turning, "=1 -a:A > S"),
				} {
					r.Step(ms)
					if got := r.trace(0); got != want {
						t.Errorf("%s of %d:\n got %s\nwant %s", name, n, got, want)
					}
				}
			}
		}
	}
}

func TestControlsTakeABlockOnlyForDataThatTheyNeed(t *testing.T) {
	busy, yes := do("d", "R"), func(*tree.Context) bool { return true }
	for name, root := range map[string]tree.Node{
		"Priority":                tree.Priority(tree.Case(yes, busy)),
		"Utility":                 tree.Utility(0, tree.Scored(1, busy)),
		"StateMachine":            tree.StateMachine(tree.State("s", busy)),
		"Switch":                  tree.Switch(yes, []bool{true}, busy, busy),
		"IfThenElse":              tree.IfThenElse(tree.AlwaysSuccess(), busy),
		"KeepRunningUntilFailure": tree.KeepRunningUntilFailure(busy),
		"Precondition":            tree.Precondition(yes, tree.Failure, busy),
		"Chance":                  tree.Chance(1, busy),
		"While":                   busy.While(yes),
		"SkipIf":                  busy.OnHalted(func(*tree.Context) {}).SkipIf(yes),
	} {
		r := newRig(tree.MustCompile(root), 1)
		r.Step(ms)
		if peak := r.Stats().Heap.PeakBytes; peak != 0 || r.errors != nil {
			t.Errorf("%s took %d bytes, with the errors %v", name, peak, r.errors)
		}
	}
}

func TestAServiceCannotTickItsChild(t *testing.T) {
	r := newRig(tree.MustCompile(tree.Service("s", 0, func(c *tree.Context) { c.TickChild(0) }, act("a", "R"))), 1)
	r.Step(ms)
	if got := fmt.Sprint(r.trace(0), r.errors); !strings.HasPrefix(got, "> A[") || !strings.Contains(got, "s: cannot tick a child of a built-in node") {
		t.Errorf("got %s", got)
	}
}

func TestTheGuidesNewControlRunsAndIsSaved(t *testing.T) {
	r := newRig(tree.MustCompile(tree.Alternate(3, do("a", "S"), do("b", "RS"))), 1)
	r.Step(ms)
	sameAs(t, "first tick", r.trace(0), "a:S b:R > R")
	save, err := r.agents[0].AppendSave(nil)
	r.agents[0].Abort()
	if err := errors.Join(err, r.agents[0].Restore(save)); err != nil {
		t.Fatal(err)
	}
	r.Step(ms)
	sameAs(t, "second tick", r.trace(0), "b:S a:S > S")
}

func TestFunctionsOfBuiltInParentsSeeAndAbortTheirChild(t *testing.T) {
	look := func(c *tree.Context) { stageOf(c).log("sees:" + letter(c.ChildStatus(0))) }
	restart := func(c *tree.Context) { look(c); c.AbortChild(0); look(c) }
	sticky := func(c *tree.Context) bool { look(c); return true }
	for want, root := range map[string]tree.Node{
		"sees:I sees:I d:S +a a:R > R" + strings.Repeat(" sees:R -a:A sees:A d:S +a a:R > R", 2): tree.Service("s", 0, restart, tree.Sequence(do("d", "S"), act("a", "R"))),
		"+a a:R > R a:F -a:F sees:F > F":   act("a", "RF").Post(look),
		"sees:I +a a:R > R sees:R a:R > R": tree.Priority(tree.Case(sticky, act("a", "R"))),
	} {
		r := newRig(tree.MustCompile(root), 1)
		var traces []string
		for range strings.Count(want, ">") {
			r.Step(ms)
			traces = append(traces, r.trace(0))
		}
		sameAs(t, "trace", strings.Join(traces, " "), want)
	}
}
