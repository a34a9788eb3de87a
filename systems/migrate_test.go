package systems_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// wrapped is a patch that changes nothing that runs.
func wrapped(root tree.Node, options ...tree.Option) *tree.Tree {
	return tree.MustCompile(tree.Sequence(tree.AlwaysSuccess(), root), options...)
}

func TestMigrateIsReplaceForAllWhoUseTheOldTreeLater(t *testing.T) {
	r := newRoom(t, systems.Config{})
	old, patched := tree.MustCompile(r.probe("x", nil)), wrapped(r.probe("x", nil))
	a := r.spawnOn("a", old)
	r.play("a+x a.x")
	unseen := r.spawnOn("b", old)
	r.ok(r.Migrate(old, patched))
	equal(t, "trees", [...]*tree.Tree{components.BTAgent.Get(a).Tree, components.BTAgent.Get(unseen).Tree, r.Current(old)}, [...]*tree.Tree{patched, patched, patched})
	r.spawnOn("c", old)
	r.play("a.x b+x b.x c+x c.x")
	r.ok(r.Migrate(patched, old))
	r.play("a.x b.x c.x")
	mentions(t, r.Migrate(old, nil), "two compiled trees")
	mentions(t, r.Migrate(new(tree.Tree), old), "two compiled trees")
}

func TestMigrateInAHookWaitsForTheEndOfTheFrame(t *testing.T) {
	for _, workers := range []int{0, 2} {
		r := newRoom(t, systems.Config{Workers: workers})
		old, patched := tree.MustCompile(r.probe("x", nil)), tree.MustCompile(r.probe("y", nil))
		r.spawn("admin", tree.RunOnce(true, act(func(c *tree.Context) {
			c.Defer(func(donburi.World) { r.ok(r.Migrate(old, patched)) })
		})))
		r.spawnOn("a", old)
		r.play("a+x a.x a-x:Aborted")
		r.play("a+y a.y")
	}
}

func TestAFinishedOnceStaysFinishedAndAPausedAgentKeepsItsTime(t *testing.T) {
	r := newRoom(t, systems.Config{})
	root := tree.Sequence(tree.Sleep(2*frame), r.ticker(nil))
	old := tree.MustCompile(root)
	done, paused := r.spawnOn("done", old), r.spawnOn("paused", old)
	components.BTAgent.Get(done).Once = true
	r.play("")
	r.Agent(paused).Pause()
	r.play("")
	r.play("done")
	r.ok(r.Migrate(old, tree.MustCompile(tree.Timeout(3*frame, root))))
	for range 5 {
		r.play("")
	}
	equal(t, "status", r.Agent(done).Status(), tree.Success)
	r.Agent(paused).Resume()
	r.play("")
	r.play("paused")
}

func TestWhatAnOnTerminateDoesInAMigrationIsKept(t *testing.T) {
	r := newRoom(t, systems.Config{})
	var a, b, c *donburi.Entry
	old := tree.MustCompile(together(r.probe("x", nil), onEnd(func(ctx *tree.Context) {
		ammo.Set(ctx, 7)
		if ctx.Entry() == a {
			ping.Send(ctx.Self(), 1)
			r.Agent(b).Abort()
			c.Remove()
		}
	})), ammo, ping)
	a, b, c = r.spawnOn("a", old), r.spawnOn("b", old), r.spawnOn("c", old)
	r.play("a+x a.x b+x b.x c+x c.x")
	r.ok(r.Migrate(old, tree.MustCompile(together(r.probe("x", nil), r.listener()), ammo, ping)))
	r.expect("b-x:Aborted c-x:Aborted")
	r.play("a.x a<1 b+x b.x")
	got, err := ammo.Read(r.Agent(a))
	r.ok(err)
	equal(t, "ammo", got, 7)
}

// crowded returns a room whose heap is nearly full of agents that hold a small block.
func crowded(t *testing.T) (r *room, old *tree.Tree) {
	t.Helper()
	r = newRoom(t, systems.Config{HeapBytes: 64 << 10})
	old = tree.MustCompile(holder(func(c *tree.Context, _ *struct{ n int }, _ tree.Status) { r.note(c, "-") }))
	r.spawnOn("other", tree.MustCompile(tree.Sequence(bump(morale), r.probe("x", nil))))
	for range 1400 {
		r.spawnOn("", old)
	}
	r.play("other+x other.x")
	return r, old
}

func TestAMigrationThatDoesNotFitChangesNothing(t *testing.T) {
	for _, child := range []tree.Node{holder[struct{ n int }](nil), holder[string](nil)} { // one goes on, and one would be aborted
		r, old := crowded(t)
		before, stats := r.saveAll(), r.Stats()
		patched := tree.Timeout(time.Hour, tree.Timeout(time.Hour, child))
		err := r.Migrate(old, tree.MustCompile(patched))
		equal(t, fmt.Sprint(err, " is ErrHeapFull"), errors.Is(err, alloc.ErrHeapFull), true)
		equal(t, "the same save", bytes.Equal(r.saveAll(), before), true)
		equal(t, "stats", r.Stats(), stats)
		equal(t, "current", r.Current(old), old)
		r.play("other.x")
	}
}

func TestAMigrationNeedsNoRoomForBothTreesAtOnce(t *testing.T) {
	r, old := crowded(t)
	before, err := morale.Read(r.Group(0))
	r.ok(err)
	r.ok(r.Migrate(old, tree.MustCompile(holder[struct{ n, more int }](nil))))
	r.play("other.x")
	got, err := morale.Read(r.Group(0))
	r.ok(err)
	equal(t, "morale and blocks", [...]int{got, r.Stats().Heap.Blocks}, [...]int{before, 1402})
}

func TestAsyncWorkGoesOnThroughALiveMigration(t *testing.T) {
	r, release, starts := newRoom(t, systems.Config{}), make(chan struct{}), 0
	search := func() tree.Node {
		return tree.Async("Search", tree.AsyncHooks[int, int]{
			Prepare: func(*tree.Context) int { starts++; return 0 },
			Work:    func(ctx context.Context, _ int) (int, error) { <-release; return 0, ctx.Err() },
		})
	}
	old := tree.MustCompile(search())
	a := r.spawnOn("a", old)
	r.Step(frame)
	r.ok(r.Migrate(old, wrapped(search())))
	close(release)
	for r.Agent(a).Status() == tree.Running {
		r.Step(frame)
	}
	equal(t, "status", r.Agent(a).Status(), tree.Success)
	equal(t, "starts", starts, 1)
}

func TestGraftsMigrate(t *testing.T) {
	for _, name := range []string{"", "errand"} {
		var losses []string
		r := newRoom(t, systems.Config{OnLoss: func(l tree.Loss) { losses = append(losses, l.String()) }})
		host, errand := tree.MustCompile(tree.Graft("use")), tree.MustCompile(r.probe("x", nil), tree.Name(name))
		r.ok(r.Agent(r.spawnOn("a", host)).Graft("use", errand))
		r.play("a+x a.x")
		save := r.saveAll()
		patchedHost, patchedErrand := wrapped(tree.Graft("use")), wrapped(r.probe("x", nil), tree.Name(name))
		r.ok(r.Migrate(host, patchedHost))
		r.ok(r.Migrate(errand, patchedErrand))
		r.play("a.x")
		r.ok(r.RestoreAll(bytes.NewReader(save), tree.Migrate()))
		r.play("a.x")
		equal(t, "losses", len(losses), 0)

		other := newRoom(t, systems.Config{OnLoss: func(l tree.Loss) { losses = append(losses, l.Kind.String()+" "+l.Name) }})
		other.spawnOn("a", patchedHost)
		other.ok(other.RestoreAll(bytes.NewReader(save), tree.Migrate(), tree.WithGrafts(wrapped(waiting), patchedErrand)))
		other.Step(frame)
		r.expect("a.x")
		equal(t, "losses", len(losses), 0)
		other.ok(other.RestoreAll(bytes.NewReader(save), tree.Migrate(), tree.WithGrafts(tree.MustCompile(tree.Sleep(0)))))
		equal(t, "losses without the graft", fmt.Sprint(losses), "[run x run Graft graft "+name+"]")
	}
}

func TestTheGameIsToldWhatASavedNodeHeld(t *testing.T) {
	type hiding struct{ cover donburi.Entity }
	var released []string
	r := newRoom(t, systems.Config{OnLoss: func(loss tree.Loss) {
		held, err := tree.ReadOld[hiding](loss.Value)
		released = append(released, fmt.Sprint(loss.Entity.Id(), " ", loss.Name, " ", loss.ID, " ", held.cover.Id(), " ", err))
	}})
	cover, newCover := r.world.Create(marked), r.world.Create(marked)
	a := r.spawn("a", tree.Action("Hide", tree.Hooks[hiding]{Update: func(_ *tree.Context, h *hiding) tree.Status {
		h.cover = cover
		return tree.Running
	}}).WithID("hide"))
	r.Step(frame)
	save, err := r.Save(a)
	r.ok(err)
	b := r.spawn("b", waiting)
	r.ok(r.Restore(b, save, tree.Migrate(), tree.MapEntities(func(donburi.Entity) donburi.Entity { return newCover })))
	equal(t, "released", fmt.Sprint(released), fmt.Sprint("[", b.Entity().Id(), " Hide hide ", newCover.Id(), " <nil>]"))
}
