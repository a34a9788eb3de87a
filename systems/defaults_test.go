package systems_test

import (
	"fmt"
	"iter"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestNoTwoAgentsShareASlice(t *testing.T) {
	rounds, given := tree.NewVar[[]int]("rounds", nil), tree.NewEvent[[]int]("given")
	depot := tree.NewWorldVar("depot", []int{6})
	keep := act(func(c *tree.Context) {
		for payload := range given.Received(c) {
			rounds.Set(c, payload)
		}
	}).Uses(given)
	shoot := act(func(c *tree.Context) { rounds.Get(c)[0]-- }).Uses(rounds)
	for name, root := range map[string]tree.Node{
		"a write":            shoot,
		"a constant":         tree.Sequence(tree.SetBlackboard(rounds, tree.Const([]int{6})), shoot),
		"a shared variable":  tree.Sequence(tree.SetBlackboard(rounds, depot), shoot),
		"an element":         tree.ForEach(tree.Const([][]int{{6}}), rounds, shoot),
		"a payload by Into":  shoot.Uses(given.Into(rounds)),
		"a payload by a Set": tree.Sequence(keep, shoot),
	} {
		for _, workers := range []int{0, 2} {
			r, soldier, six := newRoom(t, systems.Config{Workers: workers}), tree.MustCompile(root), []int{6}
			agents := []tree.Agent{r.Agent(r.spawnOn("a", soldier)), r.Agent(r.spawnOn("b", soldier)), r.Agent(r.spawnOn("c", soldier))}
			r.ok(rounds.Write(r.Everyone(), six))
			given.Send(r.Everyone(), six)
			r.Step(frame)
			for _, a := range agents {
				got, _ := rounds.Read(a)
				equal(t, "rounds after "+name, got[0], 5)
			}
			equal(t, "the game's slice after "+name, six[0], 6)
		}
	}
}

func TestASenderMayReuseItsSlice(t *testing.T) {
	heard := tree.NewEvent[[]int]("heard")
	for _, workers := range []int{0, 1} {
		r := newRoom(t, systems.Config{Workers: workers})
		r.spawn("a", act(func(c *tree.Context) {
			for payload := range heard.Received(c) {
				r.note(c, fmt.Sprint(payload))
			}
			buffer := []int{1}
			heard.Send(c.Self(), buffer)
			buffer[0] = 2
		}).Uses(heard))
		r.play("")
		r.play("a[1]")
	}
}

func TestResumeMovesTimesInSlicesAndMaps(t *testing.T) {
	type buffs struct {
		List []tree.Time
		Map  map[string]tree.Time
	}
	until, end := tree.NewVar("until", buffs{}), tree.Time(time.Second)
	schedule := []tree.Time{end} // the game's own
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", tree.Sequence(act(func(c *tree.Context) {
		until.Set(c, buffs{schedule, map[string]tree.Time{"haste": end}})
	}), waiting).Uses(until)))
	r.Step(frame)
	a.Pause()
	r.Step(5 * time.Second)
	a.Resume()
	got, _ := until.Read(a)
	equal(t, "times", fmt.Sprint(got, schedule), "{[6s] map[haste:6s]} [1s]")
}

func TestRemovingAnEntityThatIsBeingRemovedSparesTheOthers(t *testing.T) {
	for name, remove := range map[string]func(c *tree.Context, partner donburi.Entity){
		"its own entry":     func(c *tree.Context, _ donburi.Entity) { c.Entry().Remove() },
		"by way of another": func(c *tree.Context, partner donburi.Entity) { c.World().Remove(partner) },
	} {
		r := newRoom(t, systems.Config{})
		var a, b donburi.Entity
		a = r.spawn("a", together(onEnd(func(c *tree.Context) { remove(c, b) }), r.probe("x", nil))).Entity()
		b = r.spawn("b", onEnd(func(c *tree.Context) { c.World().Remove(a) })).Entity()
		r.spawn("c", r.ticker(nil))
		r.spawn("d", r.ticker(nil))
		r.play("a+x a.x c d")
		r.world.Remove(a)
		r.play("a-x:Aborted c d")
		_ = r.takeError("is being removed already", "c.Despawn")
		equal(t, name+": a is alive", r.world.Valid(a), false)
		equal(t, name+": entities", r.world.Len(), r.Stats().Agents)
	}
}

func TestCloseInsideARemovalSparesTheOthers(t *testing.T) {
	world := donburi.NewWorld()
	world.OnRemove(func(world donburi.World, _ donburi.Entity) {
		if s := systems.From(world); s != nil {
			s.Close()
		}
	})
	s := mustSystem(t, world)
	populate(world, 1, tree.MustCompile(onEnd(func(c *tree.Context) { c.Despawn(c.Entry().Entity()) })))
	populate(world, 2, tree.MustCompile(waiting))
	s.Step(frame)
	world.Remove(s.Probe().Agents()[0])
	equal(t, "entities", world.Len(), 2)
}

func TestAWorkersHookNeedsHandlesFromItsContext(t *testing.T) {
	for _, workers := range []int{1, 3} {
		r := newRoom(t, systems.Config{Workers: workers})
		var kept tree.Agent
		r.spawn("a", act(func(c *tree.Context) {
			if kept.Entity() == donburi.Null {
				kept = c.Self()
			}
			ping.Send(kept, 1)
		}))
		r.play("")
		r.play("")
		_ = r.takeError("handles from its Context")
		kept = r.AgentOf(kept.Entity())
		r.play("")
		_ = r.takeError("handles from its Context")
	}
}

func TestAWorkersHookMayRunOnAnotherGoroutine(t *testing.T) {
	r := newRoom(t, systems.Config{Workers: 4})
	total := tree.NewWorldVar("total", 0)
	populate(r.world, 2000, tree.MustCompile(act(func(c *tree.Context) {
		next, stop := iter.Pull(func(func(int) bool) {
			total.Update(c, func(n int) int { return n + 1 })
			ping.Send(c.Self(), 1)
		})
		next()
		stop()
	}).Uses(total, ping)))
	r.Step(frame)
	r.Step(frame)
	holds(r, total, r.Everyone(), 4000)
}
