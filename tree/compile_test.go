package tree_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

func TestCompileReportsEveryMistakeWithItsPath(t *testing.T) {
	ok := do("ok", "S")
	compiled, err := tree.Compile(tree.Fallback(
		tree.Sequence(),
		tree.Inverter(tree.Node{}),
		tree.Sequence(ok, tree.Action("Walk", tree.Hooks[int]{}), tree.Do("Eat", nil), tree.Condition("Tired", nil)).Named("chores"),
		tree.Parallel(3, 4, ok, ok),
		tree.Timeout(-time.Second, tree.Sleep(-1)),
		tree.Repeat(-2, tree.Sleep(durationFunc(nil))),
		tree.Parallel(tree.All, tree.All),
		holding[[tree.MaxDataSize + 1]byte](),
	), tree.Name("guard"), nil)
	if compiled != nil || err == nil {
		t.Fatalf("Compile = %v, %v, want only an error", compiled, err)
	}
	want := []string{
		"guard: an option is nil",
		"guard/Fallback/Sequence[0]: needs at least one child",
		"guard/Fallback/Inverter[1]/Node[0]: is the zero Node",
		"guard/Fallback/chores[2]/Walk[1]: its Update hook is nil",
		"guard/Fallback/chores[2]/Eat[2]: its function is nil",
		"guard/Fallback/chores[2]/Tired[3]: its function is nil",
		"guard/Fallback/Parallel[3]: the success threshold 3 is impossible with 2 children",
		"guard/Fallback/Parallel[3]: the failure threshold 4 is impossible with 2 children",
		"guard/Fallback/Timeout[4]: the duration -1s is negative",
		"guard/Fallback/Timeout[4]/Sleep[0]: the duration -1ns is negative",
		"guard/Fallback/Repeat[5]: the count -2 is negative",
		"guard/Fallback/Repeat[5]/Sleep[0]: a function that it was given is nil",
		"guard/Fallback/Parallel[6]: needs at least one child",
		"guard/Fallback/Hold[7]: its runtime data, a [16385]uint8, takes 16385 bytes and the limit is 16384",
	}
	begins := func(line, want string) bool { return strings.HasPrefix(line, "tree: "+want) }
	if !slices.EqualFunc(strings.Split(err.Error(), "\n"), want, begins) {
		t.Errorf("got\n%v\nwant lines that begin\n%s", err, strings.Join(want, "\n"))
	}
}

func TestCompileChecksEachKindOfNode(t *testing.T) {
	ok, nan := do("ok", "S"), math.NaN()
	for want, root := range map[string]tree.Node{
		"AsyncSequence: needs at least one child":               tree.AsyncSequence(),
		"AsyncFallback: needs at least one child":               tree.AsyncFallback(),
		"SequenceWithMemory: needs at least one child":          tree.SequenceWithMemory(),
		"ReactiveSequence: has 2 AsyncSequence children":        tree.ReactiveSequence(tree.AsyncSequence(ok), tree.AsyncSequence(ok)),
		"ReactiveSequence: has 3 AsyncSequence children":        tree.ReactiveSequence(slices.Repeat([]tree.Node{tree.AsyncSequence(ok).Post(note(""))}, 3)...),
		"IfThenElse: needs two or three children, has 1":        tree.IfThenElse(ok),
		"WhileDoElse: needs two or three children, has 0":       tree.WhileDoElse(),
		"WhileDoElse: needs two or three children, has 4":       tree.WhileDoElse(ok, ok, ok, ok),
		"Switch2: needs 3 children":                             tree.Switch(tree.Const(1), []int{1, 2}, ok, ok),
		"TryCatch: needs at least two children":                 tree.TryCatch(true, ok),
		"TryCatch: needs at least one child":                    tree.TryCatch(true),
		"ParallelAll: the failure threshold 2 is impossible":    tree.ParallelAll(2, ok),
		"RetryUntilSuccessful: the count -2 is negative":        tree.RetryUntilSuccessful(-2, ok),
		"RunOnce: a function that it was given is nil":          tree.RunOnce(flagFunc(nil), ok),
		"Precondition: cannot give Aborted":                     tree.Precondition(true, tree.Aborted, ok),
		"Precondition: cannot give Idle":                        tree.Precondition(true, tree.Idle, ok),
		"Delay: the duration -1ms is negative":                  tree.Delay(-ms, ok),
		"Script: its function is nil":                           tree.Script(nil),
		"ScriptCondition: a function that it was given is nil":  tree.ScriptCondition(flagFunc(nil)),
		"Guarded: its While function is nil":                    ok.While(nil),
		"Guarded: its Post function is nil":                     ok.Post(nil).OnHalted(note("")),
		"Guarded/Node[0]: is the zero Node":                     tree.Node{}.Post(note("")),
		"Priority: needs at least one child":                    tree.Priority(),
		"Priority/Node[0]: is the zero Node":                    tree.Priority(tree.PriorityCase{}),
		"Priority/Case[0]: a function that it was given is nil": tree.Priority(tree.Case(flagFunc(nil), ok)),
		"Priority/flee[0]: AbortMode(9) is no abort mode":       tree.Priority(tree.Case(true, ok).Named("flee").Aborts(9)),
		"Utility: the margin -1 is not":                         tree.Utility(-1, tree.Scored(1, ok)),
		"Utility/eat[0]: the score NaN is not":                  tree.Utility(0, tree.Scored(nan, ok).Named("eat")),
		"Utility/Weighted[0]: is a Weighted choice":             tree.Utility(0, tree.Weighted(1, ok)),
		"RandomFallback/Scored[0]: is a Scored choice":          tree.RandomFallback(tree.Scored(1, ok)),
		"RandomFallback/Weighted[0]: the weight -1 is not":      tree.RandomFallback(tree.Weighted(-1, ok)),
		"RandomSequence: needs at least one child":              tree.RandomSequence(),
		"Chance: the probability 1.5 is not":                    tree.Chance(1.5, ok),
		"Cooldown: the duration -1ms is negative":               tree.Cooldown(-ms, ok),
		"Look: its function is nil":                             tree.Service("Look", ms, nil, ok),
		"SimpleParallel/Node[1]: is the zero Node":              tree.SimpleParallel(ok, tree.Node{}),
		"WaitUntil: a function that it was given is nil":        tree.WaitUntil(flagFunc(nil)),
		"RandomSleep: the duration -1ms is negative":            tree.RandomSleep(ms, -ms),
		"Mine: its Update hook is nil":                          tree.Decorator("Mine", tree.Hooks[int]{}, ok),
	} {
		if _, err := tree.Compile(root); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want only %q", err, want)
		}
	}
}

func TestASharedMistakeIsReportedInItsFirstPlaces(t *testing.T) {
	bad := tree.Do("Eat", nil)
	for child, want := range map[tree.Node]int{bad: 100, tree.Inverter(bad): 16} {
		_, err := tree.Compile(tree.Sequence(slices.Repeat([]tree.Node{child}, 100)...))
		if got := strings.Count(fmt.Sprint(err), "is nil"); got != want {
			t.Errorf("%d mistakes, want %d", got, want)
		}
	}
}

func TestMustCompilePanicsWithTheError(t *testing.T) {
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "zero Node") {
			t.Errorf("panic = %v, want Compile's error", err)
		}
	}()
	tree.MustCompile(tree.Node{})
}

// holding is an action that has an S and succeeds in its second tick.
func holding[S any]() tree.Node {
	return tree.Action("Hold", tree.Hooks[S]{
		Update: func(c *tree.Context, _ *S) tree.Status { return stageOf(c).play("hold", "RS") },
	})
}

func nest(times int, n tree.Node, wrap func(tree.Node) tree.Node) tree.Node {
	for range times {
		n = wrap(n)
	}
	return n
}

// wide returns so many children, of which only the last takes two ticks.
func wide(children int) []tree.Node {
	yes := tree.Condition("Yes", func(*tree.Context) bool { return true })
	return append(slices.Repeat([]tree.Node{yes}, children-1), holding[int]())
}

func TestTreesAtTheLimitsRun(t *testing.T) {
	timeout := func(n tree.Node) tree.Node { return tree.Timeout(time.Hour, n) }
	guarded := func(n tree.Node) tree.Node { return tree.ReactiveSequence(do("skip", "K"), n) }
	for name, root := range map[string]tree.Node{
		"50,000 nodes":   tree.Sequence(wide(50_000 - 1)...),
		"MaxNodes":       tree.Sequence(wide(layout.MaxNodes - 1)...),
		"256 levels":     nest(256-1, holding[int](), guarded),
		"MaxDepth":       nest(layout.MaxDepth-1, holding[int](), timeout),
		"wide Parallel":  tree.Parallel(tree.All, 1, wide(2000)...),
		"16 KiB":         holding[[16 << 10]byte](),
		"16 KiB, typed":  holding[[1 << 10]string](),
		"data of 0 size": holding[struct{}](),
	} {
		r := newRig(tree.MustCompile(root), 1)
		for _, want := range []tree.Status{tree.Running, tree.Success} {
			if r.Step(ms); r.agents[0].Status() != want || r.errors != nil {
				t.Errorf("%s: status %v and the errors %v, want %v", name, r.agents[0].Status(), r.errors, want)
			}
		}
		if blocks := r.Stats().Heap.Blocks; blocks != 0 {
			t.Errorf("%s: %d blocks are left", name, blocks)
		}
	}
}

func TestTreesPastTheLimitsAreRefused(t *testing.T) {
	tooLarge, tooDeep := fmt.Sprint("limit of ", layout.MaxNodes, " nodes"), fmt.Sprint("limit of ", layout.MaxDepth, " levels")
	double := func(n tree.Node) tree.Node { return tree.Sequence(n, n) }
	for name, test := range map[string]struct {
		root tree.Node
		want string
	}{
		"one node too many":  {tree.Sequence(wide(layout.MaxNodes)...), tooLarge},
		"one level too many": {nest(layout.MaxDepth, shared, tree.Inverter), tooDeep},
		"100,000 levels":     {nest(100_000, shared, tree.Inverter), tooDeep},
		"2^200 nodes":        {nest(200, shared, double), tooLarge},
		"2^200 mistakes":     {nest(200, tree.Do("Eat", nil), double), tooLarge},
		"2^200 zero Nodes":   {nest(200, tree.Node{}, double), tooLarge},
		"wide Parallel":      {tree.Parallel(1, 1, wide(3000)...), "put them in groups"},
	} {
		// Paths are long here, but the error must not grow with the tree.
		_, err := tree.Compile(test.root)
		if text := fmt.Sprint(err); strings.Count(text, test.want) != 1 || len(text) > 1<<20 {
			t.Errorf("%s: the error has %d bytes and ends %q, want %q once", name, len(text), text[max(len(text)-80, 0):], test.want)
		}
	}
}

func TestNodesNeverChange(t *testing.T) {
	children := []tree.Node{do("a", "S")}
	root := tree.Sequence(children...)
	children[0] = do("b", "S")
	root.Named("other")
	if got, want := tree.MustCompile(root).String(), "0  Sequence\n1    a\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestListing(t *testing.T) {
	compiled := tree.MustCompile(tree.ReactiveFallback(
		tree.ReactiveSequence(tree.Inverter(cond("Safe", "S")), do("Flee", "R")).Named("panic"),
		tree.Repeat(3, tree.Parallel(tree.All, counts("n", 1),
			tree.Timeout(5*time.Second, act("Wander", "R")),
			tree.Sleep(millis("t", 1)),
			tree.Sleep(0),
		)),
	), tree.Name("sheep"))
	const want = `
 0  ReactiveFallback
 1    ReactiveSequence "panic"
 2      Inverter
 3        Safe
 4      Flee
 5    Repeat(3)
 6      Parallel(-1, func)
 7        Timeout(5s)
 8          Wander
 9        Sleep(func)
10        Sleep(0s)
`
	if got := "\n" + compiled.String(); got != want {
		t.Errorf("got%swant%s", got, want)
	}
	if compiled.Name() != "sheep" || compiled.Len() != 11 {
		t.Errorf("Name, Len = %q, %d, want sheep, 11", compiled.Name(), compiled.Len())
	}
}
