package tree_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// A story is the trace that a tree should leave, a line for each frame of a
// millisecond: see act and stage. A line that starts with "abort" is an abort.
type story struct {
	name     string
	root     tree.Node
	lines    []string
	memories int // the most blocks that may outlive a run
}

func tell(name string, root tree.Node, lines ...string) story { return story{name, root, lines, 0} }

func (s story) remembering() story {
	s.memories++
	return s
}

var stories = []story{
	tell("Action starts again after any result", act("a", "RSFK"),
		"+a a:R > R", "a:S -a:S > S", "+a a:F -a:F > F", "+a a:K -a:K > K"),
	tell("Action is aborted once", act("a", "RS"),
		"+a a:R > R", "abort -a:A > A", "abort > A", "+a a:S -a:S > S", "abort > S"),
	tell("Action needs only Update", tree.Action("a", tree.Hooks[int]{Update: func(_ *tree.Context, ticks *int) tree.Status {
		*ticks++
		return tree.Status(*ticks)
	}}), "> R", "abort > A", "> R", "> S"),
	tell("Do", do("d", "RSFK"), "d:R > R", "abort > A", "d:S > S", "d:F > F", "d:K > K"),
	tell("Condition", cond("c", "SF"), "c:S > S", "c:F > F"),

	tell("Sequence resumes", tree.Sequence(cond("c", "SF"), act("a", "RS"), do("d", "S")),
		"c:S +a a:R > R", "a:S -a:S d:S > S", "c:F > F"),
	tell("Sequence rewinds on an abort", tree.Sequence(cond("c", "S"), act("a", "R")),
		"c:S +a a:R > R", "abort -a:A > A", "c:S +a a:R > R"),
	tell("Sequence is skipped if all in its run are", tree.Sequence(do("a", "KS"), do("b", "RK")),
		"a:K b:R > R", "b:K > K", "a:S b:R > R", "b:K > S"),
	tell("Fallback resumes", tree.Fallback(cond("c", "FS"), act("a", "RF"), do("d", "F")),
		"c:F +a a:R > R", "a:F -a:F d:F > F", "c:S > S"),
	tell("Fallback is skipped if all in its run are", tree.Fallback(do("a", "KF"), do("b", "RK")),
		"a:K b:R > R", "b:K > K", "a:F b:R > R", "b:K > F"),
	tell("ReactiveSequence aborts on a failure", tree.ReactiveSequence(cond("c", "SSF"), act("a", "R")),
		"c:S +a a:R > R", "c:S a:R > R", "c:F -a:A > F"),
	tell("ReactiveSequence is skipped if all in its tick are", tree.ReactiveSequence(do("a", "SK"), do("b", "RK")),
		"a:S b:R > R", "a:K b:K > K"),
	tell("ReactiveFallback aborts after the winner's tick", tree.ReactiveFallback(act("a", "FRS"), act("b", "R")),
		"+a a:F -a:F +b b:R > R", "+a a:R -b:A > R", "a:S -a:S > S"),
	tell("a reactive node aborts before its parent goes on",
		tree.Fallback(tree.ReactiveSequence(cond("c", "SF"), act("a", "R")), act("b", "R")),
		"c:S +a a:R > R", "c:F -a:A +b b:R > R"),
	tell("skips are remembered across a takeover",
		tree.Sequence(do("a", "K"), tree.ReactiveSequence(do("b", "KRK"), do("c", "RK"))),
		"a:K b:K c:R > R", "b:R > R", "b:K c:K > K"),
	tell("Inverter", tree.Inverter(do("d", "SFRK")), "d:S > F", "d:F > S", "d:R > R", "d:K > K"),

	tell("Parallel leaves finished children alone", tree.Parallel(tree.All, 1, do("a", "S"), do("b", "RS")),
		"a:S b:R > R", "b:S > S"),
	tell("Parallel ends at once", tree.Parallel(1, 1, act("a", "R"), do("b", "RS"), act("c", "R")),
		"+a a:R b:R +c c:R > R", "a:R b:S -a:A -c:A > S"),
	tell("Parallel fails with too few left", tree.Parallel(2, tree.All, act("a", "R"), do("b", "F")),
		"+a a:R b:F -a:A > F"),
	tell("Parallel aborts left to right", tree.Parallel(tree.All, 1, act("a", "R"), act("b", "R")),
		"+a a:R +b b:R > R", "abort -a:A -b:A > A"),
	tell("Parallel counts skips towards All", tree.Parallel(tree.All, 1, do("a", "K"), do("b", "RS")),
		"a:K b:R > R", "a:K b:S > S"),
	tell("Parallel is skipped", tree.Parallel(1, 1, do("a", "K"), do("b", "K")), "a:K b:K > K"),
	tell("Parallel reads on every tick", tree.Parallel(counts("s", 2, 1), counts("f", 1), do("a", "S"), act("b", "R")),
		"s=2 f=1 a:S +b b:R > R", "s=1 f=1 -b:A > S"),
	tell("Parallel reads successes over a sleeper", tree.Parallel(counts("s", 1, 0), 1, tree.Sleep(time.Hour)), "s=1 > R", "s=0 > S"),
	tell("Parallel reads failures over a sleeper", tree.Parallel(1, counts("f", 1, 0), tree.Sleep(time.Hour)), "f=1 > R", "f=0 > F"),

	tell("Repeat pauses after an instant child", tree.Repeat(2, do("d", "S")), "d:S > R", "d:S > S"),
	tell("Repeat goes on after a running child", tree.Repeat(2, act("a", "RS")),
		"+a a:R > R", "a:S -a:S +a a:R > R", "a:S -a:S > S"),
	tell("Repeat no times", tree.Repeat(0, do("d", "F")), "> S"),
	tell("Repeat forever", tree.Repeat(tree.Forever, do("d", "SSFK")), "d:S > R", "d:S > R", "d:F > F", "d:K > K"),
	tell("Repeat forgets its count", tree.Repeat(2, do("d", "S")), "d:S > R", "abort > A", "d:S > R"),
	tell("Repeat reads on every tick", tree.Repeat(counts("n", 1, 0), act("a", "R")), "n=1 +a a:R > R", "n=0 -a:A > S"),

	tell("Timeout aborts without a tick", tree.Timeout(2*ms, act("a", "R")),
		"+a a:R > R", "a:R > R", "-a:A > F", "+a a:R > R", "a:R > R"),
	tell("Timeout passes results on", tree.Timeout(ms, do("d", "SFK")), "d:S > S", "d:F > F", "d:K > K"),
	tell("Timeout of zero", tree.Timeout(0, do("d", "RRS")), "d:R > R", "d:R > R", "d:S > S"),
	tell("Timeout reads once a run", tree.Timeout(millis("t", 2, 1), tree.Sleep(time.Hour)),
		"t=2 > R", "> R", "> F", "t=1 > R", "> F"),
	tell("Sleep restarts after an abort", tree.Sleep(2*ms), "> R", "> R", "abort > A", "> R", "> R", "> S"),
	tell("Sleep reads once a run", tree.Sleep(millis("t", 2, 0)), "t=2 > R", "> R", "> S", "t=0 > S"),
	tell("a guard watches a sleeper", tree.ReactiveSequence(cond("c", "SSF"), tree.Sleep(time.Hour)),
		"c:S > R", "c:S > R", "c:F > F"),
	tell("a node in two places runs twice", tree.Parallel(tree.All, 1, shared, shared),
		"+a a:R +a a:R > R", "abort -a:A -a:A > A"),
}

var shared = act("a", "R")

func TestLifecycles(t *testing.T) {
	for _, s := range slices.Concat(stories, standardStories, guardStories, gameStories, machineStories, finishingStories, squadStories) {
		t.Run(s.name, func(t *testing.T) {
			r := newRig(tree.MustCompile(s.root), 1)
			for i, line := range s.lines {
				want, abort := strings.CutPrefix(line, "abort ")
				if abort {
					r.agents[0].Abort()
				} else {
					r.Step(ms)
				}
				if got := r.trace(0); got != want || r.errors != nil {
					t.Fatalf("line %d: got %q and the errors %v, want %q", i, got, r.errors, want)
				}
				if blocks := r.Stats().Heap.Blocks; blocks > s.memories && r.agents[0].Status() != tree.Running {
					t.Fatalf("line %d: %d blocks with nothing running", i, blocks)
				}
			}
		})
	}
}

func TestFaultsAbortTheAgentAndNameTheNode(t *testing.T) {
	invalid := tree.Do("bad", func(*tree.Context) tree.Status { return 99 })
	for _, test := range []struct {
		node         tree.Node
		trace, cause string
	}{
		{do("bad", "I"), "bad:I ", "invalid status Idle"},
		{do("bad", "A"), "bad:A ", "invalid status Aborted"},
		{invalid, "", "invalid status Status(99)"},
		{act("bad", "A"), "+bad bad:A ", "invalid status Aborted"},
		{tree.Sleep(millis("t", -1)), "t=-1 ", "the duration -1ms is negative"},
		{tree.Timeout(millis("t", -1), shared), "t=-1 ", "the duration -1ms is negative"},
		{tree.Repeat(counts("n", -2), shared), "n=-2 ", "the count -2 is negative"},
		{tree.Parallel(1, counts("n", 2), shared), "n=2 ", "failure threshold 2 is impossible"},
		{tree.ParallelAll(counts("n", 2), shared), "n=2 ", "failure threshold 2 is impossible"},
		{tree.IfThenElse(do("c", "K"), shared), "c:K ", "first child was skipped"},
		{tree.WhileDoElse(do("c", "K"), shared), "c:K ", "first child was skipped"},
		{tree.Delay(millis("t", -1), shared), "t=-1 ", "the duration -1ms is negative"},
		{tree.Cooldown(millis("t", -1), shared), "t=-1 ", "the duration -1ms is negative"},
		{tree.Service("s", millis("t", -1), note("s"), shared), "s t=-1 ", "the duration -1ms is negative"},
		{tree.RandomSleep(ms, millis("t", -1)), "t=-1 ", "the duration -1ms is negative"},
		{tree.Chance(numbers("p", 2), shared), "p=2 ", "the probability 2 is not"},
		{tree.RandomFallback(tree.Weighted(numbers("w", -1), shared)), "w=-1 ", "the weight -1 is not"},
		{tree.Utility(numbers("m", -1), tree.Scored(1, shared)), "m=-1 ", "the margin -1 is not"},
		{tree.Composite("c", tree.Hooks[int]{Update: func(c *tree.Context, _ *int) tree.Status { return c.TickChild(1) }}, shared), "", "has no child 1"},
		{tree.Decorator("d", tree.Hooks[int]{
			Update:      func(*tree.Context, *int) tree.Status { return tree.Success },
			OnTerminate: func(c *tree.Context, _ *int, _ tree.Status) { c.TickChild(0) },
		}, shared), "", "cannot tick a child in OnTerminate"},
	} {
		root := tree.Parallel(tree.All, 1, shared, tree.Fallback(test.node.Named("bad"), do("next", "S")))
		r := newRig(tree.MustCompile(root), 1)
		r.Step(ms)

		want := "+a a:R " + test.trace + "-a:A > A"
		if strings.HasPrefix(test.trace, "+bad") {
			want = strings.Replace(want, ">", "-bad:A >", 1)
		}
		if got := r.trace(0); got != want || r.Stats().Heap.Blocks != 0 {
			t.Errorf("%s: got %q and %d blocks, want %q and none", test.cause, got, r.Stats().Heap.Blocks, want)
		}
		var fault *tree.AgentError
		if len(r.errors) != 1 || !errors.As(r.errors[0], &fault) ||
			fault.Path != "Parallel/Fallback[1]/bad[0]" || !strings.Contains(fault.Err.Error(), test.cause) {
			t.Errorf("%s: the errors are %v", test.cause, r.errors)
		}
	}
}
