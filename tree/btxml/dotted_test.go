package btxml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// teller registers a leaf that adds the value of its port v to told.
func teller[T any](r *btxml.Registry, name string, told *[]string) {
	btxml.Action(r, name, func(p struct{ V btxml.In[T] }) tree.Node {
		return tree.Script(func(c *tree.Context) { *told = append(*told, fmt.Sprint(p.V.Get(c))) })
	})
}

type pack struct {
	Size   int
	Awake  bool
	Spots  []int
	Trail  []point
	Leader quarry
	Rival  *quarry
}

// tellers returns the game of hunt with the variable pack, and a leaf to tell each of several types.
func tellers(told *[]string) *btxml.Registry {
	r := hunt()
	btxml.Var(r, tree.NewVar("pack", pack{Size: 2, Awake: true, Spots: []int{7, 8}, Trail: []point{{1, 2}}, Leader: quarry{HP: 50, Pos: point{5, 6}}}))
	btxml.Event(r, tree.NewEvent[point]("seen"))
	teller[int](r, "Int", told)
	teller[uint16](r, "Small", told)
	teller[float64](r, "Float", told)
	teller[string](r, "Text", told)
	teller[bool](r, "Bool", told)
	teller[time.Duration](r, "Time", told)
	teller[mood](r, "Mood", told)
	teller[point](r, "Point", told)
	teller[[]int](r, "List", told)
	btxml.Action(r, "Put", func(p struct{ To btxml.Out[int] }) tree.Node {
		return tree.Script(func(c *tree.Context) { p.To.Set(c, 4) })
	})
	return r
}

// withSubtrees returns a file with a main tree and the subtrees A and B, if their bodies are given.
func withSubtrees(main string, others ...string) string {
	text := `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + "\n" + seq(main)
	for i, body := range others {
		text += sub(string(rune('A'+i))) + seq(body)
	}
	return text + "</BehaviorTree></root>"
}

// loadAndLint returns a file's tree and its warnings and errors, which Lint must give too.
func loadAndLint(t *testing.T, text string, r *btxml.Registry) (loaded *tree.Tree, problems []string) {
	t.Helper()
	loaded, err := btxml.Load(file(text), "t.xml", r, btxml.OnWarning(func(w btxml.Warning) { problems = append(problems, w.String()) }))
	problems = append(problems, linesOf(err)...)
	warnings, err := btxml.Lint(file(text), "t.xml", btxml.Models(modelOf(t, r)))
	var linted []string
	for _, w := range warnings {
		linted = append(linted, w.String())
	}
	samePlace := func(a, b string) bool { return strings.Fields(a)[0] == strings.Fields(b)[0] }
	if linted = append(linted, linesOf(err)...); !slices.EqualFunc(problems, linted, samePlace) {
		t.Errorf("%s\nLoad gives %q\nLint gives %q", text, problems, linted)
	}
	return loaded, problems
}

func TestPortsReadFields(t *testing.T) {
	const spot = `<Spot found="{seen}"/>`
	for _, c := range [][2]string{
		{withSubtrees(`<Int v="{pack.size}"/><Int v="{ @pack.Size }"/><Bool v="{pack.awake}"/><List v="{pack.spots}"/>`), "2 2 true [7 8]"},
		{withSubtrees(`<Small v="{prey.hp}"/><Int v="{prey.hp}"/><Float v="{prey.hp}"/><Time v="{prey.hp}"/><Text v="{prey.hp}"/>`), "30 30 30 30ms 30"},
		{withSubtrees(`<Time v="{prey.rest}"/><Time v="{prey.speed}"/><Mood v="{prey.mood}"/><Text v="{prey.mood}"/><Text v="{prey.name}"/>`), "1.5ms 1.5ms 1 Angry hare"},
		{withSubtrees(`<Point v="{pack.leader.pos}"/><Float v="{pack.leader.pos.y}"/>`), "{5 6} 6"},

		// The owner's type may come from anywhere.
		{withSubtrees(`<Int v="{seen.hp}"/>` + spot + `<Int v="{seen.hp}"/>`), "0 30"},
		{withSubtrees(run("at := prey.pos") + `<Float v="{at.x}"/>`), "3"},
		{withSubtrees(`<ForEach items="{pack.trail}" into="{step}"><Float v="{step.y}"/></ForEach>`), "2"},
		{withSubtrees(`<SendEvent event="seen" payload="{prey.pos}"/><WaitForEvent event="seen" into="{at}"/><Float v="{at.y}"/>`), "4"},

		// Built-in nodes.
		{withSubtrees(`<Repeat num_cycles="{pack.size}"><Int v="1"/></Repeat><Sleep msec="{prey.rest}"/>`), "1 1"},
		{withSubtrees(`<LoopInt queue="{pack.spots}" value="{n}"><Int v="{n}"/></LoopInt>`), "7 8"},
		{withSubtrees(`<ClaimAny pool="seats" keys="{pack.spots}" into="{n}"><Int v="{n}"/></ClaimAny><Claim pool="seats" key="{pack.size}"><Int v="1"/></Claim>`), "7 1"},
		{withSubtrees(`<Switch2 variable="{prey.mood}" case_1="Calm" case_2="Angry"><Int v="1"/><Int v="2"/><Int v="3"/></Switch2>`), "2"},
		{withSubtrees(`<SetBlackboard output_key="n" value="{prey.hp}"/>` + check("n == 30") + `<SetBlackboard output_key="p" value="{prey.pos}"/><Point v="{p}"/>`), "{3 4}"},
		{withSubtrees(`<Utility><Scored score="1"><Int v="1"/></Scored><Scored score="{prey.speed}"><Int v="2"/></Scored></Utility>`), "2"},
		{withSubtrees(`<BlackboardCheckInt value_A="{pack.size}" value_B="2" return_on_mismatch="FAILURE"><Int v="1"/></BlackboardCheckInt>`), "1"},

		// Subtrees.
		{withSubtrees(`<SubTree ID="A"/>`, `<Int v="{pack.size}"/><Int v="{@prey.hp}"/>`), "2 30"},
		{withSubtrees(spot+`<SubTree ID="A" foe="{seen}"/>`, `<Int v="{foe.hp}"/>`), "30"},
		{withSubtrees(spot+`<SubTree ID="A" _autoremap="true"/>`, `<Int v="{seen.hp}"/>`), "30"},
		{withSubtrees(spot+`<SubTree ID="A" _autoremap="true" seen="{pack.leader}"/><Int v="{seen.hp}"/>`, `<Int v="{seen.hp}"/>`), "50 30"},
		{withSubtrees(`<SubTree ID="A" n="{pack.size}"/>`, `<Int v="{n}"/>`+run("m := n + 1")+`<SubTree ID="B" _autoremap="true"/>`, `<Int v="{n}"/><Int v="{m}"/>`), "2 2 3"},
		{withSubtrees(`<SubTree ID="A" foe="{pack.leader}"/>`, check("foe.hp == 50")+`<SubTree ID="B" at="{foe.pos}"/>`, check("at.x == 5")+`<Float v="{at.y}"/>`), "6"},
		{withSubtrees(spot+run("at := seen")+`<SubTree ID="A" n="{seen.hp}" seen="{pack.leader}" m="{at.pos.x}"/>`, `<Int v="{n}"/><Int v="{seen.hp}"/><Float v="{m}"/>`), "30 50 3"},
		{withSubtrees(`<SubTree ID="A" at="3;4"/>`, `<Point v="{at}"/><Float v="{at.x}"/>`), "{3 4} 3"},

		// These are variables with dots in their names.
		{withSubtrees(`<Int v="{prey.age}"/>`), "2"},
		{withSubtrees(`<Put to="{dice.last}"/><Int v="{dice.last}"/><Put to="{pack.luck}"/><Int v="{pack.luck}"/>`), "4 4"},
		{withSubtrees(`<SubTree ID="A" pack.size="9"/>`, `<Int v="{pack.size}"/>`), "9"},
		{withSubtrees(`<Put to="{got.max}"/><SubTree ID="A" _autoremap="true" got="{seven}"/>`, `<Int v="{got.max}"/>`), "4"},
	} {
		var told []string
		loaded, problems := loadAndLint(t, c[0], tellers(&told))
		if len(problems) > 0 {
			t.Errorf("%s gives %q", c[0], problems)
			continue
		}
		h := unwatched(t, loaded)
		for range 5 {
			if h.Tick() != tree.Running {
				break
			}
		}
		if got := strings.Join(told, " "); got != c[1] || h.Status() != tree.Success {
			t.Errorf("%s tells %q and gives %v; want %q", c[0], got, h.Status(), c[1])
		}
		if losses, err := btxml.Diff(source(c[0]), source(c[0])); err != nil || len(losses["Main"]) > 0 {
			t.Errorf("Diff of %s: %v, %v", c[0], losses, err)
		}
	}
}

func TestMistakesInPortsThatReadFields(t *testing.T) {
	for _, c := range [][2]string{
		{withSubtrees(`<Int v="{pack.sise}"/>`), `t.xml:2:19: v: pack has no field "sise"; did you mean "size"?`},
		{withSubtrees(`<Spot found="{seen}"/><Int v="{seen.pos.z}"/>`), `seen.pos has no field "z"`},
		{withSubtrees(`<SubTree ID="A" n="{pack.sise}"/>`, `<Int v="{n}"/>`), `t.xml:2:30: n: pack has no field "sise"`},
		{withSubtrees(`<Put to="{pack.size}"/>`), `t.xml:2:20: to: {pack.size} is a field, which files can only read`},
		{withSubtrees(`<Move to="0;0" steps="{pack.size}"/>`), `{pack.size} is a field, which files can only read`},
		{withSubtrees(`<SetBlackboard output_key="pack.size" value="1"/>`), `{pack.size} is a field, which files can only read`},
		{withSubtrees(`<SubTree ID="A" n="{pack.size}"/>`, run("n += 1")), `code: {pack.size} is a field, which files can only read`},
		{withSubtrees(`<Int v="{prey.name}"/>`), `the port's type is int, but that of the field {prey.name} is string`},
		{withSubtrees(`<List v="{prey.wounds}"/>`), `that of the field {prey.wounds} is []uint16`},
		{withSubtrees(`<SubTree ID="A" w="{prey.wounds}"/>`, run("x := w")), `use a variable that the game registers with that type`},
		{withSubtrees(`<Put to="{pack.size}"/><Int v="{pack.size}"/>`), `t.xml:2:20: warning: to: since the file writes {pack.size}, that is a variable of its own`},
		{withSubtrees(`<Int v="{pak.size}"/>`), `warning: "pak.size" is read and never written; did you mean "pack.size"?`},
		{withSubtrees(`<Put to="{foe}"/><Int v="{foe}"/><Int v="{foe.hp}"/>`), `warning: "foe.hp" is read and never written; "foe" has no fields`},
		{withSubtrees(`<SubTree ID="A"/>`, `<Int v="{foe.hp}"/>`), `to read a field of "foe", give it to the SubTree at t.xml:2:11, as in foe="{foe}"`},
	} {
		if _, problems := loadAndLint(t, c[0], tellers(new([]string))); len(problems) != 1 || !strings.Contains(problems[0], c[1]) {
			t.Errorf("%s gives %q; want %s", c[0], problems, c[1])
		}
	}
}

func TestAPortBehindANilPointerNamesItsPlace(t *testing.T) {
	var failure error
	text := seq(`<Int v="{pack.rival.hp}" _skipIf="true"/>` + "\n" + `<Int v="{pack.rival.hp}"/>`)
	bttest.NewWith(t, systems.Config{OnError: func(err error) { failure = err }}, load(t, text, tellers(new([]string)))).Tick()
	if want := "t.xml:3:9: cannot read pack.rival.hp, because pack.rival is nil"; !strings.HasSuffix(fmt.Sprint(failure), want) {
		t.Errorf("got %v, want %s", failure, want)
	}
}

func TestPortsReadFieldsWithoutAllocating(t *testing.T) {
	text := withSubtrees(`<Move to="{pack.leader.pos}" max_speed="{prey.speed}"/><SubTree ID="A" n="{pack.size}"/>`+
		`<ForEach items="{pack.spots}" into="{spot}">`+run("got = spot")+`</ForEach>`, `<Timeout msec="{n}">`+picks("{prey.name}", "fox", "hare")+`</Timeout>`)
	r := tellers(nil)
	btxml.Action(r, "Show", func(showPorts) tree.Node { return tree.AlwaysSuccess() })
	h := unwatched(t, load(t, text, r))
	if allocs := testing.AllocsPerRun(50, func() { h.Tick() }); allocs != 0 || h.Status() != tree.Success {
		t.Errorf("a tick allocates %v times, and gives %v", allocs, h.Status())
	}
}

func TestADefaultReadsAField(t *testing.T) {
	type ports struct {
		Size btxml.In[int] `default:"{pack.size}"`
	}
	build := func(p ports) tree.Node {
		return tree.Script(func(c *tree.Context) { got.Set(c, p.Size.Get(c)) }).Uses(got)
	}
	r := tellers(nil)
	btxml.Action(r, "Count", build)
	leaves(t, r, `<Count/>`, got, 2)
	h := bttest.New(t, btxml.MustBuild(r, build, ports{}))
	h.Tick()
	wantVariable(t, h, "got", 2)
}
