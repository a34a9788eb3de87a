package btxml_test

import (
	"math"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// callable returns the game of hunt with some functions for scripts.
func callable() *btxml.Registry {
	r := hunt()
	btxml.ScriptFunc(r, "distance", func(_ *tree.Context, p struct{ From, To point }) float64 {
		return math.Hypot(p.From.X-p.To.X, p.From.Y-p.To.Y)
	})
	btxml.ScriptFunc(r, "east", func(_ *tree.Context, x float64) point { return point{X: x} })
	btxml.ScriptFunc(r, "opposite", func(_ *tree.Context, m mood) mood { return 1 - m })
	btxml.ScriptFunc(r, "me", func(c *tree.Context, _ struct{}) donburi.Entity { return c.Self().Entity() })
	btxml.ScriptFunc(r, "score", func(c *tree.Context, n int) struct{} { got.Set(c, got.Get(c)+n); return struct{}{} })
	return r
}

func TestScriptsCallTheGame(t *testing.T) {
	for _, text := range []string{
		withSubtrees(check("distance(prey.pos, east(0)) == 5")),
		withSubtrees(run("at := east(3); d := distance(at, prey.pos)") + check("at.x == 3 && d == 4") + `<Move to="{at}"/>`),
		withSubtrees(run("m := opposite(Calm)") + check("m == Angry && opposite(prey.mood) == Calm")),
		withSubtrees(run("score(3); true ? score(4) : score(9)") + check("got == 7")),
		withSubtrees(run("self := me()") + check("alive(self) && alive(me())")),
		withSubtrees(`<SubTree ID="A" goal="3;4" n="2"/>`, check("distance(goal, east(n + 1)) == 4")),
		withSubtrees(`<SetBlackboard output_key="x" value="2.5"/>` + check("distance(east(x), east(0)) == 2.5")),
		withSubtrees(`<Utility><Scored score="1"><AlwaysFailure/></Scored><Scored score="distance(prey.pos, east(0))"><AlwaysSuccess/></Scored></Utility>`),
	} {
		loaded, problems := loadAndLint(t, text, callable())
		if len(problems) > 0 {
			t.Errorf("%s gives %q", text, problems)
		} else if status := bttest.New(t, loaded).Tick(); status != tree.Success {
			t.Errorf("%s gives %v", text, status)
		}
		// Diff knows nothing of the game.
		if losses, err := btxml.Diff(source(text), source(withSubtrees(check("true")))); err != nil {
			t.Errorf("Diff of %s: %v", text, err)
		} else {
			for _, loss := range losses["Main"] {
				if strings.Contains(loss.Name, "()") {
					t.Errorf("Diff of %s takes a call for a variable: %v", text, loss)
				}
			}
		}
	}
}

func TestMistakesInCalls(t *testing.T) {
	for code, want := range map[string]string{
		"distanse(prey.pos, prey.pos) > 1": `t.xml:2:24: code: unknown function "distanse"; did you mean "distance"?`,
		"sqrt(2) > 1":                      "register it with btxml.ScriptFunc, or use one of abs, alive, clamp",
		"distance(prey.pos) > 1":           "but has 1",
		"distance(prey.pos, 'a') > 1":      `t.xml:2:43: code: "distance" cannot take a string here; give it (from `,
		"east(1)":                          "neither true nor false",
		"alive(seven)":                     `"alive" cannot take an int here; give it (Entity)`,
		"me(1) != 0":                       "takes (), but has 1",
	} {
		if _, problems := loadAndLint(t, check(code), callable()); len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%s gives %q; want %s", code, problems, want)
		}
	}
}

func TestATestThatCallsTheGameKeepsItsAgentAwake(t *testing.T) {
	target, isOpen := tree.NewVar("target", donburi.Null), false
	r := game()
	btxml.Var(r, target)
	btxml.ScriptFunc(r, "open", func(*tree.Context, string) bool { return isOpen })
	h := bttest.New(t, load(t, seq(`<WaitUntil if="open('gate')"/>`+set(1)+`<WaitUntil if="!alive(target)"/>`), r))
	foe := h.World().Create(donburi.NewTag())
	if err := target.Write(h.Agent(), foe); err != nil {
		t.Fatal(err)
	}
	h.TickFor(3 * bttest.DefaultStep)
	wantVariable(t, h, "got", 0)
	isOpen = true
	if status := h.TickFor(3 * bttest.DefaultStep); status != tree.Running {
		t.Errorf("got %v while the target lives", status)
	}
	wantVariable(t, h, "got", 1)
	h.World().Remove(foe)
	h.World().Create(donburi.NewTag()) // which takes its id
	if status := h.Tick(); status != tree.Success {
		t.Errorf("got %v once the target is dead", status)
	}
}

func TestCallsDoNotAllocate(t *testing.T) {
	h := unwatched(t, load(t, check("alive(me()) && distance(prey.pos, east(seven)) > 1"), callable()))
	if allocs := testing.AllocsPerRun(100, func() { h.Tick() }); allocs != 0 || h.Status() != tree.Success {
		t.Errorf("a tick allocates %v times, and gives %v", allocs, h.Status())
	}
}
