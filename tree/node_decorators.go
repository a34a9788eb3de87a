package tree

import "fmt"

// KeepRunningUntilFailure ticks child once a tick, starting it again whenever it
// has succeeded or been skipped, and fails when it fails.
func KeepRunningUntilFailure(child Node) Node {
	s := decoratorSpec("KeepRunningUntilFailure", child, control{
		resume: func(*Context) move { return toChild(0) },
		childEnded: func(_ *Context, _ int, result Status, _ bool) move {
			if result == Failure {
				return returning(Failure)
			}
			return returning(Running)
		},
	})
	s.behavior.IsEndless = true
	return s.node()
}

// RunOnce passes on the status of child until child first succeeds or fails, and never ticks it again. From
// then on it is skipped if thenSkip is true, and otherwise repeats the result. It remembers the result for as
// long as the agent has this tree, and reads thenSkip on every tick.
func RunOnce[B BoolParam](thenSkip B, child Node) Node {
	var skips param[bool]
	s := decoratorSpec("RunOnce", child, control{
		start: func(c *Context) move {
			switch skip, result := skips.get(c), recall[Status](c); {
			case result == nil || *result == Idle:
				newData[struct{}](c)
				remember[Status](c) // now, so that a full heap cannot lose the result
				return toChild(0)
			case skip:
				return returning(Skipped)
			default:
				return returning(*result)
			}
		},
		poll: func(c *Context, _ int) move {
			skips.get(c)
			return toChild(0)
		},
		childEnded: func(c *Context, _ int, result Status, _ bool) move {
			if result.finished() {
				*remember[Status](c) = result
			}
			return returning(result)
		},
	})
	keepData(s, func(c *Context, _ *struct{}, _ Status) {
		if result := recall[Status](c); result != nil && *result == Idle {
			c.forget()
		}
	})
	skips, s.behavior.Memory = boolParam(s, thenSkip), memoryOf[Status]()
	if !skips.isConstant() {
		s.behavior.control.polling = pollEveryTick
	}
	return s.node()
}

// Precondition reads test on every tick until it is true, and from then on passes on the status of child. Until
// then it returns the status otherwise: Running, Success, Failure or Skipped. Each run tests anew.
func Precondition[B BoolParam](test B, otherwise Status, child Node) Node {
	var holds func(*Context) bool
	wait := func(*Context) {}
	decide := func(c *Context) move {
		if c.askAbout(question{child: ownTest}, holds) {
			return toChild(0)
		}
		wait(c)
		return returning(otherwise)
	}
	s := decoratorSpec("Precondition", child, control{start: decide, resume: decide})
	holds, s.isTest = testOf(boolParam(s, test)), true
	if otherwise == Running {
		wait = waitUntilTrue(s, holds)
	}
	s.Params = append(s.Params, fmt.Sprint("else ", otherwise))
	s.require(otherwise >= Running && otherwise <= Skipped, "cannot give %v; give Running, Success, Failure or Skipped", otherwise)
	return s.node()
}

// retestingPrecondition is the BlackboardCheck of BehaviorTree.CPP version 3: see
// Internal.RetestingPrecondition.
func retestingPrecondition(test func(*Context) bool, otherwise Status, child Node) Node {
	n := Precondition(test, otherwise, child)
	steps := n.spec.behavior.control
	steps.tests = func(int) childTests { return childTests{whileTrue: test} }
	steps.question = func(int, int) question { return question{child: ownTest} }
	steps.testChanged = func(c *Context, _, _ int) move {
		c.abortRunningChild()
		return returning(otherwise)
	}
	return n
}

// Uninterruptible passes on the status of child, and makes some ancestors wait for child to end before they
// change course: a [Priority], a [Utility], a [StateMachine], and a [Claim] whose key has changed. Anything
// else ends it at once, such as a [Timeout], a reactive sequence or fallback, a parallel node's result or an
// abort.
//
// If an ancestor was waiting, no later node under it starts in the tick in which child ends. It then decides
// again, and the branch goes on if the reason has passed; but a StateMachine remembers an event's transition,
// and takes it. No other Uninterruptible starts under a waiting ancestor, except inside this one.
func Uninterruptible(child Node) Node {
	s := decoratorSpec("Uninterruptible", child, control{childEnded: func(c *Context, _ int, result Status, _ bool) move {
		c.giveWay()
		return returning(result)
	}})
	s.behavior.IsUninterruptible = true
	return s.node()
}
