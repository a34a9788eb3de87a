package tree_test

// This file turns shapes into nodes, for the rows of kinds that need more than a line.

import (
	"fmt"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

func withFlag[R any](p param, fixed func(bool) R, read func(flagFunc) R) R {
	if p.constant() {
		return fixed(p.values[0] == 1)
	}
	return read(truths(p.id, p.values...))
}

func choiceOf(p param, fixed func(int, tree.Node) tree.Choice, read func(numberFunc, tree.Node) tree.Choice, child tree.Node) tree.Choice {
	if p.constant() {
		return fixed(p.values[0], child)
	}
	return read(numbers(p.id, p.values...), child)
}

func statusOf(letter byte) tree.Status { return tree.Status(strings.IndexByte(letters, letter)) }

func subTree(child tree.Node) tree.Node { return tree.SubTree("sub", child) }

func fixedLeaf(name string, n tree.Node, result tree.Status) *kind {
	return leaf(name, "", func(_, _ string) tree.Node { return n },
		func(*model) work { return func() tree.Status { return result } })
}

func testLeaf(name string, fixed func(bool) tree.Node, read func(flagFunc) tree.Node, otherwise tree.Status) *kind {
	return &kind{name: name, params: params(flags), start: startTest(otherwise),
		build: func(s *shape, _ []tree.Node) tree.Node { return withFlag(s.params[0], fixed, read) }}
}

func pair(name string, build func(a, b tree.Node) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, children: two, start: start,
		build: func(_ *shape, children []tree.Node) tree.Node { return build(children[0], children[1]) }}
}

// branching makes a failure of a skipped first child, which would be an error.
func branching(name string, build func(...tree.Node) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, children: span{2, 3}, start: start, build: func(_ *shape, children []tree.Node) tree.Node {
		children[0] = tree.Fallback(children[0], tree.AlwaysFailure())
		return build(children...)
	}}
}

// buildReactiveSequence hides AsyncSequences, two of which Compile would refuse.
func buildReactiveSequence(s *shape, children []tree.Node) tree.Node {
	for i, child := range s.children {
		if child.kind.name == "AsyncSequence" || child.kind.name == "Guarded" {
			children[i] = subTree(children[i])
		}
	}
	return tree.ReactiveSequence(children...)
}

func buildRunOnce(s *shape, children []tree.Node) tree.Node {
	return withFlag(s.params[0], around(tree.RunOnce[bool], children[0]), around(tree.RunOnce[flagFunc], children[0]))
}

func buildPrecondition(s *shape, children []tree.Node) tree.Node {
	return withFlag(s.params[0],
		func(b bool) tree.Node { return tree.Precondition(b, statusOf(s.script[0]), children[0]) },
		func(b flagFunc) tree.Node { return tree.Precondition(b, statusOf(s.script[0]), children[0]) })
}

// guardLetters stand for FailureIf, SuccessIf, SkipIf and While, and then
// OnSuccess, OnFailure, Post and OnHalted.
const guardLetters = "fskwSFPH"

func buildGuarded(s *shape, children []tree.Node) tree.Node {
	tests := []func(tree.Node, flagFunc) tree.Node{tree.Node.FailureIf, tree.Node.SuccessIf, tree.Node.SkipIf, tree.Node.While}
	effects := []func(tree.Node, func(*tree.Context)) tree.Node{tree.Node.OnSuccess, tree.Node.OnFailure, tree.Node.Post, tree.Node.OnHalted}
	n := children[0]
	if s.children[0].kind == s.kind {
		n = subTree(n) // or the two sets would merge
	}
	for at, guard := range s.script {
		switch i := strings.IndexRune(guardLetters, guard); {
		case strings.ContainsRune(s.script[:at], guard):
		case i < len(tests):
			n = tests[i](n, truths(s.params[i].id, s.params[i].values...))
		default:
			n = effects[i-len(tests)](n, note(s.id+"!"+string(guard)))
		}
	}
	return n
}

func buildSwitch(s *shape, children []tree.Node) tree.Node {
	p, cases := s.params[0], []int{0, 1, 2}[:len(children)-1]
	if p.constant() {
		return tree.Switch(tree.Const(p.values[0]), cases, children...)
	}
	return tree.Switch(counts(p.id, p.values...), cases, children...)
}

func buildTryCatch(s *shape, children []tree.Node) tree.Node {
	return withFlag(s.params[0],
		func(b bool) tree.Node { return tree.TryCatch(b, children...) },
		func(b flagFunc) tree.Node { return tree.TryCatch(b, children...) })
}

func buildParallelAll(s *shape, children []tree.Node) tree.Node {
	return withCount(s.params[0],
		func(n int) tree.Node { return tree.ParallelAll(n, children...) },
		func(n countFunc) tree.Node { return tree.ParallelAll(n, children...) })
}

// buildRandomSleep varies within a millisecond, so it ends when a Sleep would.
func buildRandomSleep(s *shape, _ []tree.Node) tree.Node {
	vary := func(d time.Duration) time.Duration { return min(d, ms/4) }
	return withDuration(s.params[0],
		func(d time.Duration) tree.Node { return tree.RandomSleep(d-2*vary(d), vary(d)) },
		func(d durationFunc) tree.Node { return tree.RandomSleep(d, 0) })
}

// modeLetters spells the abort modes, in the order of their values.
const modeLetters = "bsln"

func buildPriority(s *shape, children []tree.Node) tree.Node {
	var cases []tree.PriorityCase
	for i, child := range children {
		cases = append(cases, withFlag(s.params[i],
			func(b bool) tree.PriorityCase { return tree.Case(b, child) },
			func(b flagFunc) tree.PriorityCase { return tree.Case(b, child) },
		).Aborts(tree.AbortMode(strings.IndexByte(modeLetters, s.letterFor(i)))))
	}
	return tree.Priority(cases...)
}

func buildUtility(s *shape, children []tree.Node) tree.Node {
	var choices []tree.Choice
	for i, child := range children {
		choices = append(choices, choiceOf(s.params[1+i], tree.Scored, tree.Scored, child))
	}
	if p := s.params[0]; !p.constant() {
		return tree.Utility(numbers(p.id, p.values...), choices...)
	}
	return tree.Utility(s.params[0].values[0], choices...)
}

// announced makes the children of a random node log "?id" when they are drawn.
func announced(s *shape, children []tree.Node) []tree.Node {
	for i, child := range s.children {
		children[i] = children[i].FailureIf(func(c *tree.Context) bool {
			stageOf(c).log("?" + child.id)
			return false
		})
	}
	return children
}

func buildRandomFallback(s *shape, children []tree.Node) tree.Node {
	var choices []tree.Choice
	for i, child := range announced(s, children) {
		choices = append(choices, choiceOf(s.params[i], tree.Weighted, tree.Weighted, child))
	}
	return tree.RandomFallback(choices...)
}

func buildRandomSequence(s *shape, children []tree.Node) tree.Node {
	return tree.RandomSequence(announced(s, children)...)
}

// buildChance counts in thirds, and always logs them, which keeps two draws apart.
func buildChance(s *shape, children []tree.Node) tree.Node {
	thirds := numbers(s.params[0].id, s.params[0].values...)
	return tree.Chance(func(c *tree.Context) float64 { return thirds(c) / 3 }, announced(s, children)[0])
}

func buildService(s *shape, children []tree.Node) tree.Node {
	return withDuration(s.params[0],
		func(d time.Duration) tree.Node { return tree.Service("", d, note(s.id+"!"), children[0]) },
		func(d durationFunc) tree.Node { return tree.Service("", d, note(s.id+"!"), children[0]) })
}

// buildJuggler is a user's node. On each tick it aborts one child, ticks one,
// logs the status of each, and plays its script.
func buildJuggler(s *shape, children []tree.Node) tree.Node {
	hooks := tree.Hooks[struct{}]{
		OnInitialize: func(c *tree.Context, _ *struct{}) { stageOf(c).log("+" + s.id) },
		Update: func(c *tree.Context, _ *struct{}) tree.Status {
			on := stageOf(c)
			if loser := on.read(s.params[0].id, s.params[0].values); loser > 0 {
				c.AbortChild(loser - 1)
			}
			c.TickChild(on.read(s.params[1].id, s.params[1].values))
			for i := range c.Children() {
				on.log(letter(c.ChildStatus(i)))
			}
			return on.play(s.id, s.script)
		},
		OnTerminate: func(c *tree.Context, _ *struct{}, how tree.Status) { stageOf(c).log("-" + s.id + ":" + letter(how)) },
	}
	if len(children) == 1 {
		return tree.Decorator(s.id, hooks, children[0])
	}
	return tree.Composite(s.id, hooks, children...)
}

// cueLetters are the keys of cueEvents.
const cueLetters = "xy"

var cueEvents = map[byte]tree.Event[int]{'x': tree.NewEvent[int]("x"), 'y': tree.NewEvent[int]("y")}

func buildWaitForEvent(s *shape, _ []tree.Node) tree.Node {
	return tree.WaitForEvent(cueEvents[s.script[0]])
}

func buildSendEvent(s *shape, _ []tree.Node) tree.Node {
	return tree.SendEvent(cueEvents[s.script[0]], tree.ToSelf, tree.Const(0))
}

// buildStateMachine leads from each state to the next, in a ring.
func buildStateMachine(s *shape, children []tree.Node) tree.Node {
	var states []tree.MachineState
	for i, child := range children {
		next := s.children[(i+1)%len(children)]
		states = append(states, tree.State(s.children[i].id, child, tree.On(cueEvents[s.letterFor(i)], next.id)))
	}
	return tree.StateMachine(states...)
}

var (
	plenty, seats              = tree.NewPool[int]("plenty", 1<<30), tree.NewPool[int]("seats", 1)
	ownCooldown, squadCooldown = tree.NewCooldown("own"), tree.NewGroupCooldown("squad")
	mood, angry                = tree.NewVar("mood", ""), tree.NewVar("angry", false)
)

func isEven(_ *tree.Context, n int) bool { return n%2 == 0 }

func buildClaim(s *shape, children []tree.Node) tree.Node {
	switch key := counts(s.params[0].id, s.params[0].values...); s.script[0] {
	case 'c':
		return tree.Claim(seats, key, children[0])
	case 't':
		return tree.TryClaim(seats, key, children[0])
	}
	return tree.ClaimAny(seats, tree.Const([]int{1, 0}), storyCount, children[0])
}

func buildNamedCooldown(s *shape, children []tree.Node) tree.Node {
	timer := ownCooldown
	if s.script[0] == 's' {
		timer = squadCooldown
	}
	return tree.NamedCooldown(timer, millis(s.params[0].id, s.params[0].values...), children[0])
}

func buildStaggeredService(s *shape, children []tree.Node) tree.Node {
	return tree.StaggeredService("", millis(s.params[0].id, s.params[0].values...), func(c *tree.Context, elapsed time.Duration) {
		stageOf(c).log(fmt.Sprint(s.id, "!", elapsed))
	}, children[0])
}

// buildStateMachineWith leads from each state to the next, in a ring, by what its script has.
func buildStateMachineWith(s *shape, children []tree.Node) tree.Node {
	has := func(letter string) bool { return strings.Contains(s.script, letter) }
	options := tree.MachineOptions{Resume: has("r")}
	if has("i") {
		options.Into = mood
	}
	if has("y") {
		options.FromAny = append(options.FromAny, tree.OnIf(cueEvents['y'], isEven, s.children[0].id))
	}
	var states []tree.MachineState
	for i, child := range children {
		next := s.children[(i+1)%len(children)].id
		var transitions []tree.Transition
		for j, t := range []tree.Transition{
			tree.On(cueEvents['x'], next), tree.When(truths(s.params[i].id, s.params[i].values...), next), tree.OnSuccess(next), tree.OnFailure(next),
		} {
			if has("xwSF"[j : j+1]) {
				transitions = append(transitions, t)
			}
		}
		states = append(states, tree.State(s.children[i].id, child, transitions...))
	}
	return tree.StateMachineWith(options, states...)
}
