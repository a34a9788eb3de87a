package systems_test

import (
	"errors"
	"io"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestEveryInterruptionTerminatesOnce(t *testing.T) {
	for name, c := range map[string]struct {
		interrupt func(*room, *donburi.Entry)
		atOnce    bool
		next      string
	}{
		"Abort":             {func(r *room, e *donburi.Entry) { r.Agent(e).Abort() }, true, "a+x a.x a+y a.y"},
		"Close":             {func(r *room, _ *donburi.Entry) { r.Close(); r.Close() }, true, ""},
		"entity removed":    {func(_ *room, e *donburi.Entry) { e.Remove() }, true, ""},
		"component removed": {func(_ *room, e *donburi.Entry) { e.RemoveComponent(components.BTAgent) }, false, ""},
		"nil Tree":          {func(_ *room, e *donburi.Entry) { components.BTAgent.Get(e).Tree = nil }, false, ""},
		"new Tree": {func(r *room, e *donburi.Entry) {
			components.BTAgent.Get(e).Tree = tree.MustCompile(r.probe("z", nil))
		}, false, " a+z a.z"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			a := r.spawn("a", together(r.probe("x", nil), tree.Repeat(2, r.probe("y", nil))))
			r.play("a+x a.x a+y a.y")
			c.interrupt(r, a)
			const ends = "a-x:Aborted a-y:Aborted"
			if c.atOnce {
				r.expect(ends)
				equal(t, "blocks", r.Stats().Heap.Blocks, 0)
				r.play(c.next)
			} else {
				r.play(ends + c.next)
			}
		})
	}
}

func TestResultTerminatesAndTheTreeStartsAgain(t *testing.T) {
	for _, result := range []tree.Status{tree.Success, tree.Failure, tree.Skipped} {
		r := newRoom(t, systems.Config{})
		a := r.spawn("a", r.probe("x", func(*tree.Context) tree.Status { return result }))
		equal(t, "status at first", r.Agent(a).Status(), tree.Idle)
		for range 2 {
			r.play("a+x a.x a-x:" + result.String())
			equal(t, "status", r.Agent(a).Status(), result)
			equal(t, "blocks", r.Stats().Heap.Blocks, 0)
		}
	}
}

func TestPreemptionTerminates(t *testing.T) {
	r := newRoom(t, systems.Config{})
	scared := tree.Condition("Scared", func(c *tree.Context) bool { return c.Entry().HasComponent(marked) })
	a := r.spawn("a", tree.ReactiveFallback(scared, r.probe("x", nil)))
	r.play("a+x a.x")
	a.AddComponent(marked)
	r.play("a-x:Aborted")
}

func TestFullHeapTerminatesWhatHadStarted(t *testing.T) {
	r := newRoom(t, systems.Config{HeapBytes: alloc.MinBytes})
	r.spawn("a", together(r.probe("x", nil), holder[[tree.MaxDataSize]byte](nil)))
	r.play("a+x a.x a-x:Aborted")
	equal(t, "is ErrHeapFull", errors.Is(r.takeError("Parallel/Hold[1]"), alloc.ErrHeapFull), true)
}

func TestOnceStopsAfterAResult(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.spawn("a", r.ticker(nil))
	components.BTAgent.Get(a).Once = true
	r.play("a")
	r.play("")
	equal(t, "status", r.Agent(a).Status(), tree.Success)
	components.BTAgent.Get(a).Tree = tree.MustCompile(r.ticker(nil))
	r.play("a")
	r.play("")
	components.BTAgent.Get(a).Once = false
	r.play("a")
	r.play("a")
}

func TestCopiedComponentIsAnIndependentAgent(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a, b := r.spawn("a", r.probe("x", nil)), r.spawnOn("b", nil)
	r.play("a+x a.x")
	equal(t, "status with no tree", r.Agent(b).Status(), tree.Idle)
	components.BTAgent.SetValue(b, components.BTAgent.GetValue(a))
	r.play("a.x b+x b.x")
	r.Agent(a).Abort()
	equal(t, "status", r.Agent(a).Status(), tree.Aborted)
	r.play("a-x:Aborted a+x a.x b.x")
}

func TestPanicAbortsOnlyItsAgent(t *testing.T) {
	for _, hook := range []string{"OnInitialize", "Update", "OnTerminate"} {
		t.Run(hook, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			visit := func(current string) {
				if current == hook {
					panic(io.EOF)
				}
			}
			a := r.spawn("a", together(r.probe("x", nil), tree.Action("Crash", tree.Hooks[int]{
				OnInitialize: func(*tree.Context, *int) { visit("OnInitialize") },
				Update:       func(*tree.Context, *int) tree.Status { visit("Update"); return tree.Success },
				OnTerminate:  func(c *tree.Context, _ *int, _ tree.Status) { r.note(c, "-crash"); visit("OnTerminate") },
			})))
			r.spawn("b", r.ticker(nil))
			if hook == "OnTerminate" {
				r.play("a+x a.x a-crash a-x:Aborted b")
			} else {
				r.play("a+x a.x a-x:Aborted a-crash b")
			}
			var err *tree.AgentError
			if !errors.As(r.takeError("Parallel/Crash[1]", "lifecycle_test.go"), &err) {
				t.Fatal("the error is no AgentError")
			}
			equal(t, "entity", err.Entity, a.Entity())
			equal(t, "wraps the value", errors.Is(err, io.EOF), true)
			equal(t, "status", r.Agent(a).Status(), tree.Aborted)
		})
	}
}

func TestInvalidStatusIsAnError(t *testing.T) {
	for _, status := range []tree.Status{tree.Idle, tree.Aborted, 99} {
		r := newRoom(t, systems.Config{})
		r.spawn("a", tree.Fallback(r.probe("x", func(*tree.Context) tree.Status { return status }), r.ticker(nil)))
		r.play("a+x a.x a-x:Aborted")
		_ = r.takeError("Fallback/x[0]", status.String())
	}
}
