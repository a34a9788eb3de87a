package btxml_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func TestPortsAndNumericScriptsDoNotAllocate(t *testing.T) {
	text := seq(once("n := 1000; f := 0.5; s := '12.5'")+
		run("n += 1; f = f * 0.5 + n / 3; b := 0 &lt; n &lt; f")+
		`<Move to="1;2" max_speed="{n}" steps="{steps}"/><SetBlackboard output_key="f" value="{n}"/>`+
		`<Timeout msec="{n}"><SubTree ID="S" k="{n}" x="{f}"/></Timeout>`+
		`<Utility margin="{n}"><Scored score="n / 2">`+set(1)+`</Scored></Utility>`) + sub("S") +
		`<Switch3 variable="{k}" case_1="idle" case_2="{@s}" case_3="{x}">` + wait + wait + set(1) + wait + `</Switch3>`
	h := unwatched(t, load(t, text, game()))
	allocs := testing.AllocsPerRun(50, func() {
		if status := h.Tick(); status != tree.Success {
			t.Fatalf("got %v", status)
		}
	})
	if allocs != 0 {
		t.Errorf("a tick allocates %v times", allocs)
	}
}

func TestSaveRestoresIntoTheFileLoadedAgain(t *testing.T) {
	text := seq(once("n := 0")+`<SubTree ID="S" k="10" n="{=}"/><SubTree ID="S" k="20" _autoremap="true"/>`) + sub("S") +
		`<Repeat num_cycles="2">` + seq(run("k += 1; n += k")+`<Sleep msec="30"/>`+show("{n}")+show("{k}")) + `</Repeat>`
	for before := range 12 {
		var first, second probes
		saved, restored := unwatched(t, load(t, text, first.registry())), unwatched(t, load(t, text, second.registry()))
		for range before {
			saved.Tick()
		}
		data, err := agent(saved).AppendSave(nil)
		if err == nil {
			err = agent(restored).Restore(data)
		}
		if err != nil {
			t.Fatal(err)
		}
		first.take()
		for range 12 {
			first.logf("%v", saved.Tick())
			second.logf("%v", restored.Tick())
		}
		if !slices.Equal(second.events, first.events) {
			t.Errorf("after %d ticks: got %q, want %q", before, second.events, first.events)
		}
	}
}

// leaves sees that text, ticked thrice, leaves want in v.
func leaves[T comparable](t *testing.T, r *btxml.Registry, text string, v tree.Var[T], want T) {
	t.Helper()
	h := unwatched(t, load(t, text, r))
	for range 3 {
		h.Tick()
	}
	if value, err := v.Read(agent(h)); value != want || err != nil {
		t.Errorf("%s\n%s is %v, %v; want %v", text, v.Name(), value, err, want)
	}
}

func TestGameDataReachesSubtrees(t *testing.T) {
	nested := func(attributes, body string) string {
		return `<SubTree ID="A" ` + attributes + `/>` + sub("A") + `<SubTree ID="B" _autoremap="true"/>` + sub("B") + body
	}
	leaves(t, game(), nested("", run("got = seven")), got, 7)
	leaves(t, game(), nested(`k="{seven}"`, run("got = k")), got, 7)
	leaves(t, game(), nested(`got="1"`, run("got = 5; @got = got + 2")), got, 7)
	leaves(t, game(), nested("", run("mood = Calm")), tree.NewWorldVar("mood", mood(1)), 0)
	leaves(t, game(), nested(`n="{got}"`, seq(`<SendEvent event="alarm" payload="7"/><WaitForEvent event="alarm" into="{n}"/>`)), got, 7)
}

func TestASubtreePassesOnAVariableThatHasADefault(t *testing.T) {
	r := game()
	btxml.Var(r, tree.NewVar("reach", 7))
	leaves(t, r, `<SubTree ID="A"/>`+sub("A")+`<SubTree ID="B" n="{reach}"/>`+sub("B")+run("got = n"), got, 7)
}

func TestGoReachesVariablesByNameAndType(t *testing.T) {
	leaves(t, game(), run("n := 3"), tree.NewVar("n", 0), 3)
	leaves(t, game(), run("m := Angry"), tree.NewVar("m", mood(0)), 1)
	leaves(t, game(), `<Utility><Scored score=" hunger "><Script code="other := hunger"/></Scored><Scored score="1">`+run("hunger := 0.5")+`</Scored></Utility>`, tree.NewVar("hunger", 0.0), 0.5)
	leaves(t, game(), seq(`<SetBlackboard output_key="p" value="3;4"/><Move to="{p}"/>`), tree.NewVar("p", point{}), point{3, 4})
}

// A variable that a file makes is Go's int, which has 32 bits on some machines.
func TestAnIntVariableNeverWraps(t *testing.T) {
	var failure error
	h := bttest.NewWith(t, systems.Config{OnError: func(err error) { failure = err }}, load(t, run("n := 2000000000; n += n * n / n"), nil))
	h.Tick()
	n, _ := tree.NewVar("n", 0).Read(h.Agent())
	if strconv.IntSize == 64 && int64(n) != 4e9 || strconv.IntSize == 32 && (n != 2e9 || !strings.Contains(fmt.Sprint(failure), "4000000000 overflows n")) {
		t.Errorf("n is %d, with the error %v", n, failure)
	}
}

func TestEventsGoToAnEntity(t *testing.T) {
	r := game()
	btxml.Sensor(r, "me", func(c *tree.Context) donburi.Entity { return c.Self().Entity() })
	leaves(t, r, seq(`<SendEvent event="alarm" to="{me}" payload="7"/><WaitForEvent event="alarm" into="{got}"/>`), got, 7)
}

func TestSubtreeModelGivesDefaults(t *testing.T) {
	text := func(attributes string) string {
		return `<root BTCPP_format="4"><BehaviorTree ID="Main"><SubTree ID="S" ` + attributes + `/>` + sub("S") + run("out = n") + `</BehaviorTree>
<TreeNodesModel><SubTree ID="S"><input_port name="n" default="7"/><output_port name="out" default="{got}"/></SubTree></TreeNodesModel></root>`
	}
	leaves(t, game(), text(""), got, 7)
	leaves(t, game(), text(`n="3"`), got, 3)
}
