package edit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// Its elements are root 0, Main 1, Sequence 2, Script 3, SubTree 4, Inverter 5 (off), SubTree 6 (off), Part 7,
// StateMachine 8, a 9, Sleep 10, b 11, c 12 (off) and the model 13.
const named = `<root BTCPP_format="4">
<BehaviorTree ID="Main"><Sequence _skipIf="_n > 1"><Script code="_n := 1"/><SubTree ID="Part"/>
<!--off <Inverter><!-~-off <SubTree ID="Part"/> -~-></Inverter> --></Sequence></BehaviorTree>
<BehaviorTree ID="Part"><StateMachine when="_x > 2 -> a; true -> ab"><State name="a"><Sleep msec="{@_x}"/></State>
<State name="b" on_success="a"/><!--off <State name="c" on="bell->a"/> --></StateMachine></BehaviorTree>
<TreeNodesModel><SubTree ID="Part"/><Action ID="Part"/></TreeNodesModel>
</root>`

func TestReferencesFollowAndTheMainTreeStays(t *testing.T) {
	const root, withMain = `format="4"`, `format="4" main_tree_to_execute="Main"`
	off := edit.Change{Do: "off", Element: 4}
	for _, test := range []struct {
		changes []edit.Change
		pairs   []string // of old and new text
	}{
		{[]edit.Change{{Do: "name", Element: 7, Value: " A--b "}}, []string{
			`off <SubTree ID="Part"`, `off <SubTree ID="A-~~-b"`, `Tree ID="Part"`, `Tree ID="A--b"`,
		}},
		{[]edit.Change{{Do: "name", Element: 1, Value: "Top"}}, []string{"Main", "Top"}},
		{[]edit.Change{{Do: "name", Element: 9, Value: "$0"}}, []string{`"a"`, `"$0"`, "-> a;", "-> $0;", "->a", "->$0"}},
		{[]edit.Change{{Do: "set", Element: 11, Name: "name", Value: "a"}, {Do: "name", Element: 11, Value: "d"}}, []string{`"b"`, `"d"`}},
		{[]edit.Change{off}, []string{root, withMain, `/><SubTree ID="Part"/>`, `/><!--off <SubTree ID="Part"/> -->`}},
		{[]edit.Change{off, {Do: "on", Element: 4}}, nil},
		{[]edit.Change{{Do: "delete", Element: 4}}, []string{root, withMain, `/><SubTree ID="Part"/>`, `/>`}},
		{[]edit.Change{{Do: "tree", Name: "New"}}, []string{"<TreeNodesModel>", "<BehaviorTree ID=\"New\"/>\n<TreeNodesModel>"}},
	} {
		changed, _, err := mustParse(t, named).Apply(test.changes...)
		if err != nil {
			t.Fatalf("%+v: %v", test.changes, err)
		}
		if want := strings.NewReplacer(test.pairs...).Replace(named); changed.Text != want {
			t.Errorf("%+v gives\n%s\nwant\n%s", test.changes, changed.Text, want)
		}
	}
}

func TestATreeWithPortsIsNotMadeTheMainOne(t *testing.T) {
	library := strings.Replace(named, "<Action", `<SubTree ID="Main"><input_port name="n"/></SubTree><Action`, 1)
	changed, _, err := mustParse(t, library).Apply(edit.Change{Do: "off", Element: 4})
	if err != nil || strings.Contains(changed.Text, "main_tree") {
		t.Errorf("got %+v, %v", changed, err)
	}
}

func TestNamesThatWouldChangeTheMeaningAreRefused(t *testing.T) {
	f := mustParse(t, named)
	for want, change := range map[string]edit.Change{
		`the file has a tree "Main"`:      {Do: "name", Element: 7, Value: "Main"},
		`another file has a tree "Greet"`: {Do: "name", Element: 7, Value: "Greet", Taken: []string{"Greet"}},
		`write "go_home"`:                 {Do: "tree", Name: "go home"},
		"a tree needs an ID":              {Do: "extract", Element: 10},
		`there is a state "c"`:            {Do: "name", Element: 9, Value: "c"},
		"no transition could lead":        {Do: "name", Element: 9, Value: "a;b"},
		"cannot name a <Sleep>":           {Do: "name", Element: 10, Value: "nap"},
		"the branch shares _n":            {Do: "extract", Element: 3, Name: "Count"},
	} {
		if _, _, err := f.Apply(change); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: got %v, want %s", change, err, want)
		}
	}
	for _, branch := range []int{2, 10} { // one has every _n, and the other only the main tree's _x
		if _, _, err := f.Apply(edit.Change{Do: "extract", Element: branch, Name: "Count"}); err != nil {
			t.Error(err)
		}
	}
}
