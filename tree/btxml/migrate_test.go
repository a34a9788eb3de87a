package btxml_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func TestSubtreesMigrateByTheirPorts(t *testing.T) {
	doc := func(main string) string {
		return `<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="M">` + main + `</BehaviorTree>
<BehaviorTree ID="Go"><Sequence><Job what="{to}"/><Log what="arrived"/></Sequence></BehaviorTree>
<BehaviorTree ID="Loot"><RunOnce><Log what="{item}"/></RunOnce></BehaviorTree></root>`
	}
	for _, c := range []struct {
		name, old, patched string
		frames             int
		want, dontWant     string
	}{
		{"subtrees swapped", `<Sequence><SubTree ID="Go" to="a"/><SubTree ID="Go" to="b"/></Sequence>`,
			`<Sequence><SubTree ID="Go" to="b"/><SubTree ID="Go" to="a"/></Sequence>`, 2, "a#3", ""},
		{"a subtree inserted", `<Sequence><SubTree ID="Go" to="a"/><SubTree ID="Go" to="b"/></Sequence>`,
			`<Sequence><SubTree ID="Go" to="z"/><SubTree ID="Go" to="a"/><SubTree ID="Go" to="b"/></Sequence>`, 2, "a#3", ""},
		{"a subtree appended", `<Sequence><SubTree ID="Go" to="a"/><SubTree ID="Go" to="b"/></Sequence>`,
			`<Sequence><SubTree ID="Go" to="a"/><SubTree ID="Go" to="b"/><SubTree ID="Go" to="c"/></Sequence>`, 2, "a#3", ""},
		{"reward subtrees swapped", `<Sequence><SubTree ID="Loot" item="gold"/><Job what="fight"/><SubTree ID="Loot" item="sword"/></Sequence>`,
			`<ReactiveSequence><SubTree ID="Loot" item="sword"/><SubTree ID="Loot" item="gold"/><Job what="fight"/></ReactiveSequence>`, 1, "sword", "gold"},
		{"a reward subtree added", `<ReactiveSequence><SubTree ID="Loot" item="gold"/><Job what="fight"/></ReactiveSequence>`,
			`<ReactiveSequence><SubTree ID="Loot" item="gold"/><SubTree ID="Loot" item="sword"/><Job what="fight"/></ReactiveSequence>`, 1, "sword", "gold"},
		{"durations tuned", `<Sequence><Sleep msec="1"/><Log what="pay"/><Sleep msec="3"/><Job what="fight"/></Sequence>`,
			`<Sequence><Sleep msec="3"/><Log what="pay"/><Sleep msec="5"/><Job what="fight"/></Sequence>`, 2, "fight", "pay"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log []string
			type ports struct{ What btxml.In[string] }
			r := btxml.NewRegistry()
			btxml.Action(r, "Log", func(p ports) tree.Node {
				return tree.Do("Log", func(c *tree.Context) tree.Status { log = append(log, p.What.Get(c)); return tree.Success })
			})
			btxml.Action(r, "Job", func(p ports) tree.Node {
				return tree.Action("Job", tree.Hooks[int]{Update: func(c *tree.Context, n *int) tree.Status {
					*n++
					log = append(log, fmt.Sprint(p.What.Get(c), "#", *n))
					return tree.Running
				}})
			})
			compile := func(main string) *tree.Tree {
				compiled, err := btxml.Load(file(doc(main)), "t.xml", r)
				if err != nil {
					t.Fatal(err)
				}
				return compiled
			}
			old, patched, world := compile(c.old), compile(c.patched), donburi.NewWorld()
			var losses []string
			bt, _ := systems.NewBehaviorSystem(world, systems.Config{HeapBytes: 1 << 18, OnLoss: func(l tree.Loss) { losses = append(losses, l.String()) }})
			defer bt.Close()
			components.BTAgent.SetValue(world.Entry(world.Create(components.BTAgent)), components.BTAgentData{Tree: old})
			for range c.frames {
				bt.Step(time.Millisecond)
			}
			before := strings.Join(log, " ")
			log = nil
			if err := bt.Migrate(old, patched); err != nil {
				t.Fatal(err)
			}
			for range 4 {
				bt.Step(time.Millisecond)
			}
			diff, err := btxml.Diff(source(doc(c.old)), source(doc(c.patched)))
			after := strings.Join(log, " ")
			t.Logf("before %q, after %q, losses %q, diff %v %v", before, after, losses, diff, err)
			if !strings.Contains(after, c.want) || c.dontWant != "" && strings.Contains(after, c.dontWant) {
				t.Errorf("want %q, and not %q", c.want, c.dontWant)
			}
		})
	}
}
