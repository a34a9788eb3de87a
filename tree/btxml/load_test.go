package btxml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func seq(body string) string { return "<Sequence>" + body + "</Sequence>" }
func set(n int) string       { return fmt.Sprintf(`<Script code="got = %d"/>`, n) }

const wait = `<WaitUntil if="false"/>`

// stories are trees that leave 7 in got within five ticks.
var stories = map[string]string{
	"Priority":       `<Priority><Case if="seven == 1">` + set(1) + `</Case><Case if="mood == Angry" aborts="none">` + set(7) + `</Case>` + set(2) + `</Priority>`,
	"Utility":        `<Utility margin="0.1"><Scored score="8">` + set(1) + `</Scored><Scored score="seven * 2">` + set(7) + `</Scored><Scored score="{seven}">` + set(2) + `</Scored></Utility>`,
	"RandomFallback": `<RandomFallback><Weighted weight="0">` + set(1) + `</Weighted><Weighted weight="seven - 7">` + set(2) + `</Weighted>` + set(7) + `</RandomFallback>`,
	"RandomSequence": `<RunOnce><RandomSequence><Script code="got += 3"/><Script code="got += 4"/></RandomSequence></RunOnce>`,
	"Chance":         `<Fallback><Chance probability="0">` + set(1) + `</Chance><Chance probability="1">` + set(7) + `</Chance></Fallback>`,
	"Cooldown":       `<Cooldown msec="1h"><Script code="got += 7"/></Cooldown>`,
	"Service":        `<Service interval_msec="9000" code="got += 7">` + wait + `</Service>`,
	"SimpleParallel": `<SimpleParallel delayed="True">` + wait + set(7) + `</SimpleParallel>`,
	"timers":         seq(`<RandomSleep msec="2" variation_msec="1"/><Timeout msec="{seven}" _onFailure="got = 7"><Delay delay_msec="900">` + set(1) + `</Delay></Timeout>`),
	"Graft":          `<Graft slot="orders" _onFailure="got = 7"/>`,
	"WaitForEvent":   seq(`<SendEvent event="alarm" payload="{seven}"/><WaitForEvent event="alarm" into="{n}"/><Script code="got = n"/>`),
	"EventWithin":    `<Fallback><EventWithin event="alarm" msec="500" _onSuccess="got = 7"/><SendEvent event="alarm" to="everyone"/></Fallback>`,
	"StateMachine":   `<StateMachine><State name="a" on="alarm -> b;">` + seq(`<SendEvent event="alarm"/>`+wait) + `</State><State name="b">` + seq(set(7)+wait) + `</State></StateMachine>`,
	"enum Switch":    `<Switch2 variable="{mood}" case_1="Calm" case_2="Angry">` + set(1) + set(7) + set(2) + `</Switch2>`,
	"ports":          `<RunOnce><Move to=" 1;2 " max_speed="{seven}" steps="{got}"/></RunOnce>`,
	"hidden name":    seq(`<Script code="x := 3"/><SubTree ID="S" x="4"/>`) + sub("S") + `<Script code="got = x + @x"/>`,
}

func TestStories(t *testing.T) {
	for name, text := range stories {
		t.Run(name, func(t *testing.T) {
			h := unwatched(t, load(t, text, game()))
			for range 5 {
				h.Tick()
			}
			if n, err := got.Read(agent(h)); n != 7 || err != nil {
				t.Errorf("got %d, %v; want 7", n, err)
			}
			if allocs := testing.AllocsPerRun(20, func() { h.Tick() }); allocs != 0 {
				t.Errorf("a tick allocates %v times", allocs)
			}
		})
	}
}

func TestWrittenModelChecksTheStories(t *testing.T) {
	var model strings.Builder
	if err := game().WriteModel(&model); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(model.String(), "a &lt;b&gt; &amp; ") {
		t.Errorf("the description is not escaped:\n%s", &model)
	}
	source := btxml.Source{FS: file(model.String()), Name: "t.xml"}
	for name, text := range stories {
		if err := btxml.Check(file(text), "t.xml", source); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := btxml.Check(file(`<Move max_speed="fast"/>`), "t.xml", source); len(linesOf(err)) != 2 {
		t.Errorf("want a missing port and a bad number, got %v", err)
	}
}

// doubling returns trees that expand to 2^levels copies of leaf.
func doubling(levels int, leaf string) string {
	var text strings.Builder
	for i := range levels {
		text.WriteString(seq(strings.Repeat(fmt.Sprintf(`<SubTree ID="T%d"/>`, i), 2)) + sub(fmt.Sprint("T", i)))
	}
	return text.String() + leaf
}

// mistakes pairs a tree with a part of its only error.
var mistakes = [][2]string{
	{`<Mvoe/>`, `2:1: there is no node "Mvoe"; did you mean "Move"?`},
	{`<Move/>`, `needs the port "to"`},
	{`<Move to="here"/>`, `2:11: to: "here" is not a valid Point`},
	{`<Move to="1;2" steps="3"/>`, `an output needs a variable`},
	{`<Move to="1;2" steps="{seven}"/>`, `is a sensor`},
	{`<Move to="{p}" steps="{p}"/>`, `the port's type is Point, but that of {p} is int`},
	{`<Script code="speed := 1; got = sped"/>`, `did you mean "speed"?`},
	{`<AlwaysSuccess _skipif="true"/>`, `did you mean "_skipIf"?`},
	{`<AlwaysSuccess skipIf="true"/>`, `did you mean "_skipIf"?`},
	{seq(`<Script cdoe="n := 1"/>` + run("got = n")), `did you mean "code"?`},
	{seq(`<AlwaysSuccess _onSucess="n := 1"/>` + run("got = n")), `did you mean "_onSuccess"?`},
	{`<AlwaysSuccess x="1"/>`, `it has none`},
	{`<Sleep msec="{}"/>`, `names no variable`},
	{`<Graft slot="{s}"/>`, `cannot be a variable`},
	{seq(run("speed := 1")+`<SubTree ID="A" _autoremap="true"/>`) + sub("A") + run("got = sped"), `did you mean "speed"?`},
	{`<SubTree ID="A" _autoremap="yes"/>` + sub("A") + wait, `write true or false`},
	{`<SubTree ID="A" n="x"/>` + sub("A") + `<Move to="1;2" steps="{n}"/>`, `n: "x" is not a valid int`},
	{seq(`<Move to="{p}"/><SetBlackboard output_key="got" value="{p}"/>`), `type Point cannot be stored in "got"`},
	{`<Switch2 variable="{mood}" case_1="Calm" case_2="Agnry">` + wait + wait + wait + `</Switch2>`, `write one of Angry, Calm`},
	{`<Switch2 variable="{p}" case_1="1" case_2="2"><Move to="{p}"/>` + wait + wait + `</Switch2>`, `cannot compare a value of type Point`},
	{`<Precondition if="true" else="IDLE">` + wait + `</Precondition>`, `write one of FAILURE`},
	{`<ReactiveSequence>` + strings.Repeat(`<AsyncSequence>`+wait+`</AsyncSequence>`, 2) + `</ReactiveSequence>`, `only one AsyncSequence`},
	{`<StateMachine><State>` + wait + `</State></StateMachine>`, `needs a name of its own`},
	{`<StateMachine><State name="a" on="alarm">` + wait + `</State></StateMachine>`, `is no transition`},
	{`<SendEvent event="alarm" to="{got}"/>`, `the port's type is Entity`},
	{`<WaitForEvent event="alarm" into="{mood}"/>`, `that of {mood} is Mood`},
	{`<IfThenElse>` + wait + `</IfThenElse>`, `takes 2 or 3 children`},
	{`<root BTCPP_format="4"/>`, `the file has no tree`},
	{doubling(12, run("x := 1")), `variables take`},
	{`<Inverter/>`, `takes one child, and has 0`},
	{`<Sleep msec="-1"/>`, `is negative`},
	{seq(`<Parallel success_count="2">` + wait + `</Parallel>`), `2:11: Parallel: the success threshold 2`},
	{`<SetBlackboard output_key="got" value="many"/>`, `not a valid int`},
	{`<Case if="true">` + wait + `</Case>`, `belongs directly inside a Priority`},
	{`<Priority>` + wait + wait + `</Priority>`, `put it in a Case`},
	{`<WaitForEvent event="alram"/>`, `did you mean "alarm"?`},
	{`<StateMachine><State name="a" on="alarm -> z">` + wait + `</State></StateMachine>`, `no state "z"`},
	{`<SubTree ID="A"/>` + sub("A") + `<SubTree ID="A"/>`, `contains itself: A -> A`},
	{`<SubTree ID="A"/>` + sub("A"), `tree "A" is empty`},
	{wait + sub("B") + wait, `could be any of "Main", "B"`},
	{doubling(6, `<Script code="got = 'a'"/>`), `code: `},
	{doubling(80, wait), `limit of 65534 nodes`},
	{doubling(12, `<Script code="`+strings.Repeat("x := 1;", 1000)+`"/>`), `bytes of ports and scripts`},
}

func TestMistakesAreReportedOnce(t *testing.T) {
	for _, m := range mistakes {
		loaded, err := btxml.Load(file(m[0]), "t.xml", game())
		if lines := linesOf(err); loaded != nil || len(lines) != 1 || !strings.HasPrefix(lines[0], "t.xml:") || !strings.Contains(lines[0], m[1]) {
			t.Errorf("%.80s\ngot  %v\nwant %s", m[0], err, m[1])
		}
	}
}

func TestListingIgnoresSpelling(t *testing.T) {
	plain := load(t, `<RunOnce then_skip="true"><Move to="1;2" max_speed="7" steps="{n}" _while="n &lt; 3"/></RunOnce>`, game())
	odd := load(t, "<Decorator ID='RunOnce' then_skip='True'><Move _while=' n\r\n &lt; 3' steps='{ n }' max_speed=' 007.0 ' to=' 1;2'/></Decorator>", game())
	if plain.String() != odd.String() {
		t.Errorf("got\n%vwant\n%v", odd, plain)
	}
}

func TestMainPicksATree(t *testing.T) {
	if name := load(t, wait+sub("B")+wait, nil, btxml.Main("B")).Name(); name != "B" {
		t.Errorf("got %q", name)
	}
	_, err := btxml.Load(file(wait), "t.xml", nil, btxml.Main("Mian"))
	if !strings.Contains(fmt.Sprint(err), `did you mean "Main"?`) {
		t.Errorf("got %v", err)
	}
}

func TestWithReachesCompile(t *testing.T) {
	if name := load(t, wait, nil, btxml.With(tree.Name("other"))).Name(); name != "other" {
		t.Errorf("got %q", name)
	}
}

func TestRegistrationMistakes(t *testing.T) {
	type badDefault struct {
		N btxml.In[int] `default:"x"`
	}
	r := game()
	r.Action("Cooldown", tree.AlwaysSuccess()) // a game node may be replaced
	r.Action("Move", tree.AlwaysSuccess())
	r.Action("Sequence", tree.AlwaysSuccess())
	r.Action("a b", tree.AlwaysSuccess())
	btxml.Action(r, "A", func(struct{ N int }) tree.Node { return tree.AlwaysSuccess() })
	btxml.Action(r, "B", func(badDefault) tree.Node { return tree.AlwaysSuccess() })
	_, err := btxml.Load(file(wait), "t.xml", r)
	want := []string{"twice", "has that name already", "XML tag", "field N is a int", `default of port "n"`}
	if !slices.EqualFunc(linesOf(err), want, strings.Contains) {
		t.Errorf("got\n%v\nwant %q", err, want)
	}
}
