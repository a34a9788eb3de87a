package btxml_test

import (
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
)

func run(code string) string   { return `<Script code="` + code + `"/>` }
func once(code string) string  { return "<RunOnce>" + run(code) + "</RunOnce>" }
func show(value string) string { return `<Show id="s" value="` + value + `"/>` }
func check(code string) string { return `<ScriptCondition code="` + code + `"/>` }

func act(id, letters string) string { return `<Act id="` + id + `" script="` + letters + `"/>` }

// picks is a Switch2 that shows the number of its case, or 0 for none.
func picks(variable, first, second string) string {
	return `<Switch2 variable="` + variable + `" case_1="` + first + `" case_2="` + second + `">` + show("1") + show("2") + show("0") + `</Switch2>`
}

// rules are those that the recordings leave out or seldom reach. A trace has the
// events and the status of each tick, and last the events of a halt.
var rules = []struct{ name, xml, trace string }{
	{"Switch tells large whole numbers apart", seq(run("n := 1152921504606846977") + picks("{n}", "1152921504606846976", "1152921504606846977")), "show s 2, S |"},
	{"Switch compares text as numbers", seq(run("s := '2.0'") + picks("{s}", "two", "02")), "show s 2, S |"},
	{"Switch takes the first equal case", picks("1", "1.0", "1"), "show s 1, S |"},
	{"Switch tolerates a little", seq(run("f := 1.0000001") + picks("{f}", "1.000001", "1")), "show s 2, S |"},
	{"Switch does not round for an int", seq(run("n := 1") + picks("{n}", "1.4", "1.0")), "show s 2, S |"},
	{"Switch minds case in text", seq(run("s := 'go'") + picks("{s}", "Go", "")), "show s 0, S |"},
	{"Switch matches bools", seq(run("b := true") + picks("{b}", "false", "True")), "show s 2, S |"},
	{"Switch matches a literal with a bool", seq(run("b := true") + picks("true", "x", "{b}")), "show s 2, S |"},
	{"Switch reads cases from variables", seq(run("n := 2; f := 2.0; s := 'x'") + picks("{n}", "{s}", "{f}")), "show s 2, S |"},
	{"Switch shares an int with a port", seq(`<Put id="p" value="2" to="{n}"/>` + picks("{n}", "1", "2")), "put p 2, show s 2, S |"},

	{"literals have natural types", `<SubTree ID="S" n="7" f="0.5" b="true" s="1x"/>` + sub("S") + check("b &amp;&amp; s .. n .. f == '1x70.500000'"), "S |"},
	{"a literal is set once", `<SubTree ID="S" n="1"/>` + sub("S") + seq(show("{n}")+run("n += 1")), "show s 1, S | show s 2, S |"},
	{"each use has its own variables", seq(`<SubTree ID="S" n="1"/><SubTree ID="S" n="5"/>`) + sub("S") + seq(run("n += 1")+show("{n}")), "show s 2, show s 6, S |"},
	{"each use has its own types", seq(`<SubTree ID="S" v="1"/><SubTree ID="S" v="a"/>`) + sub("S") + picks("{v}", "1", "a"), "show s 1, show s 2, S |"},
	{"a literal beats autoremap", seq(run("n := 1")+`<SubTree ID="S" _autoremap="true" n="5"/>`+show("{n}")) + sub("S") + run("n += 1"), "show s 1, S |"},
	{"autoremap creates in the caller", seq(`<SubTree ID="S" _autoremap="true"/>`+show("{n}")) + sub("S") + run("n := 4"), "show s 4, S |"},
	{"autoremap keeps _keys private", seq(run("_n := 1")+`<SubTree ID="S" _autoremap="true"/>`+show("{_n}")) + sub("S") + run("_n := 4"), "show s 1, S |"},
	{"autoremap stops at a plain subtree", seq(run("n := 1")+`<SubTree ID="A"/>`+show("{n}")) + sub("A") + `<SubTree ID="B" _autoremap="true"/>` + sub("B") + run("n := 4"), "show s 1, S |"},
	{"{=} on a port and a subtree", seq(run("value := 3")+`<SubTree ID="S" value="{=}"/>`) + sub("S") + show("{=}"), "show s 3, S |"},
	{"two keys may swap", seq(run("a := 1; b := 2")+`<SubTree ID="S" a="{b}" b="{a}"/>`) + sub("S") + seq(show("{a}")+show("{b}")), "show s 2, show s 1, S |"},
	{"a port writes through {@g}", seq(`<SubTree ID="A" g="9"/>`+show("{g}")) + sub("A") + `<SubTree ID="B" k="{@g}"/>` + sub("B") + `<Put id="p" value="3" to="{k}"/>`, "put p 3, show s 3, S |"},
	{"conditions of a SubTree are the caller's", seq(run("n := 1")+`<SubTree ID="S" n="5" _skipIf="n != 1" _post="n += 1"/>`+show("{n}")) + sub("S") + show("{n}"), "show s 5, show s 2, S |"},
	{"name is no key", seq(run("name := 1")+`<SubTree ID="S" name="x" _autoremap="true"/>`) + sub("S") + show("{name}"), "show s 1, S |"},
	{"no name is reserved", seq(run("_number := 3; _number += 1") + show("{_number}")), "show s 4, S |"},
	{"a score leaves variables alone", seq(run("_number := 3") + `<Utility><Scored score="_number + 5">` + show("{_number}") + `</Scored><Scored score="7">` + show("0") + `</Scored></Utility>`), "show s 3, S |"},

	{"SetBlackboard makes a string", seq(`<SetBlackboard output_key="s" value="07"/>` + check("s == '07'")), "S |"},
	{"SetBlackboard keeps a type", seq(run("f := 0.5; b := false") + `<SetBlackboard output_key="f" value="2"/><SetBlackboard output_key="b" value="true"/>` + check("b &amp;&amp; '' .. f == '2.000000'")), "S |"},
	{"SetBlackboard copies", seq(run("f := 3.0") + `<SetBlackboard output_key="n" value="{f}"/>` + run("f = 4") + show("{n}")), "show s 3, S |"},
	{"SetBlackboard reaches @", seq(`<SubTree ID="S"/>`+show("{g}")) + sub("S") + `<SetBlackboard output_key="@g" value="6"/>`, "show s 6, S |"},

	{"a lowered Repeat halts its child", `<ReactiveSequence>` + once("n := 2") + run("n -= 1") + `<Repeat num_cycles="{n}">` + act("a", "R") + `</Repeat></ReactiveSequence>`, "start a, tick a R, R | halt a, S |"},
	{"Retry rereads after a failure", seq(run("n := 5") + `<RetryUntilSuccessful num_attempts="{n}"><AlwaysFailure _post="n = 1"/></RetryUntilSuccessful>`), "F |"},
	{"a skip clears Repeat's count", `<Repeat num_cycles="2">` + act("a", "SKS") + `</Repeat>`, "start a, tick a S, R | start a, tick a K, K | start a, tick a S, R |"},
	{"Parallel sees a lowered failure_count", `<ReactiveSequence>` + once("n := 3") + run("n -= 1") + `<Parallel success_count="1" failure_count="{n}"><AlwaysFailure/>` + act("a", "R") + `</Parallel></ReactiveSequence>`, "start a, tick a R, R | halt a, F |"},
	{"Precondition tests again after a skip", seq(once("b := true") + `<Precondition if="b"><AlwaysSuccess _skipIf="b = false; true"/></Precondition>`), "S | F |"},
	{"catch_on_halt is read at the halt", seq(run("b := false") + `<TryCatch catch_on_halt="{b}"><Act id="a" script="R" _onHalted="b = false" _while="b = true"/>` + act("c", "R") + `</TryCatch>`), "start a, tick a R, R | halt a, start c, tick c R, halt c"},
	{"WhileDoElse restarts its test", `<WhileDoElse>` + act("c", "SF") + act("a", "R") + `</WhileDoElse>`, "start c, tick c S, start a, tick a R, R | start c, tick c F, halt a, F |"},
	{"a transition's text may be in double quotes", seq(run("s := 'a;b->c'") + `<StateMachine><State name="a" when='s == "a;b->c" -> b; s == "it&apos;s" -> a'><WaitUntil if="false"/></State><State name="b">` + show("1") + `</State></StateMachine>`), "show s 1, S |"},
	{"ints have 64 bits on any machine", seq(run("n := 5000000000; m := n + 1")+`<SubTree ID="S" k="6000000000" m="{m}"/>`) + sub("S") + check("'' .. k + '' .. m == '60000000005000000001'"), "S |"},
	{"empty conditions are none", `<AlwaysSuccess _skipIf="" _post=" "/>`, "S |"},
	{"a condition may be True", `<AlwaysSuccess _skipIf=" True "/>`, "K |"},
	{"a time may be a fraction", seq(run("t := 50 / 3") + `<Sleep msec="{t}"/>`), "R | S |"},
	{"Timeout 0 is no limit", `<Timeout msec="0">` + act("a", "R") + `</Timeout>`, "start a, tick a R, R | tick a R, R | halt a"},
	{"Timeout halts its child", `<Timeout msec="10">` + act("a", "R") + `</Timeout>`, "start a, tick a R, R | halt a, F |"},
	{"Delay and Sleep wait", seq(`<Sleep msec="0"/><Delay delay_msec="20">` + show("1") + `</Delay>`), "R | R | show s 1, S |"},
}

func TestRulesThatRecordingsMiss(t *testing.T) {
	letters := map[tree.Status]string{}
	for letter, status := range statuses {
		letters[status] = letter
	}
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			var log probes
			h := unwatched(t, load(t, rule.xml, log.registry()))
			var ticks []string
			for range strings.Count(rule.trace, "|") {
				status := h.Tick()
				ticks = append(ticks, strings.Join(append(log.take(), letters[status]), ", "))
			}
			h.Abort()
			ticks = append(ticks, strings.Join(log.take(), ", "))
			if trace := strings.TrimSpace(strings.Join(ticks, " | ")); trace != rule.trace {
				t.Errorf("got  %s\nwant %s", trace, rule.trace)
			}
		})
	}
}
