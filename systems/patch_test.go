package systems_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var idle = tree.Do("Idle", func(*tree.Context) tree.Status { return tree.Running })

// eachMigration moves a room's agents, which are all on one tree, to a patched one: live, and through a save.
func eachMigration(t *testing.T, test func(t *testing.T, migrate func(r *room, old, patched *tree.Tree))) {
	t.Helper()
	t.Run("live", func(t *testing.T) {
		test(t, func(r *room, old, patched *tree.Tree) { r.ok(r.Migrate(old, patched)) })
	})
	t.Run("saved", func(t *testing.T) {
		test(t, func(r *room, _, patched *tree.Tree) {
			file := r.saveAll()
			components.BTAgent.Each(r.world, func(e *donburi.Entry) { components.BTAgent.Get(e).Tree = patched })
			r.ok(r.RestoreAll(bytes.NewReader(file), tree.Migrate()))
		})
	})
}

func TestLossesAreLoggedByDefaultOncePerKind(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	r := newRoom(t, systems.Config{})
	var before, after []tree.Option
	for i := range 8 {
		before, after = append(before, tree.NewVar(fmt.Sprint("purse", i), 0)), append(after, tree.NewVar(fmt.Sprint("purse", i), int8(0)))
	}
	old := tree.MustCompile(idle, before...)
	for i := range 100 {
		agent := r.Agent(r.spawnOn("a", old))
		for _, purse := range before {
			r.ok(purse.(tree.Var[int]).Write(agent, 500+i))
		}
	}
	r.ok(r.Migrate(old, tree.MustCompile(idle, after...)))
	equal(t, "lines", strings.Count(log.String(), "does not fit in int8"), 8)
	r.Close()
	equal(t, "counts after Close", strings.Count(log.String(), "repeats=98"), 8)
}

func TestARefusalNamesEachThingOnce(t *testing.T) {
	r, gold, title := newRoom(t, systems.Config{}), tree.NewVar("gold", 0), tree.NewVar("title", "")
	old := tree.MustCompile(idle, gold, title)
	var last tree.Agent
	for i := range 50 {
		last = r.Agent(r.spawnOn("a", old))
		r.ok(gold.Write(last, 500+i))
	}
	r.ok(title.Write(last, "mayor"))
	file := r.saveAll()
	restoreOnto := func(patched *tree.Tree) error {
		components.BTAgent.Each(r.world, func(e *donburi.Entry) { components.BTAgent.Get(e).Tree = patched })
		return r.RestoreAll(bytes.NewReader(file))
	}
	mentions(t, restoreOnto(tree.MustCompile(idle, tree.NewVar("gold", int8(0)))), `lost: variable "gold": the value is 500, which does not fit in int8; variable "title": it is gone. To`)
	mentions(t, restoreOnto(nil), `variable "gold": there is no tree to go on with`)
}

func TestAnAsyncEndsWithThePatchedFinish(t *testing.T) {
	eachMigration(t, func(t *testing.T, migrate func(*room, *tree.Tree, *tree.Tree)) {
		synctest.Test(t, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			planner := func(version string) *tree.Tree {
				return tree.MustCompile(tree.Sequence(tree.Async("Plan", tree.AsyncHooks[int, int]{
					Work: func(context.Context, int) (int, error) { return 7, nil },
					Finish: func(c *tree.Context, n int, _ error) tree.Status {
						r.note(c, fmt.Sprint(version, n))
						return tree.Success
					},
				}), idle))
			}
			old := planner(":old")
			r.spawnOn("a", old)
			r.Step(frame)
			migrate(r, old, planner(":new"))
			for range 3 {
				synctest.Wait()
				r.Step(frame)
			}
			r.expect("a:new7")
		})
	})
}

func TestNumbersOfPlacesConvertWithTheirKeys(t *testing.T) {
	eachMigration(t, func(t *testing.T, migrate func(*room, *tree.Tree, *tree.Tree)) {
		var losses []string
		r := newRoom(t, systems.Config{OnLoss: func(l tree.Loss) { losses = append(losses, l.String()) }})
		was, is := tree.NewPool[int]("berths "+t.Name(), 1), tree.NewPool[float32]("berths "+t.Name(), 1)
		old := tree.MustCompile(tree.Claim(was, tree.Const(5), idle))
		for range 4 {
			r.spawnOn("a", old)
		}
		r.ok(was.SetPlaces(r.Everyone(), 5, 3))
		r.Step(frame)
		migrate(r, old, tree.MustCompile(tree.Claim(is, tree.Const[float32](5), idle)))
		r.Step(frame)
		equal(t, "places, holders and waiters", fmt.Sprint(is.Places(r.Everyone(), 5), len(is.Holders(r.Everyone(), 5)), len(is.Waiters(r.Everyone(), 5)), losses), "3 3 1 []")
	})
}

func TestAnAgentThatGetsNoPlaceUnderANewClaimIsALoss(t *testing.T) {
	eachMigration(t, func(t *testing.T, migrate func(*room, *tree.Tree, *tree.Tree)) {
		var losers []donburi.Entity
		r := newRoom(t, systems.Config{OnLoss: func(l tree.Loss) { losers = append(losers, l.Entity) }})
		old := tree.MustCompile(idle)
		r.spawnOn("a", old)
		second := r.spawnOn("b", old)
		r.Step(frame)
		migrate(r, old, tree.MustCompile(tree.Claim(tree.NewPool[int]("one seat", 1), tree.Const(0), idle)))
		equal(t, "losers", fmt.Sprint(losers), fmt.Sprint([]donburi.Entity{second.Entity()}))
	})
}

func TestAnEntityThatWasDeadStaysDead(t *testing.T) {
	type memo struct{ seen map[string][]donburi.Entity }
	target := tree.NewVar("target", memo{})
	hunter := tree.MustCompile(idle, target)
	read := func(a tree.Agent) donburi.Entity { m, _ := target.Read(a); return m.seen["prey"][0] }
	r := newRoom(t, systems.Config{})
	agent, prey := r.Agent(r.spawnOn("a", hunter)), r.spawnOn("b", nil).Entity()
	r.ok(target.Write(agent, memo{map[string][]donburi.Entity{"prey": {prey}}}))
	r.world.Remove(prey)
	file := r.saveAll()
	r.ok(r.RestoreAll(bytes.NewReader(file)))
	equal(t, "the target in its own world", read(agent), prey)

	for _, mapping := range []func(donburi.Entity) donburi.Entity{nil, func(e donburi.Entity) donburi.Entity { return e }} {
		loaded := newRoom(t, systems.Config{})
		agent := loaded.Agent(loaded.spawnOn("a", hunter))
		loaded.ok(loaded.RestoreAll(bytes.NewReader(file), tree.MapEntities(mapping)))
		equal(t, "saving again gives the same bytes", bytes.Equal(loaded.saveAll(), file), true)
		equal(t, "a newcomer has the prey's number", loaded.spawnOn("c", nil).Entity(), prey)
		equal(t, "the target is alive", loaded.world.Valid(read(agent)), false)
	}
}

func TestADeferredFunctionRunsOnceAcrossASave(t *testing.T) {
	r, loot := newRoom(t, systems.Config{}), 0
	entry := r.spawn("a", idle.OnHalted(func(c *tree.Context) { c.Defer(func(donburi.World) { loot++ }) }))
	r.Step(frame)
	entry.Remove()
	file := r.saveAll()
	for range 2 {
		r.ok(r.RestoreAll(bytes.NewReader(file)))
		r.Step(frame)
	}
	equal(t, "loot", loot, 1)
}

func TestAGraftThatNoRecentSaveHoldsIsLetGo(t *testing.T) {
	r := newRoom(t, systems.Config{})
	agent := r.Agent(r.spawn("a", tree.Graft("order")))
	kept, dropped := tree.MustCompile(idle, tree.Name("kept")), tree.MustCompile(idle, tree.Name("dropped"))
	var first []byte
	for _, order := range []*tree.Tree{kept, dropped, tree.MustCompile(idle)} {
		r.ok(agent.Graft("order", order))
		r.Step(frame)
		if file := r.saveAll(); first == nil {
			first = file
		}
	}
	gone := weak.Make(dropped)
	for range 4096 {
		r.Step(frame)
		r.saveAll()
	}
	runtime.GC()
	runtime.GC()
	equal(t, "the dropped graft is collected", gone.Value() == nil, true)
	r.ok(r.RestoreAll(bytes.NewReader(first))) // since the game still has its graft
	runtime.KeepAlive(kept)
}

// allocated returns how many bytes a function allocates, which grows as its work does and is less noisy than time.
func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestPatchedGraftsWithoutNamesAreFoundInProportion(t *testing.T) {
	host := tree.MustCompile(tree.Graft("use"))
	use := func(i int, limit time.Duration) *tree.Tree {
		return tree.MustCompile(tree.Timeout(limit, tree.Sequence(tree.Do(fmt.Sprint("Use", i), succeed), idle)))
	}
	cost := func(n int) uint64 {
		r, loaded := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
		var patched []*tree.Tree
		for i := range n {
			r.ok(r.Agent(r.spawnOn("a", host)).Graft("use", use(i, time.Minute)))
			loaded.spawnOn("a", host)
			patched = append(patched, use(i, time.Hour))
		}
		r.Step(frame)
		file := r.saveAll()
		return allocated(func() { loaded.ok(loaded.RestoreAll(bytes.NewReader(file), tree.WithGrafts(patched...))) })
	}
	if few, many := cost(30), cost(300); many > 20*few {
		t.Errorf("30 grafts allocate %d bytes, and 300 allocate %d", few, many)
	}
}

// BenchmarkMigrateEachTree gives each agent a tree of its own, and migrates those one by one.
func BenchmarkMigrateEachTree(b *testing.B) {
	seats := tree.NewPool[int]("seats for each", 1)
	for _, n := range []int{300, 3000, 30_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			world := donburi.NewWorld()
			bt, err := systems.NewBehaviorSystem(world, systems.Config{})
			compile := func() *tree.Tree { return tree.MustCompile(tree.Claim(seats, tree.Const(0), idle)) }
			trees, took := make([]*tree.Tree, n), time.Duration(0)
			for i := range trees {
				trees[i] = compile()
				components.BTAgent.Get(world.Entry(world.Create(components.BTAgent))).Tree = trees[i]
			}
			for err == nil && b.Loop() {
				bt.Step(frame)
				for i, old := range trees {
					trees[i] = compile()
					began := time.Now()
					err = errors.Join(err, bt.Migrate(old, trees[i]))
					took += time.Since(began)
				}
			}
			if err != nil {
				b.Fatal(err)
			}
			bt.Close()
			b.ReportMetric(float64(took)/float64(b.N*n), "ns/tree")
		})
	}
}
