package systems_test

import (
	"errors"
	"math"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func (r *room) spawnMany(n int, t *tree.Tree) {
	for i := range n {
		r.spawnOn(strconv.Itoa(i), t)
	}
}

func TestFullHeapAbortsAndTriesAgain(t *testing.T) {
	r := newRoom(t, systems.Config{HeapBytes: 24 << 10})
	hog := tree.MustCompile(tree.Fallback(holder[[16 << 10]byte](nil), r.ticker(nil)))
	a, b := r.spawnOn("a", hog), r.spawnOn("b", hog)
	r.spawn("c", r.ticker(nil))
	for range 2 {
		r.play("c") // b's Fallback is not steered to its second child
		err := r.takeError("needs a block of", "set Config.HeapBytes to")
		equal(t, "is ErrHeapFull", errors.Is(err, alloc.ErrHeapFull), true)
		equal(t, "a", r.Agent(a).Status(), tree.Running)
		equal(t, "b", r.Agent(b).Status(), tree.Aborted)
	}
	a.Remove()
	r.play("c")
	equal(t, "b, with room", r.Agent(b).Status(), tree.Running)
	equal(t, "heap size", r.Stats().Heap.TotalBytes, 24<<10)
}

func TestAdviceOnAFullHeapIsEnough(t *testing.T) {
	small, large := tree.MustCompile(holder[string](nil)), tree.MustCompile(tree.Timeout(time.Hour, holder[[300]byte](nil)))
	fill := func(bytes int) *room {
		r := newRoom(t, systems.Config{HeapBytes: bytes})
		r.spawnMany(300, small)
		r.spawnMany(100, large)
		r.Step(frame)
		return r
	}
	r := fill(alloc.MinBytes)
	want := systems.HeapFor(small, 300) + systems.HeapFor(large, 100)
	advice := regexp.MustCompile(`HeapBytes to (\d+)`).FindString(errors.Join(r.errs...).Error())
	equal(t, "advice", advice, "HeapBytes to "+strconv.Itoa(want))
	r.errs = nil
	equal(t, "blocks", fill(want).Stats().Heap.Blocks, 500)
}

func TestHeapForASmallRoomIsSmallAndValid(t *testing.T) {
	sleeper := tree.MustCompile(tree.Sleep(time.Second))
	for _, bytes := range []int{systems.HeapFor(nil, 5), systems.HeapFor(sleeper, -1), systems.HeapFor(sleeper, 8)} {
		equal(t, "at most 16 KiB", bytes <= 16<<10, true)
		newRoom(t, systems.Config{HeapBytes: bytes})
	}
}

func TestStatsFollowTheAgents(t *testing.T) {
	r := newRoom(t, systems.Config{})
	r.spawnMany(3, tree.MustCompile(tree.Sequence(tree.Sleep(frame), tree.Do("Idle", func(*tree.Context) tree.Status { return tree.Running }))))
	r.spawnOn("treeless", nil)
	r.Step(frame)
	busy := r.Stats()
	defaultBytes := 1 << 30
	if math.MaxInt == math.MaxInt32 || runtime.GOARCH == "wasm" {
		defaultBytes = 256 << 20
	}
	equal(t, "default size", busy.Heap.TotalBytes, defaultBytes)
	equal(t, "agents", busy.Agents, 4)
	equal(t, "blocks", busy.Heap.Blocks, 3)
	equal(t, "bytes are in use", busy.Heap.UsedBytes > 0, true)
	r.Step(frame)
	idle := r.Stats().Heap
	equal(t, "blocks with nothing to remember", idle.Blocks, 0)
	equal(t, "bytes with nothing to remember", idle.UsedBytes, 0)
	equal(t, "peak", idle.PeakBytes, busy.Heap.UsedBytes)
}

func TestRuntimeDataKeepsItsPointersUntilItEnds(t *testing.T) {
	type route struct {
		name  string
		steps *[64]int
	}
	var steps []weak.Pointer[[64]int]
	r := newRoom(t, systems.Config{})
	r.spawnMany(200, tree.MustCompile(tree.Timeout(2*frame, tree.Action("Follow", tree.Hooks[route]{
		OnInitialize: func(c *tree.Context, s *route) {
			equal(t, "new data", *s, route{})
			*s = route{strings.Repeat(nameOf.GetValue(c.Entry()), 20), new([64]int)}
			steps = append(steps, weak.Make(s.steps))
		},
		Update: func(c *tree.Context, s *route) tree.Status {
			equal(t, "name", s.name, strings.Repeat(nameOf.GetValue(c.Entry()), 20))
			return tree.Running
		},
	}))))
	for _, want := range []int{200, 200, 0, 200} {
		r.Step(frame)
		runtime.GC()
		alive := 0
		for _, p := range steps {
			if p.Value() != nil {
				alive++
			}
		}
		equal(t, "routes alive", alive, want)
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func enemy() *tree.Tree {
	alert, walk := tree.NewVar("alert", false), holder[[5]float64](nil)
	return tree.MustCompile(tree.Service("Look", 6*frame, func(c *tree.Context) { alert.Set(c, c.Rand().IntN(2) == 0) }, tree.Priority(
		tree.Case(alert, tree.Fallback(tree.Cooldown(time.Second, tree.Timeout(time.Second, walk)), holder[string](nil))),
		tree.Otherwise(tree.Timeout(time.Second, walk)),
	)))
}

func TestTheDefaultHeapSuitsARoomAndACrowd(t *testing.T) {
	for agents, most := range map[int]int{20: 256 << 10, 20_000: 16 << 20} {
		for _, workers := range []int{0, 2} {
			shared, before := enemy(), liveBytes()
			r := newRoom(t, systems.Config{Workers: workers})
			r.spawnMany(agents, shared)
			for range 30 {
				r.Step(frame)
			}
			if used := liveBytes() - before; used > most {
				t.Errorf("%d agents with %d workers take %d bytes, want at most %d", agents, workers, used, most)
			}
		}
	}
}

func TestTypedPagesStayUnderTwiceTheHeap(t *testing.T) {
	const heapBytes = 4 << 20
	full, before := 0, liveBytes()
	r := newRoom(t, systems.Config{HeapBytes: heapBytes, OnError: func(error) { full++ }})
	// Each type fills the heap in its turn, and then leaves its pages empty.
	r.spawnMany(1200, tree.MustCompile(tree.Sequence(
		tree.Inverter(tree.Timeout(frame, holder[[1024]*int](nil))),
		tree.Inverter(tree.Timeout(frame, holder[[512]string](nil))),
		holder[[300][]byte](nil),
	)))
	for range 4 {
		r.Step(frame)
		// The agents and the world take some room besides.
		if used := liveBytes() - before; used > 2*heapBytes+256<<10 {
			t.Errorf("%d bytes are live, with a heap of %d", used, heapBytes)
		}
	}
	equal(t, "the heap was full", full > 0, true)
}

func TestSteadyFramesAllocateNothing(t *testing.T) {
	r := newRoom(t, systems.Config{})
	coin := tree.Condition("Coin", func(c *tree.Context) bool { return c.Rand().IntN(4) == 0 })
	skip := tree.Do("Skip", func(*tree.Context) tree.Status { return tree.Skipped })
	r.spawnMany(100, tree.MustCompile(tree.ReactiveFallback(
		tree.ReactiveSequence(coin, tree.Sleep(frame)),
		tree.Sequence(skip, together(tree.Repeat(2, tree.Sleep(frame)), tree.Inverter(tree.Timeout(3*frame, holder[[]int](nil))))),
	)))
	equal(t, "allocations in 200 frames", testing.AllocsPerRun(3, func() {
		for range 200 {
			r.Step(frame)
		}
	}), 0)
}
