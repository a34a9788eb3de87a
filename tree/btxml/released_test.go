package btxml_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// Releases wrote the files in testdata/saves and testdata/models. Never write them again.

// rereadFiles loaded in the first release, which read them in another way, and saved them after one tick.
var rereadFiles = map[string]string{
	"bare-equals":    `<Script code="text := 'hi'"/><Note text="="/>`,
	"dollar-braces":  `<SetBlackboard output_key="w" value="hi"/><Note text="${w}"/>`,
	"text-in-braces": `<Note text='{"hp": 3}'/>`,
	"check":          `<SetBlackboard output_key="m" value="1"/><BlackboardCheckInt value_A="{m}" value_B="1" return_on_mismatch="FAILURE"><Pause/></BlackboardCheckInt>`,
	"override":       `<SubTree ID="Sight" sight="1" _autoremap="false"/>`,
	"version":        `<RunOnce><SubTree ID="Word" w="hi"/></RunOnce>`,
	"private-key":    `<SetBlackboard output_key="_w" value="hi"/><SubTree ID="Private" __shared_blackboard="true"/>`,
	"stored-numbers": `<SetBlackboard output_key="a" value="9"/><SetBlackboard output_key="b" value="10"/><Script code="less := a &lt; b"/>`,
}

func TestReleasedSavesOfRereadFilesOpen(t *testing.T) {
	done, sight := tree.NewVar("done", 0), tree.NewVar("sight", 10.0)
	r := btxml.NewRegistry()
	btxml.Var(r, done)
	btxml.Var(r, sight)
	r.Action("Look", tree.Script(func(c *tree.Context) { sight.Set(c, sight.Get(c)+1) }).Uses(sight))
	btxml.Action(r, "Note", func(struct{ Text btxml.In[string] }) tree.Node { return tree.AlwaysSuccess() })
	r.Action("Count", tree.Script(func(c *tree.Context) { done.Set(c, done.Get(c)+1) }))
	r.Action("Pause", tree.Sleep(5*bttest.DefaultStep))
	for name, body := range rereadFiles {
		t.Run(name, func(t *testing.T) {
			text := `<root main_tree_to_execute="Main">
<BehaviorTree ID="Main"><Sequence><Count/>` + body + `<Pause/></Sequence></BehaviorTree>
<BehaviorTree ID="Sight"><Sequence><Look/><Pause/></Sequence></BehaviorTree>
<BehaviorTree ID="Word"><Sequence><Note text="{w}"/><Pause/></Sequence></BehaviorTree>
<BehaviorTree ID="Private"><Sequence><Note text="{_w}"/><Pause/></Sequence></BehaviorTree></root>`
			loaded, err := btxml.Load(fstest.MapFS{"t.xml": {Data: []byte(text)}}, "t.xml", r)
			if err != nil {
				t.Fatal(err)
			}
			h := restored(t, loaded, name)
			agent := h.System().Agent(h.Entry())
			before, _ := done.Read(agent)
			status := h.Tick()
			if after, _ := done.Read(agent); status != tree.Running || before != 1 || after != 1 {
				t.Errorf("got %v after %d and %d starts; want the saved run to go on", status, before, after)
			}
		})
	}
}

// restored returns an agent of a tree, as a plain restore of a release's save leaves it.
func restored(t *testing.T, loaded *tree.Tree, name string) *bttest.Harness {
	t.Helper()
	h := bttest.New(t, loaded)
	data, err := os.ReadFile("testdata/saves/" + name + ".bin")
	if err == nil {
		err = h.System().RestoreAll(bytes.NewReader(data))
	}
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// The second release saved these in their Sleep, after one tick. It took any dotted name for a
// variable, and called every leaf that was written with tree.Script "Script".
func TestSavesOfTheSecondReleaseGoOn(t *testing.T) {
	const pause = `<Sleep msec="50"/>`
	for name, c := range map[string]struct {
		body string
		want []string
	}{
		"dotted-variable": {
			`<Roll into="{dice.last}"/><Roll into="{stats.damage}"/><Roll into="{stats.luck}"/>` + pause +
				`<Tell n="{dice.last}"/><Tell n="{stats.damage}"/><Tell n="{stats.luck}"/>`,
			[]string{"4", "4", "4"},
		},
		"dotted-field": {
			`<Script code="n := 5"/><Tell n="{stats.damage}"/><SubTree ID="Later" power="{stats.damage}"/><Tell n="{n}"/>`,
			[]string{"9", "9", "5"},
		},
		"script-leaves": {
			`<RunOnce><DropGold/></RunOnce><ForceSuccess><Cooldown msec="1h"><Roar/></Cooldown></ForceSuccess>` +
				`<RunOnce><Tell n="1"/></RunOnce>` + pause + `<RunOnce><Roar/></RunOnce><Tell n="2"/>`,
			[]string{"roar", "2", "2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var told []string
			r := btxml.NewRegistry()
			btxml.Var(r, tree.NewVar("stats", struct{ Damage int }{9}))
			r.Action("DropGold", tree.Script(func(*tree.Context) { told = append(told, "gold") }))
			r.Action("Roar", tree.Script(func(*tree.Context) { told = append(told, "roar") }))
			btxml.Action(r, "Roll", func(p struct{ Into btxml.Out[int] }) tree.Node {
				return tree.Script(func(c *tree.Context) { p.Into.Set(c, 4) })
			})
			btxml.Action(r, "Tell", func(p struct{ N btxml.In[int] }) tree.Node {
				return tree.Script(func(c *tree.Context) { told = append(told, fmt.Sprint(p.N.Get(c))) })
			})
			later := seq(pause + `<Tell n="{power}"/><Tell n="{stats.damage}"/>`)
			h := restored(t, load(t, seq(c.body)+sub("Later")+later, r, btxml.Main("Main")), name)
			for range 2 * 5 {
				if h.Tick(); len(told) >= len(c.want) {
					break
				}
			}
			if !slices.Equal(told, c.want) {
				t.Errorf("got %q, want %q", told, c.want)
			}
		})
	}
}

func TestTheModelOfTheSecondReleaseStillChecks(t *testing.T) {
	model := btxml.Source{FS: os.DirFS("testdata/models"), Name: "second-release.xml"}
	for text, want := range map[string]string{
		seq(`<Spot found="{seen}"/>` + check("seen.pos.x > seven ? mood == Angry : ready('bell')")):                                "<nil>",
		`<StaggeredService interval_msec="5" call="count"><Claim pool="seats" key="1"><Move to="1;2"/></Claim></StaggeredService>`: "<nil>",
		check("prey.sped > 1"):                      `did you mean "speed"?`,
		`<SendEvent event="alarm" payload="loud"/>`: "is not a valid int",
	} {
		if err := btxml.Check(file(text), "t.xml", model); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v; want %s", text, err, want)
		}
	}
}
