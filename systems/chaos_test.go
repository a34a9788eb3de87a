package systems_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// TestMain seeds the property tests. The command line overrides it.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var errPlanned = errors.New("a planned panic")

// A chaos is a world whose hooks change it at random, and check the promises.
type chaos struct {
	*systems.BehaviorSystem
	world donburi.World
	dice  *rand.Rand // not rapid's, whose draws may panic, which a hook would stop
	calm  int        // one hook in so many makes a change
	trees []*tree.Tree

	entities []donburi.Entity // the dead too
	states   map[donburi.Entity]*fate
	open     map[run]bool
	frame    int
	closed   bool
	faults   []string
}

// A fate is what has happened to an entity.
type fate struct {
	born, ticked int  // frames
	disturbed    int  // the last frame in which it was aborted or lost its role
	doomed       bool // by Despawn
}

// A run is a node that has had its OnInitialize, and not its OnTerminate.
type run struct {
	entity donburi.Entity
	path   string
}

func (w *chaos) require(ok bool, format string, args ...any) {
	if !ok {
		w.faults = append(w.faults, fmt.Sprintf("frame %d: ", w.frame)+fmt.Sprintf(format, args...))
	}
}

// watched is a node with hooks that check their pairing, and make changes. Its
// data is an S, and the run that it belongs to.
func watched[S any](w *chaos, path string) tree.Node {
	parents := strings.Count(path, withData)
	type data struct {
		owner donburi.Entity
		_     S
	}
	return tree.Action(path, tree.Hooks[data]{
		OnInitialize: func(c *tree.Context, s *data) {
			w.require(s.owner == donburi.Null, "%s starts with old data", path)
			s.owner = c.Self().Entity()
			w.require(!w.open[run{s.owner, path}], "%s starts twice", path)
			w.open[run{s.owner, path}] = true
			w.meddle(c, false)
		},
		Update: func(c *tree.Context, s *data) tree.Status {
			self := c.Self().Entity()
			w.require(w.open[run{self, path}], "%s is updated outside a run", path)
			status := w.update(c)
			w.require(s.owner == self, "%s has lost its data", path)
			return status
		},
		OnTerminate: func(c *tree.Context, s *data, _ tree.Status) {
			w.require(w.open[run{s.owner, path}], "%s ends twice", path)
			w.require(c.Entry().Valid() && nameOf.GetValue(c.Entry()) == s.owner.String(), "%s cannot read its entity", path)
			w.require(w.Stats().Heap.Blocks > parents, "%s ends after a parent's data is freed", path)
			delete(w.open, run{s.owner, path})
			w.meddle(c, true)
		},
	})
}

func (w *chaos) update(c *tree.Context) tree.Status {
	self := c.Self().Entity()
	w.require(w.world.Valid(self) && !w.states[self].doomed && !w.closed, "%v runs after its end", self)
	w.meddle(c, false)
	w.require(c.Self().Entity() == self, "the Context of %v has changed", self)
	return pick(w, tree.Running, tree.Running, tree.Running, tree.Success, tree.Failure, tree.Skipped)
}

// counter stands first in every tree, and is reached on every tick.
func (w *chaos) counter(c *tree.Context) bool {
	self := c.Self().Entity()
	state := w.states[self]
	w.require(state.ticked < w.frame, "%v ticks twice", self)
	w.require(state.born < w.frame, "%v ticks in the frame of its birth", self)
	state.ticked = w.frame
	return true
}

func pick[T any](w *chaos, from ...T) T { return from[w.dice.IntN(len(from))] }

// withData is the step in a path down from a node that has runtime data.
const withData = "/*"

func (w *chaos) node(t *rapid.T, path string, depth int) tree.Node {
	child := func(step string) tree.Node { return w.node(t, path+step, depth-1) }
	if depth == 0 {
		return rapid.SampledFrom([]tree.Node{
			watched[int](w, path), watched[string](w, path), watched[[700]byte](w, path),
			tree.Do(path, w.update), tree.Sleep(frame),
		}).Draw(t, path)
	}
	flows := []func(...tree.Node) tree.Node{tree.Sequence, tree.Fallback, tree.ReactiveSequence, tree.ReactiveFallback}
	switch rapid.IntRange(0, 5).Draw(t, path) {
	case 0:
		return tree.Timeout(3*frame, child(withData))
	case 1:
		return tree.Repeat(2, child(withData))
	case 2:
		return together(child(withData+"0"), child(withData+"1"))
	default:
		return rapid.SampledFrom(flows).Draw(t, path)(child("/0"), child("/1"))
	}
}

func (w *chaos) spawn() {
	entry := w.world.Entry(w.world.Create(nameOf, components.BTAgent))
	nameOf.SetValue(entry, entry.Entity().String())
	components.BTAgent.Get(entry).Tree = pick(w, w.trees...)
	w.entities = append(w.entities, entry.Entity())
	w.states[entry.Entity()] = &fate{born: w.frame}
}

// meddle sometimes makes a few changes from inside a hook.
func (w *chaos) meddle(c *tree.Context, terminating bool) {
	self := c.Self().Entity()
	for w.dice.IntN(w.calm) == 0 {
		switch target := pick(w, self, pick(w, w.entities...), pick(w, w.entities...)); w.dice.IntN(10) {
		case 0:
			c.Despawn(target)
			w.states[target].doomed = true
		case 1:
			panic(errPlanned)
		default:
			w.change(target, !terminating)
		}
	}
}

// change does something to an entity that needs no Context.
func (w *chaos) change(target donburi.Entity, mayRemove bool) {
	if !w.world.Valid(target) {
		w.spawn()
		return
	}
	switch entry, n := w.world.Entry(target), w.dice.IntN(100); {
	case n < 15 && mayRemove:
		entry.Remove()
	case n < 30:
		w.spawn()
	case n < 50:
		w.Abort(entry)
	case n < 60:
		entry.AddComponent(marked)
	case n < 70:
		entry.RemoveComponent(marked)
	case n < 80:
		entry.RemoveComponent(components.BTAgent)
		w.states[target].disturbed = w.frame
	case n < 99:
		donburi.Add(entry, components.BTAgent, &components.BTAgentData{Tree: pick(w, w.trees...)})
		w.states[target].disturbed = w.frame
	default:
		w.Close()
		w.closed = true
	}
}

// play runs a frame, and checks that every agent that was left alone ticked.
func (w *chaos) play() {
	w.frame++
	w.Step(frame)
	for e, state := range w.states {
		if !w.world.Valid(e) {
			continue
		}
		entry := w.world.Entry(e)
		w.require(nameOf.GetValue(entry) == e.String(), "%v has another's components", e)
		w.require(!state.doomed || w.closed, "%v outlives its Despawn", e)
		if entry.HasComponent(components.BTAgent) && max(state.born, state.disturbed) < w.frame && !w.closed {
			w.require(state.ticked == w.frame, "%v misses its tick", e)
		}
	}
	for r := range w.open {
		w.require(w.world.Valid(r.entity), "%v outlives its entity", r)
	}
}

func newChaos(t *rapid.T) *chaos {
	w := &chaos{
		world:  donburi.NewWorld(),
		dice:   rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
		calm:   rapid.IntRange(5, 30).Draw(t, "calm"),
		states: map[donburi.Entity]*fate{},
		open:   map[run]bool{},
	}
	bytes := 0
	for _, name := range []string{"a", "b"} {
		root := w.node(t, name, rapid.IntRange(0, 3).Draw(t, "depth"))
		w.trees = append(w.trees, tree.MustCompile(tree.ReactiveSequence(tree.Condition("Count", w.counter), root)))
		bytes += systems.HeapFor(w.trees[len(w.trees)-1], 200)
	}
	tight := rapid.Bool().Draw(t, "tight")
	if tight {
		bytes = alloc.MinBytes
	}
	var err error
	w.BehaviorSystem, err = systems.NewBehaviorSystem(w.world, systems.Config{HeapBytes: bytes, OnError: func(err error) {
		w.require(errors.Is(err, errPlanned) || tight && errors.Is(err, alloc.ErrHeapFull), "%v", err)
	}})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestPromisesHoldWhateverHooksDoToTheWorld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newChaos(t)
		for range rapid.IntRange(1, 12).Draw(t, "agents") {
			w.spawn()
		}
		for w.frame < 25 && len(w.entities) < 100 {
			w.play()
			w.change(pick(w, w.entities...), true)
		}
		w.Close()
		w.require(len(w.open) == 0, "%v never end", w.open)
		stats := w.Stats()
		w.require(stats.Agents == 0 && stats.Heap.Blocks == 0, "%+v is left after Close", stats)
		if len(w.faults) > 0 {
			t.Fatal(strings.Join(w.faults, "\n"))
		}
	})
}
