package btxml

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// standardKinds returns the nodes of BehaviorTree.CPP.
func standardKinds() []*kind {
	plain := func(name string, build func(tree.Node) tree.Node) *kind {
		return decorator(name, func(s *site) tree.Node { return build(s.child()) })
	}
	return []*kind{
		composite("Sequence", tree.Sequence),
		composite("Fallback", tree.Fallback),
		composite("AsyncSequence", tree.AsyncSequence),
		composite("AsyncFallback", tree.AsyncFallback),
		composite("SequenceWithMemory", tree.SequenceWithMemory),
		composite("ReactiveSequence", tree.ReactiveSequence),
		composite("ReactiveFallback", tree.ReactiveFallback),
		composite("IfThenElse", tree.IfThenElse).takes(2, 3),
		composite("WhileDoElse", tree.WhileDoElse).takes(2, 3),
		switchKind(2), switchKind(3), switchKind(4), switchKind(5), switchKind(6),
		control("TryCatch", buildTryCatch, input[bool]("catch_on_halt", "false", "Whether an abort also ticks the last child, once.")).takes(2, many),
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
		inputDecorator[time.Duration]("Timeout", msec("msec", "The time limit; 0 is none."), tree.Timeout, tree.Timeout),
		inputDecorator[time.Duration]("Delay", msec("delay_msec", "How long to wait."), tree.Delay, tree.Delay),
		decorator("Precondition", buildPrecondition, untyped(conditionForm, "if", "The test."),
			setting[tree.Status]("else", "FAILURE", "The status while the test is false.")),
		loopKind[int]("LoopInt"), loopKind[bool]("LoopBool"), loopKind[float64]("LoopDouble"), loopKind[string]("LoopString"),

		leaf("AlwaysSuccess", func(*site) tree.Node { return tree.AlwaysSuccess() }),
		leaf("AlwaysFailure", func(*site) tree.Node { return tree.AlwaysFailure() }),
		leaf("Script", func(s *site) tree.Node { return tree.Script(s.values["code"].do) }, untyped(statementForm, "code", "The script.")),
		newKind(document.Condition, "ScriptCondition", buildScriptCondition, untyped(conditionForm, "code", "The test.")),
		leaf("Sleep", buildSleep, msec("msec", "How long to wait.")),
		leaf(setBlackboard, buildSetBlackboard,
			untyped(valueForm, "value", "A literal, or a {variable} to copy."),
			untyped(nameForm, "output_key", "The name of the variable to write.")).hinting((*typer).hintAssignment),
	}
}

func msec(name, doc string) port { return input[time.Duration](name, "", doc) }

func buildTryCatch(s *site) tree.Node {
	return tree.TryCatch(in[bool](s, "catch_on_halt").Get, s.nodes()...)
}

func buildParallel(s *site) tree.Node {
	successes, failures := in[int](s, "success_count"), in[int](s, "failure_count")
	if successes.read == nil {
		return parallelWith(successes.literal, failures, s.nodes())
	}
	return parallelWith(successes.read, failures, s.nodes())
}

func parallelWith[S tree.IntParam](successes S, failures In[int], children []tree.Node) tree.Node {
	if failures.read == nil {
		return tree.Parallel(successes, failures.literal, children...)
	}
	return tree.Parallel(successes, failures.read, children...)
}

func buildParallelAll(s *site) tree.Node {
	failures := in[int](s, "max_failures")
	if failures.read == nil {
		return tree.ParallelAll(failures.literal, s.nodes()...)
	}
	return tree.ParallelAll(failures.read, s.nodes()...)
}

func buildPrecondition(s *site) tree.Node {
	if s.Check != nil {
		return tree.Internal.RetestingPrecondition(s.values["if"].test, literal[tree.Status](s, "else"), s.child())
	}
	return tree.Precondition(s.values["if"].test, literal[tree.Status](s, "else"), s.child())
}

func buildScriptCondition(s *site) tree.Node {
	return tree.Condition("ScriptCondition", s.values["code"].test)
}

func buildSleep(s *site) tree.Node {
	return tree.Sleep(s.duration("msec"))
}

// duration returns the named input of a node that gains nothing from a constant.
func (s *site) duration(name string) func(*tree.Context) time.Duration {
	s.constantDuration(name)
	return in[time.Duration](s, name).Get
}

// constantDuration returns the literal of the named input, or zero.
func (s *site) constantDuration(name string) time.Duration {
	d := in[time.Duration](s, name).literal
	if d < 0 {
		s.reject(s.arg(name), "the duration %v is negative; write 0 or more", d)
	}
	return max(d, 0)
}
