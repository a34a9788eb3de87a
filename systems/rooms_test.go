package systems_test

import (
	"sync"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// This is chiefly a test for the race detector.
func TestRoomsOnGoroutinesShareATree(t *testing.T) {
	var shared *tree.Tree
	mix := func(c *tree.Context) { sum := tree.Env[*uint64](c); *sum = *sum*31 + c.Rand().Uint64() }
	rarely := tree.Condition("Rarely", func(c *tree.Context) bool { return c.Rand().IntN(20) == 0 })
	shared = tree.MustCompile(tree.ReactiveFallback(
		tree.Sequence(rarely, act(func(c *tree.Context) {
			populate(c.World(), 1, shared)
			c.Despawn(c.Entry().Entity())
		})),
		tree.Sequence(rarely, act(func(c *tree.Context) { systems.From(c.World()).Agent(c.Entry()).Abort() })),
		together(
			tree.Repeat(3, tree.Sequence(act(mix), tree.Sleep(frame))),
			tree.Timeout(5*frame, holder(func(c *tree.Context, _ *[]int, _ tree.Status) { mix(c) })),
		),
	))
	play := func(world donburi.World, seed int) (sum uint64) {
		s, err := systems.NewBehaviorSystem(world, systems.Config{
			HeapBytes: systems.HeapFor(shared, 30),
			Seed:      uint64(seed),
			Env:       &sum,
			OnError:   func(err error) { t.Error(err) },
		})
		if err != nil {
			t.Error(err)
			return 0
		}
		defer s.Close()
		populate(world, 30, shared)
		for range 100 {
			s.Step(frame)
		}
		return sum
	}

	var sums [16]uint64
	var rooms sync.WaitGroup
	for seed := range sums {
		world := donburi.NewWorld() // not safe to call concurrently
		rooms.Go(func() { sums[seed] = play(world, seed) })
	}
	rooms.Wait()
	for seed, sum := range sums {
		equal(t, "the room did something", sum != 0, true)
		equal(t, "the same room, alone", play(donburi.NewWorld(), seed), sum)
	}
}
