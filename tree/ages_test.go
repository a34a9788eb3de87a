package tree_test

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

func surveyed(p tree.Probe) (all []tree.RunningNode) {
	p.Survey(0, 1, func(_ donburi.Entity, _ *tree.Tree, running []tree.RunningNode) { all = append(all, running...) })
	return all
}

// A traced tick visits every node, so its starts are the truth for an agent whose ticks jump.
func TestAgesAreThoseOfTheTracedStarts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMatch(t, 1)
		rigs := []*rig{m.rig, newRig(m.tree, 1)}
		for _, r := range rigs {
			defer r.Close()
			r.Probe().KeepAges()
		}
		trace, err := rigs[1].agents[0].Trace()
		if err != nil {
			t.Fatal(err)
		}
		started := map[tree.NodeRef]tree.Time{}
		for range 40 {
			cue, deed := rapid.SampledFrom([]byte(cueLetters)).Draw(t, "cue"), rapid.IntRange(0, 9).Draw(t, "deed")
			for _, r := range rigs {
				switch deed {
				case 0, 1:
					cueEvents[cue].Send(r.agents[0], 0)
				case 2:
					for slot, guest := range m.guests {
						_ = r.agents[0].Graft(slot, guest)
					}
				}
				r.Step(ms)
			}
			for _, step := range trace.Take() {
				if step.Kind == tree.NodeStarted {
					started[step.Node] = step.Time
				}
			}
			for i, r := range rigs {
				snapshot, _ := r.agents[0].Inspect()
				var want []tree.RunningNode
				for _, n := range snapshot.Running {
					if want = append(want, tree.RunningNode{Node: n.Node, Depth: n.Depth, Since: started[n.Node]}); n.Since != started[n.Node] {
						t.Fatalf("agent %d at %v: %s runs since %v, want %v\n%v", i, r.Now(), n.Node.Path(), n.Since, started[n.Node], m.tree)
					}
				}
				if got := surveyed(r.Probe()); !reflect.DeepEqual(got, want) {
					t.Fatalf("agent %d: the survey has %v, want %v", i, got, want)
				}
			}
		}
	})
}

func TestAgesOfATreeWiderThanTheSlots(t *testing.T) {
	var children []tree.Node
	for i := range 40 {
		children = append(children, tree.Repeat(tree.Forever, tree.Sleep(time.Duration(i+1)*time.Second)))
	}
	l := newLookout(t, tree.ParallelAll(1, children...))
	l.Probe().KeepAges()
	l.run(51)
	for _, n := range l.snapshot().Running {
		want := 1
		if n.Node.Name() == "Sleep" {
			want = 51 - 50%(n.Node.Index()/2)
		}
		sameAs(t, n.Node.Path(), n.Since, tree.Time(want)*tree.Time(time.Second))
	}
}

func TestAgesInGraftsBesideEachOther(t *testing.T) {
	loop := func(seconds, depth int) tree.Node {
		n := tree.Repeat(tree.Forever, tree.Sleep(time.Duration(seconds)*time.Second).Named(fmt.Sprint(seconds)))
		for range depth {
			n = tree.Timeout(0, n)
		}
		return n
	}
	l := newLookout(t, tree.ParallelAll(1, tree.Graft("a"), loop(3, 0), tree.Graft("b"), loop(4, 0)))
	l.Probe().KeepAges()
	l.ok(l.agent.Graft("a", tree.MustCompile(tree.ParallelAll(1, loop(7, 0), loop(9, 9), loop(11, 0)))))
	l.ok(l.agent.Graft("b", tree.MustCompile(loop(13, 1))))
	l.run(51)
	sleeps := 0
	for _, n := range append(l.snapshot().Running, surveyed(l.Probe())...) {
		want := 1
		if seconds, err := strconv.Atoi(n.Node.Label()); err == nil {
			want, sleeps = 51-50%seconds, sleeps+1
		}
		sameAs(t, n.Node.Path(), n.Since, tree.Time(want)*tree.Time(time.Second))
	}
	sameAs(t, "sleeps", sleeps, 2*6)
}

func TestAgentsInListsTheLongestFirst(t *testing.T) {
	l := newLookout(t, tree.Repeat(tree.Forever, tree.Sleep(3*time.Second)))
	l.run(1)
	stop, stopOther := l.Probe().KeepAges(), l.Probe().KeepAges()
	stopOther()
	stopOther()
	l.run(1)
	late := l.spawn(l.tree)
	l.run(2)
	const second = tree.Time(time.Second)
	sameAs(t, "in Sleep", l.Probe().AgentsIn(l.tree.Node(1)), []tree.AgentInNode{{Entity: late.Entity(), Since: 3 * second}, {Entity: l.agent.Entity(), Since: 4 * second}})
	sameAs(t, "in Repeat", l.Probe().AgentsIn(l.tree.Node(0)), []tree.AgentInNode{{Entity: l.agent.Entity(), Since: second}, {Entity: late.Entity(), Since: 3 * second}})
	stop()
	sameAs(t, "without ages", l.Probe().AgentsIn(l.tree.Node(0)), []tree.AgentInNode{{Entity: l.agent.Entity(), Since: 0}, {Entity: late.Entity(), Since: 0}})
}

func TestAgesCountFromAMigrationOrRestore(t *testing.T) {
	l := newLookout(t, tree.Sequence(tree.Sleep(2*time.Second), toil("work")))
	l.Probe().KeepAges()
	l.run(1)
	var save bytes.Buffer
	l.ok(l.SaveAll(&save))
	l.run(4)
	l.ok(l.RestoreAll(&save))
	for _, n := range l.snapshot().Running {
		sameAs(t, "restored "+n.Node.Name(), n.Since, l.Now())
	}
	l.run(4)
	l.ok(l.Migrate(l.tree, tree.MustCompile(tree.ForceSuccess(tree.Sequence(toil("work"))))))
	sameAs(t, "running", len(l.snapshot().Running), 3)
	for _, n := range l.snapshot().Running {
		sameAs(t, "migrated "+n.Node.Name(), n.Since, l.Now())
	}
}

func TestSurveyInPartsVisitsEveryAgentOnce(t *testing.T) {
	l := newLookout(t, toil("work"))
	for range 20 {
		l.spawn(l.tree)
	}
	l.run(1)
	l.entry().Remove()
	var seen []donburi.Entity
	visit := func(e donburi.Entity, _ *tree.Tree, _ []tree.RunningNode) { seen = append(seen, e) }
	for next := l.Probe().Survey(0, 3, visit); next != 0; {
		next = l.Probe().Survey(next, 3, visit)
	}
	sameAs(t, "agents", seen, l.Probe().Agents())
}
