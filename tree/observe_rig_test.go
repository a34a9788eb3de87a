package tree_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A lookout is a system with one watched agent, whose frames last a second.
type lookout struct {
	*systems.BehaviorSystem
	t      *testing.T
	tree   *tree.Tree
	agent  tree.Agent
	errors []error
}

func newLookout(t *testing.T, root tree.Node, options ...tree.Option) *lookout {
	t.Helper()
	l := &lookout{t: t, tree: tree.MustCompile(root, options...)}
	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{OnError: func(err error) { l.errors = append(l.errors, err) }})
	l.ok(err)
	t.Cleanup(func() { bt.Close(); sameAs(t, "errors", l.errors, nil) })
	l.BehaviorSystem = bt
	l.agent = l.spawn(l.tree)
	l.ok(l.agent.Watch(100))
	return l
}

func (l *lookout) ok(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lookout) spawn(t *tree.Tree) tree.Agent {
	return exampleSpawn(l.BehaviorSystem, components.BTAgentData{Tree: t})
}

func (l *lookout) run(frames int) { exampleRun(l.BehaviorSystem, frames) }

func (l *lookout) entry() *donburi.Entry { return l.World().Entry(l.agent.Entity()) }

func (l *lookout) snapshot() tree.Snapshot {
	l.t.Helper()
	s, err := l.agent.Inspect()
	l.ok(err)
	return s
}

// expect checks the latest frame's records: "+a" is a start, "a:S" a result, and
// "a:A<b" an abort by b.
func (l *lookout) expect(want string) {
	l.t.Helper()
	var words []string
	for _, r := range l.snapshot().History {
		switch {
		case r.Time != l.Now():
		case r.Status == tree.Running:
			words = append(words, "+"+r.Node.Name())
		case r.By.IsZero():
			words = append(words, r.Node.Name()+":"+letter(r.Status))
		default:
			words = append(words, r.Node.Name()+":"+letter(r.Status)+"<"+r.By.Name())
		}
	}
	sameAs(l.t, "records", strings.Join(words, " "), want)
}

func sameAs[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// toil never ends. Its data is the number of its ticks.
func toil(name string) tree.Node { return toilWith(name, func(*tree.Context) {}) }

func toilWith(name string, each func(*tree.Context)) tree.Node {
	return tree.Action(name, tree.Hooks[int]{
		Update:      func(c *tree.Context, ticks *int) tree.Status { *ticks++; each(c); return tree.Running },
		OnTerminate: func(*tree.Context, *int, tree.Status) {},
	})
}

// inSecond returns a function that calls f in the frame at that second.
func inSecond(second float64, f func(*tree.Context)) func(*tree.Context) {
	return func(c *tree.Context) {
		if c.Now().Sub(0).Seconds() == second {
			f(c)
		}
	}
}
