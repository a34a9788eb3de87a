package btxml_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

type quarry struct {
	HP     uint16
	Speed  float32
	Name   string
	Rest   time.Duration
	Mood   mood
	Pos    point
	Wounds []uint16
}

// hunt returns a game with the sensor prey, and a leaf that puts the same in a variable.
func hunt() *btxml.Registry {
	prey := quarry{HP: 30, Speed: 1.5, Name: "hare", Rest: 1500 * time.Microsecond, Mood: 1, Pos: point{3, 4}}
	r := game()
	btxml.Sensor(r, "prey", func(*tree.Context) *quarry { return &prey })
	btxml.Sensor(r, "prey.age", func(*tree.Context) int { return 2 })
	btxml.Sensor(r, "min", func(*tree.Context) int { return 9 })
	btxml.Action(r, "Spot", func(p struct{ Found btxml.Out[quarry] }) tree.Node {
		return tree.Script(func(c *tree.Context) { p.Found.Set(c, prey) })
	})
	return r
}

func modelOf(t *testing.T, r *btxml.Registry) btxml.Source {
	t.Helper()
	var model strings.Builder
	if err := r.WriteModel(&model); err != nil {
		t.Fatal(err)
	}
	return source(model.String())
}

func wantVariable[T comparable](t *testing.T, h *bttest.Harness, name string, want T) {
	t.Helper()
	if got, err := tree.NewVar(name, want).Read(h.Agent()); err != nil || got != want {
		t.Errorf("%s is %v, %v; want %v", name, got, err, want)
	}
}

func TestFieldsGiveVariablesTheirTypes(t *testing.T) {
	text := seq(`<Spot found="{seen}"/>` +
		run("target := seen; hp := target.hp; speed := prey.speed; rest := seen.rest; m := seen.mood; at := target.pos; x := at.X; fast := hp * seen.speed"))
	h := bttest.New(t, load(t, text, hunt()))
	h.Tick()
	wantVariable(t, h, "hp", 30)
	wantVariable(t, h, "speed", 1.5)
	wantVariable(t, h, "rest", 1500*time.Microsecond)
	wantVariable(t, h, "m", mood(1))
	wantVariable(t, h, "at", point{3, 4})
	wantVariable(t, h, "x", 3.0)
	wantVariable(t, h, "fast", 45.0)
}

func TestFieldsPassWithAndWithoutTheGame(t *testing.T) {
	model := modelOf(t, hunt())
	for _, branch := range []string{
		check("prey.name == 'hare'; prey.pos.x == 3.0"),
		check("prey.hp") + check("(prey.hp | 1) + prey.hp == 61"),
		check("prey.age == 2") + check("min(min, 10) == 9"),
		run("at := prey.pos; name := prey.name") + check("name + 's' == 'hares' ? at.y > 3.5 : false"),
		`<Spot found="{seen}"/>` + run("goal = seen.pos") + `<Move to="{goal}"/>` + check("goal.x == seen.pos.x"),
		`<Spot found="{seen}"/><SubTree ID="S" foe="{seen}"/>`,
		`<SubTree ID="Go" goal="3;4"/>`,
		`<Utility><Scored score="prey.speed"><AlwaysSuccess/></Scored></Utility>`,
		`<Spot found="{seen}"/><Move to="{seen.pos}" max_speed="{prey.speed}"/>`,
		`<Cooldown key="roar" msec="500">` + check("true") + `</Cooldown>` + check("!ready('roar')"),
	} {
		text := `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + seq(branch) +
			sub("S") + check("foe.hp == @seen.hp") + sub("Go") + seq(`<Move to="{goal}"/>`+check("goal.y == 4")) + "</BehaviorTree></root>"
		if status := bttest.New(t, load(t, text, hunt())).Tick(); status != tree.Success {
			t.Errorf("%s gives %v", branch, status)
		}
		if err := btxml.Check(file(text), "t.xml", model); err != nil {
			t.Errorf("Check of %s: %v", branch, err)
		}
		patched := strings.Replace(text, "</Sequence>", check("other.hp > 1")+"</Sequence>", 1)
		if losses, err := btxml.Diff(source(patched), source(text)); err != nil || len(losses["Main"]) > 0 {
			t.Errorf("Diff of %s: %v, %v", branch, losses, err)
		}
	}
}

func TestFieldsOfAStandInReadAsZero(t *testing.T) {
	r := btxml.NewRegistry()
	r.StandIns(modelOf(t, hunt()), func(string, []tree.Node) tree.Node { return tree.AlwaysSuccess() })
	if status := bttest.New(t, load(t, seq(`<Spot found="{seen}"/>`+check("seen.name == ''")+`<Sleep msec="{seen.rest}"/>`), r)).Tick(); status != tree.Success {
		t.Errorf("got %v", status)
	}
}

func TestMistakesInFields(t *testing.T) {
	for _, c := range []struct {
		text, want string
	}{
		{run("x := prey.sped"), `t.xml:2:25: code: prey has no field "sped"; did you mean "speed"?`},
		{run("x := pray.hp"), `t.xml:2:20: code: unknown variable "pray"; did you mean "prey"?`},
		{run("x := prey.wounds"), "use a variable that the game registers with that type"},
		{run("prey.hp := 1"), `t.xml:2:15: code: "prey.hp" is a field, which scripts can only read`},
		{seq(`<Move to="0;0" steps="{n}"/>` + check("n.x")), `n has no field "x"; its type is int`},
	} {
		if _, err := btxml.Load(file(c.text), "t.xml", hunt()); len(linesOf(err)) != 1 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v; want %s", c.text, err, c.want)
		}
		if err := btxml.Check(file(c.text), "t.xml", modelOf(t, hunt())); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("Check of %s gives %v", c.text, err)
		}
	}
}
