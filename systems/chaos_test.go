package systems_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// TestMain seeds the property tests. The command line overrides it.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", quickOrLong("200", "500")), flag.Set("rapid.nofailfile", "true")); err != nil {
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

	config systems.Config
	mutex  sync.Mutex
	holder atomic.Value // the goroutine that has the mutex

	guests []guest
	bytes  int // HeapFor, over trees and guests
	posted int // how many parcels have been sent

	entities    []donburi.Entity // the dead too
	states      map[donburi.Entity]*fate
	open        map[run]bool
	frame       int
	place       string // of the node that is being ticked: see run
	traces      []*tree.Trace
	hasMigrated bool // since the last call of debug
	closed      bool
	faults      []string

	hooks, removals, errorCalls int // how many of each are under way
}

// A fate is what has happened to an entity.
type fate struct {
	born, ticked int  // frames
	disturbed    int  // the last frame in which it was aborted or lost its role
	renewed      int  // the last frame in or after which it got a new component
	doomed       bool // by Despawn
	doomedIn     int  // the frame of the first
	slowed       bool // by a pause or an interval, ever
	stored       int  // the serial of the last parcel that was found in its variable
	parcel       int  // the serial of the last one that it got
}

// A run is a node that has had its OnInitialize, and not its OnTerminate.
type run struct {
	entity donburi.Entity
	path   string
	place  string // which of two Graft nodes with one name it is under, at each level
}

// lock lets the hooks of one worker at a time use the chaos. Calls may be nested.
func (w *chaos) lock() (unlock func()) {
	if w.config.Workers < 2 {
		return func() {}
	}
	stack := make([]byte, 32)
	goroutine, _, _ := strings.Cut(string(stack[:runtime.Stack(stack, false)]), "[")
	if w.holder.Load() == goroutine {
		return func() {}
	}
	w.mutex.Lock()
	w.holder.Store(goroutine)
	return func() { w.holder.Store(""); w.mutex.Unlock() }
}

func (w *chaos) require(ok bool, format string, args ...any) {
	if !ok {
		w.faults = append(w.faults, fmt.Sprintf("frame %d: ", w.frame)+fmt.Sprintf(format, args...))
	}
}

// watched is a node with hooks that check their pairing and order, and make
// changes. Its data is an S, and the run that it belongs to. With children, it is
// a user's composite that ticks and aborts them at random.
func watched[S any](w *chaos, path string, children ...tree.Node) tree.Node {
	type data struct {
		owner donburi.Entity
		place string
		_     S
	}
	hooks := tree.Hooks[data]{
		OnInitialize: func(c *tree.Context, s *data) {
			defer w.lock()()
			w.require(s.owner == donburi.Null, "%s starts with old data", path)
			s.owner, s.place = c.Self().Entity(), w.place
			w.require(!w.open[run{s.owner, path, s.place}], "%s starts twice", path)
			w.open[run{s.owner, path, s.place}] = true
			w.meddle(c)
		},
		Update: func(c *tree.Context, s *data) tree.Status {
			defer w.lock()()
			self := c.Self().Entity()
			w.require(w.open[run{self, path, w.place}], "%s is updated outside a run", path)
			for i := range children {
				pick(w, tickChild, tickChild, tickChild, (*tree.Context).AbortChild)(c, i)
			}
			status := w.update(c)
			w.require(s.owner == self, "%s has lost its data", path)
			return status
		},
		OnTerminate: func(c *tree.Context, s *data, _ tree.Status) {
			defer w.lock()()
			w.require(w.open[run{s.owner, path, s.place}], "%s ends twice", path)
			w.require(c.Entry().Valid() && nameOf.GetValue(c.Entry()) == s.owner.String(), "%s cannot read its entity", path)
			delete(w.open, run{s.owner, path, s.place})
			for other := range w.open {
				w.require(other.entity != s.owner || !strings.HasPrefix(other.path, path) || !strings.HasPrefix(other.place, s.place), "%s ends before its child %s", path, other.path)
			}
			w.meddle(c)
		},
	}
	if len(children) > 0 {
		return tree.Composite(path, hooks, children...)
	}
	return tree.Action(path, hooks)
}

func tickChild(c *tree.Context, i int) { c.TickChild(i) }

func (w *chaos) update(c *tree.Context) tree.Status {
	defer w.lock()()
	self := c.Self().Entity()
	state := w.states[self]
	doomed := state.doomed && (w.config.Workers == 0 || state.doomedIn < w.frame)
	w.require(w.world.Valid(self) && !doomed && !w.closed, "%v runs after its end", self)
	w.useVariables(c)
	w.meddle(c)
	w.require(c.Self().Entity() == self, "the Context of %v has changed", self)
	return pick(w, tree.Running, tree.Running, tree.Running, tree.Success, tree.Failure, tree.Skipped)
}

// test and score are parameters of controls, and do all that a leaf does.
func (w *chaos) test(c *tree.Context) bool { return w.update(c) != tree.Failure }

func (w *chaos) score(c *tree.Context) float64 {
	defer w.lock()()
	w.update(c)
	return w.dice.Float64()
}

// counter stands first in every tree, and is reached on every tick.
func (w *chaos) counter(c *tree.Context) bool {
	defer w.lock()()
	self := c.Self().Entity()
	state := w.states[self]
	w.require(state.ticked < w.frame, "%v ticks twice", self)
	w.require(state.born < w.frame, "%v ticks in the frame of its birth", self)
	state.ticked = w.frame
	if entry := c.Entry(); state.disturbed < w.frame {
		w.require(!isDone(entry, c.Self().Status()), "%v ticks after its one run", self)
	}
	w.require(!c.Self().IsPaused(), "%v ticks in a pause", self)
	w.require(c.Delta() > 0, "%v has the Delta %v", self, c.Delta())
	w.checkParcels(c)
	return true
}

func pick[T any](w *chaos, from ...T) T { return pickOf(w.dice, from...) }

func (w *chaos) node(t *rapid.T, path string, depth int) tree.Node {
	child := func(step string) tree.Node { return w.node(t, path+step, depth-1) }
	if depth == 0 {
		return rapid.SampledFrom([]tree.Node{
			watched[int](w, path), watched[string](w, path), watched[[700]byte](w, path),
			tree.Do(path, w.update), tree.Sleep(frame), tree.WaitForEvent(ping), tree.WaitForEvent(ping.Urgent()),
			tree.WaitUntil(tree.VariableTest(func(c *tree.Context) bool { return morale.Get(c)%3 == 0 })),
		}).Draw(t, path)
	}
	flows := []func(...tree.Node) tree.Node{tree.Sequence, tree.Fallback, tree.ReactiveSequence, tree.ReactiveFallback}
	switch pick(w, "timeout", "repeat", "cooldown", "parallel", "composite", "composite", "machine", "graft", "graft", "flow", "flow", "flow",
		"priority", "utility", "service", "while", "claim", "claim", "try", "follow", "paced", "named", "finish", "finish", "states", "staggered", "each") {
	case "claim":
		return tree.Claim(tokens, tree.Const(w.dice.IntN(2)), child("/0"))
	case "follow":
		key := tree.VariableTest(func(c *tree.Context) int { return morale.Get(c) & 1 })
		return pick(w, tree.Claim[int, func(*tree.Context) int], tree.TryClaim)(tokens, key, child("/0"))
	case "paced":
		score := tree.VariableTest(func(c *tree.Context) float64 { return float64(morale.Get(c) % 3) })
		options := tree.UtilityOptions{Interval: pick(w, 0, 2*frame), Retry: pick(w, 0, 2*frame)}
		return tree.UtilityWith(options, 0, tree.Scored(score, child("/0")), tree.Scored(1, child("/1")))
	case "try":
		return tree.ClaimAny(tokens, tree.Const([]int{0, 1}), ammo, child("/0"))
	case "named":
		return tree.NamedCooldown(pick(w, tree.NewCooldown("own"), tree.NewGroupCooldown("squad")), frame, child("/0"))
	case "finish":
		return tree.Priority(tree.Case(w.test, child("/0")), tree.Otherwise(tree.Sequence(tree.Uninterruptible(child("/1")), child("/2"))))
	case "states":
		options := tree.MachineOptions{Resume: true, Into: tree.NewVar("state", ""), FromAny: []tree.Transition{
			tree.OnIf(ping.KeepLatest(), func(c *tree.Context, _ int) bool { return w.test(c) }, "0"),
		}}
		return tree.StateMachineWith(options,
			tree.State("0", tree.Uninterruptible(child("/0")), tree.When(w.test, "1"), tree.OnFailure("1")), tree.State("1", child("/1"), tree.OnSuccess("0")))
	case "staggered":
		return tree.StaggeredService(path, 2*frame, func(c *tree.Context, _ time.Duration) { w.update(c) }, child("/0"))
	case "each":
		return tree.ForEach(func(c *tree.Context) []int { w.update(c); return []int{1, 2} }, ammo, child("/0"))
	case "timeout":
		return tree.Timeout(3*frame, child("/0"))
	case "repeat":
		return tree.Repeat(2, child("/0"))
	case "cooldown":
		return tree.SubTree(path, tree.Cooldown(frame, child("/0")), owner)
	case "parallel":
		return together(child("/0"), child("/1"))
	case "composite":
		return watched[string](w, path, child("/0"), child("/1"))
	case "machine":
		return tree.StateMachine(tree.State("0", child("/0"), tree.On(ping, "1")), tree.State("1", child("/1"), tree.On(ping, "0")))
	case "priority":
		mode := pick(w, tree.AbortBoth, tree.AbortSelf, tree.AbortLower, tree.AbortNone)
		return tree.Priority(tree.Case(w.test, child("/0")).Aborts(mode), tree.Otherwise(child("/1")))
	case "utility":
		return tree.Utility(0.3, tree.Scored(w.score, child("/0")), tree.Scored(w.score, child("/1")))
	case "service":
		return tree.Service(path, pick(w, 0, 2*frame), func(c *tree.Context) { w.update(c) }, child("/0"))
	case "while":
		return tree.Sequence(child("/0")).While(w.test).OnHalted(func(c *tree.Context) { w.meddle(c) })
	case "graft":
		return w.slot(path, child("/0"), child("/1"))
	default:
		return rapid.SampledFrom(flows).Draw(t, path)(child("/0"), child("/1"))
	}
}

func (w *chaos) spawn() {
	entry, once := w.world.Entry(w.world.Create(nameOf, components.BTAgent)), w.dice.IntN(5) == 0
	nameOf.SetValue(entry, entry.Entity().String())
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: pick(w, w.trees...), Group: pick[uint32](w, 0, 1, 2), Once: once})
	w.entities = append(w.entities, entry.Entity())
	w.states[entry.Entity()] = &fate{born: w.frame}
}

// within counts something as under way until its result is called.
func within(count *int) (done func()) {
	*count++
	return func() { *count-- }
}

// meddle sometimes makes a few changes from inside a hook.
func (w *chaos) meddle(c *tree.Context) {
	defer w.lock()()
	defer within(&w.hooks)()
	self := c.Self().Entity()
	for w.dice.IntN(w.calm) == 0 {
		switch target := pick(w, self, pick(w, w.entities...), pick(w, w.entities...)); w.dice.IntN(20) {
		case 0:
			c.Despawn(target)
			if state := w.states[target]; !state.doomed {
				state.doomed, state.doomedIn = true, w.frame
			}
		case 1:
			panic(errPlanned)
		case 2, 3, 4, 5, 6, 7, 8, 9:
			if w.config.Workers > 0 || w.dice.IntN(4) == 0 {
				c.Defer(func(donburi.World) { w.change(target) })
			} else {
				w.change(target)
			}
		default:
			w.steer(c, target)
		}
	}
}

// change does something to an entity that needs no Context.
func (w *chaos) change(target donburi.Entity) {
	if !w.world.Valid(target) {
		w.spawn()
		return
	}
	switch entry, n := w.world.Entry(target), w.dice.IntN(100); {
	case n < 15:
		entry.Remove()
	case n < 30:
		w.spawn()
	case n < 42:
		w.Agent(entry).Abort()
	case n < 48:
		w.reset(target)
	case n < 50:
		w.replace()
	case n < 54:
		w.hasMigrated = true
		w.allow(w.Migrate(w.pickPatch()))
	case n < 60:
		entry.AddComponent(marked)
	case n < 70:
		entry.RemoveComponent(marked)
	case n < 80:
		entry.RemoveComponent(components.BTAgent)
		w.states[target].disturbed = w.frame
	case n < 99:
		donburi.Add(entry, components.BTAgent, &components.BTAgentData{Tree: pick(w, w.trees...)})
		w.states[target].disturbed, w.states[target].renewed = w.frame, w.frame
	default:
		w.Close()
		w.closed = true
	}
}

// reset makes an agent as new, which counts as its birth.
func (w *chaos) reset(target donburi.Entity) {
	w.states[target].born = w.frame
	w.AgentOf(target).Reset()
}

// pickPatch returns two of the agents' trees, or of a slot's.
func (w *chaos) pickPatch() (old, next *tree.Tree) {
	if len(w.guests) > 0 && w.dice.IntN(2) == 0 {
		pair := w.guests[w.dice.IntN(len(w.guests)/2)*2:]
		return pair[0].tree, pair[1].tree
	}
	return pick(w, w.trees...), pick(w, w.trees...)
}

func (w *chaos) replace() {
	old, next := w.pickPatch()
	for e, state := range w.states {
		if status := w.AgentOf(e).Status(); status == tree.Success || status == tree.Failure {
			state.disturbed = w.frame // if it was done, it may get its new tree after its turn
		}
	}
	w.allow(w.Replace(old, next))
	w.require(w.Current(old) == w.Current(next) && w.Current(w.Current(old)) == w.Current(old), "Replace leaves two trees current")
}

// onError checks what it is told and when, and then sometimes acts on the agent to blame.
func (w *chaos) onError(err error) {
	w.require(w.hooks+w.removals+w.errorCalls == 0, "OnError is called in %d hooks, %d removals and %d of its own calls", w.hooks, w.removals, w.errorCalls)
	defer within(&w.errorCalls)()
	noSlot := w.config.Workers > 0 && strings.Contains(err.Error(), "no Graft slot") // which a worker's hook cannot be told
	twice := strings.Contains(err.Error(), "is being removed already")
	twins := strings.Contains(err.Error(), "look alike")
	w.require(noSlot || twice || twins || errors.Is(err, errPlanned) || errors.Is(err, tree.ErrQueueFull) || errors.Is(err, tree.ErrDeadlock) || w.bytes == alloc.MinBytes && errors.Is(err, alloc.ErrHeapFull), "%v", err)
	blamed := new(tree.AgentError)
	if !errors.As(err, &blamed) || w.states[blamed.Entity] == nil {
		return
	}
	// Delivering its events may find the heap full, before its tree has begun.
	if blamed.Path == "" && strings.HasPrefix(blamed.Err.Error(), "needs") {
		w.states[blamed.Entity].disturbed = w.frame
	}
	switch agent := w.AgentOf(blamed.Entity); w.dice.IntN(w.calm + 5) {
	case 0:
		if w.world.Valid(blamed.Entity) {
			w.world.Remove(blamed.Entity)
		}
	case 1:
		ping.Send(agent, 0)
	case 2:
		agent.Abort()
	case 3:
		w.Report(errPlanned)
	}
}

func (w *chaos) onLoss(loss tree.Loss) {
	if w.dice.IntN(w.calm) == 0 && w.states[loss.Entity] != nil {
		w.change(loss.Entity)
		w.steer(w, loss.Entity)
	}
}

// reload saves the world and restores it at once, which must change nothing.
func (w *chaos) reload() {
	var file, again bytes.Buffer
	if err := w.SaveAll(&file); err != nil || w.closed {
		w.require(w.closed, "saving: %v", err)
		return
	}
	w.hasMigrated = true
	err := errors.Join(w.RestoreAll(bytes.NewReader(file.Bytes())), w.SaveAll(&again))
	w.require(err == nil && bytes.Equal(file.Bytes(), again.Bytes()), "a restore changes the world, or gives %v", err)
}

// onRemove is a game's own callback, which tells everyone.
func (w *chaos) onRemove(donburi.World, donburi.Entity) {
	defer within(&w.removals)()
	if w.dice.IntN(2) == 0 {
		ping.Send(w.Everyone(), 0)
	}
}

// play runs a frame, and checks that every agent that was left alone ticked.
func (w *chaos) play() {
	w.frame++
	w.Step(frame)
	w.require(w.config.TickBudget == 0 || w.Stats().Ticked <= w.config.TickBudget, "%d agents tick", w.Stats().Ticked)
	for e, state := range w.states {
		if !w.world.Valid(e) {
			continue
		}
		entry := w.world.Entry(e)
		w.require(nameOf.GetValue(entry) == e.String(), "%v has another's components", e)
		w.require(!state.doomed || w.closed, "%v outlives its Despawn", e)
		done := entry.HasComponent(components.BTAgent) && isDone(entry, w.Agent(entry).Status())
		if entry.HasComponent(components.BTAgent) && max(state.born, state.disturbed) < w.frame && !w.closed && !state.slowed && !done && w.config.TickBudget == 0 {
			w.require(state.ticked == w.frame, "%v misses its tick", e)
		}
	}
	for r := range w.open {
		w.require(w.world.Valid(r.entity), "%v outlives its entity", r)
	}
	w.checkClaims()
}

var tokens = tree.NewPool[int]("tokens", 2)

// checkClaims compares the pool with the agents' running nodes.
func (w *chaos) checkClaims() {
	holding := map[any]map[donburi.Entity]bool{0: {}, 1: {}}
	for _, e := range w.Probe().Agents() {
		snapshot, err := w.AgentOf(e).Inspect()
		if err != nil || w.states[e].renewed == w.frame { // its old agent keeps its places until the next frame
			return
		}
		for _, n := range snapshot.Running {
			if claim, ok := n.Data.(tree.ClaimStatus); ok && claim.Pool == tokens.Name() && claim.Holding {
				holding[claim.Key][e] = true
			}
		}
	}
	for key := range 2 {
		holders, waiters := tokens.Holders(w.Everyone(), key), tokens.Waiters(w.Everyone(), key)
		w.require(len(holders) == len(holding[key]) && len(holders) <= 2, "%v hold key %d, and %d agents say so", holders, key, len(holding[key]))
		waiters = slices.DeleteFunc(waiters, func(e donburi.Entity) bool { return w.AgentOf(e).IsPaused() })
		w.require(len(waiters) == 0 || len(holders) == 2, "%v wait for a free place", waiters)
	}
}

// isDone reports whether an agent with a status is to have no more ticks.
func isDone(entry *donburi.Entry, status tree.Status) bool {
	return components.BTAgent.Get(entry).Once && (status == tree.Success || status == tree.Failure)
}

func newChaos(t *rapid.T, config systems.Config) *chaos {
	w := &chaos{
		config: config,
		world:  donburi.NewWorld(),
		dice:   rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
		calm:   rapid.IntRange(5, 30).Draw(t, "calm"),
		states: map[donburi.Entity]*fate{},
		open:   map[run]bool{},
	}
	for _, name := range []string{"a", "a", "b"} { // the first two share the names of some nodes
		root := w.node(t, name, rapid.IntRange(0, 3).Draw(t, "depth"))
		w.trees = append(w.trees, w.compile(tree.ReactiveSequence(tree.Condition("Count", w.counter), root)))
	}
	if rapid.Bool().Draw(t, "tight") {
		w.bytes = alloc.MinBytes
	}
	w.world.OnRemove(w.onRemove) // once before the system's, and once after
	config.HeapBytes, config.OnFinish, config.OnError = w.bytes, w.onFinish, w.onError
	config.OnLoss = w.onLoss
	var err error
	if w.BehaviorSystem, err = systems.NewBehaviorSystem(w.world, config); err != nil {
		t.Fatal(err)
	}
	w.world.OnRemove(w.onRemove)
	return w
}

func TestPromisesHoldWhateverHooksDoToTheWorld(t *testing.T) {
	for _, config := range []systems.Config{{}, {Workers: 1}, {Workers: 2}, {Workers: 5}, {TickBudget: 3}, {Workers: 2, TickBudget: 3}} {
		t.Run(fmt.Sprintf("workers=%d,budget=%d", config.Workers, config.TickBudget), func(t *testing.T) { checkChaos(t, config) })
	}
}

func checkChaos(t *testing.T, config systems.Config) {
	t.Helper()
	if checks := flag.Lookup("rapid.checks").Value; config.Workers > 1 { // a tenth as many, since lock is slow
		all := checks.(flag.Getter).Get().(int)
		defer func() { _ = checks.Set(strconv.Itoa(all)) }()
		_ = checks.Set(strconv.Itoa(max(all/10, 1)))
	}
	rapid.Check(t, func(t *rapid.T) {
		w := newChaos(t, config)
		for range rapid.IntRange(1, 12).Draw(t, "agents") {
			w.spawn()
		}
		isDebugged := rapid.Bool().Draw(t, "debugged")
		if isDebugged {
			w.Probe().KeepAges()
			w.Probe().CountOutcomes()
		}
		for w.frame < 25 && len(w.entities) < 100 {
			if w.play(); isDebugged {
				w.debug()
			}
			w.change(pick(w, w.entities...))
			if w.dice.IntN(5) == 0 {
				w.allow(w.Migrate(w.pickPatch()))
			}
			w.Batch(func() { w.steer(w, pick(w, w.entities...)) })
			if w.dice.IntN(4) == 0 {
				w.reload()
			}
		}
		w.Close()
		w.require(len(w.open) == 0, "%v never end", w.open)
		w.checkClaims()
		stats := w.Stats()
		w.require(stats.Agents == 0 && stats.Heap.Blocks == 0, "%+v is left after Close", stats)
		if len(w.faults) > 0 {
			t.Fatal(strings.Join(w.faults, "\n"))
		}
	})
}
