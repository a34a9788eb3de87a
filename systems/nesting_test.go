package systems_test

import (
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestRemovalRunsHooksInsideTheCaller(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.spawn("a", together(onEnd(func(*tree.Context) { panic("boom") }), r.probe("x", nil)))
	r.spawn("b", tree.Sequence(r.ticker(func(c *tree.Context) {
		a.Remove()
		r.note(c, ":back")
		equal(t, "errors inside a hook", len(r.errs), 0)
	}), r.probe("y", nil)))
	r.play("a+x a.x b a-x:Aborted b:back b+y b.y")
	_ = r.takeError("boom")
}

func TestNothingRunsAfterAnAgentEndsItself(t *testing.T) {
	for name, end := range map[string]func(*room, *tree.Context){
		"Remove":  func(_ *room, c *tree.Context) { c.Entry().Remove() },
		"Despawn": func(_ *room, c *tree.Context) { c.Despawn(c.Entry().Entity()) },
		"Abort":   func(r *room, c *tree.Context) { r.Agent(c.Entry()).Abort() },
		"Close":   func(r *room, _ *tree.Context) { r.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			var kept []int
			r.spawn("a", together(tree.Sequence(tree.Action("End", tree.Hooks[[]int]{
				Update: func(c *tree.Context, data *[]int) tree.Status {
					*data = []int{7}
					end(r, c)
					kept = *data
					return tree.Success
				},
				OnTerminate: func(c *tree.Context, _ *[]int, how tree.Status) { r.note(c, ":"+how.String()) },
			}), r.ticker(nil)), r.ticker(nil)))
			r.play("a:Aborted")
			equal(t, "data after the end", len(kept), 1)
			equal(t, "blocks", r.Stats().Heap.Blocks, 0)
		})
	}
}

func TestOneTickPerFrameWhateverLeavesDo(t *testing.T) {
	type crowd = []*donburi.Entry
	for name, c := range map[string]struct {
		change        func(*room, *tree.Context, crowd) // made by b, in the first frame
		first, second string
	}{
		"remove the first": {func(_ *room, _ *tree.Context, e crowd) { e[0].Remove() }, "a b c d e", "b c d e"},
		"remove itself":    {func(_ *room, _ *tree.Context, e crowd) { e[1].Remove() }, "a b c d e", "a c d e"},
		"remove the next":  {func(_ *room, _ *tree.Context, e crowd) { e[2].Remove() }, "a b d e", "a b d e"},
		"remove the last":  {func(_ *room, _ *tree.Context, e crowd) { e[4].Remove() }, "a b c d", "a b c d"},
		"despawn twice": {func(_ *room, c *tree.Context, e crowd) {
			c.Despawn(e[2].Entity())
			c.Despawn(e[2].Entity())
		}, "a b d e", "a b d e"},
		"add components": {func(_ *room, _ *tree.Context, e crowd) {
			e[0].AddComponent(marked)
			e[1].AddComponent(marked)
			e[3].AddComponent(marked)
		}, "a b c d e", "a b c d e"},
		"dismiss one, spawn one": {func(r *room, _ *tree.Context, e crowd) {
			e[0].RemoveComponent(components.BTAgent)
			r.spawn("f", r.ticker(nil))
		}, "a b c d e", "b c d e f"},
		"reuse an id": {func(r *room, _ *tree.Context, e crowd) {
			e[2].Remove()
			r.spawn("f", r.ticker(nil))
		}, "a b d e", "a b d e f"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			var all crowd
			shared := tree.MustCompile(r.ticker(func(ctx *tree.Context) {
				if ctx.Now() == tree.Time(frame) && ctx.Entry() == all[1] {
					c.change(r, ctx, all)
				}
			}))
			for _, name := range "abcde" {
				all = append(all, r.spawnOn(string(name), shared))
			}
			r.play(c.first)
			r.play(c.second)
		})
	}
}

func TestFrameCannotStartInsideAHook(t *testing.T) {
	r := newRoom(t, systems.Config{})
	r.spawn("a", r.ticker(func(*tree.Context) { r.Step(frame) }))
	r.play("a")
	_ = r.takeError("inside a hook")
	equal(t, "time", r.Now(), tree.Time(frame))
}

func TestDecoratorCannotSwallowAPanic(t *testing.T) {
	for name, under := range map[string]func(*room) tree.Node{
		"Update": func(r *room) tree.Node {
			return r.probe("x", func(*tree.Context) tree.Status { panic("boom") })
		},
		"OnTerminate": func(r *room) tree.Node {
			return together(onEnd(func(*tree.Context) { panic("boom") }), r.probe("x", nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			a := r.spawn("a", tree.Decorator("Shield", tree.Hooks[int]{
				Update: func(c *tree.Context, _ *int) (status tree.Status) {
					defer func() { _, status = recover(), tree.Failure }()
					c.TickChild(0)
					c.AbortChild(0)
					return status
				},
			}, under(r)))
			r.play("a+x a.x a-x:Aborted")
			_ = r.takeError("Shield/", "boom", "nesting_test.go")
			equal(t, "status", r.Agent(a).Status(), tree.Aborted)
			equal(t, "blocks", r.Stats().Heap.Blocks, 0)
		})
	}
}

func TestCatchMayRemoveItsAgentDuringClose(t *testing.T) {
	r := newRoom(t, systems.Config{})
	leave := act(func(c *tree.Context) { c.Entry().Remove() })
	r.spawn("a", tree.TryCatch(true, r.probe("x", nil), together(r.probe("y", nil), leave, r.probe("z", nil))))
	r.spawn("b", r.probe("x", nil))
	r.play("a+x a.x b+x b.x")
	r.Close()
	r.expect("a-x:Aborted a+y a.y a-y:Aborted b-x:Aborted")
}
