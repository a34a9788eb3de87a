package tree_test

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

var (
	busyA, busyB, busyC = act("a", "R"), act("b", "R"), act("c", "R")
	sleeper             = tree.Sleep(time.Hour)
	storyCount          = tree.NewVar("count", 0)
)

var standardStories = []story{
	tell("AsyncSequence pauses after an instant child only", tree.AsyncSequence(do("k", "K"), do("a", "S"), act("b", "RS"), busyC),
		"k:K a:S > R", "+b b:R > R", "b:S -b:S +c c:R > R", "abort -c:A > A", "k:K a:S > R"),
	tell("AsyncFallback", tree.AsyncFallback(do("a", "FK"), do("b", "FK")), "a:F > R", "b:F > F", "a:K b:K > K"),
	tell("SequenceWithMemory outlives failure and abort", tree.SequenceWithMemory(do("a", "S"), act("b", "FRK")),
		"a:S > R", "+b b:F -b:F > F", "+b b:R > R", "abort -b:A > A", "+b b:K -b:K > S", "a:S > R").remembering(),
	tell("IfThenElse keeps its pick", tree.IfThenElse(do("if", "RSF"), act("a", "RS"), busyB),
		"if:R > R", "if:S +a a:R > R", "a:S -a:S > S", "if:F +b b:R > R", "abort -b:A > A"),
	tell("IfThenElse without an else", tree.IfThenElse(cond("if", "F"), busyA), "if:F > F"),
	tell("WhileDoElse aborts first", tree.WhileDoElse(do("if", "SRF"), busyA, busyB),
		"if:S +a a:R > R", "if:R > R", "if:F -a:A +b b:R > R", "abort -b:A > A"),
	tell("WhileDoElse without an else", tree.WhileDoElse(cond("if", "SF"), busyA), "if:S +a a:R > R", "if:F -a:A > F"),
	tell("Switch2 aborts first", tree.Switch(counts("v", 5, 5, 6, 9), []int{5, 6}, busyA, busyB, busyC),
		"v=5 +a a:R > R", "v=5 a:R > R", "v=6 -a:A +b b:R > R", "v=9 -b:A +c c:R > R", "abort -c:A > A"),
	tell("Switch3 picks the first equal", tree.Switch(tree.Const(2), []int{1, 2, 2}, busyA, busyB, busyA, busyA), "+b b:R > R"),
	tell("Switch4", tree.Switch(tree.Const(4), []int{1, 2, 3, 4}, busyA, busyA, busyA, busyB, busyA), "+b b:R > R"),
	tell("Switch5", tree.Switch(tree.Const(5), []int{1, 2, 3, 4, 5}, busyA, busyA, busyA, busyA, busyB, busyA), "+b b:R > R"),
	tell("Switch6", tree.Switch(tree.Const(6), []int{1, 2, 3, 4, 5, 6}, busyA, busyA, busyA, busyA, busyA, busyB, busyA), "+b b:R > R"),
	tell("TryCatch fails after the catch", tree.TryCatch(false, do("a", "SKFR"), act("c", "RS")),
		"a:S > S", "a:K > K", "a:F +c c:R > R", "c:S -c:S > F", "a:R > R", "abort > A"),
	tell("TryCatch catches an abort, of the body only", tree.TryCatch(true, act("a", "RF"), busyC),
		"+a a:R > R", "abort -a:A +c c:R -c:A > A", "+a a:F -a:F +c c:R > R", "abort -c:A > A"),
	tell("TryCatch catches pre-emption", tree.Switch(counts("v", 0, 1), []int{0}, tree.TryCatch(true, busyA, do("c", "S")).OnHalted(note("h")), busyB),
		"v=0 +a a:R > R", "v=1 -a:A c:S h +b b:R > R"),
	tell("TryCatch catches a Timeout", tree.Timeout(ms, tree.TryCatch(true, busyA, do("c", "S"))), "+a a:R > R", "-a:A c:S > F"),
	tell("ParallelAll waits for all", tree.ParallelAll(1, do("a", "FSS"), act("b", "RS")),
		"a:F +b b:R > R", "b:S -b:S > F", "a:S +b b:R > R", "abort -b:A > A", "a:S +b b:S -b:S > S"),
	tell("ParallelAll is skipped if all are", tree.ParallelAll(1, do("a", "K"), do("b", "RK")), "a:K b:R > R", "a:K b:K > K"),
	tell("ParallelAll reads over a sleeper", tree.ParallelAll(counts("f", 1), sleeper), "f=1 > R", "f=1 > R"),
	tell("RunOnce reads over a sleeper", tree.RunOnce(truths("k", 1), sleeper), "k=1 > R", "k=1 > R"),
	tell("WhileDoElse watches over a sleeper", tree.WhileDoElse(cond("if", "SF"), sleeper), "if:S > R", "if:F > F"),
	tell("Switch watches over a sleeper", tree.Switch(counts("v", 0, 1), []int{0}, sleeper, busyB), "v=0 > R", "v=1 +b b:R > R"),
	tell("ForceSuccess", tree.ForceSuccess(do("d", "SFKR")), "d:S > S", "d:F > S", "d:K > K", "d:R > R", "abort > A"),
	tell("ForceFailure", tree.ForceFailure(do("d", "SFKR")), "d:S > F", "d:F > F", "d:K > K", "d:R > R", "abort > A"),
	tell("KeepRunningUntilFailure", tree.KeepRunningUntilFailure(act("a", "SKFR")),
		"+a a:S -a:S > R", "+a a:K -a:K > R", "+a a:F -a:F > F", "+a a:R > R", "abort -a:A > A"),
	tell("RetryUntilSuccessful", tree.RetryUntilSuccessful(2, do("d", "F")), "d:F > R", "abort > A", "d:F > R", "d:F > F"),
	tell("RetryUntilSuccessful rereads", tree.RetryUntilSuccessful(counts("n", 5, 1), do("d", "F")), "n=5 d:F n=1 > F"),
	tell("RunOnce counts neither skips nor aborts", tree.RunOnce(true, act("a", "KRF")),
		"+a a:K -a:K > K", "+a a:R > R", "abort -a:A > A", "+a a:F -a:F > F", "> K").remembering(),
	tell("RunOnce repeats its result", tree.RunOnce(false, do("d", "FS")), "d:F > F", "> F").remembering(),
	tell("Precondition tests each run anew", tree.Precondition(truths("if", 0, 1), tree.Running, busyA),
		"if=0 > R", "if=1 +a a:R > R", "a:R > R", "abort -a:A > A", "if=0 > R"),
	tell("Delay", tree.Delay(ms, busyA), "> R", "+a a:R > R", "abort -a:A > A", "> R", "+a a:R > R"),
	tell("SubTree", subTree(act("a", "SFKR")), "+a a:S -a:S > S", "+a a:F -a:F > F", "+a a:K -a:K > K", "+a a:R > R", "abort -a:A > A"),
	tell("instant leaves", tree.Sequence(tree.AlwaysSuccess(), tree.Script(note("s")), tree.ScriptCondition(truths("if", 1)), tree.AlwaysFailure()),
		"s if=1 > F"),
	tell("SetBlackboard", tree.Sequence(tree.SetBlackboard(storyCount, counts("n", 1, 0)), tree.Repeat(storyCount, do("d", "S"))),
		"n=1 d:S > S", "n=0 > S").remembering(),
}

func withEffects(n tree.Node) tree.Node {
	return n.Post(note("post")).OnSuccess(note("won")).OnFailure(note("lost")).OnHalted(note("halted"))
}

var guardStories = []story{
	tell("post-conditions", withEffects(act("a", "SFKR")),
		"+a a:S -a:S won post > S", "+a a:F -a:F lost post > F", "+a a:K -a:K > K", "+a a:R > R", "abort -a:A halted > A", "abort > A"),
	tell("pre-conditions have a fixed order", withEffects(busyA.SkipIf(truths("k", 1, 0)).SuccessIf(truths("s", 1, 0, 0)).FailureIf(truths("f", 1, 0, 0, 0))),
		"f=1 lost post > F", "f=0 s=1 won post > S", "f=0 s=0 k=1 > K", "f=0 s=0 k=0 +a a:R > R", "a:R > R"),
	tell("While halts only a running node", withEffects(busyA.While(truths("w", 0, 1))),
		"w=0 > K", "w=1 +a a:R > R", "w=0 -a:A halted > K"),
	tell("While watches over a sleeper", sleeper.While(truths("w", 1, 0)), "w=1 > R", "w=0 > K"),
	tell("a second guard goes around the first", busyA.SkipIf(truths("in", 0)).SkipIf(truths("out", 0)), "out=0 in=0 +a a:R > R"),
	tell("an abort hook fires once on pre-emption and never after success",
		tree.ReactiveSequence(cond("c", "SFFSF"), act("a", "RS").OnHalted(note("halted"))),
		"c:S +a a:R > R", "c:F -a:A halted > F", "c:F > F", "c:S +a a:S -a:S > S", "c:F > F", "abort > F"),
}

// above is a Priority with the case a, in some mode, above b.
func above(mode tree.AbortMode, test ...int) tree.Node {
	return tree.Priority(tree.Case(truths("if", test...), busyA).Aborts(mode), tree.Otherwise(busyB))
}

var gameStories = []story{
	tell("AbortBoth", above(tree.AbortBoth, 0, 1), "if=0 +b b:R > R", "if=1 -b:A +a a:R > R", "if=0 -a:A +b b:R > R", "abort -b:A > A"),
	tell("AbortSelf", above(tree.AbortSelf, 1, 0), "if=1 +a a:R > R", "if=0 -a:A +b b:R > R", "b:R > R"),
	tell("AbortLower", above(tree.AbortLower, 0, 1), "if=0 +b b:R > R", "if=1 -b:A +a a:R > R", "a:R > R"),
	tell("AbortNone", above(tree.AbortNone, 1, 0), "if=1 +a a:R > R", "a:R > R", "abort -a:A > A", "if=0 +b b:R > R", "b:R > R"),
	tell("Priority fails with no case", tree.Priority(tree.Case(truths("if", 1, 0), busyA)), "if=1 +a a:R > R", "if=0 -a:A > F"),
	tell("AbortSelf watches over a sleeper", tree.Priority(tree.Case(truths("if", 1, 0), sleeper).Aborts(tree.AbortSelf)), "if=1 > R", "if=0 > F"),
	tell("AbortLower watches over a sleeper", tree.Priority(tree.Case(truths("if", 0, 1), busyA).Aborts(tree.AbortLower), tree.Otherwise(sleeper)),
		"if=0 > R", "if=1 +a a:R > R"),
	tell("Utility watches over a sleeper", tree.Utility(0, tree.Scored(1, sleeper), tree.Scored(numbers("s", 0, 2), busyB)), "s=0 > R", "s=2 +b b:R > R"),
	tell("Priority passes a failure on", tree.Priority(tree.Case(true, do("d", "FK")), tree.Otherwise(busyB)), "d:F > F", "d:K > K"),
	tell("Utility needs more than the margin", tree.Utility(1, tree.Scored(2, busyA), tree.Scored(numbers("s", 2, 3, 4), busyB)),
		"s=2 +a a:R > R", "s=3 a:R > R", "s=4 -a:A +b b:R > R", "abort -b:A > A"),
	tell("RandomFallback never tries a weight of zero", tree.RandomFallback(tree.Weighted(0, busyA), tree.Weighted(1, act("b", "RFR"))),
		"+b b:R > R", "b:F -b:F > F", "+b b:R > R", "abort -b:A > A"),
	tell("RandomSequence", tree.RandomSequence(do("d", "SSKKR"), do("d", "SSKKR")), "d:S d:S > S", "d:K d:K > K", "d:R > R", "abort > A"),
	tell("Chance draws once a run", tree.Chance(numbers("p", 1, 0), busyA), "p=1 +a a:R > R", "a:R > R", "abort -a:A > A", "p=0 > F"),
	tell("Cooldown follows a result or an abort", tree.Cooldown(2*ms, do("d", "KSR")),
		"d:K > K", "d:S > S", "> F", "d:R > R", "abort > A", "> F", "d:K > K").remembering(),
	tell("Cooldown outlives its branch", tree.Switch(counts("v", 0, 1), []int{0}, tree.Cooldown(time.Hour, busyA), busyB),
		"v=0 +a a:R > R", "v=1 -a:A +b b:R > R", "v=0 -b:A > F").remembering(),
	tell("Service", tree.Service("s", 2*ms, note("s"), busyA), "s +a a:R > R", "a:R > R", "s a:R > R", "abort -a:A > A", "s +a a:R > R"),
	tell("SimpleParallel", tree.SimpleParallel(do("m", "RRF"), act("b", "SR")), "m:R +b b:S -b:S > R", "m:R +b b:R > R", "m:F -b:A > F"),
	tell("SimpleParallelDelayed", tree.SimpleParallelDelayed(act("m", "RF"), act("b", "RRS")),
		"+m m:R +b b:R > R", "m:F -m:F b:R > R", "b:S -b:S > F", "+m m:R +b b:R > R", "abort -m:A -b:A > A"),
	tell("WaitUntil", tree.WaitUntil(truths("if", 0, 0, 1)), "if=0 > R", "abort > A", "if=0 > R", "if=1 > S"),
	tell("RandomSleep reads once a run", tree.RandomSleep(millis("d", 1), millis("v", 0)), "d=1 v=0 > R", "abort > A", "d=1 v=0 > R", "> S"),
	tell("a user's Composite ends after its children", tree.Composite("Both", tree.Hooks[struct{}]{
		Update: func(c *tree.Context, _ *struct{}) tree.Status { c.TickChild(0); return c.TickChild(1) },
		OnTerminate: func(c *tree.Context, _ *struct{}, how tree.Status) {
			stageOf(c).log("end:" + letter(how) + letter(c.ChildStatus(0)))
		},
	}, busyA, do("d", "SR")), "+a a:R d:S -a:A end:SI > S", "+a a:R d:R > R", "abort -a:A end:AI > A"),
}
