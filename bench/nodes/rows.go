package nodes

import (
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/tree"
)

// long outlasts any measurement.
const long = 10_000 * time.Hour

var keys = tree.Const([]int{0})

var baseline = leaf("A bare leaf, in all", bare)

func rows() []row {
	return slices.Concat(composites(), decorators(), conditions(), leaves(), variables(), events(), claims())
}

// counting returns a sample in which so many leaves run in each tick.
func counting(leaves int, root tree.Node) *sample { return &sample{root: root, leaves: leaves} }

// leaf is the row of a tree that counts once, and has the status that it is given.
func leaf(name string, build func(tree.Status) tree.Node) row {
	return row{name, counting(1, build(tree.Running)), counting(1, build(tree.Success))}
}

// parent is the row of a node that ticks one bare leaf.
func parent(name string, wrap func(tree.Node) tree.Node) row {
	return leaf(name, func(status tree.Status) tree.Node { return wrap(bare(status)) })
}

// list is the row of a composite with one child.
func list(name string, composite func(...tree.Node) tree.Node) row {
	return parent(name, func(n tree.Node) tree.Node { return composite(n) })
}

// thenLeaf and elseLeaf reach a bare leaf only if n has the expected result: Success
// for the first, Failure for the second, or Skipped. That shows that n ran.
func thenLeaf(n tree.Node) *sample { return counting(1, tree.Sequence(n, succeeds)) }
func elseLeaf(n tree.Node) *sample { return counting(1, tree.Fallback(n, succeeds)) }

func composites() []row {
	return []row{
		list("`Sequence`", tree.Sequence),
		list("`Fallback`", tree.Fallback),
		list("`ReactiveSequence`", tree.ReactiveSequence),
		list("`ReactiveFallback`", tree.ReactiveFallback),
		list("`AsyncSequence`", tree.AsyncSequence),
		list("`AsyncFallback`", tree.AsyncFallback),
		list("`SequenceWithMemory`", tree.SequenceWithMemory),
		list("`RandomSequence`", tree.RandomSequence),
		{"`Sequence` of two leaves", counting(1, tree.Sequence(succeeds, runs)), counting(2, tree.Sequence(succeeds, succeeds))},
		{"`ReactiveSequence` of two leaves", counting(2, tree.ReactiveSequence(succeeds, runs)), counting(2, tree.ReactiveSequence(succeeds, succeeds))},
		parent("`RandomFallback`, two choices", func(n tree.Node) tree.Node {
			return tree.RandomFallback(tree.Weighted(1, n), tree.Weighted(1, n))
		}),
		parent("`Priority`, in the second of two cases", func(n tree.Node) tree.Node {
			return tree.Priority(tree.Case(no, unreached), tree.Case(yes, n))
		}),
		parent("`Utility`, two scores", func(n tree.Node) tree.Node {
			return tree.Utility(0.1, tree.Scored(low, unreached), tree.Scored(high, n))
		}),
		parent("`Switch`, in the second of two cases", func(n tree.Node) tree.Node {
			return tree.Switch(own, []int{1, 0}, unreached, n, unreached)
		}),
		{"`IfThenElse` of two leaves", counting(1, tree.IfThenElse(succeeds, runs)), counting(2, tree.IfThenElse(succeeds, succeeds))},
		{"`WhileDoElse` of two leaves", counting(2, tree.WhileDoElse(succeeds, runs)), counting(2, tree.WhileDoElse(succeeds, succeeds))},
		parent("`TryCatch`", func(n tree.Node) tree.Node { return tree.TryCatch(false, n, unreached) }),
		parent("`StateMachine`, no event", func(n tree.Node) tree.Node {
			return tree.StateMachine(tree.State("only", n, tree.On(unheard, "only")))
		}),
		parent("`StateMachine` with a `When`", func(n tree.Node) tree.Node {
			return tree.StateMachine(tree.State("only", n, tree.When(no, "only")))
		}),
		parent("`StateMachineWith` `Resume` and `Into`", func(n tree.Node) tree.Node {
			return tree.StateMachineWith(tree.MachineOptions{Resume: true, Into: tree.NewVar("state", "")}, tree.State("only", n))
		}),
		{"`Parallel` of two leaves", counting(2, tree.Parallel(tree.All, 1, runs, runs)), counting(2, tree.Parallel(tree.All, 1, succeeds, succeeds))},
		{"`ParallelAll` of two leaves", counting(2, tree.ParallelAll(1, runs, runs)), counting(2, tree.ParallelAll(1, succeeds, succeeds))},
		{"`SimpleParallel`, with a second leaf while running", counting(2, tree.SimpleParallel(runs, runs)), counting(1, tree.SimpleParallel(succeeds, runs))},
		{"`SimpleParallelDelayed`, likewise", counting(2, tree.SimpleParallelDelayed(runs, runs)), counting(1, tree.SimpleParallelDelayed(succeeds, runs))},
		parent("Your own `Composite`", func(n tree.Node) tree.Node { return tree.Composite("Own", passOn, n, unreached) }),
	}
}

func decorators() []row {
	timer, look := tree.NewCooldown("own"), func(*tree.Context, time.Duration) {}
	slot := tree.Graft(engines.GraftSlot)
	endless, brief := tree.MustCompile(runs), tree.MustCompile(succeeds)
	return []row{
		parent("`Inverter`", tree.Inverter),
		parent("`ForceSuccess`", tree.ForceSuccess),
		parent("`ForceFailure`", tree.ForceFailure),
		parent("`Repeat`", func(n tree.Node) tree.Node { return tree.Repeat(1, n) }),
		{"`Repeat`, a cycle in each tick", counting(1, tree.Repeat(tree.Forever, succeeds)), nil},
		parent("`RetryUntilSuccessful`", func(n tree.Node) tree.Node { return tree.RetryUntilSuccessful(1, n) }),
		{"`KeepRunningUntilFailure`", counting(1, tree.KeepRunningUntilFailure(runs)), counting(1, tree.KeepRunningUntilFailure(fails))},
		parent("`Timeout`", func(n tree.Node) tree.Node { return tree.Timeout(long, n) }),
		parent("`Delay`, once it has passed", func(n tree.Node) tree.Node { return tree.Delay(0, n) }),
		{"`Delay`, waiting", counting(0, tree.Delay(long, runs)), nil},
		parent("`Cooldown`", func(n tree.Node) tree.Node { return tree.Cooldown(time.Millisecond, n) }),
		{"`Cooldown`, cooling", nil, elseLeaf(tree.Cooldown(long, succeeds))},
		{"`RunOnce`", counting(1, tree.RunOnce(true, runs)), nil},
		{"`RunOnce`, finished", nil, thenLeaf(tree.RunOnce(true, succeeds))},
		parent("`Uninterruptible`", tree.Uninterruptible),
		parent("`ForEach` of one element", func(n tree.Node) tree.Node { return tree.ForEach(keys, own, n) }),
		parent("`NamedCooldown`", func(n tree.Node) tree.Node { return tree.NamedCooldown(timer, time.Millisecond, n) }),
		{"`NamedCooldown`, cooling", nil, elseLeaf(tree.NamedCooldown(timer, long, succeeds))},
		{"`NamedCooldown` of a group, cooling", nil, elseLeaf(tree.NamedCooldown(tree.NewGroupCooldown("squad"), long, succeeds))},
		parent("`StaggeredService`, between calls", func(n tree.Node) tree.Node { return tree.StaggeredService("Rare", long, look, n) }),
		{"`StaggeredService`, called in each tick", counting(1, tree.StaggeredService("Busy", 0, look, runs)), nil},
		parent("`Chance`", func(n tree.Node) tree.Node { return tree.Chance(1, n) }),
		{"`Chance`, refusing", nil, elseLeaf(tree.Chance(0, unreached))},
		parent("`Precondition`", func(n tree.Node) tree.Node { return tree.Precondition(yes, tree.Failure, n) }),
		{"`Precondition`, refusing", nil, elseLeaf(tree.Precondition(no, tree.Failure, unreached))},
		parent("`Service`, called only at the start", func(n tree.Node) tree.Node { return tree.Service("Rare", long, nothing, n) }),
		{"`Service`, called in each tick", counting(1, tree.Service("Busy", 0, nothing, runs)), nil},
		parent("`SubTree`", func(n tree.Node) tree.Node { return tree.SubTree("Scope", n, own) }),
		{"`Graft`", &sample{slot, 1, endless}, nil},
		{"`Graft`, after a `Script` that fills it", nil, &sample{tree.Sequence(grafter(brief), slot), 1, brief}},
		{"`Graft`, empty", nil, elseLeaf(slot)},
		parent("Your own `Decorator`", func(n tree.Node) tree.Node { return tree.Decorator("Own", passOn, n) }),
	}
}

func conditions() []row {
	return []row{
		parent("`SkipIf`", func(n tree.Node) tree.Node { return n.SkipIf(no) }),
		{"`SkipIf`, skipping", nil, thenLeaf(unreached.SkipIf(yes))},
		parent("`FailureIf`", func(n tree.Node) tree.Node { return n.FailureIf(no) }),
		{"`FailureIf`, failing", nil, elseLeaf(unreached.FailureIf(yes))},
		parent("`SuccessIf`", func(n tree.Node) tree.Node { return n.SuccessIf(no) }),
		{"`SuccessIf`, succeeding", nil, thenLeaf(unreached.SuccessIf(yes))},
		parent("`While`", func(n tree.Node) tree.Node { return n.While(yes) }),
		{"`While`, skipping", nil, thenLeaf(unreached.While(no))},
		parent("`OnSuccess`", func(n tree.Node) tree.Node { return n.OnSuccess(nothing) }),
		{"`OnFailure`", counting(1, runs.OnFailure(nothing)), counting(1, fails.OnFailure(nothing))},
		parent("`Post`", func(n tree.Node) tree.Node { return n.Post(nothing) }),
		parent("`OnHalted`, never called", func(n tree.Node) tree.Node { return n.OnHalted(nothing) }),
	}
}

func leaves() []row {
	return []row{
		leaf("`Action` with three hooks, in place of the bare leaf", action),
		{"`Condition`, in place of the bare leaf", nil, counting(1, condition())},
		{"`AlwaysSuccess`", nil, thenLeaf(tree.AlwaysSuccess())},
		{"`AlwaysFailure`", nil, elseLeaf(tree.AlwaysFailure())},
		{"`Script`", nil, thenLeaf(tree.Script(nothing))},
		{"`ScriptCondition`", nil, thenLeaf(tree.ScriptCondition(yes))},
		{"`SetBlackboard`", nil, thenLeaf(tree.SetBlackboard(own, tree.Const(1)))},
		{"`Log`, with its level off", nil, thenLeaf(tree.Log(slog.LevelDebug, "unwritten"))},
		{"`Sleep`", counting(0, tree.Sleep(long)), thenLeaf(tree.Sleep(0))},
		{"`RandomSleep`", counting(0, tree.RandomSleep(long, time.Second)), thenLeaf(tree.RandomSleep(0, 0))},
		{"`WaitUntil`", counting(1, tree.WaitUntil(countedNo)), thenLeaf(tree.WaitUntil(yes))},
	}
}

func variables() (all []row) {
	for _, scope := range []struct {
		name string
		v    tree.Var[int]
	}{{"an agent's", own}, {"a group's", ofGroup}, {"the world's", ofWorld}} {
		all = append(all,
			leaf("`Get` of "+scope.name+" variable", func(s tree.Status) tree.Node { return getter(scope.v, s) }),
			leaf("`Set` of "+scope.name+" variable", func(s tree.Status) tree.Node { return setter(scope.v, s) }),
		)
	}
	return append(all,
		leaf("`SubTree`, and `Get` of its variable", func(s tree.Status) tree.Node { return tree.SubTree("Scope", getter(own, s), own) }),
		leaf("`SubTree`, and `Set` of its variable", func(s tree.Status) tree.Node { return tree.SubTree("Scope", setter(own, s), own) }),
	)
}

// events are the rows in which, for the most part, an agent sends to itself. The
// cost of sending includes the arrival in the next tick.
func events() []row {
	isAny := func(*tree.Context, int) bool { return true }
	return []row{
		leaf("`Send` to itself", sender),
		leaf("`Received`, no event", listener),
		leaf("`Send`, and `Received`", receiver),
		leaf("`Send`, and `Into` a variable", func(s tree.Status) tree.Node { return sender(s).Uses(ping.Into(own)) }),
		{"`Send`, and a `StateMachine`'s transition", counting(1, tree.StateMachine(
			tree.State("even", sender(tree.Running), tree.On(ping, "odd")),
			tree.State("odd", sender(tree.Running), tree.On(ping, "even")),
		)), nil},
		{"`WaitForEvent`, waiting", counting(0, tree.WaitForEvent(unheard)), nil},
		{"`Send`, and `WaitForEvent`", nil, counting(1, tree.Sequence(tree.WaitForEvent(ping), sender(tree.Success)))},
		leaf("`Send` to itself, `KeepLatest`", func(s tree.Status) tree.Node { return sender(s).Uses(ping.KeepLatest()) }),
		{"`Send`, and `WaitForEventIf`", nil, counting(1, tree.Sequence(tree.WaitForEventIf(ping, isAny), sender(tree.Success)))},
		{"`EventWithin`", nil, thenLeaf(tree.EventWithin(ping, long))},
		{"`SendEvent` to itself", nil, thenLeaf(tree.SendEvent(ping, tree.ToSelf, tree.Const(1)).Uses(ping))},
		{"`SendEvent` to a group of 8", nil, thenLeaf(tree.SendEvent(ping, tree.ToGroup, tree.Const(1)).Uses(ping))},
	}
}

func claims() []row {
	plenty, none, key := tree.NewPool[int]("plenty", math.MaxInt32), tree.NewPool[int]("none", 0), tree.Const(0)
	return []row{
		parent("`Claim`", func(n tree.Node) tree.Node { return tree.Claim(plenty, key, n) }),
		{"`Claim`, waiting", counting(0, tree.Claim(none, key, unreached)), nil},
		parent("`TryClaim`", func(n tree.Node) tree.Node { return tree.TryClaim(plenty, key, n) }),
		{"`TryClaim`, refusing", nil, elseLeaf(tree.TryClaim(none, key, unreached))},
		parent("`ClaimAny` of one key", func(n tree.Node) tree.Node { return tree.ClaimAny(plenty, keys, own, n) }),
	}
}
