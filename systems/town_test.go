package systems_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var towns = flag.Uint64("towns", 25, "how many random towns to play")

const (
	townKeys                = 4
	busyFrames, quietFrames = 120, 400
)

var (
	benches   = tree.NewPool[int]("benches", 1)
	bell      = tree.NewEvent[int]("bell")
	letter    = tree.NewEvent[[]int]("letter")
	wish      = tree.NewVar("wish", 0)
	mood      = tree.NewVar("mood", 0.0)
	isAlarmed = tree.NewWorldVar("is alarmed", false)
	chosen    = tree.NewVar("chosen", 0)
	horn      = tree.NewGroupCooldown("horn")
)

// A town is a few agents on random trees that mix claims, events and decisions, and a game that meddles with
// them. Once it stops, every tree can end.
type town struct {
	*room
	isOrdered bool // whether nested claims take their keys in one order, so that none can deadlock
	trees     []*tree.Tree
	guest     *tree.Tree
	agents    []*donburi.Entry

	sent, read, runs map[donburi.Entity]int
}

// node returns a random node. In an ordered town, its claims take no key below lowest.
func (w *town) node(dice *rand.Rand, depth, lowest int) tree.Node {
	word := fmt.Sprint(".", dice.IntN(1000))
	if depth == 0 {
		return tree.Sequence(w.say(word), w.leaf(dice, lowest))
	}
	child := func() tree.Node { return w.node(dice, depth-1, lowest) }
	key := lowest + dice.IntN(townKeys-lowest)
	if w.isOrdered {
		lowest = key
	}
	holding := func(key func(*tree.Context) int) tree.Node {
		return tree.Sequence(tree.Script(func(c *tree.Context) {
			if !slices.Contains(benches.Holders(c.Everyone(), key(c)), c.Self().Entity()) {
				c.Fail(errors.New("a child starts without its place"))
			}
		}), child())
	}
	fixed := func(*tree.Context) int { return key }
	switch choice := dice.IntN(20); {
	case choice < 4:
		return tree.Claim(benches, tree.Const(key), holding(fixed))
	case choice == 4:
		return tree.TryClaim(benches, tree.Const(key), holding(fixed))
	case choice == 5 && !w.isOrdered:
		return tree.Claim(benches, wish, holding(wish.Get))
	case choice == 6 && !w.isOrdered:
		return tree.ClaimAny(benches, tree.Const(dice.Perm(townKeys)[:2]), chosen, holding(chosen.Get))
	case choice == 7:
		return tree.ReactiveFallback(tree.TryClaim(benches, tree.Const(key), tree.AlwaysFailure()), child())
	case choice == 8:
		return tree.ReactiveFallback(tree.Sequence(tree.ScriptCondition(tree.VariableTest(isAlarmed.Get)), tree.Claim(benches, tree.Const(key), tree.Sleep(frame))), child())
	case choice == 9:
		return tree.Priority(tree.Case(isAlarmed, child()), tree.Otherwise(child()))
	case choice == 10 || choice == 11:
		options := tree.UtilityOptions{Interval: pickOf(dice, 0, 3*frame), Retry: pickOf(dice, 0, time.Minute)}
		return tree.UtilityWith(options, 0.1, tree.Scored(mood, child()), tree.Scored(0.6, pickOf(dice, tree.AlwaysFailure(), child())), tree.Scored(0.3, child()))
	case choice == 12:
		return tree.StateMachine(tree.State("a", child(), tree.On(bell, "b")), tree.State("b", child()))
	case choice == 13:
		return tree.StateMachine(tree.State("a", child(), tree.When(isAlarmed, "b"), tree.On(bell, "c"), tree.OnFailure("b")), tree.State("b", child(), tree.On(letter, "c")), tree.State("c", child()))
	case choice == 14:
		return tree.Uninterruptible(child())
	case choice == 15:
		return together(child(), child())
	case choice == 16:
		return tree.Timeout(9*frame, child())
	case choice == 17:
		return tree.NamedCooldown(horn, 4*frame, child())
	}
	return pickOf(dice, tree.Sequence, tree.Fallback)(child(), child())
}

func (w *town) leaf(dice *rand.Rand, lowest int) tree.Node {
	switch choice := dice.IntN(11); {
	case choice == 0:
		return tree.AlwaysFailure()
	case choice == 1:
		return tree.SendEvent(pickOf(dice, bell, bell.Urgent(), bell.KeepLatest()), pickOf(dice, tree.ToSelf, tree.ToGroup), tree.Const(1))
	case choice == 2:
		return tree.Script(func(c *tree.Context) {
			to := w.agents[c.Rand().IntN(len(w.agents))].Entity()
			letter.Send(c.AgentOf(to), []int{1})
			c.Defer(func(donburi.World) { w.sent[to]++ })
		})
	case choice == 3:
		return tree.WaitForEvent(bell)
	case choice == 4:
		return tree.Script(func(c *tree.Context) { wish.Set(c, c.Rand().IntN(townKeys)) })
	case choice == 5 && w.guest != nil && lowest == 0:
		return tree.Graft("guest")
	}
	return tree.Sleep(time.Duration(dice.IntN(5)) * frame)
}

func (w *town) compile(seed uint64, isPatched bool) *tree.Tree {
	reader := tree.Do("Read", func(c *tree.Context) tree.Status {
		for words := range letter.Received(c) {
			self := c.Self().Entity()
			c.Defer(func(donburi.World) { w.read[self] += words[0] })
		}
		c.WakeAt(tree.Never)
		return tree.Running
	})
	count := tree.Script(func(c *tree.Context) {
		self := c.Self().Entity()
		c.Defer(func(donburi.World) { w.runs[self]++ })
	})
	root := together(reader, tree.Repeat(tree.Forever, tree.Sequence(tree.ForceSuccess(w.node(rand.New(rand.NewPCG(seed, 1)), 3, 0)), count)))
	if isPatched {
		root = tree.Sequence(tree.AlwaysSuccess(), root)
	}
	return tree.MustCompile(root, bell, letter, wish, isAlarmed, tree.Name(fmt.Sprint("tree ", seed)))
}

func (w *town) meddle(dice *rand.Rand) {
	entry := pickOf(dice, w.agents...)
	switch a := w.Agent(entry); dice.IntN(20) {
	case 0:
		a.Pause()
	case 1, 2:
		a.Resume()
	case 3:
		w.ok(wish.Write(a, dice.IntN(townKeys)))
	case 4:
		w.ok(mood.Write(w.Everyone(), dice.Float64()))
	case 5:
		w.ok(isAlarmed.Write(a, dice.IntN(2) == 0))
	case 6:
		for range dice.IntN(40) {
			pickOf(dice, letter, letter.Urgent()).Send(a, []int{1})
			w.sent[a.Entity()]++
		}
	case 7:
		inGroup(entry, dice.Uint32N(3))
		bell.Send(a.Group(), 0)
	case 8:
		_ = a.Graft("guest", w.guest) // its tree may have no slot
	case 9:
		w.ok(benches.SetPlaces(a, dice.IntN(townKeys), 1+dice.IntN(2)))
	case 10:
		w.ok(a.SetInterval(1 + dice.IntN(3)))
	}
}

// playTown returns all that happens in a town. It calls between after each of the busy frames.
func playTown(t *testing.T, seed uint64, workers int, between func(*town, int)) []string {
	t.Helper()
	dice := rand.New(rand.NewPCG(seed, 0))
	w := &town{isOrdered: seed%3 == 0, sent: map[donburi.Entity]int{}, read: map[donburi.Entity]int{}, runs: map[donburi.Entity]int{}}
	w.room = newRoom(t, systems.Config{Workers: workers, TickBudget: pickOf(dice, 0, 0, 3), OnError: func(err error) {
		if w.events = append(w.events, "deadlock"); w.isOrdered || !errors.Is(err, tree.ErrDeadlock) {
			t.Error(err)
		}
	}})
	w.guest = tree.MustCompile(w.node(dice, 2, 0), wish, isAlarmed, tree.Name("guest"))
	for i := range uint64(3) {
		w.trees = append(w.trees, w.compile(3*seed+i, false))
	}
	for _, name := range "abcdefg" {
		w.agents = append(w.agents, w.spawnOn(string(name), pickOf(dice, w.trees...)))
	}
	for i := range busyFrames {
		w.meddle(dice)
		w.Step(frame)
		w.events = append(w.events, fmt.Sprint("frame ", i))
		w.checkPlaces()
		between(w, i)
	}
	w.settle()
	return w.events
}

func (w *town) checkPlaces() {
	for key := range townKeys {
		for _, e := range benches.Waiters(w.Everyone(), key) {
			if benches.IsFree(w.Everyone(), key) && !w.AgentOf(e).IsPaused() {
				w.t.Errorf("%v waits for the free key %d", e, key)
			}
		}
	}
}

// settle checks that, left alone, every agent gets on, and reads each of its letters once.
func (w *town) settle() {
	for _, entry := range w.agents {
		w.Agent(entry).Resume()
	}
	w.ok(isAlarmed.Write(w.Everyone(), false))
	clear(w.runs)
	for i := 0; i < 10*quietFrames && len(w.runs) < len(w.agents); i++ {
		if w.Step(frame); i%10 == 0 {
			bell.Send(w.Everyone(), 0)
		}
	}
	for _, entry := range w.agents {
		e := entry.Entity()
		snapshot, err := w.Agent(entry).Inspect()
		if w.ok(err); w.runs[e] == 0 {
			w.t.Errorf("an agent never gets on:\n%v", snapshot)
		}
		unread := slices.DeleteFunc(snapshot.Queue, func(v tree.NamedValue) bool { return v.Name != letter.Name() })
		equal(w.t, "letters", w.read[e]+len(unread), w.sent[e])
	}
}

func TestATownIsTheSameHoweverItIsRun(t *testing.T) {
	for seed := range *towns {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			alone := func(*town, int) {}
			ways := map[string]func(*town, int){
				"left alone": alone,
				"restored":   func(w *town, _ int) { w.ok(w.RestoreAll(bytes.NewReader(w.saveAll()), tree.WithGrafts(w.guest))) },
				"watched": func(w *town, i int) {
					w.ok(w.Agent(w.agents[i%len(w.agents)]).Watch(10))
				},
				"reloaded": func(w *town, i int) { w.ok(w.Migrate(w.Current(w.trees[i%3]), w.compile(3*seed+uint64(i%3), false))) },
			}
			for workers, sameAs := range map[int]int{0: 0, 3: 1} {
				want := playTown(t, seed, sameAs, alone)
				for name, between := range ways {
					got := playTown(t, seed, workers, between)
					if i := firstDifference(got, want); i >= 0 {
						t.Errorf("%s, with %d workers: got %v, want %v", name, workers, got[max(i-8, 0):min(i+4, len(got))], want[max(i-8, 0):min(i+4, len(want))])
					}
				}
				playTown(t, seed, workers, func(w *town, i int) { // which may differ, but must get on
					w.ok(w.Migrate(w.Current(w.trees[i%3]), w.compile(3*seed+uint64(i%3), i%2 == 0)))
				})
			}
		})
	}
}

// firstDifference returns the index at which two lists differ, or -1.
func firstDifference(a, b []string) int {
	for i := range max(len(a), len(b)) {
		if i >= min(len(a), len(b)) || a[i] != b[i] {
			return i
		}
	}
	return -1
}
