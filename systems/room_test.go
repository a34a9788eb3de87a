package systems_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

const frame = time.Second / 60

var (
	nameOf = donburi.NewComponentType[string]()
	marked = donburi.NewTag()
)

// A room is a world with a system, and a record of what happens in it.
type room struct {
	*systems.BehaviorSystem
	t      *testing.T
	world  donburi.World
	events []string
	errs   []error // any that are left at the end fail the test
}

func newRoom(t *testing.T, config systems.Config) *room {
	t.Helper()
	r := &room{t: t, world: donburi.NewWorld()}
	if config.OnError == nil {
		config.OnError = func(err error) { r.errs = append(r.errs, err) }
	}
	var err error
	if r.BehaviorSystem, err = systems.NewBehaviorSystem(r.world, config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Close()
		equal(t, "blocks after Close", r.Stats().Heap.Blocks, 0)
		for _, err := range r.errs {
			t.Errorf("unexpected error: %v", err)
		}
	})
	return r
}

func (r *room) spawn(name string, root tree.Node) *donburi.Entry {
	return r.spawnOn(name, tree.MustCompile(root))
}

func (r *room) spawnOn(name string, t *tree.Tree) *donburi.Entry {
	entry := r.world.Entry(r.world.Create(nameOf, components.BTAgent))
	nameOf.SetValue(entry, name)
	components.BTAgent.Get(entry).Tree = t
	return entry
}

// note records an event under the name of the current agent.
func (r *room) note(c *tree.Context, event string) {
	r.events = append(r.events, nameOf.GetValue(c.Entry())+event)
}

// probe is an action that notes its hooks: "a+x", "a.x" and "a-x:Success" for
// the agent a and the label x. It keeps running unless update says otherwise.
func (r *room) probe(label string, update func(*tree.Context) tree.Status) tree.Node {
	return tree.Action(label, tree.Hooks[int]{
		OnInitialize: func(c *tree.Context, _ *int) { r.note(c, "+"+label) },
		Update: func(c *tree.Context, _ *int) tree.Status {
			r.note(c, "."+label)
			if update == nil {
				return tree.Running
			}
			return update(c)
		},
		OnTerminate: func(c *tree.Context, _ *int, how tree.Status) { r.note(c, fmt.Sprintf("-%s:%v", label, how)) },
	})
}

// ticker notes the agent's name on each tick, and then calls do, if any.
func (r *room) ticker(do func(*tree.Context)) tree.Node {
	return act(func(c *tree.Context) {
		r.note(c, "")
		if do != nil {
			do(c)
		}
	})
}

// expect checks the events since it was last called.
func (r *room) expect(want string) {
	r.t.Helper()
	equal(r.t, "events", strings.Join(r.events, " "), want)
	r.events = nil
}

// play runs a frame and checks its events.
func (r *room) play(want string) {
	r.t.Helper()
	r.Step(frame)
	r.expect(want)
}

// takeError returns the one error since it was last called, and checks its text.
func (r *room) takeError(parts ...string) error {
	r.t.Helper()
	errs := r.errs
	if r.errs = nil; len(errs) != 1 {
		r.t.Fatalf("got the errors %v, want one", errs)
	}
	mentions(r.t, errs[0], parts...)
	return errs[0]
}

// act calls do and succeeds.
func act(do func(*tree.Context)) tree.Node {
	return tree.Do("Act", func(c *tree.Context) tree.Status { do(c); return tree.Success })
}

// holder keeps running with an S as its data.
func holder[S any](onTerminate func(*tree.Context, *S, tree.Status)) tree.Node {
	return tree.Action("Hold", tree.Hooks[S]{
		Update:      func(*tree.Context, *S) tree.Status { return tree.Running },
		OnTerminate: onTerminate,
	})
}

// onEnd keeps running, and calls do when it is aborted.
func onEnd(do func(*tree.Context)) tree.Node {
	return holder(func(c *tree.Context, _ *int, _ tree.Status) { do(c) })
}

func together(children ...tree.Node) tree.Node { return tree.Parallel(tree.All, 1, children...) }

func succeed(*tree.Context) tree.Status { return tree.Success }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// quickOrLong returns its second argument if KAIWARE_LONG is set, as it is in CI.
func quickOrLong[T any](quick, long T) T {
	if os.Getenv("KAIWARE_LONG") != "" {
		return long
	}
	return quick
}
