package tree_test

import (
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// patientParents returns n under each kind of node that only waits while n runs.
func patientParents(n tree.Node) map[string]tree.Node {
	yes, no, nothing := tree.AlwaysSuccess(), tree.AlwaysFailure(), func(*tree.Context) {}
	always := func(*tree.Context) bool { return true }
	return map[string]tree.Node{
		"Sequence":                tree.Sequence(yes, n),
		"Fallback":                tree.Fallback(no, n),
		"AsyncSequence":           tree.AsyncSequence(n, yes),
		"AsyncFallback":           tree.AsyncFallback(n, no),
		"SequenceWithMemory":      tree.SequenceWithMemory(yes, n),
		"IfThenElse, asking":      tree.IfThenElse(n, yes),
		"IfThenElse":              tree.IfThenElse(no, yes, n),
		"TryCatch":                tree.TryCatch(true, n, yes),
		"TryCatch, catching":      tree.TryCatch(true, no, n),
		"Parallel":                tree.Parallel(tree.All, 1, yes, n),
		"ParallelAll":             tree.ParallelAll(1, no, n),
		"mappings":                tree.Inverter(tree.ForceSuccess(tree.ForceFailure(subTree(n)))),
		"KeepRunningUntilFailure": tree.KeepRunningUntilFailure(n),
		"Repeat":                  tree.Repeat(2, n),
		"RetryUntilSuccessful":    tree.RetryUntilSuccessful(2, n),
		"RunOnce":                 tree.RunOnce(true, n),
		"Precondition":            tree.Precondition(always, tree.Failure, n),
		"Timeout":                 tree.Timeout(time.Hour, n),
		"Delay":                   tree.Delay(ms, n),
		"Guarded":                 n.SuccessIf(func(*tree.Context) bool { return false }).Post(nothing).OnHalted(nothing),
		"Priority":                tree.Priority(tree.Case(false, no).Aborts(tree.AbortSelf), tree.Case(always, n).Aborts(tree.AbortLower)),
		"RandomFallback":          tree.RandomFallback(tree.Weighted(1, no), tree.Weighted(2, n)),
		"RandomSequence":          tree.RandomSequence(yes, n),
		"Chance":                  tree.Chance(1, n),
		"Cooldown":                tree.Cooldown(ms, n),
		"Service":                 tree.Service("s", time.Hour, nothing, n),
		"Claim":                   tree.Claim(seats, tree.Const(1), n),
		"TryClaim":                tree.TryClaim(seats, tree.Const(2), n),
		"ClaimAny":                tree.ClaimAny(seats, tree.Const([]int{3, 4}), storyCount, n),
		"NamedCooldown":           tree.NamedCooldown(ownCooldown, ms, n),
		"NamedCooldown, shared":   tree.NamedCooldown(squadCooldown, ms, n),
		"StaggeredService":        tree.StaggeredService("s", time.Hour, func(*tree.Context, time.Duration) {}, n),
		"Uninterruptible":         tree.Uninterruptible(n),
		"ForEach":                 tree.ForEach(tree.Const([]int{1, 2}), storyCount, n),
		"StateMachineWith": tree.StateMachineWith(tree.MachineOptions{Resume: true, Into: mood, FromAny: []tree.Transition{tree.When(angry, "b")}},
			tree.State("a", n, tree.OnFailure("b")), tree.State("b", n, tree.OnSuccess("a"))),
		"SimpleParallel":        tree.SimpleParallel(n, tree.RandomSleep(time.Hour, time.Minute)),
		"SimpleParallelDelayed": tree.SimpleParallelDelayed(tree.Sleep(ms), n),
	}
}

// The random trees show that skipping changes no trace. This shows that it happens.
func TestWaitingAgentsAreSkippedUnderEveryPatientNode(t *testing.T) {
	ticks := 0
	wait := tree.Do("Wait", func(c *tree.Context) tree.Status {
		ticks++
		c.WakeAt(tree.Never)
		return tree.Running
	})
	for name, root := range patientParents(wait) {
		r := newRig(tree.MustCompile(root), 1)
		ticks = 0
		for range 20 {
			r.Step(ms)
		}
		if ticks < 1 || ticks > 2 || r.agents[0].Status() != tree.Running {
			t.Errorf("%s: %d ticks in 20 frames and the status %v, want one or two and Running", name, ticks, r.agents[0].Status())
		}
	}
}

func TestNoNodeAllocatesInASteadyFrame(t *testing.T) {
	runs := 0
	job := tree.Action("Job", tree.Hooks[[]int]{
		OnInitialize: func(*tree.Context, *[]int) { runs++ },
		Update:       func(c *tree.Context, _ *[]int) tree.Status { return tree.Running + tree.Status(c.Rand().IntN(4)) },
	})
	coin := func(c *tree.Context) bool { return c.Rand().IntN(2) == 0 }
	score := func(c *tree.Context) float64 { return c.Rand().Float64() }
	relay := tree.Hooks[int]{Update: func(c *tree.Context, _ *int) tree.Status { return c.TickChild(0) }}
	branches := []tree.Node{
		tree.ReactiveFallback(tree.ReactiveSequence(tree.ScriptCondition(coin), job), job.While(coin)),
		tree.WhileDoElse(tree.ScriptCondition(coin), job, tree.WaitUntil(coin)),
		tree.Switch(coin, []bool{true}, job, tree.SetBlackboard(storyCount, tree.Const(1))),
		tree.Utility(0.1, tree.Scored(score, job), tree.Scored(score, tree.Script(func(*tree.Context) {}))),
		tree.Priority(tree.Case(coin, job), tree.Otherwise(tree.Decorator("Mine", relay, job))),
		tree.Priority(tree.Case(coin, job), tree.Otherwise(tree.Sequence(tree.Uninterruptible(job), tree.Log(slog.LevelDebug, "off"), job))),
	}
	parents := patientParents(tree.Fallback(job, tree.AlwaysFailure()))
	for _, name := range slices.Sorted(maps.Keys(parents)) { // their order decides when the heap peaks
		branches = append(branches, parents[name])
	}
	for i, n := range branches {
		branches[i] = tree.KeepRunningUntilFailure(tree.ForceSuccess(tree.Timeout(3*ms, n)))
	}
	r := newRig(tree.MustCompile(tree.ParallelAll(1, branches...)), 4)
	frames := func() {
		for range 100 {
			r.Step(ms)
		}
	}
	for range 5 { // until the heap has all the pages that it comes to use
		frames()
	}
	runs = 0
	// The average is rounded down, which leaves out the Go runtime's own rare allocations.
	if allocations := testing.AllocsPerRun(3, frames); allocations != 0 || runs < 1000 || r.errors != nil {
		t.Errorf("%v allocations in 100 frames, with %d runs and the errors %v", allocations, runs, r.errors)
	}
}
