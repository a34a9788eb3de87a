package btxml

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// standardNodes returns the nodes of BehaviorTree.CPP.
func standardNodes() []*nodeDefinition {
	plain := func(name string, build func(tree.Node) tree.Node) *nodeDefinition {
		return decorator(name, func(x *expandedNode) tree.Node { return build(x.childNode()) })
	}
	return []*nodeDefinition{
		composite("Sequence", tree.Sequence),
		composite("Fallback", tree.Fallback),
		composite("AsyncSequence", tree.AsyncSequence),
		composite("AsyncFallback", tree.AsyncFallback),
		composite("SequenceWithMemory", tree.SequenceWithMemory),
		composite("ReactiveSequence", tree.ReactiveSequence),
		composite("ReactiveFallback", tree.ReactiveFallback),
		composite("IfThenElse", tree.IfThenElse).withChildren(2, 3),
		composite("WhileDoElse", tree.WhileDoElse).withChildren(2, 3),
		defineSwitch(2), defineSwitch(3), defineSwitch(4), defineSwitch(5), defineSwitch(6),
		control("TryCatch", buildTryCatch, input[bool]("catch_on_halt", "false", "Whether an abort also ticks the last child, once.")).withChildren(2, unlimited),
		control("Parallel", buildParallel,
			input[int]("success_count", "-1", "How many children must succeed; -1 is all, -2 all but one, and so on."),
			input[int]("failure_count", "1", "How many failures make it fail, counted in the same way.")),
		control("ParallelAll", buildParallelAll, input[int]("max_failures", "1", "How many failures make it fail in the end; -1 is all.")),

		plain("Inverter", tree.Inverter),
		plain("ForceSuccess", tree.ForceSuccess),
		plain("ForceFailure", tree.ForceFailure),
		plain("KeepRunningUntilFailure", tree.KeepRunningUntilFailure),
		inputDecorator[int]("Repeat", input[int]("num_cycles", "", "How many times; -1 is for ever."), tree.Repeat, tree.Repeat),
		inputDecorator[int]("RetryUntilSuccessful", input[int]("num_attempts", "", "How many attempts; -1 is any number."), tree.RetryUntilSuccessful, tree.RetryUntilSuccessful),
		inputDecorator[bool]("RunOnce", input[bool]("then_skip", "true", "Whether it is skipped afterwards, or else gives the same result again."), tree.RunOnce, tree.RunOnce),
		inputDecorator[time.Duration]("Timeout", durationPort("msec", "The time limit; 0 is none."), tree.Timeout, tree.Timeout),
		inputDecorator[time.Duration]("Delay", durationPort("delay_msec", "How long to wait."), tree.Delay, tree.Delay),
		decorator("Precondition", buildPrecondition, untyped(conditionForm, "if", "The test."),
			setting[tree.Status]("else", "FAILURE", "The status while the test is false.")),
		defineLoop[int]("LoopInt"), defineLoop[bool]("LoopBool"), defineLoop[float64]("LoopDouble"), defineLoop[string]("LoopString"),

		leaf("AlwaysSuccess", func(*expandedNode) tree.Node { return tree.AlwaysSuccess() }),
		leaf("AlwaysFailure", func(*expandedNode) tree.Node { return tree.AlwaysFailure() }),
		leaf("Script", func(x *expandedNode) tree.Node { return tree.Script(x.values["code"].do) }, untyped(statementForm, "code", "The script.")),
		newDefinition(document.Condition, "ScriptCondition", buildScriptCondition, untyped(conditionForm, "code", "The test.")),
		leaf("Sleep", buildSleep, durationPort("msec", "How long to wait.")),
		leaf(setBlackboard, buildSetBlackboard,
			untyped(valueForm, "value", "A literal, or a {variable} to copy."),
			untyped(nameForm, "output_key", "The name of the variable to write.")).withEvidence((*typeInferrer).gatherSetBlackboard),
	}
}

func durationPort(name, doc string) port { return input[time.Duration](name, "", doc) }

func buildTryCatch(x *expandedNode) tree.Node {
	return tree.TryCatch(inputOf[bool](x, "catch_on_halt").Get, x.childNodes()...)
}

func buildParallel(x *expandedNode) tree.Node {
	successes, failures := inputOf[int](x, "success_count"), inputOf[int](x, "failure_count")
	if successes.read == nil {
		return parallelWith(successes.literal, failures, x.childNodes())
	}
	return parallelWith(successes.read, failures, x.childNodes())
}

func parallelWith[S tree.IntParam](successes S, failures In[int], children []tree.Node) tree.Node {
	if failures.read == nil {
		return tree.Parallel(successes, failures.literal, children...)
	}
	return tree.Parallel(successes, failures.read, children...)
}

func buildParallelAll(x *expandedNode) tree.Node {
	failures := inputOf[int](x, "max_failures")
	if failures.read == nil {
		return tree.ParallelAll(failures.literal, x.childNodes()...)
	}
	return tree.ParallelAll(failures.read, x.childNodes()...)
}

func buildPrecondition(x *expandedNode) tree.Node {
	if x.Check != nil {
		return tree.Internal.RetestingPrecondition(x.values["if"].test, settingOf[tree.Status](x, "else"), x.childNode())
	}
	return tree.Precondition(x.values["if"].test, settingOf[tree.Status](x, "else"), x.childNode())
}

func buildScriptCondition(x *expandedNode) tree.Node {
	return tree.Condition("ScriptCondition", x.values["code"].test)
}

func buildSleep(x *expandedNode) tree.Node {
	return tree.Sleep(x.duration("msec"))
}

// duration returns the reader of the named input, for a node that gains nothing from a constant. It
// rejects a negative literal.
func (x *expandedNode) duration(name string) func(*tree.Context) time.Duration {
	x.constantDuration(name)
	return inputOf[time.Duration](x, name).Get
}

// constantDuration returns the literal of the named input, or zero if there is none. It rejects a
// negative literal.
func (x *expandedNode) constantDuration(name string) time.Duration {
	d := inputOf[time.Duration](x, name).literal
	if d < 0 {
		x.reject(x.arg(name), "the duration %v is negative; write 0 or more", d)
	}
	return max(d, 0)
}
