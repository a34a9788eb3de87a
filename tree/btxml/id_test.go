package btxml_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// idsOf lists the nodes that have an id, as "Name=id".
func idsOf(t *tree.Tree) string {
	var ids []string
	for i := range t.Len() {
		if n := t.Node(i); n.ID() != "" {
			ids = append(ids, n.Name()+"="+n.ID())
		}
	}
	return strings.Join(ids, " ")
}

func TestStableIDs(t *testing.T) {
	const leaf = `<AlwaysSuccess/>`
	r := game()
	r.Action("Branch", tree.SubTree("branch", tree.AlwaysFailure().WithID("inner")).WithID("go"))
	btxml.Action(r, "Careful", func(struct{}) tree.Node {
		return tree.Sequence(tree.AlwaysFailure()).SkipIf(func(*tree.Context) bool { return false })
	})
	for name, test := range map[string]struct{ text, want string }{
		"leaf and parent": {`<Sequence _id=" a b "><Sleep msec="1" _id="c" name="nap"/></Sequence>`, "Sequence=a b Sleep=c"},
		"blank":           {`<Sequence _id=""><Sleep msec="1" _id=" "/></Sequence>`, ""},
		"duplicates":      {`<Sequence _id="a"><Sleep msec="1" _id="a"/></Sequence>`, "Sequence=a Sleep=a"},
		"near misses":     {`<Sleep msec="1" _uid="1" _ID="2" _ids="3" _i="4"/>`, ""},
		"guards":          {`<Sleep msec="1" _skipIf="got > 1" _id="a" _while="got == 0"/>`, "Sleep=a"},
		"subtree":         {`<SubTree ID="S" _id="a" _while="true"/>` + sub("S") + `<Sleep msec="1" _id="b"/>`, "SubTree=a Sleep=b"},
		"case":            {`<Priority><Case if="true" _id="a" _skipIf="false"><Sleep msec="1" _id="b"/></Case><Sleep msec="2" _id="c"/></Priority>`, "Case=a Sleep=b Sleep=c"},
		"scored":          {`<Utility><Scored score="1" _id="a">` + leaf + `</Scored></Utility>`, "Scored=a"},
		"weighted":        {`<RandomFallback><Weighted weight="2" _id="a">` + leaf + `</Weighted><Sleep msec="1" _id="b"/></RandomFallback>`, "Weighted=a Sleep=b"},
		"state":           {`<StateMachine _id="a"><State name="s" _id="b">` + leaf + `</State></StateMachine>`, "StateMachine=a State=b"},
		"a game's branch": {`<Sequence><Branch _id="a"/><Branch/></Sequence>`, "Branch=a AlwaysFailure=inner Branch=go AlwaysFailure=inner"},
		"a game's guards": {`<Careful _id="a" _skipIf="false"/>`, "Careful=a"},
		"version 3": {`<root main_tree_to_execute="M"><BehaviorTree ID="M"><SequenceStar _id="a">
			<SubTree ID="S" _id="b" __shared_blackboard="true"/><SubTree ID="S" _id="c" k="v"/>
			<BlackboardCheckInt _id="d" value_A="1" value_B="1"><Action ID="Sleep" msec="1" _id="e"/></BlackboardCheckInt>
			</SequenceStar>` + sub("S") + leaf + `</BehaviorTree></root>`, "SequenceWithMemory=a SubTree=b SubTree=c Precondition=d Sleep=e"},
	} {
		loaded := load(t, test.text, r)
		if got := idsOf(loaded); got != test.want {
			t.Errorf("%s: the ids are %q, want %q", name, got, test.want)
		}
		without := load(t, regexp.MustCompile(` _id="[^"]*"`).ReplaceAllString(test.text, ""), r)
		if loaded.String() != without.String() {
			t.Errorf("%s: ids change the listing from\n%v\nto\n%v", name, without, loaded)
		}
	}
}
