package btxml_test

import (
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// warnings pairs a tree that loads with the start of its only warning, without "t.xml:".
var warnings = [][2]string{
	{seq(`<Find found="{prey}"/><SayInt text="{prey}"/>` + "\n" + `<SayInt text="{pray}"/>`), `3:15: warning: "pray" is read and never written; did you mean "prey"?`},
	{`<SayInt text="{coins}"/>`, `2:15: warning: "coins" is read and never written; write it or`},
	{`<Find found="{coins}"/>`, `2:14: warning: "coins" is written and never read; remove it or`},
	{`<SubTree ID="S"/>` + sub("S") + "\n" + say("{word}"), `3:12: warning: "word" is read and never written; give it to the SubTree at t.xml:2:1`},
	{check("got = 3"), `2:28: warning: code: `},
	{run("got = 0.5"), `2:19: warning: code: "got" holds whole numbers`},
	{withModel(`<SubTree ID="S"/>`+sub("S")+ok, `<SubTree ID="S"><input_port name="to"/></SubTree>`), `1:48: warning: the model gives tree "S" the port "to"`},
	{"<Fallback>" + ok + "\n" + say("x") + "</Fallback>", `3:1: warning: this Say can never run, since the AlwaysSuccess on line 2 never fails`},
	{seq(`<Repeat num_cycles="-1"><Hold/></Repeat>` + "\n" + ok), `3:1: warning: this AlwaysSuccess can never run`},
	{`<Priority><Case if="got">` + ok + "</Case>\n" + `<Case if="got">` + ok + "</Case></Priority>", `3:1: warning: this Case can never run, since the Case on line 2 has the same test`},
	{machine("", state("a", "", ok), "\n"+state("b", "", ok)), `3:1: warning: this State can never run, since no transition leads to "b"`},
	{`<Switch2 variable="{got}" case_1="1">` + ok + "\n" + ok + ok + "</Switch2>", `3:1: warning: this AlwaysSuccess can never run, since the Switch2 has no case_2`},
	{`<Find found="coins"/>`, `2:14: warning: found: "coins" is no variable, so nothing is stored; write {coins}`},
	{`<Move to="1;2" steps="3"/>`, `2:23: warning: steps: "3" is no variable, so it can be read but not changed`},
	{named + ok + sub("Unused") + "\n" + `<SubTree ID="Gone"/>` + end, `2:14: warning: there is no tree "Gone", though the main tree does not need it`},
	{seq("oops" + ok), `2:11: warning: the text "oops" is ignored`},
	{say("{got"), `2:12: warning: text: "{got" is taken for text; write {got}`},
	{`<Log message="got is {got}"/>`, `2:15: warning: message: a name inside text is not filled in; write values="got"`},
	{`<LoopString queue="names">` + ok + "</LoopString>", `2:20: warning: queue: "names" is a list of one item; write {names}`},
	{`<Switch2 variable="got" case_1="1" case_2="2">` + ok + ok + ok + "</Switch2>", `2:20: warning: variable: "got" is no variable`},
	{`<Switch2 variable="{got}" case_1="ten" case_2="2">` + ok + ok + ok + "</Switch2>", `2:35: warning: case_1: this never matches`},
	{`<SayInt text="{got + 1}"/>`, `2:15: warning: "got + 1" is read and never written; a port cannot work out an expression`},
	{seq(`<Find found="{a}"/>` + say("{a}") + "\n" + say("{b}")), `3:12: warning: "b" is read and never written; write it`},
	{`<SubTree ID="S" sihgt="{got}"/>` + sub("S") + say("{sight}"), `2:17: warning: tree "S" does not use "sihgt"; did you mean "sight"?`},
	{`<SubTree ID="S" autoremap="true"/>` + sub("S") + ok, `2:17: warning: "autoremap" is written and never read; did you mean "_autoremap"?`},
	{`<root BTCPP_Format="4"><BehaviorTree>` + ok + end, `1:7: warning: the attribute BTCPP_Format is ignored; did you mean "BTCPP_format"?`},
	{`<root><BehaviorTree Into="alarm -> {got}">` + ok + end, `1:21: warning: the attribute Into is ignored; did you mean "into"?`},
	{`<root><BehaviorTree _while="got">` + ok + end, `1:21: warning: _while is ignored on a <BehaviorTree>`},
	{"<root>" + seq(ok) + "<BehaviorTree>" + ok + end, `1:7: warning: <Sequence> is outside every tree`},
	{seq(`<AlwaysSuccess _id="a"/><AlwaysSuccess _id=" a"/>`), `2:55: warning: the node on line 2 has the _id "a" too`},
	{say("{}"), `2:12: warning: text: {} names no variable`},
	{say("${got}"), `2:12: warning: text: version 4 takes this for text`},
	{seq(`<AlwaysSuccess _pos="1,2"/><AlwaysSuccess _pos="3,4"/>`), `2:26: warning: the attribute _pos means nothing here`},
}

// verdicts returns the warnings and errors of Load, and those of Lint with the game's model.
func verdicts(t *testing.T, text string, r *btxml.Registry) (loaded, linted []string) {
	t.Helper()
	_, err := btxml.Load(file(text), "t.xml", r, btxml.OnWarning(func(w btxml.Warning) { loaded = append(loaded, w.String()) }))
	loaded = append(loaded, linesOf(err)...)
	found, err := btxml.Lint(file(text), "t.xml", btxml.Models(modelOf(t, r)))
	for _, w := range found {
		linted = append(linted, w.String())
	}
	return loaded, append(linted, linesOf(err)...)
}

func TestWarnings(t *testing.T) {
	for _, w := range warnings {
		loaded, linted := verdicts(t, w[0], printers(nil))
		if len(loaded) != 1 || !strings.HasPrefix(loaded[0], "t.xml:"+w[1]) || !slices.Equal(loaded, linted) {
			t.Errorf("%s\nLoad %q\nLint %q\nwant %s", w[0], loaded, linted, w[1])
		}
	}
}

func TestWarningsAreLoggedUnlessTaken(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	misspelt := seq(run("pause := 500") + `<Sleep msec="{puase}"/>`)

	origin, _ := edit.OriginOf(load(t, misspelt, nil, btxml.OnWarning(func(btxml.Warning) {})))
	if _, err := origin.Load(file(misspelt), "t.xml"); err != nil || log.Len() > 0 {
		t.Errorf("with OnWarning, and in the editor: got %v, and the log %q", err, &log)
	}
	load(t, misspelt, nil)
	if want := `t.xml:2:53: warning: \"puase\" is read and never written; did you mean \"pause\"?`; !strings.Contains(log.String(), `level=WARN msg="btxml: `+want) {
		t.Errorf("got the log\n%swant in it\n%s", &log, want)
	}
}

func TestNoFalseAlarms(t *testing.T) {
	for _, text := range []string{
		run("got = seven"), // the game reads it
		`<SayFloat text="{sight}"/>`,
		check("(got = seven) > 0"),
		run("got = 2.0"),
		`<ForEach items="1;2" into="{n}">` + ok + "</ForEach>", // which needs its into
		`<LoopString queue="one;">` + ok + "</LoopString>",
		`<SubTree ID="S" light="{got}"/>` + sub("S") + seq(say("{light}")+say("{sight}")),
		seq(`<Find found="{n}"/><SubTree ID="S" _autoremap="true"/>`) + sub("S") + say("{n}"),
		seq(`<SubTree ID="S" out="{a}"/><SubTree ID="S"/>`+say("{a}")) + sub("S") + `<Find found="{out}"/>`,
		`<Fallback><AlwaysSuccess _skipIf="got"/>` + ok + `</Fallback>`,
		machine(`on="alarm -> b"`, state("a", "", ok), state("b", "", ok)),
	} {
		if loaded, linted := verdicts(t, text, printers(nil)); len(loaded)+len(linted) > 0 {
			t.Errorf("%s\nLoad %q\nLint %q", text, loaded, linted)
		}
	}
}

// Only the game's code can read its own literals, and a file that is only included needs no main tree.
var beyondCheck = regexp.MustCompile(`not a valid Point|the file has no tree|the main tree could be`)

func TestCheckFindsWhatLoadWould(t *testing.T) {
	place := func(line string) string { return strings.SplitN(line, " ", 2)[0] }
	for _, m := range append(mistakes, [2]string{check("gott >= 1")}, [2]string{`<SendEvent event="alram"/>`}, [2]string{run("mood = Angyr")}) {
		_, loadErr := btxml.Load(file(m[0]), "t.xml", game())
		if beyondCheck.MatchString(fmt.Sprint(loadErr)) {
			continue
		}
		checkErr := btxml.Check(file(m[0]), "t.xml", modelOf(t, game()))
		if loadErr == nil || checkErr == nil || place(loadErr.Error()) != place(checkErr.Error()) {
			t.Errorf("%.200s\nLoad  %v\nCheck %v", m[0], loadErr, checkErr)
		}
	}
}

func TestHints(t *testing.T) {
	for text, want := range map[string]string{
		"<Selector>" + ok + "</Selector>":                        "here, write Fallback",
		`<Wait seconds="1"/>`:                                    `here, write <Sleep msec="1.5s"/>`,
		"<Priority><Otherwise>" + ok + "</Otherwise></Priority>": "the last child of the Priority",
		check("got and seven"):                                   "&&",
		check("got or seven"):                                    "||",
		check("not got"):                                         "!",
		`<Sleep sec="5"/>`:                                       `for 5 seconds, write msec="5s"`,
		`<Sleep seconds="0.5"/>`:                                 `for 0.5 seconds, write msec="0.5s"`,
		`<Timeout time="5">` + ok + "</Timeout>":                 `for 5 seconds, write msec="5s"`,
		`<Delay delay_sec="5">` + ok + "</Delay>":                `for 5 seconds, write delay_msec="5s"`,
		`<Sleep ms="5"/>`:                                        `for 5 milliseconds, write msec="5"`,
		`<Sleep milliseconds="5"/>`:                              `for 5 milliseconds, write msec="5"`,
		`<Delay msec="500">` + ok + "</Delay>":                   `for 500 milliseconds, write delay_msec="500"`,
		`<Sleep minutes="2"/>`:                                   `for 2 minutes, write msec="2m"`,
		`<Sleep sec="5s"/>`:                                      `write msec="5s"`,
		machine("", state("a", `onSuccess="a"`, ok)):             `did you mean "on_success"?`,
		`<AlwaysSuccess _failIf="got"/>`:                         `did you mean "_failureIf"?`,
		`<AlwaysSuccess _onAbort="got = 1"/>`:                    `did you mean "_onHalted"?`,
		`<Sleep msec="got"/>`:                                    "for the variable, write {got}",
		`<Sleep msec="${got}"/>`:                                 "for the variable, write {got}",
		"<Sleep/>":                                               "add milliseconds, or a time with its unit",
	} {
		_, err := btxml.Load(file(text), "t.xml", game())
		if len(linesOf(err)) != 1 || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestEveryBuiltInNodeAndPortIsDescribed(t *testing.T) {
	for _, n := range btxml.NewRegistry().Nodes() {
		if n.Description == "" || !n.IsBuiltIn {
			t.Errorf("%+v", n)
		}
		for _, p := range n.Ports {
			if p.Description == "" {
				t.Errorf("the port %s of %s has no description", p.Name, n.Name)
			}
		}
	}
}
