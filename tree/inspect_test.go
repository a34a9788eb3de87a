package tree_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

func TestSnapshotShowsGraftsVariablesAndQueue(t *testing.T) {
	gold, errand, bell := tree.NewVar("gold", 3), tree.NewVar("errand", "milk"), tree.NewEvent[int]("bell")
	l := newLookout(t, tree.Parallel(tree.All, 1, tree.Sequence(tree.Graft("job"), toil("z")), toil("a")), gold, bell)
	l.ok(l.agent.Watch(1))
	sameAs(t, "before the first tick", l.snapshot().String(), "Idle at 0s\nvariables:\n  gold = 3\n")
	sameAs(t, "agents that have joined", l.Stats().Agents, 0)

	l.ok(l.agent.Graft("job", tree.MustCompile(tree.Timeout(time.Minute, toil("g")), tree.Name("shop"), gold, errand)))
	l.run(2)
	bell.Send(l.agent, 7)
	sameAs(t, "snapshot", l.snapshot().String(), `Running at 2s
  Parallel(-1, 1) = {successes: 0, failures: 0}
    Sequence
      Graft(job)
        Timeout(1m0s) = 1m1s
          g = 2
    a = 2
variables:
  gold = 3
  shop/errand = "milk"
queue:
  bell = 7
history:
   1.000s Started Parallel/a[1]
`)
}

func TestInspectChangesNothingAndCopies(t *testing.T) {
	type pack struct {
		items []int
		ticks map[string]int
	}
	l := newLookout(t, tree.Action("a", tree.Hooks[pack]{
		OnInitialize: func(_ *tree.Context, p *pack) { *p = pack{[]int{0}, map[string]int{}} },
		Update:       func(_ *tree.Context, p *pack) tree.Status { p.items[0]++; p.ticks["a"]++; return tree.Running },
	}), tree.NewVar("own", []int{1}), tree.NewGroupVar("group", 2), tree.NewWorldVar("world", 3))
	l.ok(l.agent.Watch(1))
	var kept tree.Snapshot
	for range 2 {
		var before, after bytes.Buffer
		l.ok(l.SaveAll(&before))
		stats := l.Stats()
		kept = l.snapshot()
		sameAs(t, "stats", l.Stats(), stats)
		l.ok(l.SaveAll(&after))
		sameAs(t, "save", after.Bytes(), before.Bytes())
		l.run(1)
	}
	text := kept.String()
	for range 3 {
		l.agent.Abort()
		l.run(2)
	}
	sameAs(t, "kept text", kept.String(), text)
	sameAs[any](t, "kept data", kept.Running[0].Data, pack{[]int{1}, map[string]int{"a": 1}})
}

func TestLargeValuesAreNotCopiedInEveryFrame(t *testing.T) {
	small, large := tree.NewVar("small", make([]int, 1000)), tree.NewVar("large", [][]int{make([]int, 1000)})
	l := newLookout(t, tree.Script(func(c *tree.Context) { small.Get(c)[0]++; large.Get(c)[0][0]++ }), small, large)
	trace, err := l.agent.Trace()
	l.ok(err)
	l.run(1)
	reads := trace.Take()[1].Reads
	peeked, err := l.agent.Peek()
	l.ok(err)
	l.run(1)
	sameAs(t, "a small value that was read", reads[0].Value.([]int)[0], 0)
	sameAs(t, "a large one", reads[1].Value.([][]int)[0][0], 2)
	sameAs(t, "one that was peeked at", peeked.Variables[0].Value.([]int)[0], 2)
}

func TestInspectInsideHooks(t *testing.T) {
	var l *lookout
	var seen []string
	look := func(*tree.Context, *int) {
		var names []string
		for _, n := range l.snapshot().Running {
			names = append(names, fmt.Sprint(n.Node.Name(), "=", n.Data))
		}
		seen = append(seen, strings.Join(names, " "))
	}
	l = newLookout(t, tree.Action("a", tree.Hooks[int]{
		Update:      func(c *tree.Context, n *int) tree.Status { *n++; look(c, n); return tree.Running },
		OnTerminate: func(c *tree.Context, n *int, _ tree.Status) { look(c, n) },
	}))
	l.run(2)
	l.agent.Abort()
	sameAs(t, "running", seen, []string{"", "a=2", ""})
}

func TestObservingAgentsWithoutATree(t *testing.T) {
	l := newLookout(t, toil("a"))
	l.agent = l.spawn(nil)
	l.ok(l.agent.Watch(1))
	for range 2 {
		sameAs(t, "snapshot", l.snapshot().String(), fmt.Sprintln("Idle at", l.Now()))
		l.run(1)
	}
	sameAs(t, "trees", l.Probe().Trees(), map[*tree.Tree]int{l.tree: 1})
	sameAs(t, "census", l.Probe().Census(nil), nil)
	_, err := tree.Agent{}.Inspect()
	sameAs(t, "the zero Agent is refused", err != nil && tree.Agent{}.Watch(0) != nil, true)
}

func TestFormat(t *testing.T) {
	type hidden struct {
		at   tree.Time
		prey donburi.Entity
		next *int
	}
	loop := []any{nil}
	loop[0] = loop
	for want, value := range map[string]any{
		"nil":                                  nil,
		"3.1416":                               3.14159265,
		`"a\nb"`:                               "a\nb",
		"never":                                tree.Never,
		"250µs":                                250 * time.Microsecond,
		"Running":                              tree.Running,
		"#1":                                   donburi.NewWorld().Create(donburi.NewTag()),
		"{at: 2s, prey: nobody, next: *int}":   hidden{at: tree.Time(2*time.Second - 5), prey: donburi.Null, next: new(int)},
		"[0, 0, 0, 0, 0, 0, 0, 0, and 2 more]": make([]byte, 10),
		`{"a": 1, "b": 2}`:                     map[string]int{"b": 2, "a": 1},
		"{101 entries}":                        maps.Collect(slices.All(make([]int, 101))),
		"[[[[...]]]]":                          loop,
		"[nil, *bytes.Buffer]":                 []fmt.Stringer{nil, new(bytes.Buffer)},
		`"` + strings.Repeat("é", 60) + `..."`: strings.Repeat("é", 1000),
	} {
		sameAs(t, "text", tree.Format(value), want)
	}
}

func TestNodeRefs(t *testing.T) {
	guard := tree.MustCompile(tree.Fallback(tree.Timeout(time.Second, toil("a")).Named("chase"), toil("b")), tree.Name("guard"))
	sameAs(t, "listing", guard.String(), "0  Fallback\n1    Timeout(1s) \"chase\"\n2      a\n3    b\n")
	n := guard.Node(1)
	n.Params()[0] = "changed"
	sameAs(t, "facts", []any{n.Index(), n.Size(), n.Depth(), n.Name(), n.Label(), n.Params(), guard.Node(3).Path()},
		[]any{1, 2, 1, "Timeout", "chase", []string{"1s"}, "guard/Fallback/b[1]"})
	sameAs(t, "relations", n.Tree() == guard && guard.Node(2).Parent() == n, true)
	for _, none := range []tree.NodeRef{guard.Node(-1), guard.Node(4), guard.Node(0).Parent(), new(tree.Tree).Node(0)} {
		sameAs(t, "no node", none.IsZero() && none.Path()+none.String() == "", true)
	}
}
