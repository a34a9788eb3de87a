package workbench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// inTen is true for so many of ten agents.
func inTen(n int) func(*tree.Context) bool {
	return func(c *tree.Context) bool { return int(c.Self().Entity().Id())%10 < n }
}

func failing(name string) tree.Node {
	return tree.Do(name, func(*tree.Context) tree.Status { return tree.Failure })
}

// crowdAfter waits for a count in which the root of the only tree has started so often.
func (p *tab) crowdAfter(starts int64) treeCrowd {
	p.t.Helper()
	p.await("the outcomes", func() bool { return len(p.latest.Crowd) == 1 && p.latest.Crowd[0].Outcomes[0].Starts >= starts })
	return p.latest.Crowd[0]
}

func TestFailuresAreFollowedDownFromTheRoot(t *testing.T) {
	work := func() tree.Node { return tree.Sleep(time.Hour) }
	never := func(name string) tree.Node { return tree.Condition(name, inTen(0)) }
	for name, c := range map[string]struct {
		root tree.Node
		want string
	}{
		"an action before false conditions": {
			tree.Fallback(tree.Sequence(never("Thirsty"), work()), failing("Path"), never("Night")), "Path 100, Night 100, Thirsty 100"},
		"the last condition, and no rare action": {
			tree.Fallback(tree.Sequence(tree.Condition("Hungry", inTen(1)), failing("Eat")), tree.Sequence(never("Tool"), work())), "Tool 100, Hungry 90"},
		"no failure that is made up for": {
			tree.Sequence(tree.Fallback(failing("Look"), tree.AlwaysSuccess()), tree.ForceSuccess(failing("Wave")), failing("Path")), "Path 100"},
		"an inverted condition": {
			tree.Fallback(failing("Path"), tree.Inverter(tree.Condition("Safe", inTen(10)))), "Path 100, Inverter 100"},
		"a decorator's own failures": {
			tree.Fallback(tree.Cooldown(time.Hour, failing("Call")), never("Night")), "Cooldown 100, Night 100"},
		"the case that is taken": {
			tree.Priority(tree.Case(inTen(0), work()).Named("flee"), tree.Case(inTen(10), failing("Path"))), "Path 100"},
		"no case that is true": {
			tree.Fallback(failing("Path"), tree.Priority(tree.Case(inTen(0), work()), tree.Case(inTen(0), work()))), "Path 100, Priority 100"},
		"nothing for a root that succeeds": {tree.Fallback(failing("Look"), tree.AlwaysSuccess()), ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newGame(t, Options{ReadOnly: true}, systems.Config{Workers: 2}, tree.MustCompile(c.root), 10).open()
			crowd := p.crowdAfter(100)
			var causes []string
			for _, cause := range crowd.Causes {
				causes = append(causes, fmt.Sprintf("%s %.0f", p.nodes[keyOf(crowd.Tree, cause.Node)], 100*cause.Share))
				same(t, "has an agent", cause.Agent != 0, true)
			}
			same(t, "the causes", strings.Join(causes, ", "), c.want)
		})
	}
}

func TestOutcomesAreCountedOnlyWhileAPageIsOpen(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, tree.MustCompile(failing("Path")), 3)
	same(t, "trees counted at first", len(g.Probe().Outcomes()), 0)
	p := g.open()
	counts := p.crowdAfter(1).Outcomes[0]
	same(t, "the failures", counts.Failures, counts.Starts)
	p.close()
	g.runUntil("the counting to stop", func() bool { return len(g.Probe().Outcomes()) == 0 })
}

func TestAMigratedTreeIsCountedAfresh(t *testing.T) {
	broken, mended := tree.MustCompile(failing("Path")), tree.MustCompile(tree.Fallback(failing("Path"), tree.Sleep(time.Hour)))
	g := newGame(t, Options{}, systems.Config{}, broken, 3)
	p := g.open()
	before := p.crowdAfter(30)
	since := before.CountedSince
	must(t, g.Migrate(broken, mended))
	p.await("the mended tree", func() bool { c := p.latest.Crowd[0]; return len(c.Counts) == 3 && c.Counts[2] == 3 })
	same(t, "counted from later", p.latest.Crowd[0].CountedSince > since, true)
	same(t, "the failures", p.latest.Crowd[0].Outcomes[1].Failures, 3)
}
