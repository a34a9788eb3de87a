package systems_test

// These tests keep the system clear of donburi's traps.

import (
	"errors"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/filter"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestAgentsMayDespawnEachOtherAsTheyEnd(t *testing.T) {
	r := newRoom(t, systems.Config{})
	var a, b donburi.Entity
	pact := onEnd(func(c *tree.Context) { r.note(c, ":end"); c.Despawn(a); c.Despawn(b) })
	a, b = r.spawn("a", pact).Entity(), r.spawn("b", pact).Entity()
	r.spawn("c", r.ticker(nil))
	r.play("c")
	r.world.Remove(a)
	r.play("a:end b:end c")
	equal(t, "entities", r.world.Len(), 1)
}

// A query of donburi v1.15.4 holds its archetype's lock while it calls back, so
// this test hangs there if Replace runs a query of its own.
func TestReplaceWorksInsideAQuery(t *testing.T) {
	r := newRoom(t, systems.Config{})
	old, patched := tree.MustCompile(tree.Sleep(time.Second)), tree.MustCompile(tree.Sleep(time.Minute))
	components.BTAgent.SetValue(r.world.Entry(r.world.Create(components.BTAgent)), components.BTAgentData{Tree: old})
	for entry := range donburi.NewQuery(filter.Contains(components.BTAgent)).Iter(r.world) {
		r.ok(r.Replace(old, patched))
		if components.BTAgent.Get(entry).Tree != patched {
			t.Error("the component still has the old tree")
		}
	}
}

// Removing an entity again from inside its OnRemove destroys another.
func TestOnErrorMayRemoveTheAgentToBlame(t *testing.T) {
	var r *room
	errs := 0
	r = newRoom(t, systems.Config{OnError: func(err error) {
		if fault := new(tree.AgentError); errors.As(err, &fault) {
			errs++
			r.world.Remove(fault.Entity)
		}
	}})
	a := r.spawn("a", onEnd(func(*tree.Context) { panic("boom") }))
	r.spawn("b", r.ticker(nil))
	r.spawn("c", r.ticker(nil))
	r.play("b c")
	a.Remove()
	r.play("b c")
	equal(t, "entities", r.world.Len(), 2)
	equal(t, "errors", errs, 1)
}

func TestCloseFromOnRemoveRemovesNothingTwice(t *testing.T) {
	r := newRoom(t, systems.Config{})
	boss := r.spawn("boss", onEnd(func(c *tree.Context) { c.Despawn(c.Entry().Entity()) }))
	r.spawnOn("b", nil)
	r.spawnOn("c", nil)
	r.world.OnRemove(func(donburi.World, donburi.Entity) { r.Close() })
	r.play("")
	boss.Remove()
	equal(t, "entities", r.world.Len(), 2)
}

func TestAgentDoesNotRejoinDuringItsRemoval(t *testing.T) {
	died := tree.NewEvent[int]("died")
	for name, touch := range map[string]func(r *room, e donburi.Entity, save []byte){
		"a broadcast": func(r *room, _ donburi.Entity, _ []byte) { died.Send(r.Everyone(), 1) },
		"its handle":  func(r *room, e donburi.Entity, _ []byte) { r.AgentOf(e).Pause() },
		"a restore": func(r *room, e donburi.Entity, save []byte) {
			equal(r.t, "refused", errors.Is(r.AgentOf(e).Restore(save), tree.ErrNoAgent), true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			r.spawn("a", r.ticker(nil))
			knight := r.spawn("knight", r.probe("x", nil))
			owner, gear := knight.Entity(), r.world.CreateMany(2, marked)
			r.play("a knight+x knight.x")
			save, err := r.Save(knight)
			equal(t, "error", err, nil)
			r.world.OnRemove(func(w donburi.World, e donburi.Entity) {
				if e == owner {
					w.Remove(gear[0])
					w.Remove(gear[1])
					touch(r, e, save)
				}
			})
			knight.Remove()
			equal(t, "agents", r.Stats().Agents, 1)
			r.play("knight-x:Aborted a")
		})
	}
}

func TestCloseInsideOnTerminateLosesNoDespawn(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.spawn("a", onEnd(func(c *tree.Context) { c.Despawn(c.Entry().Entity()); r.Close() }))
	r.play("")
	r.Agent(a).Abort()
	r.play("")
	equal(t, "entities", r.world.Len(), 0)
}

func TestLookupAndDespawnTakeAnyEntity(t *testing.T) {
	r := newRoom(t, systems.Config{})
	stale := r.world.Create(nameOf)
	r.world.Remove(stale)
	live := r.world.Entry(r.world.Create(nameOf))
	foreign := donburi.NewWorld().CreateMany(1000, nameOf)[999]
	r.spawn("a", r.ticker(func(c *tree.Context) {
		for _, e := range []donburi.Entity{donburi.Null, stale, foreign, ^donburi.Entity(0)} {
			_, found := c.Lookup(e)
			equal(t, "found "+e.String(), found, false)
			c.Despawn(e)
		}
		entry, _ := c.Lookup(live.Entity())
		equal(t, "entry", entry, live)
	}))
	r.play("a")
	equal(t, "the id's new entity is alive", live.Valid(), true)
}

func TestReusedIDInheritsNothing(t *testing.T) {
	r := newRoom(t, systems.Config{})
	shared := tree.MustCompile(r.probe("x", nil))
	a := r.spawnOn("a", shared)
	stale, handle := a.Entity(), r.Agent(a)
	r.play("a+x a.x")
	a.Remove()
	equal(t, "id", r.spawnOn("b", shared).Id(), stale.Id())
	r.play("a-x:Aborted b+x b.x")
	handle.Abort()
	equal(t, "the old handle's status", handle.Status(), tree.Idle)
	r.play("b.x")
}

func TestHooksGetAValidEntryAfterAStaleLookup(t *testing.T) {
	r := newRoom(t, systems.Config{})
	stale := r.world.Create(nameOf)
	r.world.Remove(stale)
	r.spawn("a", r.ticker(func(c *tree.Context) { equal(t, "valid", c.Entry().Valid(), true) }))
	r.play("a")
	r.world.Entry(stale)
	r.play("a")
}

func TestEntityBecomesAnAgentByAddComponent(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.world.Entry(r.world.Create(nameOf))
	nameOf.SetValue(a, "a")
	r.play("")
	donburi.Add(a, components.BTAgent, &components.BTAgentData{Tree: tree.MustCompile(r.probe("x", succeed))})
	r.play("a+x a.x a-x:Success")
	equal(t, "components", len(a.Archetype().ComponentTypes()), 2)
}
