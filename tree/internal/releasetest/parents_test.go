package releasetest

import (
	"fmt"

	"github.com/kaiware-bt/kaiware/tree"
)

// parentKinds lists what builder.parent can make. Repeats make a kind commoner.
var parentKinds = []string{
	"Sequence", "Sequence", "Sequence", "Fallback", "Fallback", "Fallback",
	"ReactiveSequence", "ReactiveSequence", "ReactiveFallback", "ReactiveFallback",
	"AsyncSequence", "AsyncFallback", "SequenceWithMemory", "TryCatch", "TryCatch",
	"Priority", "Priority", "Priority", "Utility", "StateMachine", "StateMachine",
	"Switch", "IfThenElse", "WhileDoElse",
	"Parallel", "Parallel", "ParallelAll", "SimpleParallel", "SimpleParallelDelayed",
	"RandomSequence", "RandomFallback", "Chance",
	"Timeout", "Timeout", "Delay", "Cooldown", "Service",
	"Repeat", "RetryUntilSuccessful", "KeepRunningUntilFailure", "RunOnce", "Precondition",
	"Inverter", "ForceSuccess", "ForceFailure", "Guarded", "SubTree", "SubTree", "Graft", "Graft",
	"composite", "composite", "relay", "throttle",
}

func (b builder) parentKind() string {
	if b.oneIn(2) {
		return pick(b.random, b.scenario.favorites...)
	}
	return pick(b.random, parentKinds...)
}

func (b builder) parent(kind string) tree.Node {
	*b.budget--
	b.depth--
	switch kind {
	case "Sequence":
		return tree.Sequence(b.nodes(1, 4)...)
	case "Fallback":
		return tree.Fallback(b.nodes(1, 4)...)
	case "ReactiveSequence":
		return tree.ReactiveSequence(b.reactiveChildren(80)...)
	case "ReactiveFallback":
		return tree.ReactiveFallback(b.reactiveChildren(20)...)
	case "AsyncSequence":
		return tree.AsyncSequence(b.nodes(1, 4)...)
	case "AsyncFallback":
		return tree.AsyncFallback(b.nodes(1, 4)...)
	case "SequenceWithMemory":
		return tree.SequenceWithMemory(b.nodes(1, 4)...)
	case "TryCatch":
		b.reticked = true
		return withParamAndList(b.boolean("catchOnHalt", 70), b.nodes(2, 4), tree.TryCatch, tree.TryCatch, tree.TryCatch)
	case "Priority":
		return b.priority()
	case "Utility":
		return withParamAndList(b.fraction("margin"), b.scored(), tree.Utility, tree.Utility, tree.Utility)
	case "StateMachine":
		return b.stateMachine()
	case "Switch":
		return b.switchNode()
	case "IfThenElse":
		return tree.IfThenElse(b.branches()...)
	case "WhileDoElse":
		return tree.WhileDoElse(b.branches()...)
	case "Parallel":
		return b.parallel()
	case "ParallelAll":
		children := b.nodes(2, 4)
		return withParamAndList(b.threshold(len(children)), children, tree.ParallelAll, tree.ParallelAll, tree.ParallelAll)
	case "SimpleParallel":
		return tree.SimpleParallel(b.node(), b.node())
	case "SimpleParallelDelayed":
		return tree.SimpleParallelDelayed(b.node(), b.node())
	case "RandomSequence":
		return tree.RandomSequence(b.nodes(1, 4)...)
	case "RandomFallback":
		return tree.RandomFallback(b.weighted()...)
	case "Graft":
		return b.graftWhenFilled()
	case "composite":
		return b.composite()
	default:
		return b.decorator(kind)
	}
}

func (b builder) decorator(kind string) tree.Node {
	switch kind {
	case "Chance":
		return withParamAnd(b.fraction("probability"), b.node(), tree.Chance, tree.Chance, tree.Chance)
	case "Timeout":
		return withParamAnd(b.duration(), b.node(), tree.Timeout, tree.Timeout, tree.Timeout)
	case "Delay":
		return withParamAnd(b.duration(), b.node(), tree.Delay, tree.Delay, tree.Delay)
	case "Cooldown":
		return withParamAnd(b.duration(), b.node(), tree.Cooldown, tree.Cooldown, tree.Cooldown)
	case "Service":
		return b.service()
	case "Repeat":
		b.reticked = true
		return withParamAnd(b.count(), b.node(), tree.Repeat, tree.Repeat, tree.Repeat)
	case "RetryUntilSuccessful":
		b.reticked = true
		return withParamAnd(b.count(), b.node(), tree.RetryUntilSuccessful, tree.RetryUntilSuccessful, tree.RetryUntilSuccessful)
	case "KeepRunningUntilFailure":
		return tree.KeepRunningUntilFailure(b.node())
	case "RunOnce":
		return withParamAnd(b.boolean("thenSkip", 50), b.node(), tree.RunOnce, tree.RunOnce, tree.RunOnce)
	case "Precondition":
		return b.precondition()
	case "Inverter":
		return tree.Inverter(b.node())
	case "ForceSuccess":
		return tree.ForceSuccess(b.node())
	case "ForceFailure":
		return tree.ForceFailure(b.node())
	case "Guarded":
		return b.guarded(b.nodeExcept("AsyncSequence")) // see reactiveChildren
	case "SubTree":
		return b.subTree()
	case "relay":
		return b.relay()
	case "throttle":
		return b.throttle()
	default:
		panic("no such kind of parent: " + kind)
	}
}

// reactiveChildren puts conditions, true so many times in a hundred, among the
// earlier children. Compile allows only one AsyncSequence, so that is the last.
func (b builder) reactiveChildren(percent int) (children []tree.Node) {
	for range b.between(1, 3) {
		if b.oneIn(2) {
			children = append(children, b.decorate(b.condition(percent)))
		} else {
			children = append(children, b.nodeExcept("AsyncSequence"))
		}
	}
	return append(children, b.node())
}

// branches mostly begins with a condition, since a skipped first child is an error.
func (b builder) branches() []tree.Node {
	var first tree.Node
	switch b.below(6) {
	case 0:
		first = b.node()
	case 1, 2:
		first = tree.Fallback(b.node(), b.condition(30))
	default:
		first = b.condition(60)
	}
	return append([]tree.Node{first}, b.nodes(1, 2)...)
}

func (b builder) priority() tree.Node {
	var cases []tree.PriorityCase
	for range b.between(1, 4) {
		c := withParamAnd(b.boolean("case", 45), b.node(), tree.Case, tree.Case, tree.Case)
		if !b.oneIn(4) {
			c = c.Aborts(pick(b.random, tree.AbortBoth, tree.AbortSelf, tree.AbortLower, tree.AbortNone))
		}
		if b.oneIn(10) {
			c = c.Named(b.scenario.newName("label")).WithParams("text")
		}
		cases = append(cases, c)
	}
	if !b.oneIn(3) {
		cases = append(cases, tree.Otherwise(b.node()))
	}
	return tree.Priority(cases...)
}

func (b builder) scored() (choices []tree.Choice) {
	for range b.between(1, 4) {
		choice := withParamAnd(b.fraction("score"), b.node(), tree.Scored, tree.Scored, tree.Scored)
		if b.oneIn(10) {
			choice = choice.Named(b.scenario.newName("label")).WithParams("text")
		}
		choices = append(choices, choice)
	}
	return choices
}

func (b builder) weighted() (choices []tree.Choice) {
	for range b.between(1, 4) {
		if b.oneIn(5) {
			choices = append(choices, tree.Weighted(b.below(4), b.node()))
		} else {
			choices = append(choices, withParamAnd(b.fraction("weight"), b.node(), tree.Weighted, tree.Weighted, tree.Weighted))
		}
	}
	return choices
}

func (b builder) stateMachine() tree.Node {
	states := make([]tree.MachineState, b.between(1, 3))
	for i := range states {
		var transitions []tree.Transition
		for _, e := range b.events {
			if !b.oneIn(3) {
				transitions = append(transitions, tree.On(e, fmt.Sprint("state", b.below(len(states)))))
			}
		}
		child := b.node()
		if b.oneIn(3) { // the machine lasts only as long as the child
			child = tree.Sequence(child, tree.WaitForEvent(b.event()))
		}
		states[i] = tree.State(fmt.Sprint("state", i), child, transitions...)
	}
	return tree.StateMachine(states...)
}

func (b builder) switchNode() tree.Node {
	cases := pick(b.random, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6)
	p, children := b.integer("switch"), b.nodes(cases+1, cases+1)
	switch p.form {
	case asConstant:
		return switchOn(tree.Const(p.constant), children)
	case asFunction:
		return switchOn(p.function, children)
	default:
		return switchOn(p.variable, children)
	}
}

func switchOn[P tree.Param[int]](value P, children []tree.Node) tree.Node {
	switch len(children) - 1 {
	case 2:
		return tree.Switch(value, []int{0, 1}, children...)
	case 3:
		return tree.Switch(value, []int{2, 1, 0}, children...)
	case 4:
		return tree.Switch(value, []int{0, 1, 1, 2}, children...)
	case 5:
		return tree.Switch(value, []int{4, 3, 2, 1, 5}, children...)
	case 6:
		return tree.Switch(value, []int{6, 5, 4, 3, 2, 1}, children...)
	default:
		return tree.Switch(value, []int{1}, children...)
	}
}

func (b builder) parallel() tree.Node {
	children := b.nodes(2, 4)
	successes, failures := b.threshold(len(children)), b.threshold(len(children))
	switch failures.form {
	case asConstant:
		return parallelWith(successes, failures.constant, children)
	case asFunction:
		return parallelWith(successes, failures.function, children)
	default:
		return parallelWith(successes, failures.variable, children)
	}
}

func parallelWith[F tree.IntParam](successes param[int], failures F, children []tree.Node) tree.Node {
	switch successes.form {
	case asConstant:
		return tree.Parallel(successes.constant, failures, children...)
	case asFunction:
		return tree.Parallel(successes.function, failures, children...)
	default:
		return tree.Parallel(successes.variable, failures, children...)
	}
}

func (b builder) service() tree.Node {
	name, interval, do, child := b.scenario.newName("service"), b.duration(), b.effect("serve"), b.node()
	switch {
	case b.oneIn(6):
		return tree.Service(name, 0, do, child)
	case interval.form == asConstant:
		return tree.Service(name, interval.constant, do, child)
	case interval.form == asFunction:
		return tree.Service(name, interval.function, do, child)
	default:
		return tree.Service(name, interval.variable, do, child)
	}
}

func (b builder) precondition() tree.Node {
	test, child := b.boolean("precondition", 60), b.node()
	otherwise := pick(b.random, tree.Running, tree.Running, tree.Success, tree.Failure, tree.Skipped)
	switch test.form {
	case asConstant:
		return tree.Precondition(test.constant, otherwise, child)
	case asFunction:
		return tree.Precondition(test.function, otherwise, child)
	default:
		return tree.Precondition(test.variable, otherwise, child)
	}
}

// subTree only hides variables that the tree has, so every hook finds its own.
func (b builder) subTree() tree.Node {
	var own []tree.Declaration
	switch b.below(4) {
	case 0:
		own = append(own, xVar.With(randomInt(b.random)))
	case 1, 2:
		own = append(own, xVar.Is(b.intVar()))
	}
	if b.oneIn(2) {
		own = append(own, pick[tree.Declaration](b.random,
			flagVar.With(false), flagVar.Is(alarmVar), countVar.With(1), durationVar.With(0), timeVar, groupVar))
	}
	return tree.SubTree(b.scenario.newName("sub"), b.node(), own...)
}

// graft returns a Graft node and its slot's name. Where grafts may nest no deeper,
// the slot has no guests and stays empty.
func (b builder) graft() (tree.Node, string) {
	s := slot{name: b.scenario.newName("slot")}
	if b.graftDepth < maxGraftDepth && len(b.scenario.guests) < 6 {
		for range b.between(1, 2) {
			s.guests = append(s.guests, b.newGuest())
		}
		b.scenario.slots = append(b.scenario.slots, s)
	}
	return tree.Graft(s.name), s.name
}

// graftWhenFilled returns a slot, and a node to run while that is empty.
func (b builder) graftWhenFilled() tree.Node {
	graft, name := b.graft()
	switch b.below(3) {
	case 0:
		return tree.Priority(tree.Case(tree.Grafted(name), graft), tree.Otherwise(b.node()))
	case 1:
		return tree.ReactiveFallback(graft, b.node())
	default:
		return tree.Fallback(graft, b.node())
	}
}
