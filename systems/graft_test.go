package systems_test

import (
	"testing"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// host is an agent that runs what is in its slot, and otherwise the probe "idle".
func (r *room) host() tree.Agent {
	return r.Agent(r.spawnOn("a", tree.MustCompile(tree.Priority(
		tree.Case(tree.Grafted("use"), tree.Graft("use")),
		tree.Otherwise(r.probe("idle", nil)),
	), ammo)))
}

func (r *room) graft(a tree.Agent, slot string, root tree.Node) {
	r.t.Helper()
	r.ok(a.Graft(slot, tree.MustCompile(root)))
}

func TestAGraftRunsOnceAndTheAgentCarriesOn(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a, step := r.host(), tree.NewVar("step", 0)
	r.play("a+idle a.idle")
	for range 2 {
		r.graft(a, "use", tree.Sequence(bump(ammo), bump(step), tree.WaitForEvent(ping), show(r, step)))
		r.play("a-idle:Aborted")
		holds(r, step, a, 1)
		ping.Send(a, 0)
		r.play("a=1")
		r.play("a+idle a.idle")
		equal(t, "blocks: idle and ammo", r.Stats().Heap.Blocks, 2)
	}
	holds(r, ammo, a, 8)
}

func TestAGraftIsReplacedAbortedAndEmptied(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a, y := r.host(), tree.MustCompile(r.probe("y", nil))
	r.graft(a, "use", r.probe("x", nil))
	r.play("a+x a.x")
	r.ok(a.Graft("use", y))
	r.play("a-x:Aborted a+y a.y")
	r.ok(a.Graft("use", y))
	r.play("a-y:Aborted a+y a.y")
	a.Abort()
	r.play("a-y:Aborted a+y a.y")
	r.ok(a.Graft("use", nil))
	r.play("a-y:Aborted a+idle a.idle")
	mentions(t, a.Graft("other", y), `no Graft slot "other"`)
	mentions(t, a.Graft("use", new(tree.Tree)), "zero Tree")
}

func TestAGraftMayGraftItselfAgainAsItEnds(t *testing.T) {
	r := newRoom(t, systems.Config{})
	var again *tree.Tree
	again = tree.MustCompile(r.ticker(func(c *tree.Context) { r.ok(c.Self().Graft("use", again)) }))
	r.ok(r.host().Graft("use", again))
	r.play("a")
	r.play("a")
}

func TestNestedGraftsEndFromTheInsideOut(t *testing.T) {
	for name, end := range map[string]func(*tree.Context){
		"abort":   func(c *tree.Context) { c.Self().Abort() },
		"removal": func(c *tree.Context) { c.Entry().Remove() },
		"despawn": func(c *tree.Context) { c.Despawn(c.Self().Entity()) },
		"panic":   func(*tree.Context) { panic("boom") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			a := r.host()
			r.graft(a, "use", tree.Decorator("Outer", tree.Hooks[int]{
				Update:      func(c *tree.Context, _ *int) tree.Status { c.TickChild(0); return tree.Running },
				OnTerminate: func(c *tree.Context, _ *int, _ tree.Status) { r.note(c, "-outer") },
			}, tree.Graft("inner")))
			r.play("")
			r.graft(a, "inner", together(r.probe("x", nil), tree.Sequence(bump(tree.NewVar("n", 0)), tree.Sleep(frame), act(end), r.ticker(nil))))
			r.play("a+x a.x")
			equal(t, "running leaves", len(a.Running()), 2)
			r.play("a.x a-x:Aborted a-outer")
			if name == "panic" {
				_ = r.takeError("boom", "Act")
			}
			_ = a.Graft("use", nil) // the agent may be gone
			equal(t, "blocks", r.Stats().Heap.Blocks, 0)
		})
	}
}

func TestAPayloadIsStoredOnceForHostAndGrafts(t *testing.T) {
	for _, damage := range everySharing("damage", 0) {
		for _, ofHost := range []tree.Declaration{ping.Into(damage), damage} {
			r := newRoom(t, systems.Config{})
			taken := 0
			absorb := act(func(c *tree.Context) { taken += damage.Get(c); damage.Set(c, 0) })
			guest := tree.MustCompile(tree.Repeat(tree.Forever, absorb), ping.Into(damage))
			a := r.Agent(r.spawnOn("a", tree.MustCompile(together(tree.Repeat(tree.Forever, absorb), tree.Graft("use"), tree.Graft("use")), ofHost)))
			r.ok(a.Graft("use", guest))
			for range 2 { // as the grafts start, and while they run
				ping.Send(a, 5)
				r.skip(2)
			}
			equal(t, damage.Name(), taken, 10)
		}
	}
}

func TestEachPlaceOfASlotGetsThePayloadInItsOwnVariable(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", together(tree.Graft("use"), tree.Graft("use"))))
	r.graft(a, "use", tree.Repeat(tree.Forever, show(r, ammo)).Uses(ping.Into(ammo)))
	ping.Send(a, 1)
	ping.Send(a, 2)
	r.play("a=2 a=2")
}

func TestAGraftThatEndsInOnePlaceWakesTheOther(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", together(
		tree.Fallback(tree.Graft("use"), r.ticker(nil)),
		tree.Sequence(bump(ammo), tree.Graft("use"), tree.WaitForEvent(ping)))))
	r.graft(a, "use", tree.Fallback(tree.ScriptCondition(func(c *tree.Context) bool { return ammo.Get(c) > 6 }), waiting).Uses(ammo))
	r.play("")
	r.play("a")
}

func TestAFinishedAgentKeepsEventsOnlyUntilTheNextFrame(t *testing.T) {
	for frames, want := range map[int]string{1: "a<1", 2: ""} {
		r := newRoom(t, systems.Config{})
		entry := r.spawn("a", tree.SendEvent(ping, tree.ToSelf, tree.Const(1)).Uses(ping))
		components.BTAgent.Get(entry).Once = true
		r.skip(frames)
		components.BTAgent.Get(entry).Tree = tree.MustCompile(r.listener())
		r.play(want)
	}
}
