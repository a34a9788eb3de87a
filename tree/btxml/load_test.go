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

func machine(ports string, states ...string) string {
	return "<StateMachine " + ports + ">" + strings.Join(states, "") + "</StateMachine>"
}

func state(name, ports, body string) string {
	return `<State name="` + name + `" ` + ports + ">" + body + "</State>"
}

func alarms(payloads ...int) (text string) {
	for _, n := range payloads {
		text += fmt.Sprintf(`<SendEvent event="alarm" payload="%d"/>`, n)
	}
	return text
}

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
	"named Cooldown": `<Fallback><Cooldown key="k" msec="1h"><AlwaysFailure/></Cooldown><Cooldown key="k" msec="{seven}">` + set(1) + `</Cooldown>` + set(7) + `</Fallback>`,
	"world Cooldown": `<Cooldown key="bell" msec="1h"><Script code="got += 7"/></Cooldown>`,
	"Claim":          `<Claim pool="seats" key="{seven}"><TryClaim pool="seats" key="7"><Claim pool="door">` + set(7) + `</Claim></TryClaim></Claim>`,
	"ClaimAny":       `<ClaimAny pool="seats" keys="7;3;9" into="{seat}">` + run("got = seat") + `</ClaimAny>`,
	"Service call":   `<Service interval_msec="9000" call="win">` + wait + `</Service>`,
	"Staggered call": `<StaggeredService interval_msec="0" call="count">` + wait + `</StaggeredService>`,
	"Staggered code": `<StaggeredService interval_msec="0" elapsed="{dt}" code="got = dt >= 16 ? 7 : 0">` + wait + `</StaggeredService>`,
	"ForEach list":   `<RunOnce><ForEach items="1; 2; 4" into="{n}">` + run("got += n") + `</ForEach></RunOnce>`,
	"ForEach floats": `<ForEach items="1;2.5" into="{x}">` + run("got = x == 2.5 ? 7 : 0") + `</ForEach>`,
	"ForEach named":  `<RunOnce><SubTree ID="S" all="{counts}"/></RunOnce>` + sub("S") + `<ForEach items="{all}" into="{n}">` + run("got += n") + `</ForEach>`,
	"ForEach points": `<RunOnce><ForEach items="{route}" into="{p}"><Move to="{p}" max_speed="3.5" steps="{n}" _post="got = n + 1"/></ForEach></RunOnce>`,
	"Log":            `<Log message="hello" level="debug" values="got; seven" _onSuccess="got = 7"/>`,
	"filter":         seq(alarms(1, 7, 2) + `<WaitForEvent event="alarm" if="payload == seven &amp;&amp; (got = payload) > 0"/>` + wait),
	"filtered out":   seq(alarms(1) + `<Timeout msec="20" _onFailure="got = 7"><WaitForEvent event="alarm" if="payload > 1"/></Timeout>`),
	"on if": machine("", state("a", `on="word if payload == 'x;y -> z' -> a; alarm if payload > 5 -> c; alarm if payload > 1 -> b"`, seq(alarms(1, 2)+wait)),
		state("b", "", seq(set(7)+wait)), state("c", "", wait)),
	"when":            machine("", state("a", `when="got == 9 -> a; got == 1 -> b"`, seq(set(1)+wait)), state("b", "", seq(set(7)+wait))),
	"on results":      machine("", state("a", `on_success="b"`, set(1)), state("b", `on_failure=" c "`, `<AlwaysFailure/>`), state("c", "", seq(set(7)+wait))),
	"from any":        machine(`when="got > 0 -> b" into="{state}"`, state("a", "", seq(set(1)+wait)), state("b", "", seq(run("got = state == 'b' ? 7 : 1")+wait))),
	"resume":          `<Timeout msec="20">` + machine(`resume="true"`, state("a", `on_success="b"`, run("got += 7")), state("b", "", wait)) + `</Timeout>`,
	"Uninterruptible": `<Priority><Case if="got > 0">` + wait + `</Case><Uninterruptible>` + seq(set(1)+`<Sleep msec="30"/>`+set(7)) + `</Uninterruptible></Priority>`,
	"into": `<root BTCPP_format="4"><BehaviorTree ID="Main" into="alarm -> {n}; word -> {w}"><SubTree ID="S" n="1" outer="{n}"/>` + sub("S") +
		seq(alarms(7)+`<Sleep msec="20"/>`+run("got = outer * n")) + `</BehaviorTree></root>`,
	"enum Switch": `<Switch2 variable="{mood}" case_1="Calm" case_2="Angry">` + set(1) + set(7) + set(2) + `</Switch2>`,
	"ports":       `<RunOnce><Move to=" 1;2 " max_speed="{seven}" steps="{got}"/></RunOnce>`,
	"hidden name": seq(`<Script code="x := 3"/><SubTree ID="S" x="4"/>`) + sub("S") + `<Script code="got = x + @x"/>`,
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
	{`<ForEach items="1" into="n">` + wait + `</ForEach>`, `an output needs a variable`},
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
	{`<StateMachine><State name="a" on="alarm">` + wait + `</State></StateMachine>`, `write event -> state`},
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
	{machine(`on_failure="aa"`, state("a", "", wait)), `on_failure: the machine has no state "aa"; did you mean "a"?`},
	{machine("", state("a", `when="got > 1 -> a; gto &lt; 1 -> a"`, wait)), `2:52: when: `},
	{machine("", state("a", `when="got > 1"`, wait)), `write test -> state`},
	{machine("", state("a", `on="alarm if payload == 'x' -> a"`, wait)), `2:53: on: `},
	{machine(`into="{got}"`, state("a", "", wait)), `that of {got} is int`},
	{`<WaitForEvent event="alarm" if="paylod > 1"/>`, `did you mean "payload"?`},
	{`<WaitUntil if="payload > 1"/>`, `"payload"`},
	{`<Claim pool="seat" key="1">` + wait + `</Claim>`, `did you mean "seats"?`},
	{`<Claim pool="seats">` + wait + `</Claim>`, `needs the port "key", of type int`},
	{`<TryClaim pool="seats" key="{mood}">` + wait + `</TryClaim>`, `that of {mood} is Mood`},
	{`<ClaimAny pool="seats" keys="1;x" into="{k}">` + wait + `</ClaimAny>`, `"x" is not a valid int`},
	{`<Service interval_msec="1">` + wait + `</Service>`, `needs the port "code" or "call"`},
	{`<Service interval_msec="1" call="wim">` + wait + `</Service>`, `did you mean "win"?`},
	{`<Service interval_msec="1" call="count">` + wait + `</Service>`, `use a StaggeredService`},
	{`<ForEach items="{got}" into="{n}">` + wait + `</ForEach>`, `{got} is no slice`},
	{`<ForEach items="{all}" into="{n}">` + wait + `</ForEach>`, `nothing says what {all} holds`},
	{`<ForEach items="{route}" into="{got}">` + wait + `</ForEach>`, `the items' type is Point`},
	{`<ForEach items="{names}" into="{n}">` + wait + `</ForEach>`, `register that with btxml.Type`},
	{`<ForEach items="1;x" into="{got}">` + wait + `</ForEach>`, `"x" is not a valid int`},
	{`<ForEach items="1" into="{seven}">` + wait + `</ForEach>`, `is a sensor`},
	{`<Log message="m" values="got; sevn"/>`, `2:31: values: there is no variable "sevn"; did you mean "seven"?`},
	{`<root><BehaviorTree into="alram -> {n}">` + wait + `</BehaviorTree></root>`, `did you mean "alarm"?`},
	{`<root><BehaviorTree into="alarm -> n">` + wait + `</BehaviorTree></root>`, `write its name in braces`},
	{`<root><BehaviorTree into="word -> {got}">` + wait + `</BehaviorTree></root>`, `that of {got} is int`},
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
