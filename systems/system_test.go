package systems_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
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

func TestBadConfigNamesItsFields(t *testing.T) {
	world := donburi.NewWorld()
	for _, bytes := range []int{-1, 1, 100} {
		_, err := systems.NewBehaviorSystem(world, systems.Config{HeapBytes: bytes, FixedStep: -1})
		mentions(t, err, "Config.HeapBytes", "Config.FixedStep")
	}
	equal(t, "the world's system", systems.From(world), nil)
	_, err := systems.NewBehaviorSystem(nil, systems.Config{})
	mentions(t, err, "world is nil")
}

func TestAWorldHasOneSystemAtATime(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.spawn("a", r.probe("x", nil))
	equal(t, "From", systems.From(r.world), r.BehaviorSystem)
	equal(t, "From(nil)", systems.From(nil), nil)
	_, err := systems.NewBehaviorSystem(r.world, systems.Config{})
	mentions(t, err, "already")

	r.Close()
	equal(t, "From after Close", systems.From(r.world), nil)
	next := mustSystem(t, r.world)
	r.Close()
	equal(t, "From after the old one's second Close", systems.From(r.world), next)
	r.play("")
	next.Step(frame)
	a.Remove()
	r.expect("a+x a.x a-x:Aborted")
}

// mustSystem returns a system that, unlike a room's, the test does not hold on to.
func mustSystem(t *testing.T, world donburi.World) *systems.BehaviorSystem {
	t.Helper()
	s, err := systems.NewBehaviorSystem(world, systems.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func populate(world donburi.World, agents int, t *tree.Tree) {
	for _, e := range world.CreateMany(agents, components.BTAgent) {
		components.BTAgent.Get(world.Entry(e)).Tree = t
	}
}

func TestOnlyTheWorldKeepsItsSystemAlive(t *testing.T) {
	world, shared := donburi.NewWorld(), tree.MustCompile(holder[string](nil))
	populate(world, 1, shared)
	closed := weak.Make(mustSystem(t, world))
	systems.From(world).Close()
	open := weak.Make(mustSystem(t, world))
	runtime.GC()
	equal(t, "the closed system", closed.Value(), nil)
	systems.From(world).Step(frame)

	storage := weak.Make(world.StorageAccessor().Components) // the last use of world
	runtime.GC()
	equal(t, "the open system", open.Value(), nil)
	equal(t, "the world's storage", storage.Value(), nil)
	runtime.KeepAlive(shared)
}

func TestContextReachesItsRoom(t *testing.T) {
	r := newRoom(t, systems.Config{Env: "cave"})
	game := r.game()
	want := game
	r.spawn("a", r.ticker(func(c *tree.Context) {
		equal(t, "world", c.World(), r.World())
		equal(t, "ECS", c.ECS(), want)
		equal(t, "Env", tree.Env[string](c), "cave")
	}))
	game.Update()
	want = nil
	r.play("a a")
}

func TestEnvOfAnotherTypeIsAnError(t *testing.T) {
	r := newRoom(t, systems.Config{Env: "cave"})
	r.spawn("a", act(func(c *tree.Context) { tree.Env[int](c); r.note(c, "") }))
	r.play("")
	_ = r.takeError("Config.Env", "int", "string")
}

func TestAbortAndStatusIgnoreStrangers(t *testing.T) {
	r, other := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
	r.spawn("a", r.probe("x", nil))
	r.play("a+x a.x")
	for _, entry := range []*donburi.Entry{nil, other.spawnOn("twin", nil), r.world.Entry(r.world.Create(nameOf))} {
		r.Agent(entry).Abort()
		equal(t, "status", r.Agent(entry).Status(), tree.Idle)
	}
	r.play("a.x")
}

func TestDefaultLogCountsRepeatsAndHidesNoOtherError(t *testing.T) {
	var out bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&out) // where slog's default logger writes
	count := func(text string) int { return strings.Count(out.String(), text) }
	synctest.Test(t, func(t *testing.T) {
		world := donburi.NewWorld()
		populate(world, 40, tree.MustCompile(act(func(c *tree.Context) { c.Fail(fmt.Errorf("boom at %d", c.Now())) })))
		s := mustSystem(t, world)
		for range 60 {
			s.Step(frame)
			time.Sleep(time.Second)
		}
		equal(t, "lines in a minute", count("boom"), 4) // after 0, 5, 15 and 35 seconds
		equal(t, "counts of the first repeats", count("repeats=199"), 1)

		for letter := 'a'; letter < 'i'; letter++ {
			s.Report(errors.New("rare " + string(letter)))
		}
		equal(t, "lines in one second", count("rare"), 5)
		s.Close()
		equal(t, "counts of the last repeats", count("repeats=998 dropped=3"), 1)
	})
}
