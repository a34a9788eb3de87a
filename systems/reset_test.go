package systems_test

import (
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestResetForgetsAllThatIsTheAgentsOwn(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", together(
		tree.Cooldown(time.Hour, r.probe("x", nil)), r.listener(), tree.Fallback(tree.Graft("use"), waiting)).Uses(ammo, morale)))
	r.spawn("b", r.ticker(nil))
	r.graft(a, "use", r.probe("y", nil))
	r.play("a+x a.x a+y a.y b")
	r.ok(ammo.Write(a, 1))
	r.ok(morale.Write(a, 2))
	r.ok(a.SetInterval(9))
	ping.Send(a, 3)
	a.Pause()

	a.Reset()
	r.expect("a-x:Aborted a-y:Aborted")
	equal(t, "status", a.Status(), tree.Idle)
	equal(t, "interval", a.Interval(), 1)
	equal(t, "paused", a.IsPaused(), false)
	equal(t, "agents", r.Stats().Agents, 2)
	equal(t, "blocks: the group's", r.Stats().Heap.Blocks, 1)
	holds(r, ammo, a, 6)
	holds(r, morale, a, 2)
	r.play("b a+x a.x")
}

func TestResetRunsAFinishedAgentOnceMoreWithAnotherStream(t *testing.T) {
	r := newRoom(t, systems.Config{})
	draws := map[uint64]bool{}
	entry := r.spawn("a", act(func(c *tree.Context) { draws[c.Rand().Uint64()] = true }))
	components.BTAgent.Get(entry).Once = true
	for range 3 {
		r.skip(2)
		r.Agent(entry).Reset()
	}
	equal(t, "different draws", len(draws), 3)
}

func TestResetInItsOwnHookEndsTheTick(t *testing.T) {
	r := newRoom(t, systems.Config{})
	reset := r.probe("x", func(c *tree.Context) tree.Status {
		c.Self().Reset()
		r.ok(ammo.Write(c.Self(), 1))
		return tree.Success
	})
	r.spawn("a", tree.Sequence(show(r, ammo), reset, r.ticker(nil)))
	r.spawn("b", r.ticker(nil))
	r.play("a=6 a+x a.x a-x:Aborted b")
	r.play("b a=1 a+x a.x a-x:Aborted")
	equal(t, "agents", r.Stats().Agents, 2)
	equal(t, "blocks", r.Stats().Heap.Blocks, 1)
}

func TestAnAgentThatAnotherResetsStartsInTheNextFrame(t *testing.T) {
	r := newRoom(t, systems.Config{})
	var targets []tree.Agent
	before := r.Agent(r.spawn("a", r.probe("x", nil)))
	r.spawn("b", r.ticker(func(*tree.Context) {
		for _, target := range targets {
			target.Reset()
		}
	}))
	after := r.Agent(r.spawn("c", r.probe("x", nil)))
	r.play("a+x a.x b c+x c.x")
	targets = []tree.Agent{after, before}
	r.play("a.x b c-x:Aborted a-x:Aborted")
	targets = nil
	r.play("b c+x c.x a+x a.x")
}

func TestResetServesAPoolThatTakesTheComponentAway(t *testing.T) {
	for step, name := range []string{"before", "while absent", "after"} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			entry := r.spawn("a", tree.Sequence(show(r, ammo), bump(ammo), r.probe("x", nil)))
			data := components.BTAgent.GetValue(entry)
			r.play("a=6 a+x a.x")
			for i, next := range []func(){
				func() { entry.RemoveComponent(components.BTAgent) },
				func() { donburi.Add(entry, components.BTAgent, &data) },
				func() { r.play("a-x:Aborted a=6 a+x a.x") },
			} {
				if i == step {
					r.Agent(entry).Reset()
				}
				next()
			}
		})
	}
}

func TestResetBringsNobodyBack(t *testing.T) {
	r := newRoom(t, systems.Config{})
	r.world.OnRemove(func(_ donburi.World, e donburi.Entity) { r.AgentOf(e).Reset() })
	entry := r.spawn("a", onEnd(func(c *tree.Context) { c.Self().Reset() }))
	a := r.Agent(entry)
	r.spawn("b", act(func(c *tree.Context) { c.Despawn(c.Self().Entity()); c.Self().Reset() }))
	r.skip(1)
	entry.Remove()
	equal(t, "agents", r.Stats().Agents, 0)
	r.spawn("heir", r.probe("x", nil))
	r.play("heir+x heir.x")
	a.Reset()
	tree.Agent{}.Reset()
	r.play("heir.x")
}

func TestANewComponentIsANewAgent(t *testing.T) {
	brain := func(r *room) *tree.Tree { return tree.MustCompile(tree.Sequence(show(r, ammo), r.probe("x", nil))) }
	for name, renew := range map[string]func(*donburi.Entry, *components.BTAgentData){
		"Set": components.BTAgent.Set,
		"Add": func(e *donburi.Entry, data *components.BTAgentData) {
			e.RemoveComponent(components.BTAgent)
			donburi.Add(e, components.BTAgent, data)
		},
		"AddComponent": func(e *donburi.Entry, data *components.BTAgentData) {
			e.RemoveComponent(components.BTAgent)
			e.AddComponent(components.BTAgent)
			components.BTAgent.SetValue(e, *data)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			data := components.BTAgentData{Tree: brain(r)}
			entry := r.spawnOn("a", data.Tree)
			r.ok(ammo.Write(r.Agent(entry), 1))
			r.play("a=1 a+x a.x")
			components.BTAgent.SetValue(entry, data)
			r.play("a.x")

			r.Agent(entry).Pause()
			second, third := data, data
			renew(entry, &second)
			holds(r, ammo, r.Agent(entry), 6)
			equal(t, "status", r.Agent(entry).Status(), tree.Idle)
			r.play("a-x:Aborted a=6 a+x a.x")

			renew(entry, &third)
			r.ok(ammo.Write(r.Agent(entry), 2))
			r.play("a-x:Aborted a=2 a+x a.x")
			equal(t, "agents", r.Stats().Agents, 1)
		})
	}
}
