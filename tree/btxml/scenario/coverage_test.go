package scenario_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

func TestCoverageNamesEachGap(t *testing.T) {
	const nodes = `<Priority>
<Case name="hurt" if="hp < 5"><Fight/></Case>
<Case if="hunger > 1"><Utility><Scored score="hp"><SubTree ID="Trip"/></Scored></Utility></Case>
<StateMachine><State name="a" when="hp > 20 -> b"><SubTree ID="Trip"/></State>
<State name="b"><WaitUntil if="hp > 30"/></State></StateMachine>
</Priority>` + `</BehaviorTree><BehaviorTree ID="Trip">
<Fallback><Sees/><Walk _skipIf="hp == 6" _while="hp != 7"/></Fallback>`
	const some = `t.xml:3:1: Case "hurt" never ran
t.xml:3:1: Case "hurt" was never true
t.xml:3:31: Fight never ran
t.xml:5:15: State "a": the test for b was never true
t.xml:6:1: State "b" never ran
t.xml:6:17: WaitUntil never ran
t.xml:8:11: Sees was never true
t.xml:8:18: Walk: _while was never false
coverage: 57.1% (11 of 15 nodes ran, 1 of 6 tests gave both answers)`
	first := lines(`wait | set hunger = 2 | set hp = 6 | expect Utility has run`)
	rest := first + "\nscenario t\n" + strings.Join([]string{"set hp = 7", "wait", "Sees succeeds", "wait", "Sees fails", "set hp = 8", "wait",
		"set hp = 21", "wait", "set hp = 31", "wait", "set hp = 1", "expect Fight is running"}, "\n")
	for text, want := range map[string]string{first: some, rest: "\ncoverage: 100.0% (15 of 15 nodes ran, 6 of 6 tests gave both answers)"} {
		for name, suite := range suites(folder(nodes, text)) {
			suite.Coverage = new(scenario.Coverage)
			err := run(suite)
			if report := suite.Coverage.Report(); err != nil || report.Gaps.Error()+"\n"+report.Summary() != want {
				t.Errorf("with the %s: got %v and\n%v\n%s\nwant\n%s", name, err, report.Gaps, report.Summary(), want)
			}
		}
	}
}

func TestCoverageOfTheGamesLeaves(t *testing.T) {
	fail := tree.Do("", func(*tree.Context) tree.Status { return tree.Failure })
	registry := game()
	registry.Condition("Tired", fail)
	registry.Action("Rest", tree.Sequence(tree.AlwaysFailure(), fail))
	const first = "scenario real\nexpect Walk has failed\n"
	for text, want := range map[string]string{
		first: "Tired was never true, a node without a name never ran",
		first + lines(`Tired succeeds | expect Walk has not run`): "a node without a name never ran",
	} {
		suite := &scenario.Suite{
			FS: folder(`<Fallback><Tired/><Rest/><Walk/></Fallback>`, text), Registry: registry, Coverage: new(scenario.Coverage),
			Replace: map[string]tree.Node{"Walk": tree.Sequence(tree.AlwaysFailure(), tree.AlwaysSuccess())},
		}
		err := run(suite)
		var gaps []string
		for _, gap := range suite.Coverage.Report().Gaps {
			gaps = append(gaps, gap.Msg)
		}
		slices.Sort(gaps)
		if got := strings.Join(gaps, ", "); err != nil || got != want {
			t.Errorf("got %v and %s, want %s", err, got, want)
		}
	}
}

func TestEachTestOfAMachineCountsWhereItWasWritten(t *testing.T) {
	files := folder(`<StateMachine when="hp < 1 -> dead">
<State name="calm" when="hp > 20 -> rest; hunger > 1 -> rest"><Walk/></State>
<State name="rest"><Sleep msec="1s"/></State>
<State name="dead"><Fight/></State></StateMachine>`, lines(`wait | set hp = 21 | expect rest is running | set hp = 0 | expect StateMachine/Fight is running`))
	files["t.xml"].Data = bytes.Replace(files["t.xml"].Data, []byte(`ID="Main"`), []byte(`ID="Main" into="noise -> {hp}"`), 1)
	const want = `t.xml:3:1: State "calm": the test for rest #2 was never true
coverage: 88.8% (7 of 7 nodes ran, 1 of 2 tests gave both answers)`
	for name, suite := range suites(files) {
		suite.Coverage = new(scenario.Coverage)
		err := run(suite)
		if report := suite.Coverage.Report(); err != nil || report.Gaps.Error()+"\n"+report.Summary() != want {
			t.Errorf("with the %s: got %v and\n%v\n%s", name, err, report.Gaps, report.Summary())
		}
	}
}
