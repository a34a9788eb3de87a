package btxml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// unmarked returns a file that names no version.
func unmarked(body string) string {
	return `<root main_tree_to_execute="Main"><BehaviorTree ID="Main">` + "\n" + body + end
}

func say(text string) string { return `<Say text="` + text + `"/>` }
func store(key, value string) string {
	return `<SetBlackboard output_key="` + key + `" value="` + value + `"/>`
}

func compare(typ, a, b, child string) string {
	return fmt.Sprintf(`<BlackboardCheck%s value_A=%q value_B=%q return_on_mismatch="FAILURE">%s</BlackboardCheck%[1]s>`, typ, a, b, child)
}

func printer[T any](r *btxml.Registry, name string, lines *[]string) {
	btxml.Action(r, name, func(p struct{ Text btxml.In[T] }) tree.Node {
		return tree.Script(func(c *tree.Context) { *lines = append(*lines, fmt.Sprint(p.Text.Get(c))) })
	})
}

// printers returns game, with leaves that add what they are given to lines.
func printers(lines *[]string) *btxml.Registry {
	r := game()
	printer[string](r, "Say", lines)
	printer[int](r, "SayInt", lines)
	printer[float64](r, "SayFloat", lines)
	printer[bool](r, "SayBool", lines)
	printer[mood](r, "SayMood", lines)
	btxml.Var(r, tree.NewVar("sight", 10.0))
	btxml.Action(r, "Find", func(p struct{ Found btxml.Out[int] }) tree.Node {
		return tree.Script(func(c *tree.Context) { p.Found.Set(c, 7) })
	})
	r.Action("Hold", tree.Action("Hold", tree.Hooks[struct{}]{
		Update:      func(*tree.Context, *struct{}) tree.Status { return tree.Running },
		OnTerminate: func(*tree.Context, *struct{}, tree.Status) { *lines = append(*lines, "halted") },
	}))
	return r
}

// readings pairs files with what their leaves print, and then their result.
var readings = []struct{ name, xml, want string }{
	{"a bare = is the port's variable", seq(run("text := 'hi'") + say("=")), "hi Success"},
	{"a bare = on an output", seq(`<Find found="="/><SayInt text="{found}"/>`), "7 Success"},
	{"a stored = is text", seq(store("sign", "=") + say("{sign}")), "= Success"},
	{"version 3 reads ${key}", unmarked(seq(store("w", "hi") + say("${w}"))), "hi Success"},
	{"version 4 does not", say("${w}"), "${w} Success"},
	{"JSON is text", `<Say text='{"hp": 3}'/>`, `{"hp": 3} Success`},
	{"two names in braces are text", say("{cat} meets {dog}"), "{cat} meets {dog} Success"},
	{"empty braces are text", say("{}"), "{} Success"},
	{"a whole number overrides a float", `<SubTree ID="S" sight="1"/>` + sub("S") + seq(run("sight /= 2")+`<SayFloat text="{sight}"/>`), "0.5 Success"},
	{"so does one from a script", seq(run("v := 1")+`<SubTree ID="S" sight="{v}"/>`) + sub("S") + seq(run("sight /= 2")+`<SayFloat text="{sight}"/>`), "0.5 Success"},
	{"text may still take a float's name", `<SubTree ID="S" sight="{w}"/>` + sub("S") + say("{sight}"), " Success"},

	{"a BlackboardCheck goes on comparing", unmarked(seq(store("m", "1") + `<Parallel success_threshold="2" failure_threshold="1">` +
		compare("Int", "{m}", "1", "<Hold/>") + store("m", "2") + "</Parallel>")), "halted Failure"},
	{"it compares floats", unmarked(seq(store("v", "1.0") + compare("Double", "{v}", "1", say("equal")))), "equal Success"},
	{"it compares text as text", unmarked(seq(store("v", "1.0") + compare("String", "{v}", "1", say("equal")))), "Failure"},
	{"it takes any key", unmarked(seq(store("arm/mode 2", "1") + compare("Int", "{arm/mode 2}", "1", say("equal")))), "equal Success"},
	{"it takes an apostrophe", unmarked(seq(store("v", "it's") + compare("String", "{v}", "it's", say("equal")))), "equal Success"},

	{"a bare remapping is version 3's", unmarked(seq(store("w", "hi")+`<SubTree ID="S" v="w"/>`) + sub("S") + say("{v}")), "hi Success"},
	{"a long-form Script says version 4", unmarked(seq(`<Action ID="Script" code="n := 1"/><SubTree ID="S" v="w"/>`) + sub("S") + say("{v}")), "w Success"},
	{"so does RunOnce", unmarked(`<RunOnce><SubTree ID="S" v="w"/></RunOnce>` + sub("S") + say("{v}")), "w Success"},
	{"so does success_count", unmarked(`<Parallel success_count="1"><SubTree ID="S" v="w"/></Parallel>` + sub("S") + say("{v}")), "w Success"},
	{"so does {@key}", unmarked(seq(`<Find found="{@n}"/><SubTree ID="S" v="w"/>`) + sub("S") + say("{v}")), "w Success"},
	{"version 3 has outputs without braces", unmarked(seq(`<Find found="coins"/><SayInt text="{coins}"/>`)), "7 Success"},
	{"and in-out ports", unmarked(seq(`<Move to="1;2" steps="n"/><SayInt text="{n}"/>`)), "1 Success"},
	{"its shared blackboard hides nothing", unmarked(seq(store("_w", "hi")+`<SubTree ID="S" __shared_blackboard="true"/>`) + sub("S") + say("{_w}")), "hi Success"},
	{"its Action may name a tree", unmarked(`<Action ID="S"/>` + sub("S") + say("in")), "in Success"},

	{"a stored number reaches a text port as written", seq(store("id", "007") + say("{id}")), "007 Success"},
	{"also if it is a number elsewhere", seq(store("id", "007") + say("{id}") + `<SayInt text="{id}"/>`), "007 7 Success"},
	{"a script's number reaches a text port", seq(run("n := 42") + say("{n}")), "42 Success"},
	{"an enum reaches it by name", say("{mood}"), "Angry Success"},
	{"stored numbers compare as numbers", seq(store("a", "9") + store("b", "10") + check("a &lt; b")), "Success"},
	{"a stored bool is one", seq(store("b", "true") + check("b") + `<SayBool text="{b}"/>`), "true Success"},
	{"a stored enum is one", seq(store("m", "Angry") + check("m == mood")), "Success"},
	{"an enum passes through a subtree", seq(`<SubTree ID="S" to="Angry" m="{=}"/><SayMood text="{m}"/>`) + sub("S") + run("m = to"), "1 Success"},
	{"a Switch takes a stored enum for one", seq(store("m", "Angry") + `<Switch2 variable="{mood}" case_1="Calm" case_2="{m}">` + say("1") + say("2") + say("other") + "</Switch2>"), "2 Success"},
	{"and a stored bool", seq(run("on := true") + store("b", "true") + `<Switch2 variable="{b}" case_1="{on}" case_2="false">` + say("1") + say("2") + say("other") + "</Switch2>"), "1 Success"},
	{"a BlackboardCheck takes an enum's name", unmarked(compare("Int", "{mood}", "Angry", say("equal"))), "equal Success"},
	{"a subtree's literal is a list for ForEach", `<SubTree ID="S" q="4;6"/>` + sub("S") + `<ForEach items="{q}" into="{n}"><SayInt text="{n}"/></ForEach>`, "4 6 Success"},
	{"so is a stored one", seq(store("q", "a; b") + `<ForEach items="{q}" into="{s}">` + say("{s}") + "</ForEach>"), "a b Success"},
	{"a whole literal gets a fraction", `<SubTree ID="S" v="1"/>` + sub("S") + seq(run("v += 0.5")+`<SayFloat text="{v}"/>`), "1.5 Success"},
	{"2.0 is an int", `<SayInt text="2.0"/>`, "2 Success"},
	{"0.5f is a float", `<SayFloat text="0.5f"/>`, "0.5 Success"},

	{"a literal on an output", seq(`<Find found="0"/>` + say("on")), "on Success"},
	{"a literal on an in-out port", `<Move to="1;2" steps="3"/>`, "Success"},
	{"an omitted case", `<Switch2 variable="b" case_1="a">` + say("1") + say("2") + say("other") + "</Switch2>", "other Success"},
	{"a missing subtree in an unused tree", named + say("on") + sub("Unused") + `<SubTree ID="Gone"/>` + end, "on Success"},
	{"stray text", seq("oops" + say("on")), "on Success"},
	{"attributes in an end tag", `<Control ID="Sequence">` + say("on") + `</Control ID="Sequence">`, "on Success"},
	{"an editor's attribute", `<Say text="on" _pos="10,20"/>`, "on Success"},

	{"LoopInt", `<LoopInt queue="4;6" value="{n}"><SayInt text="{n}"/></LoopInt>`, "4 6 Success"},
	{"LoopDouble", `<LoopDouble queue="1; 2.5" value="{x}" if_empty="FAILURE"><SayFloat text="{x}"/></LoopDouble>`, "1 2.5 Failure"},
	{"LoopBool without a value", `<LoopBool queue="true;false">` + say("item") + `</LoopBool>`, "item item Success"},
	{"a Loop stops at a failure", `<LoopString queue="a;b;c" value="{s}">` + seq(say("{s}")+check("s != 'b'")) + `</LoopString>`, "a b Failure"},
}

// transcript runs a file to its end.
func transcript(t *testing.T, text string) string {
	t.Helper()
	var lines []string
	h := bttest.New(t, load(t, text, printers(&lines)))
	for range 10 {
		if h.Tick() != tree.Running {
			break
		}
	}
	return strings.Join(append(lines, h.Status().String()), " ")
}

func TestFilesMeanWhatTheirAuthorsDid(t *testing.T) {
	model := modelOf(t, printers(nil))
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			if got := transcript(t, r.xml); got != r.want {
				t.Errorf("got %q, want %q", got, r.want)
			}
			if err := btxml.Check(file(r.xml), "t.xml", model); err != nil {
				t.Errorf("Check: %v", err)
			}
		})
	}
}

func orders(items []string) (all [][]string) {
	if len(items) < 2 {
		return [][]string{items}
	}
	for i, first := range items {
		for _, rest := range orders(slices.Delete(slices.Clone(items), i, i+1)) {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}

func TestTypesDoNotDependOnOrder(t *testing.T) {
	for _, c := range []struct {
		uses        []string
		value, want string
	}{
		{[]string{store("v", "1"), store("v", "0.5"), check("v &lt; 1"), say("{v}")}, "0.25", "float64"},
		{[]string{store("v", "1"), `<SayInt text="{v}"/>`, check("v > 0"), say("{v}")}, "2", "int"},
		{[]string{store("v", "true"), check("!v"), run("v = false")}, "false", "bool"},
		{[]string{store("v", "Calm"), run("mood = v"), say("{v}")}, "Angry", "mood"},
		{[]string{store("v", "1"), `<SubTree ID="S" x="{v}"/>`, check("v == 2")}, "3", "float64"},
	} {
		for _, order := range orders(c.uses) {
			text := named + `<Fallback>` + store("v", c.value) + seq(strings.Join(order, "")) + `</Fallback>` + sub("S") + run("x = 0.5") + end
			h := bttest.New(t, load(t, text, printers(nil)))
			h.Tick()
			if !hasType(h.Agent(), c.want) {
				t.Errorf("v is no %s in %s", c.want, order)
			}
		}
	}
}

func hasType(a tree.Agent, name string) bool {
	var err error
	switch name {
	case "float64":
		_, err = tree.NewVar("v", 0.0).Read(a)
	case "int":
		_, err = tree.NewVar("v", 0).Read(a)
	case "bool":
		_, err = tree.NewVar("v", false).Read(a)
	case "mood":
		_, err = tree.NewVar("v", mood(0)).Read(a)
	}
	return err == nil
}

func TestAGameOwnsSleepAndTheLoops(t *testing.T) {
	for _, name := range []string{"Sleep", "LoopInt", "RunOnce"} {
		r := game()
		btxml.Action(r, name, func(p struct{ Seconds btxml.In[int] }) tree.Node {
			return tree.Script(func(c *tree.Context) { got.Set(c, p.Seconds.Get(c)) })
		})
		text := unmarked(`<Action ID="` + name + `" seconds="7"/>`)
		leaves(t, r, text, got, 7)
		if err := btxml.Check(file(text), "t.xml", modelOf(t, r)); err != nil {
			t.Errorf("Check of %s: %v", name, err)
		}
	}
}

func TestMergeMarkersAreRefused(t *testing.T) {
	for _, marker := range []string{"<<<<<<< HEAD", "||||||| base", "=======", ">>>>>>> branch"} {
		_, err := btxml.Load(file(seq(ok+"\n"+marker+"\n"+ok)), "t.xml", nil)
		if !strings.HasPrefix(fmt.Sprint(err), "t.xml:3:1: ") || !strings.Contains(err.Error(), "merge") {
			t.Errorf("%s: got %v", marker, err)
		}
	}
}
