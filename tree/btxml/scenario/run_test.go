package scenario_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// Each case must pass with every suite, and fail at its last line if that is replaced by its opposite.
var passing = []struct{ nodes, steps, opposite string }{
	// Values.
	{`<Walk/>`, `expect hp == 10 && name == 'Rex' && mood == cross && rest == 1500`, `expect hp == 0`},
	{`<Walk/>`, `set hp = 3 | set name = Bob's dog # a pet | set mood = calm | expect hp == 3 && name == "Bob's dog" && mood == calm`, `expect mood == cross`},
	{`<Walk/>`, `set name = " # " | expect name == ' # '`, `expect name == ''`},
	{`<Walk/>`, `set home.X = 1.5 | set home.y = 2 | expect home.X == 1.5 && home.Y == 2`, `expect home.X == 0`},
	{`<Walk/>`, `set coat = sandy | set @kills = 2 | expect kills == 2`, `expect kills == 0`},
	{`<Walk/>`, `set target = wolf | expect target == wolf && target != self && alive(target) | remove wolf | expect !alive(target)`, `expect alive(wolf)`},
	{`<Walk/>`, `set target = wolf | set target = nobody | expect target == nobody`, `expect target == wolf`},
	{`<Sleep msec="{rest}"/>`, `set rest = 2s | wait 1900ms | expect Sleep has not succeeded | wait 100ms | expect Sleep has succeeded once`, `expect Sleep has succeeded twice`},
	{`<Sequence><Script code="n := 1"/><WaitUntil if="n > 1"/><Walk/></Sequence>`, `wait | set n = 2 | expect Walk is running`, `expect WaitUntil is running`},
	{`<ForEach items="{stops}" into="{stop}"><Script code="hp += stop"/></ForEach>`, `set stops = 1;2;3 | expect hp == 16 within 100ms`, `expect hp == 9 within 1s`},
	{`<ForEach items="{moods}" into="{mood}"><Walk/></ForEach>`, `set moods = calm;cross | expect mood == calm | Walk succeeds now | expect mood == cross`, `expect mood == calm`},

	// Sensors and functions.
	{`<Priority><Case if="hunger > 0.5"><Fight/></Case><Walk/></Priority>`, `expect Walk is running | set hunger = 0.6 | expect Fight is running | expect Walk has been aborted`, `expect Walk has failed`},
	{`<WaitUntil if="last_hit.at.X > 1 && last_hit.damage == 2"/>`, `set last_hit.at.X = 3 | wait | set last_hit.damage = 2 | expect WaitUntil has succeeded`, `expect WaitUntil has not succeeded`},
	{`<Walk _while="distance(target) < 5"/>`, `expect Walk is running | set distance() = 7 | expect Walk is not running | expect distance(self) == 7`, `expect distance(self) == 0`},
	{`<Service interval_msec="100" call="look"><Cooldown msec="1s" key="shout"><Walk/></Cooldown></Service>`, `Walk succeeds | wait 1500ms | expect Walk has run 2 times | expect !ready('shout')`, `expect ready('shout')`},

	// Events.
	{`<Sequence><WaitForEvent event="bell"/><Walk/></Sequence>`, `wait 1s | send bell | expect Walk is running`, `expect WaitForEvent is running`},
	{`<Sequence><WaitForEvent event="noise" if="payload > 3" into="{hp}"/><Walk/></Sequence>`, `wait | send noise 2 | expect Walk has not run | send noise 4 | expect hp == 4`, `expect Walk has never run`},
	{`<Sequence><WaitForEvent event="hit" if="payload.damage > 1" into="{h}"/><Script code="target = h.from"/><Walk/></Sequence>`,
		`wait | send hit with damage=2, from=wolf at.Y = 4 | expect target == wolf && h.at.Y == 4`, `expect h.damage == 0`},
	{`<Sequence><SendEvent event="noise" payload="7"/><WaitForEvent event="noise" into="{hp}"/><Walk/></Sequence>`, `expect hp == 7 within 100ms`, `expect hp == 8 within 1s`},

	// Pools.
	{`<Claim pool="sites" key="4"><Walk/></Claim>`, `set sites[4] = 0 | expect Walk is not running | set sites[4] = 1 | expect Walk is running`, `expect Walk is not running`},
	{`<Claim pool="door"><Walk/></Claim>`, `expect Claim is running | expect Walk has not run | set door[] = 1 | expect Walk has run`, `expect Walk has not run`},
	{`<ClaimAny pool="rooms" keys="calm;cross" into="{m}"><Walk/></ClaimAny>`, `set rooms[calm] = 0 | expect m == cross`, `expect m == calm`},
	{`<Claim pool="tiles" key="{home}"><Walk/></Claim>`, `wait | set home.X = 0 | wait | set home.X = 1 | wait | set home.Y = 0 | expect Walk has been aborted once`, `expect Walk has run 3 times`},

	// What the game's nodes do.
	{`<Fallback><Sees/><Walk/></Fallback>`, `expect Sees has failed | expect Walk is running`, `expect Sees has succeeded`},
	{`<ReactiveFallback><Sees/><Walk/></ReactiveFallback>`, `wait 3 frames | Sees succeeds | expect Walk has been aborted | expect Sees has failed 3 times`, `expect Sees has failed 4 times`},
	{`<Sequence><Walk/><Fight/></Sequence>`, `Walk succeeds after 2s | wait 1950ms | expect Walk is running | wait 50ms | expect Fight is running`, `expect Walk is running`},
	{`<Walk/>`, `Walk fails | wait 3 frames | Walk runs | wait 1s | expect Walk has run 4 times`, `expect Walk has failed 4 times`},
	{`<Walk/>`, `wait | Walk fails now | wait 1s | expect Walk has failed once`, `expect Walk has not failed`},
	{`<Sequence><Find site="{s}" where="{home}"/><Walk/></Sequence>`, `Find succeeds after 1s with site=3 where.X=2 | expect s == 0 | wait 1s | expect s == 3 && home.X == 2`, `expect s == 0`},
	{`<Watch foe="{target}"><Walk/></Watch>`, `expect Walk is running | Watch runs with foe=wolf | expect target == wolf | Watch fails | expect Walk has been aborted`, `expect Watch has not failed`},
	{`<InTurn><Walk/><Fight/></InTurn>`, `InTurn runs | Walk succeeds | expect Fight is running | Fight fails | expect InTurn has failed`, `expect InTurn has succeeded`},
	{`<ReactiveFallback><Graft slot="orders"/><Walk/></ReactiveFallback>`, `expect Walk is running | Graft succeeds after 1s | expect Graft is running | expect Walk has been aborted`, `expect Graft has not failed`},

	// Results that a node's conditions give.
	{`<Walk _failureIf="hp > 5"/>`, `expect Walk has failed once | expect Walk has not run | set hp = 1 | Walk fails | expect Walk has failed twice`, `expect Walk has not failed`},
	{`<Sequence><Walk _successIf="hp > 5" _post="hp = 1"/><Fight/></Sequence>`, `expect Walk has succeeded once`, `expect Walk has not succeeded`},

	// Claims that must last.
	{`<Sequence><Walk name="look for food"/><Fight/></Sequence>`,
		`Walk succeeds after 2s | expect look for food is running | expect look for food is running for 1s | expect Fight has not run for 900ms`, `expect Fight has not run for 1s`},
	{`<Sequence><Sleep msec="1s"/><Script code="hp = 0"/><Sleep msec="1"/><Script code="hp = 10"/></Sequence>`, `expect hp > 0 for 900ms`, `expect hp > 0 for 1500ms`},

	// Names.
	{`<Sequence><Walk name="go home"/><Walk name="wait"/><Walk _id="x"/></Sequence>`, `go home succeeds | "wait" succeeds | expect x is running`, `expect "go home" is running`},
	{`<Sequence><Walk/><Walk/></Sequence>`, `Walk#1 succeeds # the first | expect Walk#2 is running | expect Walk has run twice`, `expect Walk#1 is running`},
	{`<Sequence><SubTree ID="Trip" name="out"/><SubTree ID="Trip" name="back"/></Sequence>` + sub("Trip") + `<Sequence><Find site="{s}"/><Walk _skipIf="s == 1"/></Sequence>`,
		`out/Find succeeds with site=1 | back/Find succeeds with site=2 | expect back/Walk is running | expect Trip/Walk has run once`, `expect out/Walk has run`},
}

func TestStepsMeanTheSameWithAndWithoutTheGame(t *testing.T) {
	for _, c := range passing {
		text := lines(c.steps)
		for name, suite := range suites(folder(c.nodes, text)) {
			for range 2 { // since a suite keeps its trees
				if err := run(suite); err != nil {
					t.Errorf("%s, with the %s:\n%v", c.steps, name, err)
				}
			}
		}
		want := fmt.Sprintf("t.scenario:%d:8: expected ", strings.Count(text, "\n")+1)
		for name, suite := range suites(folder(c.nodes, text[:strings.LastIndex(text, "\n")+1]+c.opposite)) {
			if err := run(suite); !strings.HasPrefix(fmt.Sprint(err), want) {
				t.Errorf("%s, with the %s: got %v, want %s", c.opposite, name, err, want)
			}
		}
	}
}

func TestAFailureShowsTheLastDecisions(t *testing.T) {
	err := run(withModel(folder(`<Priority>
<Case name="hurt" if="alive(target) && hp < 5"><Fight/></Case>
<Sequence><Walk name="stroll" _skipIf="mood == calm"/><Sleep msec="9s"/></Sequence>
</Priority>`, lines(`set target = wolf | stroll succeeds after 1s | expect Fight is running within 2s`))))
	const want = `t.scenario:4:8: expected Fight is running within 2s, but it is not
running: Sleep at t.xml:4
the last decisions, each at its latest:
    0.017s  Walk "stroll": _skipIf is false, with mood = cross  at t.xml:4
    1.017s  Walk "stroll" succeeded  at t.xml:4
    2.017s  Case "hurt" is false, with target = wolf, alive() = true, hp = 10  at t.xml:3`
	if fmt.Sprint(err) != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestScenariosShareTheirFirstStepsAndNothingElse(t *testing.T) {
	const text = `set hp = 1
scenario first
  set hunger = 3
  set distance() = 2
  set kills = 1
  Walk fails
  expect hp == 1
scenario second
  expect hp == 1 && hunger == 0 && distance(self) == 0 && kills == 0
  Walk runs
  expect Walk has not failed`
	for name, suite := range suites(folder(`<Walk/>`, text)) {
		if err := run(suite); err != nil {
			t.Errorf("with the %s: %v", name, err)
		}
	}
}

func TestTheGamesCodeComesBeforeAnAssumption(t *testing.T) {
	all := suites(folder(`<Walk/>`, lines(`assume Walk fails | expect Walk has failed`)))
	if without, with := run(all["model"]), run(all["game"]); without != nil || !strings.Contains(fmt.Sprint(with), "but it never has") {
		t.Errorf("got %v without the game, and %v with it", without, with)
	}
}

func TestASubtreeCanBeTestedAlone(t *testing.T) {
	files := folder(`<Walk/>`+sub("Duel")+`<Fight _skipIf="hunger < 1"/>`, "tree t.xml Duel\n"+lines(`expect Fight has not run`))
	for name, suite := range suites(files) {
		if err := run(suite); err != nil {
			t.Errorf("with the %s: %v", name, err)
		}
	}
}

// Models from other tools have nodes, but no Vocabulary.
func TestATreeRunsWithAModelOfNodesOnly(t *testing.T) {
	files := fstest.MapFS{"t.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
		<WaitForEvent event="go"/><Pick item="{item}"/><Log message="got" values="item"/>
		<Claim pool="bench"><Carry _skipIf="weight > 3 || far(1) > 2"/></Claim></Sequence></BehaviorTree>
		<TreeNodesModel><Action ID="Pick"><output_port name="item"/></Action><Action ID="Carry"/></TreeNodesModel></root>`)},
		"t.scenario": {Data: []byte("Pick succeeds with item=axe\nwait\nsend go\n" + lines(`expect Carry is running | expect item == 'axe'`) +
			"\nscenario heavy\nset weight = 4\nexpect Carry has not run\nscenario far\nset far() = 4\nexpect Carry has not run")}}
	if err := run(&scenario.Suite{FS: files}); err != nil {
		t.Error(err)
	}
}

func TestAFailureNamesTheMemberOfAnEnumInAField(t *testing.T) {
	for name, suite := range suites(folder(`<Walk/>`, lines(`set last_hit.mood = cross | expect last_hit.mood == calm`))) {
		if err := run(suite); !strings.Contains(fmt.Sprint(err), "but last_hit.mood = cross") {
			t.Errorf("with the %s: %v", name, err)
		}
	}
}

func TestAModelDoesNotGuessTheFieldsOfALiteral(t *testing.T) {
	all := suites(folder(`<Walk/>`, lines(`set coat = sandy | expect coat.name == 'sandy'`)))
	const want = `only the game can read the field name from the Colour "sandy"`
	if without, with := run(all["model"]), run(all["game"]); !strings.Contains(fmt.Sprint(without), want) || with != nil {
		t.Errorf("got %v without the game, and %v with it", without, with)
	}
	if err := run(withModel(folder(`<Walk/>`, lines(`set coat = sandy | set coat.name = red | expect coat.name == 'red'`)))); err != nil {
		t.Error(err)
	}
}

func TestAClaimThatDoesNotLastSaysWhen(t *testing.T) {
	err := run(withModel(folder(`<Walk/>`, lines(`Walk fails after 500ms | expect Walk is running for 1s`))))
	if want := "t.scenario:3:8: expected Walk is running for 1s, but after 500ms it is not\n"; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnErrorOfTheAgentFailsItsStep(t *testing.T) {
	for steps, want := range map[string]string{
		`set hp = 0 | wait 1s | expect true`:            "t.scenario:3:6: the agent had an error: t.xml:2:25: division by zero",
		`expect 1 / (hp - 10) == 0`:                     "t.scenario:2:8: the agent had an error: the scenario: division by zero",
		`Fight succeeds now | expect true`:              "t.scenario:2:1: Fight is not running, so it cannot end now",
		`wait | remove self | expect hp == 10`:          "t.scenario:4:8: expected hp == 10, but the agent has been removed",
		`wait | remove self | set hp = 1 | expect true`: "t.scenario:4:5: the agent had an error",
	} {
		for name, suite := range suites(folder(`<Sequence><Script code="n := 10 / hp"/><Walk/><Fight/></Sequence>`, lines(steps))) {
			if err := run(suite); !strings.HasPrefix(fmt.Sprint(err), want) {
				t.Errorf("%s, with the %s: got %v, want %s", steps, name, err, want)
			}
		}
	}
}

// The files in testdata pin the formats of scenarios, and of models with defaults and places. Never write them again.
func TestStoredFilesStillPass(t *testing.T) {
	if err := run(withModel(os.DirFS("testdata"))); err != nil {
		t.Error(err)
	}
}
