package btxml_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// init makes the property tests the same on every run. Flags such as -rapid.seed=0 override it.
func init() {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", quickOrLong("100", "300")), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
}

// An element is a node of a file that the tests edit at random.
type element struct {
	tag, variable string // the tag may have V for the variable
	children      []*element
}

var (
	// Each of the game's leaves is written in another way: see patchGame.
	patchLeaves = []string{
		"DropGold", "Roar", "Walk", "Aim", "IsBrave", "Plan", "Patrol", "Nap", `Sleep msec="40"`, `Sleep msec="90"`,
		`Script code="V := 7"`, `Script code="c := 7; V := 7"`, `Script code="V := dice()"`, `SetBlackboard output_key="V" value="7"`, `Find into="{V}"`, `Walk _onSuccess="V := 7"`,
		`Strike power="{V}"`, `Strike power="{V}"`, `Strike power="{V}"`,
	}
	patchDecorators = []string{"RunOnce", "ForceSuccess", `Timeout msec="900"`, `Repeat num_cycles="2"`, `Delay delay_msec="40"`, `Cooldown msec="50"`,
		`ForEach items="3;4" into="{V}"`, `ClaimAny pool="sites" keys="5;6" into="{V}"`, `Claim pool="sites" key="9"`, `Service interval_msec="900" code="V := 7"`, "Careful"}
	patchComposites = []string{"Sequence", "Sequence", "Sequence", "SequenceWithMemory", "AsyncSequence", "Fallback", "ParallelAll", "StateMachine"}
	patchVariables  = []string{"a", "b", "c"} // the last is shared
)

func drawElement(t *rapid.T, depth int) *element {
	e, children := &element{variable: rapid.SampledFrom(patchVariables).Draw(t, "variable")}, 0
	switch kind := rapid.IntRange(0, 2*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		e.tag = rapid.SampledFrom(patchLeaves).Draw(t, "leaf")
	case 1:
		e.tag, children = rapid.SampledFrom(patchDecorators).Draw(t, "decorator"), 1
	default:
		e.tag, children = rapid.SampledFrom(patchComposites).Draw(t, "composite"), rapid.IntRange(2, 4).Draw(t, "children")
	}
	for range children {
		e.children = append(e.children, drawElement(t, depth-1))
	}
	return e
}

func (e *element) all() []*element {
	all := []*element{e}
	for _, child := range e.children {
		all = append(all, child.all()...)
	}
	return all
}

func (e *element) edit(t *rapid.T) {
	at := rapid.SampledFrom(e.all()).Draw(t, "node")
	isComposite := slices.Contains(patchComposites, at.tag)
	switch edit := rapid.SampledFrom(strings.Fields("add add remove shuffle rekind wrap unwrap rename rename")).Draw(t, "edit"); {
	case edit == "add" && isComposite:
		at.children = slices.Insert(at.children, rapid.IntRange(0, len(at.children)).Draw(t, "place"), drawElement(t, 1))
	case edit == "remove" && len(at.children) > 1:
		i := rapid.IntRange(0, len(at.children)-1).Draw(t, "place")
		at.children = slices.Delete(at.children, i, i+1)
	case edit == "shuffle":
		at.children = rapid.Permutation(at.children).Draw(t, "order")
	case edit == "rekind" && isComposite:
		at.tag = rapid.SampledFrom(patchComposites).Draw(t, "composite")
	case edit == "wrap":
		inner := *at
		*at = element{rapid.SampledFrom(patchDecorators).Draw(t, "decorator"), at.variable, []*element{&inner}}
	case edit == "unwrap" && len(at.children) > 0:
		*at = *at.children[0]
	case edit == "rename":
		was := at.variable
		for _, other := range e.all() {
			if other.variable == was {
				other.variable += "2"
			}
		}
	}
}

func (e *element) String() string {
	name, _, _ := strings.Cut(e.tag, " ")
	text := "<" + strings.ReplaceAll(e.tag, "V", e.variable) + ">"
	for i, child := range e.children {
		switch n := len(e.children); {
		case name != "StateMachine":
			text += child.String()
		case i == 1 || n == 1:
			text += fmt.Sprintf(`<State name="s%d">%v</State>`, i, child)
		default: // from the first state to the last, and then backwards
			text += fmt.Sprintf(`<State name="s%d" on_success="s%d">%v</State>`, i, (i+n-1)%n, child)
		}
	}
	return text + "</" + name + ">"
}

func (e *element) source() btxml.Source {
	text := `<root BTCPP_format="4"><BehaviorTree ID="T">` + e.String() + `</BehaviorTree></root>`
	return btxml.Source{FS: fstest.MapFS{"t.xml": {Data: []byte(text)}}, Name: "t.xml"}
}

// A patchGame has leaves that are written in each way that the manual shows.
type patchGame struct {
	*btxml.Registry
	zeros int // how often a Strike has been given one
}

func newPatchGame() *patchGame {
	g := &patchGame{Registry: btxml.NewRegistry()}
	walk := tree.Hooks[int]{Update: func(_ *tree.Context, steps *int) tree.Status {
		if *steps++; *steps < 3 {
			return tree.Running
		}
		return tree.Success
	}}
	g.Action("DropGold", tree.Script(func(*tree.Context) {}))
	g.Action("Roar", tree.Script(func(*tree.Context) {}))
	g.Action("Walk", tree.Action("", walk))
	g.Action("Aim", tree.Do("aim", func(c *tree.Context) tree.Status { return tree.Running + tree.Status(c.Rand().IntN(2)) }))
	g.Condition("IsBrave", tree.ScriptCondition(func(*tree.Context) bool { return true }))
	g.Action("Plan", tree.Fallback(tree.Timeout(30*time.Millisecond, tree.Async("", tree.AsyncHooks[int, int]{
		Work: func(ctx context.Context, _ int) (int, error) { <-ctx.Done(); return 0, nil },
	})), tree.AlwaysSuccess()))
	g.Action("Patrol", tree.Sequence(tree.Action("walk", walk), tree.Sleep(30*time.Millisecond)))
	g.Action("Nap", tree.Sleep(30*time.Millisecond))
	btxml.Action(g.Registry, "Find", func(p struct{ Into btxml.Out[int] }) tree.Node {
		return tree.Action("", tree.Hooks[int]{OnInitialize: func(c *tree.Context, _ *int) { p.Into.Set(c, 7) }, Update: walk.Update})
	})
	btxml.Action(g.Registry, "Strike", func(p struct{ Power btxml.In[int] }) tree.Node {
		return tree.Action("", tree.Hooks[int]{Update: func(c *tree.Context, steps *int) tree.Status {
			if p.Power.Get(c) == 0 {
				g.zeros++
			}
			return walk.Update(c, steps)
		}})
	})
	btxml.Decorator(g.Registry, "Careful", func(_ struct{}, child tree.Node) tree.Node {
		return tree.Decorator("", tree.Hooks[int]{Update: func(c *tree.Context, _ *int) tree.Status { return c.TickChild(0) }}, child)
	})
	btxml.Var(g.Registry, tree.NewGroupVar("c", 0))
	btxml.Var(g.Registry, tree.NewWorldVar("c2", 0))
	btxml.Pool(g.Registry, tree.NewPool[int]("sites", 1))
	btxml.ScriptFunc(g.Registry, "dice", func(*tree.Context, struct{}) int { return 4 })
	return g
}

// drawPatch returns two versions of a file, with their trees.
func (g *patchGame) drawPatch(t *rapid.T) (files [2]btxml.Source, trees [2]*tree.Tree) {
	root := &element{tag: "Sequence", variable: "a", children: []*element{drawElement(t, 1), drawElement(t, 2), drawElement(t, 2)}}
	for i := range files {
		for range i * rapid.IntRange(1, 3).Draw(t, "edits") {
			root.edit(t)
		}
		t.Log(root)
		var err error
		files[i] = root.source()
		if trees[i], err = btxml.Load(files[i].FS, files[i].Name, g.Registry, btxml.OnWarning(func(btxml.Warning) {})); err != nil {
			t.Fatal(err)
		}
	}
	return files, trees
}

// patchWorld returns a system with two agents on a tree, after some frames.
func patchWorld(t *rapid.T, on *tree.Tree, frames int, onLoss func(tree.Loss)) *systems.BehaviorSystem {
	world := donburi.NewWorld()
	bt, err := systems.NewBehaviorSystem(world, systems.Config{OnLoss: onLoss, OnError: func(err error) {
		if !errors.Is(err, tree.ErrDeadlock) {
			t.Error(err)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(bt.Close)
	for range 2 {
		components.BTAgent.Get(world.Entry(world.Create(components.BTAgent))).Tree = on
	}
	stepFrames(bt, frames)
	return bt
}

func stepFrames(bt *systems.BehaviorSystem, frames int) {
	for range frames {
		bt.Step(20 * time.Millisecond)
	}
}

// foresees reports whether a list has a loss, or one at a node above or under it.
func foresees(list []tree.Loss, loss tree.Loss) bool {
	return slices.ContainsFunc(list, func(f tree.Loss) bool {
		if f.Kind == tree.LostVariable && strings.Contains(loss.Reason, strconv.Quote(f.Name)+" has no value") {
			return true // so the one loss follows from the other
		}
		if loss.Path == "" {
			return f.Kind == loss.Kind && f.Name == loss.Name
		}
		return f.Kind == loss.Kind && (strings.HasPrefix(f.Path+"/", loss.Path+"/") || strings.HasPrefix(loss.Path, f.Path+"/"))
	})
}

func TestBothDiffsForeseeEveryLoss(t *testing.T) {
	g := newPatchGame()
	var model bytes.Buffer
	if err := g.WriteModel(&model); err != nil {
		t.Fatal(err)
	}
	withModel := btxml.Models(btxml.Source{FS: fstest.MapFS{"m.xml": {Data: model.Bytes()}}, Name: "m.xml"})
	rapid.Check(t, func(t *rapid.T) {
		files, trees := g.drawPatch(t)
		foreseen := tree.Diff(trees[0], trees[1])
		bt := patchWorld(t, trees[0], rapid.IntRange(1, 25).Draw(t, "frames"), func(loss tree.Loss) {
			if !foresees(foreseen, loss) {
				t.Errorf("tree.Diff has not foreseen the %v; it gives %q", loss, foreseen)
			}
		})
		if err := bt.Migrate(trees[0], trees[1]); err != nil {
			t.Fatal(err)
		}
		for _, options := range [][]btxml.Option{nil, {withModel}} {
			ofFiles, err := btxml.Diff(files[0], files[1], options...)
			if err != nil {
				t.Fatal(err)
			}
			for _, loss := range foreseen {
				if !foresees(ofFiles["T"], loss) {
					t.Errorf("with %d models, btxml.Diff has not foreseen the %v; it gives %q", len(options), loss, ofFiles)
				}
			}
		}
	})
}

func TestNoLeafGetsAZeroThatNoRunGivesIt(t *testing.T) {
	g := newPatchGame()
	rapid.Check(t, func(t *rapid.T) {
		_, trees := g.drawPatch(t)
		g.zeros = 0
		for _, version := range trees {
			patchWorld(t, version, 150, nil)
		}
		if g.zeros > 0 {
			return
		}
		for frames := range 25 {
			bt := patchWorld(t, trees[0], frames, func(tree.Loss) {})
			if err := bt.Migrate(trees[0], trees[1]); err != nil {
				t.Fatal(err)
			}
			if stepFrames(bt, 50); g.zeros > 0 {
				t.Fatalf("after a patch in frame %d, a leaf gets a zero", frames)
			}
		}
	})
}
