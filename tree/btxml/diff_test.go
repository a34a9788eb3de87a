package btxml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func source(text string) btxml.Source { return btxml.Source{FS: file(text), Name: "t.xml"} }

// hunters returns a game whose leaves run for ever, and whose parents tick all their children.
func hunters() *btxml.Registry {
	type ports struct {
		Speed btxml.In[float64]
		Say   btxml.In[string]
		To    btxml.In[point]
		Mood  btxml.In[mood]
		Gap   btxml.Out[float64]
	}
	running := func(children int) tree.Hooks[int] {
		return tree.Hooks[int]{Update: func(c *tree.Context, _ *int) tree.Status {
			for i := range children {
				c.TickChild(i)
			}
			return tree.Running
		}}
	}
	r := game()
	for _, name := range []string{"Walk", "Hide"} {
		btxml.Action(r, name, func(ports) tree.Node { return tree.Action(name, running(0)) })
	}
	r.Condition("IsNear", tree.Condition("IsNear", func(*tree.Context) bool { return true }))
	btxml.Control(r, "Together", func(_ struct{}, children []tree.Node) tree.Node {
		return tree.Composite("Together", running(len(children)), children...)
	})
	return r
}

func TestStandInsHaveTheRealOutline(t *testing.T) {
	outline := func(t *tree.Tree) (lines []string) {
		for i := range t.Len() {
			lines = append(lines, fmt.Sprintln(t.Node(i).Path(), t.Node(i), t.Node(i).ID()))
		}
		return lines
	}
	var model strings.Builder
	if err := hunters().WriteModel(&model); err != nil {
		t.Fatal(err)
	}
	for text, models := range map[string][]btxml.Source{
		`<Together _id="all" name="both"><Walk speed="1.50" say="hi" gap="{gap}" _id="w" _while="gap > seven"/>
			<SubTree ID="S" k="{gap}"/><IsNear/></Together>` + sub("S") + `<Hide to="{k2}" name="low"/>`: nil,
		`<Walk to="1;2" mood="Angry" say="5" speed=""/>`: {source(model.String())},
		`<Walk to="" mood=""/>`:                          {source(model.String())},
	} {
		standIn, err := btxml.StandInTree(source(text), models...)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := outline(standIn), outline(load(t, text, hunters())); !slices.Equal(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func describe(losses []tree.Loss) (lines []string) {
	for _, l := range losses {
		lines = append(lines, l.String())
	}
	slices.Sort(lines)
	return lines
}

// liveLosses runs an agent for a tick, and migrates it.
func liveLosses(t *testing.T, old, patched *tree.Tree) (losses []tree.Loss) {
	t.Helper()
	world := donburi.NewWorld()
	bt, err := systems.NewBehaviorSystem(world, systems.Config{
		OnError: func(err error) { t.Error(err) },
		OnLoss:  func(l tree.Loss) { losses = append(losses, l) },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer bt.Close()
	components.BTAgent.SetValue(world.Entry(world.Create(components.BTAgent)), components.BTAgentData{Tree: old})
	bt.Step(time.Millisecond)
	if err := bt.Migrate(old, patched); err != nil {
		t.Fatal(err)
	}
	return losses
}

func TestDiffAgreesWithAMigration(t *testing.T) {
	// After one tick, the agent has all that can be lost.
	const old = `<Parallel>
		<Cooldown msec="900"><Script code="n := 1"/></Cooldown>
		<Condition ID="IsNear"/>
		<Walk speed="1" gap="{gap}" _while="seven > 0 &amp;&amp; 9.5 > gap"/>
		<Together><Hide say="a"/><Hide say="b" _id="b"/></Together>
	</Parallel>`
	for name, test := range map[string]struct {
		edit   []string
		losses int
	}{
		"nothing":            {nil, 0},
		"parameters":         {[]string{"900", "5", `speed="1"`, `speed="2" name="far"`}, 0},
		"a condition goes":   {[]string{`<Condition ID="IsNear"/>`, ""}, 0},
		"the short form":     {[]string{`<Condition ID="IsNear"/>`, "<IsNear/>"}, 0},
		"a sensor goes":      {[]string{"seven > 0", "true"}, 0},
		"a guessed type":     {[]string{"9.5", "9"}, 0},
		"no guess at a type": {[]string{"9.5 > gap", "true"}, 0},
		"an id, renamed":     {[]string{`<Hide say="b"`, `<Walk say="b"`}, 0},
		"a cooldown goes":    {[]string{`<Cooldown msec="900">`, "", "</Cooldown>", ""}, 1},
		"a variable goes":    {[]string{"n := 1", "m := 1"}, 1},
		"another type":       {[]string{"n := 1", "n := 'a'"}, 1},
		"a new parent":       {[]string{"<Walk", "<Together><Walk", `gap"/>`, `gap"/></Together>`}, 1},
		"a parent goes":      {[]string{"<Together>", "", "</Together>", ""}, 3},
	} {
		patched := strings.NewReplacer(test.edit...).Replace(old)
		losses, err := btxml.Diff(source(old), source(patched))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		from, to := load(t, old, hunters()), load(t, patched, hunters())
		got := describe(losses["Main"])
		if want := describe(tree.Diff(from, to)); !slices.Equal(got, want) || len(got) != test.losses {
			t.Errorf("%s: got %q, want %d, as with the game: %q", name, got, test.losses, want)
		}
		same := func(a tree.Loss) func(tree.Loss) bool {
			return func(b tree.Loss) bool { return a.Kind == b.Kind && a.Name == b.Name && a.Path == b.Path }
		}
		// Diff leaves out the runs of built-in parents.
		live := slices.DeleteFunc(liveLosses(t, from, to), func(l tree.Loss) bool { return l.Name == "Guarded" })
		for _, l := range losses["Main"] {
			if !slices.ContainsFunc(live, same(l)) {
				t.Errorf("%s: a migration loses %q, and not the %v", name, describe(live), l)
			}
		}
		if len(live) != len(got) {
			t.Errorf("%s: a migration loses %q, but Diff gives %q", name, describe(live), got)
		}
	}
}

func TestDiffPairsTrees(t *testing.T) {
	trees := func(main string, ids ...string) string {
		text := `<root BTCPP_format="4" main_tree_to_execute="` + main + `">`
		for _, id := range ids {
			text += `<BehaviorTree ID="` + id + `"><Walk/></BehaviorTree>`
		}
		return text + "</root>"
	}
	for _, test := range []struct{ old, patched, want string }{
		{trees("", "A"), trees("", "B"), "map[A:[]]"},
		{trees("A", "A", "B"), trees("C", "B", "C"), "map[A:[] B:[]]"},
		{trees("", "A"), trees("", "A", "B"), "map[A:[]]"},
		{trees("", "A", "B"), trees("", "B"), "map[A:[run of A: the new file has no such tree] B:[]]"},
		{`<SubTree ID="S"/>` + sub("S") + "<Walk/>", "<Walk/>", "map[Main:[]]"},
		{`<SubTree ID="Missing"/>`, `<SubTree ID="Other"/>`, "map[Main:[run of Main/Missing/(Missing)[0]: it is gone]]"},
	} {
		losses, err := btxml.Diff(source(test.old), source(test.patched))
		if got := fmt.Sprint(losses); got != test.want || err != nil {
			t.Errorf("from %s to %s: got %s (error %v), want %s", test.old, test.patched, got, err, test.want)
		}
	}
}
