package tree_test

// The trees in this file made the saves in testdata, so they must not change.

import (
	"context"
	"fmt"
	"math/bits"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

type zooBag struct {
	flag    bool
	small   int8
	raw     byte
	big     uint64
	ratio   float32
	precise float64
	wave    complex128
	name    string
	corners [2]int
	route   []int16
	prices  map[string]uint
	born    time.Time
}

type zooNote struct {
	text string
	from donburi.Entity
	due  tree.Time
}

var (
	zooOwn     = tree.NewVar("bag", zooBag{})
	zooLaps    = tree.NewVar("laps", 0)
	zooHeard   = tree.NewVar("heard", zooNote{})
	zooHerd    = tree.NewGroupVar("zoo herd", []int(nil))
	zooTurns   = tree.NewWorldVar("zoo turns", 0)
	zooMessage = tree.NewEvent[zooNote]("message")
	zooBell    = tree.NewEvent[struct{}]("bell")
	zooWhistle = tree.NewEvent[int]("whistle")
)

const zooStep = 10 * ms

// zooWork is a leaf that gives a result after so many ticks.
func zooWork(name string, ticks int, result tree.Status) tree.Node {
	type run struct {
		done  int
		began tree.Time
		self  donburi.Entity
	}
	return tree.Action(name, tree.Hooks[run]{
		OnInitialize: func(c *tree.Context, r *run) { r.began, r.self = c.Now(), c.Self().Entity() },
		Update: func(_ *tree.Context, r *run) tree.Status {
			if r.done++; r.done < ticks {
				return tree.Running
			}
			return result
		},
		OnTerminate: func(c *tree.Context, r *run, how tree.Status) {
			stageOf(c).log(fmt.Sprintf("%s:%v,%d,%v,%v", name, how, r.done, c.Now().Sub(r.began), r.self == c.Self().Entity()))
		},
	})
}

// zooReport logs the variables and events, and changes some.
func zooReport(c *tree.Context) {
	heard := zooHeard.Get(c)
	ago, _ := zooBell.Since(c)
	bag := zooOwn.Get(c)
	born := bag.born.Unix()
	bag.born = time.Time{}
	stageOf(c).log(fmt.Sprint(bag, born, zooHerd.Get(c), zooTurns.Get(c), c.Rand().Uint64(), c.Delta(), ago))
	if heard.text != "" {
		stageOf(c).log(fmt.Sprint(heard.text, heard.from == c.Self().Entity(), heard.due.Sub(c.Now())))
	}
	zooTurns.Set(c, zooTurns.Get(c)+1)
	zooHerd.Set(c, []int{zooTurns.Get(c)})
}

func zooLap(c *tree.Context) {
	zooLaps.Set(c, zooLaps.Get(c)+1)
	stageOf(c).log(fmt.Sprint("lap", zooLaps.Get(c)))
}

// zooExhibits has every built-in node. Those with runtime data are running after
// four ticks.
func zooExhibits() []tree.Node {
	yes, no := tree.AlwaysSuccess(), tree.AlwaysFailure()
	skip := tree.Do("Skip", func(*tree.Context) tree.Status { return tree.Skipped })
	long := func(name string) tree.Node { return zooWork(name, 7, tree.Success) }
	return []tree.Node{
		tree.Sleep(95 * ms),
		tree.RandomSleep(100*ms, 20*ms),
		tree.Timeout(55*ms, long("timeout")),
		tree.Delay(75*ms, yes),
		tree.Cooldown(50*ms, long("cooldown")),
		tree.Fallback(tree.Sequence(tree.Cooldown(120*ms, tree.Script(note("cooled"))), no), long("cooling")),
		tree.Service("report", 40*ms, zooReport, long("service")),
		tree.Repeat(3, zooWork("repeat", 3, tree.Success)),
		tree.RetryUntilSuccessful(3, zooWork("retry", 3, tree.Failure)),
		tree.RunOnce(true, long("once")),
		tree.Sequence(tree.RunOnce(false, tree.Script(note("only once"))), long("after once")),
		tree.Precondition(true, tree.Failure, long("precondition")),
		zooWork("guarded", 99, tree.Success).While(func(c *tree.Context) bool { return zooHeard.Get(c).text != "stop" }).OnHalted(note("halted")),
		tree.AsyncSequence(skip, yes, long("async sequence")),
		tree.AsyncFallback(no, long("async fallback")),
		tree.SequenceWithMemory(tree.Script(note("first")), zooWork("memory", 6, tree.Failure)),
		tree.TryCatch(true, no, long("catch")),
		tree.IfThenElse(no, yes, long("else")),
		tree.WhileDoElse(yes, long("while"), no),
		tree.Switch(tree.Const(2), []int{1, 2}, no, long("switch"), no),
		tree.Parallel(2, 2, yes, no, long("parallel")),
		tree.ParallelAll(1, no, long("parallel all")),
		tree.SimpleParallel(long("main"), zooWork("background", 3, tree.Success)),
		tree.SimpleParallelDelayed(zooWork("brief", 2, tree.Failure), long("delayed")),
		tree.Priority(tree.Case(false, no).Aborts(tree.AbortLower), tree.Otherwise(long("priority"))),
		tree.Utility(0.5, tree.Scored(1, no), tree.Scored(2, long("utility"))),
		tree.RandomFallback(tree.Weighted(1, zooWork("heads", 3, tree.Failure)), tree.Weighted(2, zooWork("tails", 3, tree.Failure))),
		tree.RandomSequence(skip, zooWork("left", 3, tree.Success), zooWork("right", 3, tree.Success)),
		tree.Chance(1, long("chance")),
		tree.StateMachine(
			tree.State("calm", long("calm"), tree.On(zooBell, "alert")),
			tree.State("alert", long("alert"), tree.On(zooMessage, "calm"))),
		tree.WaitForEvent(zooMessage),
		tree.WaitUntil(false),
		tree.Graft("order"),
		tree.Sequence(tree.Sleep(60*ms), tree.Graft("later")),
		tree.Sequence(skip, zooWork("all skipped", 6, tree.Skipped)),
		tree.ReactiveFallback(tree.Inverter(yes), tree.ReactiveSequence(tree.ScriptCondition(true), tree.ForceFailure(long("reactive")))),
		tree.Sequence(long("listen"), tree.EventWithin(zooBell, 50*ms), tree.SendEvent(zooBell, tree.ToSelf, tree.Const(struct{}{}))),
		tree.SubTree("track", tree.Sequence(tree.Script(zooLap), long("lap"), tree.SetBlackboard(zooLaps, zooLaps)), zooLaps),
		tree.Async("Async", tree.AsyncHooks[int, int]{Work: func(ctx context.Context, _ int) (int, error) {
			<-ctx.Done()
			return 0, ctx.Err()
		}}),
		tree.Composite("Turns", tree.Hooks[uint8]{Update: func(c *tree.Context, turn *uint8) tree.Status {
			*turn++
			return c.TickChild(int(*turn % 2))
		}}, zooWork("even", 4, tree.Success), zooWork("odd", 4, tree.Success)),
	}
}

var zooTree = zooWithin(func(n tree.Node) tree.Node { return n })

// zooWithin compiles the zoo with something around each exhibit.
func zooWithin(wrap func(tree.Node) tree.Node) *tree.Tree {
	exhibits := zooExhibits()
	for i, n := range exhibits {
		watched := tree.Sequence(n).OnSuccess(note(fmt.Sprint(i, "S"))).OnFailure(note(fmt.Sprint(i, "F")))
		exhibits[i] = tree.KeepRunningUntilFailure(tree.ForceSuccess(wrap(watched)))
	}
	return tree.MustCompile(tree.Parallel(tree.All, 1, exhibits...),
		tree.Name("zoo"), zooOwn, zooHerd, zooTurns, zooMessage.Into(zooHeard))
}

var (
	zooOrder = tree.MustCompile(tree.Sequence(tree.Script(zooLap), tree.WaitForEvent(zooWhistle), tree.Script(zooLap), zooWork("order", 2, tree.Success)),
		tree.Name("order"), zooLaps)
	zooErrand = tree.MustCompile(zooWork("errand", 3, tree.Success), tree.Name("errand"))
	zooGrafts = tree.WithGrafts(zooOrder, zooErrand)
)

// emptyZoo returns a world with the entities that a form of save needs.
func emptyZoo(t rapid.TB, form saveForm, seed uint64) site {
	s := newSite(t, seed, 1<<18)
	s.spawn(zooTree, 0)
	if form.name == systemForm.name {
		s.spawn(zooTree, 5)
		s.spawn(zooTree, 5)
		s.spawn(zooErrand, 0)
		s.role(3).Once = true
		s.spawn(nil, 0)
	}
	return s
}

// busyZoo returns a world that has all kinds of state.
func busyZoo(t rapid.TB, form saveForm) site {
	s := emptyZoo(t, form, 0)
	keepers := s.agents[:min(3, len(s.agents))]
	for i := range keepers {
		a := keepers[len(keepers)-1-i] // so that the order of ticks is not the world's
		s.ok(a.Graft("order", zooOrder))
		s.ok(a.Graft("later", zooErrand))
		s.ok(zooOwn.Write(a, zooBag{true, -3, 200, 1 << 63, 0.1, -1e100, 1 + 2i, "Zoë", [2]int{-1, 1 << (bits.UintSize - 24)},
			[]int16{300, -300}, map[string]uint{"hay": 3, "oats": 500}, time.Unix(1e9, 0).UTC()}))
	}
	s.run(2, zooStep)
	zooBell.Send(s.Everyone(), struct{}{})
	s.run(2, zooStep)
	if len(keepers) > 1 {
		keepers[1].Pause()
		s.ok(keepers[2].Graft("order", zooErrand))
		s.run(1, zooStep)
	}
	s.ok(keepers[0].SetInterval(2))
	for _, a := range keepers {
		zooWhistle.Send(a, 1)
		zooMessage.Send(a, zooNote{"stop", a.Entity(), s.Now().Add(time.Second)})
	}
	return s
}

// zooFuture returns the trace of the frames that follow a save.
func (s site) zooFuture(form saveForm) string {
	if form.name == agentForm.name { // its save has no shared variables
		s.Everyone().Forget()
	}
	trace := s.run(3, zooStep)
	for _, a := range s.agents {
		a.Resume()
	}
	if form.name == systemForm.name {
		s.spawn(zooTree, 5)
	}
	return trace + s.run(24, zooStep) + fmt.Sprintln("errors:", s.errors)
}
