package tree_test

import (
	"fmt"

	"github.com/kaiware-bt/kaiware/tree"
)

func sendCue(payload int) tree.Node {
	return tree.SendEvent(cueEvents['x'], tree.ToSelf, tree.Const(payload))
}

// shows logs a variable's value, and succeeds.
func shows[T any](v tree.Var[T]) tree.Node {
	return tree.Script(func(c *tree.Context) { stageOf(c).log(fmt.Sprintf("%s=%v", v.Name(), v.Get(c))) }).Uses(v)
}

func fromAny(transitions ...tree.Transition) tree.MachineOptions {
	return tree.MachineOptions{FromAny: transitions}
}

var machineStories = []story{
	tell("When aborts the child", tree.StateMachine(tree.State("a", act("a", "R"), tree.When(truths("t", 0, 0, 1), "b")), tree.State("b", act("b", "R"))),
		"t=0 +a a:R > R", "t=0 a:R > R", "t=1 -a:A +b b:R > R", "b:R > R"),
	tell("a state whose When is true is not started",
		tree.StateMachine(tree.State("a", act("a", "R"), tree.When(true, "b")), tree.State("b", act("b", "R"), tree.When(true, "c")), tree.State("c", act("c", "S"))),
		"+c c:S -c:S > S"),
	tell("Whens in a circle end the tick", tree.StateMachine(tree.State("a", do("a", "R"), tree.When(true, "b")), tree.State("b", do("b", "R"), tree.When(true, "a"))),
		"b:R > R", "b:R > R"),
	tell("results lead on, at once unless they were instant",
		tree.StateMachine(tree.State("a", do("a", "RS"), tree.OnSuccess("b")), tree.State("b", do("b", "FS"), tree.OnFailure("a"))),
		"a:R > R", "a:S b:F > R", "a:R > R", "a:S b:S > S"),
	tell("FromAny comes first, and holds its state",
		tree.StateMachineWith(fromAny(tree.When(truths("dead", 0, 1, 1, 1, 1), "dead"), tree.When(truths("hurt", 0, 1, 1), "flee")),
			tree.State("calm", act("calm", "R"), tree.When(false, "flee")), tree.State("flee", act("flee", "R")), tree.State("dead", act("dead", "R"))),
		"dead=0 hurt=0 +calm calm:R > R", "dead=1 -calm:A hurt=1 dead=1 +dead dead:R > R", "hurt=1 dead=1 dead:R > R"),
	tell("an event from any state does not restart its own",
		tree.StateMachineWith(fromAny(tree.On(cueEvents['x'], "b")), tree.State("a", tree.Sequence(sendCue(0), act("a", "R"))), tree.State("b", tree.Sequence(sendCue(0), act("b", "R")))),
		"+a a:R > R", "-a:A +b b:R > R", "b:R > R"),
	tell("OnIf filters each arrival",
		tree.StateMachine(tree.State("a", tree.KeepRunningUntilFailure(tree.SendEvent(cueEvents['x'], tree.ToSelf, counts("n", 1, 3, 2))), tree.OnIf(cueEvents['x'], isEven, "b")), tree.State("b", do("b", "R"))),
		"n=1 > R", "n=3 > R", "n=2 > R", "b:R > R"),
	tell("WaitForEventIf passes over some", tree.Sequence(sendCue(1), sendCue(2), sendCue(3), tree.WaitForEventIf(cueEvents['x'], isEven), do("a", "S"), tree.WaitForEventIf(cueEvents['x'], isEven)),
		"> R", "a:S > R", "> R"),
	tell("Resume outlasts an abort, but not a result",
		tree.StateMachineWith(tree.MachineOptions{Resume: true}, tree.State("a", do("a", "RS"), tree.OnSuccess("b")), tree.State("b", act("b", "RRS"))),
		"a:R > R", "a:S +b b:R > R", "abort -b:A > A", "+b b:R > R", "b:S -b:S > S", "a:R > R").remembering(),
	tell("Into has the state's name", tree.Sequence(
		tree.StateMachineWith(tree.MachineOptions{Into: mood}, tree.State("calm", shows(mood), tree.OnSuccess("alert")), tree.State("alert", shows(mood))), shows(mood)),
		"mood=calm > R", "mood=alert mood= > S").remembering(),
	tell("Into keeps the name that a winner has put there", tree.ReactiveFallback(
		tree.Sequence(cond("c", "FSS"), tree.StateMachineWith(tree.MachineOptions{Into: mood}, tree.State("flee", do("a", "R")))),
		tree.StateMachineWith(tree.MachineOptions{Into: mood}, tree.State("calm", do("b", "R")))).While(func(c *tree.Context) bool {
		stageOf(c).log("mood=" + mood.Get(c))
		return true
	}), "mood= c:F b:R > R", "mood=calm c:S a:R > R", "mood=flee a:R > R").remembering(),
}

// urgentOr is a Priority whose first case turns true in its second tick.
func urgentOr(child tree.Node) tree.Node {
	return tree.Priority(tree.Case(truths("t", 0, 1, 1, 1, 1, 1), act("flee", "R")).Aborts(tree.AbortLower), tree.Otherwise(child))
}

var finishingStories = []story{
	tell("Priority waits, and the result stands", urgentOr(tree.Uninterruptible(act("a", "RRS")).OnSuccess(note("hit"))),
		"t=0 +a a:R > R", "t=1 a:R > R", "t=1 a:S -a:S hit > S", "t=1 +flee flee:R > R"),
	tell("nothing starts after it", urgentOr(tree.Sequence(tree.Uninterruptible(act("a", "RS")), act("b", "R"))),
		"t=0 +a a:R > R", "t=1 a:S -a:S > R", "t=1 +flee flee:R > R"),
	tell("its branch goes on if the test turns back", tree.Priority(tree.Case(truths("t", 0, 1, 0), stepC), tree.Otherwise(tree.Sequence(tree.Uninterruptible(do("a", "RS")), act("b", "R")))),
		"t=0 a:R > R", "t=1 a:S > R", "t=0 +b b:R > R"),
	tell("a loop of them gives way", urgentOr(tree.Repeat(tree.Forever, tree.Uninterruptible(do("a", "RS")))),
		"t=0 a:R > R", "t=1 a:S > R", "t=1 +flee flee:R > R"),
	tell("it is found under a Parallel", urgentOr(tree.Parallel(tree.All, 1, act("b", "R"), tree.Uninterruptible(do("a", "RRS")))),
		"t=0 +b b:R a:R > R", "t=1 b:R a:R > R", "t=1 b:R a:S > R", "t=1 -b:A +flee flee:R > R"),
	tell("a Timeout does not wait", urgentOr(tree.Timeout(2*ms, tree.Uninterruptible(act("a", "R")))),
		"t=0 +a a:R > R", "t=1 a:R > R", "t=1 -a:A > F"),
	tell("nor does a reactive flow", tree.ReactiveSequence(cond("c", "SF"), tree.Uninterruptible(act("a", "R"))), "c:S +a a:R > R", "c:F -a:A > F"),
	tell("nor a Priority inside it", tree.Uninterruptible(urgentOr(act("a", "R"))), "t=0 +a a:R > R", "t=1 -a:A +flee flee:R > R"),
	tell("Utility waits", tree.Utility(0, tree.Scored(numbers("s", 0, 2, 2, 2), do("b", "R")), tree.Scored(1, tree.Sequence(tree.Uninterruptible(do("a", "RRS")), stepC))),
		"s=0 a:R > R", "s=2 a:R > R", "s=2 a:S > R", "s=2 b:R > R"),
	tell("StateMachine remembers the event",
		tree.StateMachine(tree.State("a", tree.Sequence(sendCue(0), tree.Uninterruptible(act("a", "RRRS"))), tree.On(cueEvents['x'], "b")), tree.State("b", do("b", "R"))),
		"+a a:R > R", "a:R > R", "a:R > R", "a:S -a:S b:R > R", "b:R > R"),
	tell("also under a sleeping one, with more to come",
		tree.StateMachine(tree.State("a", tree.Sequence(sendCue(0), tree.Uninterruptible(tree.Sleep(2*ms)), stepC), tree.On(cueEvents['x'], "b")), tree.State("b", do("b", "R"))),
		"> R", "> R", "> R", "b:R > R"),
	tell("it tests a When again",
		tree.StateMachine(tree.State("a", tree.Uninterruptible(do("a", "RRS")), tree.When(truths("t", 0, 1, 1, 1), "b")), tree.State("b", do("b", "R"))),
		"t=0 a:R > R", "t=1 a:R > R", "t=1 a:S t=1 b:R > R", "b:R > R"),
	tell("and does not take one that has turned false",
		tree.StateMachine(tree.State("a", tree.Uninterruptible(do("a", "RRS")), tree.When(truths("t", 0, 1, 0), "b")), tree.State("b", do("b", "R"))),
		"t=0 a:R > R", "t=1 a:R > R", "t=0 a:S > S"),
	tell("one that waits does not keep another from its way",
		tree.Parallel(tree.All, 1, urgentOr(tree.Uninterruptible(do("a", "R"))),
			tree.Priority(tree.Case(truths("u", 0, 1, 1), do("c", "R")), tree.Otherwise(tree.Repeat(tree.Forever, tree.Uninterruptible(do("b", "RS")))))),
		"t=0 a:R u=0 b:R > R", "t=1 a:R u=1 b:S > R", "t=1 a:R u=1 c:R > R"),
	tell("nor does a Utility that waits",
		tree.Parallel(tree.All, 1, tree.Utility(0, tree.Scored(numbers("s", 0, 2, 2), stepC), tree.Scored(1, tree.Uninterruptible(do("a", "R")))),
			tree.Priority(tree.Case(truths("u", 0, 1, 1), do("c", "R")), tree.Otherwise(tree.Repeat(tree.Forever, tree.Uninterruptible(do("b", "RS")))))),
		"s=0 a:R u=0 b:R > R", "s=2 a:R u=1 b:S > R", "s=2 a:R u=1 c:R > R"),
}

var squadStories = []story{
	tell("ForEach visits each", tree.ForEach(tree.Const([]int{4, 5, 6}), storyCount, tree.Sequence(shows(storyCount), do("a", "SRSSF"))),
		"count=4 a:S count=5 a:R > R", "a:S count=6 a:S > S", "count=4 a:F > F").remembering(),
	tell("ForEach of nothing succeeds", tree.ForEach(tree.Const([]int{}), storyCount, stepA), "> S"),
	tell("NamedCooldown is shared between branches",
		tree.Fallback(tree.NamedCooldown(ownCooldown, 2*ms, do("a", "SF")), tree.NamedCooldown(ownCooldown, 3*ms, stepB), stepC),
		"a:S > S", "c:S > S", "a:F c:S > S").remembering(),
	tell("its test stays true for its user", tree.Priority(tree.Case(squadCooldown.IsReady, tree.NamedCooldown(squadCooldown, 2*ms, do("a", "RRS"))), tree.Otherwise(stepB)),
		"a:R > R", "a:R > R", "a:S > S", "b:S > S", "a:R > R").remembering(),
	tell("an agent shares its own place", tree.Parallel(tree.All, 1, tree.Claim(seats, tree.Const(0), do("a", "RS")), tree.Claim(seats, tree.Const(0), stepB)),
		"a:R b:S > R", "a:S > S"),
}
