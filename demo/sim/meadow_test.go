package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
)

const second = 60 // frames

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func meadow(t testing.TB, seed uint64, animals int) *Meadow {
	t.Helper()
	m, err := New(seed, animals)
	check(t, err)
	t.Cleanup(m.Close)
	return m
}

func run(t testing.TB, m *Meadow, frames int) {
	t.Helper()
	for range frames {
		check(t, m.Step())
	}
}

// place puts a hungry adult in the meadow.
func place(t *testing.T, m *Meadow, species Species, x float64) (donburi.Entity, *Body) {
	t.Helper()
	entity := m.spawn(Body{Species: species, Position: Vec{X: x, Y: 500}, Heading: Vec{X: 1}, Born: -childhood})
	check(t, hunger.Write(m.BT.AgentOf(entity), 2))
	m.fillGrid()
	return entity, m.Body(entity)
}

func TestTenMinutes(t *testing.T) {
	for seed, animals := range []int{flockSize, 200} {
		m := meadow(t, uint64(seed), animals)
		var seen [len(activityNames)]int
		for range 600 {
			run(t, m, second)
			census := m.Census()
			if m.Len() < animals*9/10 || m.Len() > animals || census.Wolves != animals/flockSize {
				t.Fatalf("of %d animals there are %+v at %v", animals, census, m.BT.Now())
			}
			for a, n := range census.Doing {
				seen[a] += n
			}
		}
		for a, n := range seen {
			if n == 0 {
				t.Errorf("none of %d animals was ever %v", animals, Activity(a))
			}
		}
		if m.state.Tags == animals {
			t.Errorf("%d animals had no lamb", animals)
		}
		room := systems.HeapFor(m.trees[Sheep], animals) + systems.HeapFor(m.trees[Wolf], animals/flockSize)
		if peak := m.BT.Stats().Heap.PeakBytes; peak > room {
			t.Errorf("%d animals took %d bytes of heap, more than their %d", animals, peak, room)
		}
	}
}

func TestAlarmRipplesAndDiesOut(t *testing.T) {
	m := meadow(t, 1, 0)
	var row []*Body
	for i := range 8 {
		_, b := place(t, m, Sheep, 500+55*float64(i))
		row = append(row, b)
	}
	m.Cursor = row[0].Position // right on top: no direction is away
	run(t, m, 1)
	m.Cursor = Nowhere

	startled := make([]int, len(row))
	for frame := 1; frame < 4*second; frame++ {
		run(t, m, 1)
		for i, b := range row {
			if b.Activity == Startled && startled[i] == 0 {
				startled[i] = frame
			}
		}
	}
	// The fifth is the last that is near enough to the danger to bleat.
	for i, frame := range startled {
		if (frame > 0) != (i <= 5) || i > 0 && i <= 5 && frame <= startled[i-1] {
			t.Fatalf("the sheep in a row were startled in frames %v", startled)
		}
	}
	if doing := m.Census().Doing; doing[Startled]+doing[Fleeing] > 0 {
		t.Errorf("the flock has not calmed down: %v", doing)
	}
}

func TestWolfStalksPouncesAndEats(t *testing.T) {
	m := meadow(t, 1, 0)
	sheep, _ := place(t, m, Sheep, 0) // with its back to the hedge
	_, wolf := place(t, m, Wolf, 200)
	var did []Activity
	for range 5 * second {
		run(t, m, 1)
		if len(did) == 0 || did[len(did)-1] != wolf.Activity {
			did = append(did, wolf.Activity)
		}
	}
	if !slices.Equal(did, []Activity{Stalking, Pouncing, Eating}) || m.Body(sheep) != nil {
		t.Errorf("the wolf was %v, and the sheep is %+v", did, m.Body(sheep))
	}
}

func TestAnimalsStayInTheMeadow(t *testing.T) {
	m := meadow(t, 1, 0)
	_, b := place(t, m, Sheep, 20)
	for range 3 * second {
		m.Cursor = b.Position.Add(Vec{X: 10})
		run(t, m, 1)
	}
	if b.Position.X != 0 {
		t.Errorf("a sheep that was driven west is at %v", b.Position)
	}
}

func TestGridFindsWhatASearchOfAllFinds(t *testing.T) {
	m, r := meadow(t, 1, 1000), rand.New(rand.NewPCG(1, 2))
	for range 300 {
		p, radius, want := scatter(r, m.Size().DivScalar(2), m.Size().X), 400*r.Float64(), 0
		for _, b := range m.Animals() {
			if b.Species == Sheep && distance(b.Position, p) <= radius {
				want++
			}
		}
		got := 0
		for range m.grid.near(p, radius) {
			got++
		}
		if got != want {
			t.Fatalf("%d sheep within %v of %v, want %d", got, radius, p, want)
		}
	}
}

func TestCrowdStaysWithinItsLimits(t *testing.T) {
	m := meadow(t, 1, MaxAgents)
	check(t, m.Add(1))
	if m.Len() != MaxAgents {
		t.Errorf("%d agents, want %d", m.Len(), MaxAgents)
	}
	run(t, m, second/3)
	before := m.Len()
	if m.Remove(1000); m.Len() != before-1000 {
		t.Errorf("%d agents after removing 1000 of %d", m.Len(), before)
	}
	m.Remove(MaxAgents)
	if blocks := m.BT.Stats().Heap.Blocks; m.Len() != 0 || blocks != 0 {
		t.Errorf("%d agents and %d heap blocks are left after removing all", m.Len(), blocks)
	}
}

func TestHeldFramesChangeNothing(t *testing.T) {
	steady, held := meadow(t, 1, 100), meadow(t, 1, 100)
	steady.Cursor, held.Cursor = steady.pasture(0), held.pasture(0)
	run(t, steady, 200)

	calls := 0
	held.BT.Attach(systems.Extension{BeforeFrame: func() bool { calls++; return calls%10 == 0 }})
	run(t, held, 2000)
	if steady.Checksum() != held.Checksum() {
		t.Error("pausing and stepping changed the run")
	}
}

func TestOnlyBirthsAndDeathsAllocate(t *testing.T) {
	m := meadow(t, 1, flockSize-1) // no wolf
	m.Cursor = m.pasture(0)
	run(t, m, 5*second)
	if n := testing.AllocsPerRun(100, func() { run(t, m, 1) }); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

// BenchmarkMeadow times one frame of the whole simulation.
func BenchmarkMeadow(b *testing.B) {
	for _, animals := range []int{1000, 10_000, MaxAgents} {
		b.Run(fmt.Sprint(animals), func(b *testing.B) {
			m := meadow(b, 1, animals)
			run(b, m, 10*second) // until the animals are out of step
			b.ReportAllocs()
			for b.Loop() {
				if err := m.Step(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
