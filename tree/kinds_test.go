package tree_test

import (
	"time"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

// A kind says how to draw one kind of node, build it, and interpret it.
type kind struct {
	name     string
	children span
	letters  string // that its script may have
	params   []func(children int) span
	perChild func(children int) span // one more parameter for each child, after the others
	listens  bool                    // to the cues
	build    func(s *shape, children []tree.Node) tree.Node
	start    func(*model) work
}

type span struct{ min, max int }

func (s span) draw(t *rapid.T, what string) int { return rapid.IntRange(s.min, s.max).Draw(t, what) }

var one, two, several = span{1, 1}, span{2, 2}, span{1, 4}

func flags(int) span               { return span{0, 1} }
func amounts(int) span             { return span{0, 3} }
func places(children int) span     { return span{0, children - 1} }
func lengths(int) span             { return span{0, 6} } // in milliseconds
func cycles(int) span              { return span{tree.Forever, 3} }
func thresholds(children int) span { return span{-children - 2, children} }

func params(ranges ...func(int) span) []func(int) span { return ranges }

// A new node takes a row here, and its start function in the interpreter.
var kinds = []*kind{
	leaf("Action", "RSFK", act, startAction),
	leaf("Do", "KRSF", do, startScript),
	leaf("Condition", "SF", cond, startScript),
	leaf("PageAction", "RSFK", actWith[[1500]byte], startAction),
	leaf("TypedSpanAction", "RSFK", actWith[[600]string], startAction),
	{name: "Sleep", params: params(lengths), start: startSleep, build: func(s *shape, _ []tree.Node) tree.Node {
		return withDuration(s.params[0], tree.Sleep, tree.Sleep)
	}},

	composite("Sequence", tree.Sequence, startChain(tree.Success)),
	{name: "ReactiveSequence", children: several, start: afresh(startChain(tree.Success)), build: buildReactiveSequence},
	composite("Fallback", tree.Fallback, startChain(tree.Failure)),
	composite("ReactiveFallback", tree.ReactiveFallback, afresh(startChain(tree.Failure))),
	{name: "Parallel", children: several, params: params(thresholds, thresholds), start: startParallel, build: buildParallel},

	decorator("Inverter", tree.Inverter, startMapping(tree.Failure, tree.Success)),
	counted("Repeat", cycles, tree.Repeat, tree.Repeat, startLoop(tree.Success)),
	timed("Timeout", tree.Timeout, tree.Timeout, startTimeout),
	timed("Delay", tree.Delay, tree.Delay, startDelay),
	counted("RetryUntilSuccessful", cycles, tree.RetryUntilSuccessful, tree.RetryUntilSuccessful, startLoop(tree.Failure)),
	decorator("ForceSuccess", tree.ForceSuccess, startMapping(tree.Success, tree.Success)),
	decorator("ForceFailure", tree.ForceFailure, startMapping(tree.Failure, tree.Failure)),
	decorator("SubTree", subTree, startMapping(tree.Success, tree.Failure)),
	decorator("KeepRunningUntilFailure", tree.KeepRunningUntilFailure, startKeepRunning),
	{name: "RunOnce", children: one, params: params(flags), start: startRunOnce, build: buildRunOnce},
	{name: "Precondition", children: one, letters: "FSKR", params: params(flags), start: startPrecondition, build: buildPrecondition},
	{name: "Guarded", children: one, letters: guardLetters, params: params(flags, flags, flags, flags), start: startGuarded, build: buildGuarded},

	composite("AsyncSequence", tree.AsyncSequence, startPausing(tree.Success)),
	composite("AsyncFallback", tree.AsyncFallback, startPausing(tree.Failure)),
	composite("SequenceWithMemory", tree.SequenceWithMemory, startSequenceWithMemory),
	branching("IfThenElse", tree.IfThenElse, startIfThenElse),
	branching("WhileDoElse", tree.WhileDoElse, afresh(startIfThenElse)),
	{name: "Switch", children: several, params: params(places), start: startSwitch, build: buildSwitch},
	{name: "TryCatch", children: span{2, 4}, params: params(flags), start: startTryCatch, build: buildTryCatch},
	{name: "ParallelAll", children: several, params: params(thresholds), start: startParallelAll, build: buildParallelAll},

	fixedLeaf("AlwaysSuccess", tree.AlwaysSuccess(), tree.Success),
	fixedLeaf("AlwaysFailure", tree.AlwaysFailure(), tree.Failure),
	leaf("Script", "S", func(id, _ string) tree.Node { return tree.Script(note(id + ":S")) }, startScript),
	testLeaf("ScriptCondition", tree.ScriptCondition, tree.ScriptCondition, tree.Failure),
	testLeaf("WaitUntil", tree.WaitUntil, tree.WaitUntil, tree.Running),
	{name: "RandomSleep", params: params(lengths), start: startSleep, build: buildRandomSleep},

	{name: "Priority", children: several, letters: modeLetters, perChild: flags, start: startPriority, build: buildPriority},
	{name: "Utility", children: several, params: params(flags), perChild: amounts, start: startUtility, build: buildUtility},
	{name: "RandomFallback", children: several, perChild: amounts, start: startShuffled(tree.Failure), build: buildRandomFallback},
	{name: "RandomSequence", children: several, start: startShuffled(tree.Success), build: buildRandomSequence},
	{name: "Chance", children: one, params: params(amounts), start: startChance, build: buildChance},
	timed("Cooldown", tree.Cooldown, tree.Cooldown, startCooldown),
	{name: "Service", children: one, params: params(lengths), start: startService, build: buildService},
	pair("SimpleParallel", tree.SimpleParallel, startSimpleParallel(false)),
	pair("SimpleParallelDelayed", tree.SimpleParallelDelayed, startSimpleParallel(true)),
	{name: "Composite", children: several, letters: "RRRSFK", params: params(places, places), start: startJuggler, build: buildJuggler},
	decorator("Claim", func(child tree.Node) tree.Node { return tree.Claim(plenty, tree.Const(0), child) }, startMapping(tree.Success, tree.Failure)),

	{name: "WaitForEvent", letters: cueLetters, listens: true, start: startWaitForEvent, build: buildWaitForEvent},
	{name: "SendEvent", letters: cueLetters, listens: true, start: startSendEvent, build: buildSendEvent},
	{name: "StateMachine", children: several, letters: cueLetters, listens: true, start: startStateMachine, build: buildStateMachine},
	{name: "Graft", letters: "RSFK", start: startGraft, build: func(s *shape, _ []tree.Node) tree.Node { return tree.Graft(s.id) }},
}

// unmodelledKinds are those that the interpreter lacks. The tests that compare the engine with
// itself, across a save or a patch, draw them too.
var unmodelledKinds = []*kind{
	decorator("Uninterruptible", tree.Uninterruptible, nil),
	decorator("Uninterruptible", tree.Uninterruptible, nil),
	{name: "Priority", children: several, letters: modeLetters, perChild: flags, build: buildPriority},
	{name: "ForEach", children: one, params: params(amounts), build: func(s *shape, children []tree.Node) tree.Node {
		length := counts(s.params[0].id, s.params[0].values...)
		return tree.ForEach(func(c *tree.Context) []int { return []int{4, 5, 6}[:length(c)] }, storyCount, children[0])
	}},
	{name: "ContendedClaim", children: one, letters: "cta", params: params(flags), build: buildClaim},
	{name: "NamedCooldown", children: one, letters: "os", params: params(lengths), build: buildNamedCooldown},
	{name: "StaggeredService", children: one, params: params(lengths), build: buildStaggeredService},
	{name: "StateMachineWith", children: several, letters: "xywSFri", perChild: flags, listens: true, build: buildStateMachineWith},
	{name: "WaitForEventIf", letters: cueLetters, listens: true, build: func(s *shape, _ []tree.Node) tree.Node {
		return tree.WaitForEventIf(cueEvents[s.script[0]], isEven)
	}},
}

func leaf(name, letters string, build func(id, script string) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, letters: letters, start: start,
		build: func(s *shape, _ []tree.Node) tree.Node { return build(s.id, s.script) }}
}

func composite(name string, build func(...tree.Node) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, children: several, start: start,
		build: func(_ *shape, children []tree.Node) tree.Node { return build(children...) }}
}

func decorator(name string, build func(tree.Node) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, children: one, start: start,
		build: func(_ *shape, children []tree.Node) tree.Node { return build(children[0]) }}
}

type (
	flagFunc     = func(*tree.Context) bool
	numberFunc   = func(*tree.Context) float64
	countFunc    = func(*tree.Context) int
	durationFunc = func(*tree.Context) time.Duration

	// A wrapper is a decorator's constructor, for one form of its parameter.
	wrapper[P any] = func(P, tree.Node) tree.Node
)

func counted(name string, values func(int) span, fixed wrapper[int], read wrapper[countFunc], start func(*model) work) *kind {
	return &kind{name: name, children: one, params: params(values), start: start,
		build: func(s *shape, children []tree.Node) tree.Node {
			return withCount(s.params[0], around(fixed, children[0]), around(read, children[0]))
		}}
}

func timed(name string, fixed wrapper[time.Duration], read wrapper[durationFunc], start func(*model) work) *kind {
	return &kind{name: name, children: one, params: params(lengths), start: start,
		build: func(s *shape, children []tree.Node) tree.Node {
			return withDuration(s.params[0], around(fixed, children[0]), around(read, children[0]))
		}}
}

func around[P any](wrap wrapper[P], child tree.Node) func(P) tree.Node {
	return func(p P) tree.Node { return wrap(p, child) }
}

func buildParallel(s *shape, children []tree.Node) tree.Node {
	return withCount(s.params[0], parallelOn[int](s.params[1], children), parallelOn[countFunc](s.params[1], children))
}

func parallelOn[S tree.IntParam](failures param, children []tree.Node) func(S) tree.Node {
	return func(successes S) tree.Node {
		return withCount(failures,
			func(f int) tree.Node { return tree.Parallel(successes, f, children...) },
			func(f countFunc) tree.Node { return tree.Parallel(successes, f, children...) })
	}
}

// A param is a constant if it has one value, and otherwise a function that
// cycles through them.
type param struct {
	id     string
	values []int
}

func (p param) constant() bool { return len(p.values) == 1 }

func withCount(p param, fixed func(int) tree.Node, read func(countFunc) tree.Node) tree.Node {
	if p.constant() {
		return fixed(p.values[0])
	}
	return read(counts(p.id, p.values...))
}

func withDuration(p param, fixed func(time.Duration) tree.Node, read func(durationFunc) tree.Node) tree.Node {
	if p.constant() {
		return fixed(time.Duration(p.values[0]) * ms)
	}
	return read(millis(p.id, p.values...))
}
