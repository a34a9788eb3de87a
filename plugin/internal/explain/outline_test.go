package explain_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	alert = tree.NewVar("alert", false)
	noise = tree.NewEvent[int]("Noise")
	idle  = tree.Do("Idle", func(*tree.Context) tree.Status { return tree.Running })
)

func isHurt(*tree.Context) bool      { return true }
func isLoud(*tree.Context, int) bool { return true }
func hunger(*tree.Context) float64   { return 1 }
func cheer(*tree.Context)            {}

// listing has a line for each item, with ? after a test and brackets around a condition.
func listing(t *testing.T, o *explain.Outline) string {
	t.Helper()
	checkLinks(t, o)
	var out strings.Builder
	for _, item := range o.Items {
		out.WriteString("\n")
		for above := item.Parent; above >= 0; above = o.Items[above].Parent {
			out.WriteString("  ")
		}
		out.WriteString(item.Name)
		if item.IsTest {
			out.WriteString("?")
		}
		if item.Label != "" {
			fmt.Fprintf(&out, " %q", item.Label)
		}
		for _, p := range item.Params {
			if p.IsCondition {
				fmt.Fprintf(&out, " [%v]", p)
			} else {
				fmt.Fprintf(&out, " (%v)", p)
			}
		}
	}
	return out.String()
}

// checkLinks compares the items' sizes and ItemOf with the nesting of the nodes.
func checkLinks(t *testing.T, o *explain.Outline) {
	t.Helper()
	for place, item := range o.Items {
		if o.ItemOf(item.Node) != place || o.ItemOf(item.Outer) != place {
			t.Errorf("the nodes of item %d belong to others", place)
		}
		for i := range o.Tree.Len() {
			of := o.ItemOf(o.Tree.Node(i))
			underNode := item.Outer.Index() <= i && i < item.Outer.Index()+item.Outer.Size()
			if underItem := place <= of && of < place+item.Size; underItem != underNode {
				t.Errorf("node %d is under item %d: %v, and under its node: %v", i, place, underItem, underNode)
			}
		}
	}
}

func TestOutlinesOfGoTrees(t *testing.T) {
	for name, c := range map[string]struct {
		root tree.Node
		want string
	}{
		"guards": {idle.OnSuccess(cheer).SkipIf(isHurt).While(func(*tree.Context) bool { return true }), `
Idle? [SkipIf: isHurt] [While: func] (OnSuccess: cheer)`},
		"an effect is no test": {idle.OnHalted(cheer), `
Idle (OnHalted: cheer)`},
		"no limit": {tree.Repeat(tree.Forever, idle), `
Repeat (Forever)
  Idle`},
		"two guards of a kind": {idle.SkipIf(isHurt).SkipIf(isHurt), `
Idle? [SkipIf: isHurt] [SkipIf: isHurt]`},
		"labels before and after a guard": {tree.Sequence(idle.Named("before").SkipIf(isHurt), idle.SkipIf(isHurt).Named("after")), `
Sequence
  Idle? "before" [SkipIf: isHurt]
  Idle? "after" [SkipIf: isHurt]`},
		"WithParams between guards": {idle.OnSuccess(cheer).WithParams("slowly").SkipIf(isHurt), `
Idle? [SkipIf: isHurt] (slowly)`},
		"Priority": {tree.Priority(tree.Case(isHurt, idle).Aborts(tree.AbortSelf).Named("flee"), tree.Case(alert, idle), tree.Otherwise(idle)), `
Priority
  Case? "flee" [isHurt] (aborts self)
    Idle
  Case? [{alert}]
    Idle
  Otherwise
    Idle`},
		"choices": {tree.RandomFallback(tree.Weighted(3, idle), tree.Weighted(hunger, tree.Utility(0, tree.Scored(hunger, idle)))), `
RandomFallback
  Weighted (3)
    Idle
  Weighted (hunger)
    Utility (0)
      Scored? [hunger]
        Idle`},
		"SubTree": {tree.SubTree("errand", tree.WaitForEventIf(noise, isLoud)), `
SubTree "errand"
  WaitForEvent (Noise if isLoud)`},
		"transitions": {tree.StateMachineWith(tree.MachineOptions{FromAny: []tree.Transition{tree.When(isHurt, "b")}},
			tree.State("a", idle, tree.OnIf(noise, isLoud, "b"), tree.When(isHurt, "b")), tree.State("b", idle)), `
StateMachine [when isHurt -> b]
  State? "a" [when isHurt -> b] (Noise if isLoud -> b)
    Idle
  State "b"
    Idle`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := listing(t, explain.OutlineOf(tree.MustCompile(c.root))); got != c.want {
				t.Errorf("got%s\nwant%s", got, c.want)
			}
		})
	}
}

func load(t *testing.T, element string) *explain.Outline {
	t.Helper()
	registry := btxml.NewRegistry()
	btxml.Var(registry, alert)
	file := `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + element + `</BehaviorTree>
		<BehaviorTree ID="Nap"><Sleep msec="{length}"/></BehaviorTree></root>`
	loaded, err := btxml.Load(fstest.MapFS{"main.xml": {Data: []byte(file)}}, "main.xml", registry)
	if err != nil {
		t.Fatal(err)
	}
	return explain.OutlineOf(loaded)
}

func TestOutlinesOfTreeFiles(t *testing.T) {
	for name, c := range map[string]struct{ element, want string }{
		"guards": {`<Sleep _id="s" name="nap" msec="5" _onSuccess="alert = true" _skipIf="alert   ||
			false"/>`, `
Sleep? "nap" [_skipIf: alert || false] (msec: 5) (_onSuccess: alert = true)`},
		"an unwritten Otherwise": {`<Priority><Case aborts="none" if="alert"><AlwaysFailure/></Case><AlwaysSuccess _while="alert"/></Priority>`, `
Priority
  Case? [if: alert] (aborts: none)
    AlwaysFailure
  AlwaysSuccess? [_while: alert]`},
		"an unwritten Weighted": {`<RandomFallback><Weighted weight="3"><AlwaysSuccess/></Weighted><AlwaysFailure/></RandomFallback>`, `
RandomFallback
  Weighted (weight: 3)
    AlwaysSuccess
  AlwaysFailure`},
		"LoopInt": {`<LoopInt queue="1;2" value="{n}"><AlwaysSuccess/></LoopInt>`, `
LoopInt (queue: 1;2) (value: {n})
  AlwaysSuccess`},
		"SubTree": {`<SubTree ID="Nap" length="5" _skipIf="alert"/>`, `
SubTree? [_skipIf: alert] (ID: Nap) (length: 5)
  Sleep (msec: {length})`},
		"code": {`<Sequence><Script code="alert = true"/><ScriptCondition code="alert"/></Sequence>`, `
Sequence
  Script (code: alert = true)
  ScriptCondition? [code: alert]`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := listing(t, load(t, c.element)); got != c.want {
				t.Errorf("got%s\nwant%s", got, c.want)
			}
		})
	}
}

func TestQuestion(t *testing.T) {
	inGo := explain.OutlineOf(tree.MustCompile(idle.SkipIf(isHurt)))
	inFile := load(t, `<AlwaysSuccess _skipIf="alert"/>`)
	machine := explain.OutlineOf(tree.MustCompile(tree.StateMachine(tree.State("a", idle, tree.When(isHurt, "b")), tree.State("b", idle))))
	ask := func(o *explain.Outline, node int, name string) string {
		return o.Question(tree.TraceStep{Kind: tree.TestAnswered, Node: o.Tree.Node(node), Name: name})
	}
	got := []string{ask(inGo, 0, "SkipIf"), ask(inFile, 0, "SkipIf"), ask(machine, 1, "b"), ask(inGo, 1, "")}
	if want := []string{"SkipIf", "_skipIf", "→ b", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFaultIsOneLine(t *testing.T) {
	if got := explain.Fault(tree.TraceStep{Kind: tree.FaultReported, Value: errors.New("no target\nand more")}); got != "no target" {
		t.Errorf("got %q", got)
	}
}
