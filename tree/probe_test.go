package tree_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestCensusCountsGraftsToo(t *testing.T) {
	guest := tree.MustCompile(toil("g"))
	l := newLookout(t, tree.Fallback(tree.Graft("job"), toil("a")))
	others := []donburi.Entity{l.spawn(l.tree).Entity(), l.spawn(guest).Entity()}
	l.ok(l.agent.Graft("job", guest))
	l.run(1)
	sameAs(t, "agents", l.Probe().Agents(), append([]donburi.Entity{l.agent.Entity()}, others...))
	sameAs(t, "trees", l.Probe().Trees(), map[*tree.Tree]int{l.tree: 2, guest: 2})
	sameAs(t, "hosts", l.Probe().Census(l.tree), []int{2, 1, 1})
	sameAs(t, "guests", l.Probe().Census(guest), []int{2})
}

// The bubble's clock moves only in Sleep, so the costs are exact.
func TestCostsGoToTheNodeThatSpentThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		guest := tree.MustCompile(toilWith("g", func(*tree.Context) { time.Sleep(100 * ms) }))
		l := newLookout(t, tree.Decorator("d", tree.Hooks[int]{Update: func(c *tree.Context, _ *int) tree.Status {
			time.Sleep(ms)
			defer time.Sleep(2 * ms)
			return c.TickChild(0)
		}}, tree.Sequence(tree.Script(func(*tree.Context) { time.Sleep(10 * ms) }), tree.Graft("job"))))
		l.ok(l.agent.Graft("job", guest))
		probe := l.Probe()
		probe.Profile(true)
		probe.OnStart(func(donburi.Entity, tree.NodeRef) { time.Sleep(time.Hour) })
		l.run(1)
		time.Sleep(time.Hour)
		l.run(1)
		sameAs(t, "host", probe.Costs(l.tree), []tree.Cost{{Time: 6 * ms, Ticks: 2}, {}, {Time: 10 * ms, Ticks: 1}, {Ticks: 2}})
		sameAs(t, "guest", probe.Costs(guest), []tree.Cost{{Time: 200 * ms, Ticks: 2}})
		probe.Profile(true)
		sameAs(t, "afresh", probe.Costs(guest), []tree.Cost{{}})
		probe.Profile(false)
		sameAs(t, "off", probe.Costs(guest), nil)
	})
}

func TestOnStartMayAbort(t *testing.T) {
	l := newLookout(t, tree.Sequence(tree.AlwaysSuccess(), toilWith("a", func(*tree.Context) { t.Error("a ticked") })))
	var starts []int
	l.Probe().OnStart(func(e donburi.Entity, n tree.NodeRef) {
		if starts = append(starts, n.Index()); n.Name() == "a" {
			l.AgentOf(e).Abort()
			l.Probe().OnStart(nil)
		}
	})
	l.run(1)
	sameAs(t, "starts", starts, []int{0, 1, 2})
	l.expect("+Sequence +AlwaysSuccess AlwaysSuccess:S +a a:A Sequence:A")
}

func TestReplaceReachesRolesAndGrafts(t *testing.T) {
	old, next, last := tree.MustCompile(toil("old")), tree.MustCompile(toil("next")), tree.MustCompile(toil("last"))
	l := newLookout(t, tree.Graft("job"))
	l.ok(l.agent.Graft("job", old))
	l.spawn(old)
	stubborn := l.World().Entry(l.spawn(old).Entity())
	l.run(1)
	for _, c := range []struct {
		with    *tree.Tree
		records string
	}{{next, "old:A +next"}, {last, "next:A +last"}, {last, ""}, {old, "last:A +old"}} {
		l.ok(l.Replace(old, c.with))
		components.BTAgent.Get(stubborn).Tree = old
		l.run(1)
		l.expect(c.records)
		sameAs(t, "agents on the new tree", l.Probe().Census(c.with), []int{3})
		sameAs(t, "current", l.Current(old) == c.with && l.Current(next) == c.with, true)
	}
	for _, bad := range [][2]*tree.Tree{{nil, old}, {old, nil}, {old, new(tree.Tree)}} {
		sameAs(t, "refused", l.Replace(bad[0], bad[1]) != nil, true)
	}
}

// The match compares every trace with the interpreter's, which nobody observes.
func TestObservingRandomTreesChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMatch(t, 2)
		if err := m.agents[0].Watch(1 << 16); err != nil {
			t.Fatal(err)
		}
		for range 20 {
			m.Probe().Profile(rapid.Bool().Draw(t, "profile"))
			if m.Probe().OnStart(nil); rapid.Bool().Draw(t, "onStart") {
				m.Probe().OnStart(func(e donburi.Entity, _ tree.NodeRef) {
					if e == m.agents[1].Entity() { // the other's history is long to copy
						mustInspect(t, m.agents[1])
					}
				})
			}
			m.frame(t, func(tree.Agent) {})
			m.meddle(t, func(tree.Agent) {})
			checkCensus(t, m)
		}
		checkHistory(t, mustInspect(t, m.agents[0]))
		m.agents[0].Abort()
		checkHistory(t, mustInspect(t, m.agents[0]))
	})
}

func mustInspect(t *rapid.T, a tree.Agent) tree.Snapshot {
	s, err := a.Inspect()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func checkCensus(t *rapid.T, m *match) {
	want := make([]int, m.tree.Len())
	for _, a := range m.agents {
		for _, n := range mustInspect(t, a).Running {
			if n.Node.Tree() == m.tree {
				want[n.Node.Index()]++
			}
		}
	}
	if got := m.Probe().Census(m.tree); !slices.Equal(got, want) {
		t.Fatalf("the census is %v, and the snapshots add up to %v", got, want)
	}
}

// checkHistory checks that each start has one end, inside its parent's, unless
// the node is still running.
func checkHistory(t *rapid.T, s tree.Snapshot) {
	open := map[tree.NodeRef]bool{}
	for i, r := range s.History {
		starts, parent := r.Status == tree.Running, r.Node.Parent()
		if open[r.Node] == starts || !parent.IsZero() && !open[parent] {
			t.Fatalf("record %d (%v) is out of place in\n%v", i, r, s)
		}
		if !r.By.IsZero() && (r.Status != tree.Aborted || r.By == r.Node) {
			t.Fatalf("record %d (%v) has an impossible cause in\n%v", i, r, s)
		}
		if open[r.Node] = true; !starts {
			delete(open, r.Node)
		}
	}
	stray := func(n tree.RunningNode) bool { return !open[n.Node] || s.Latest[n.Node].Status != tree.Running }
	if len(open) != len(s.Running) || slices.ContainsFunc(s.Running, stray) {
		t.Fatalf("the history leaves %v running in\n%v", open, s)
	}
}

func TestSeparateProbesDoNotDisturbEachOther(t *testing.T) {
	l := newLookout(t, tree.Sequence(tree.AlwaysSuccess(), tree.AlwaysSuccess()))
	probes, starts := []tree.Probe{l.Probe(), l.Probe().Separate(), l.Probe().Separate()}, make([]int, 3)
	for i, p := range probes {
		p.OnStart(func(donburi.Entity, tree.NodeRef) { starts[i]++ })
		p.Profile(true)
		l.ok(p.Watch(l.agent, 100))
	}
	l.run(1)
	probes[1].OnStart(nil)
	probes[1].Profile(false)
	l.ok(probes[1].Watch(l.agent, 0))
	probes[2].Profile(true)
	l.run(1)
	sameAs(t, "starts", starts, []int{6, 3, 6})
	sameAs(t, "ticks", []int{probes[0].Costs(l.tree)[1].Ticks, len(probes[1].Costs(l.tree)), probes[2].Costs(l.tree)[1].Ticks}, []int{2, 0, 1})
	var kept []bool
	for _, p := range probes {
		snapshot, err := p.Peek(l.agent)
		l.ok(err)
		kept = append(kept, len(snapshot.History) > 0)
	}
	sameAs(t, "histories", kept, []bool{true, false, true})
}

func TestAnObserverThatIsAddedInAFrameSeesTheLaterAgents(t *testing.T) {
	var l *lookout
	seen := map[donburi.Entity]bool{}
	l = newLookout(t, tree.Script(func(c *tree.Context) {
		if c.Self().Entity() == l.agent.Entity() {
			l.Probe().OnStart(func(e donburi.Entity, _ tree.NodeRef) { seen[e] = true })
		}
	}))
	for range 9 {
		l.spawn(l.tree)
	}
	l.run(1)
	sameAs(t, "agents seen", len(seen), 9)
}
