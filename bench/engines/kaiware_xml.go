package engines

import (
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// kaiwareXML loads each workload from a file. Its leaves get their numbers
// through ports on each tick, as a game's would.
var kaiwareXML = kaiwareWith("kaiware-xml", func(root workload.Node, crowd *workload.Crowd) (behavior, error) {
	f := newTreeFile(crowd)
	if root.Kind == workload.Squad {
		return f.loadSquad()
	}
	if root.Kind == workload.Courier {
		return f.loadCourier()
	}
	main, err := f.load(`<root BTCPP_format="4"><BehaviorTree ID="Main">`+f.element(root)+`</BehaviorTree></root>`, "Main")
	return behavior{main: main}, err
})

// A treeFile writes a workload as XML, and registers the names that it uses.
type treeFile struct {
	crowd *workload.Crowd
	nodes *btxml.Registry
}

func newTreeFile(crowd *workload.Crowd) treeFile {
	nodes := btxml.NewRegistry()
	btxml.Condition(nodes, "When", func(p ports) tree.Node { return p.when(crowd) })
	btxml.Action(nodes, "Do", ports.do)
	btxml.Action(nodes, "Work", ports.work)
	return treeFile{crowd, nodes}
}

func (f treeFile) load(text, id string) (*tree.Tree, error) {
	return btxml.Load(fstest.MapFS{"workload.xml": {Data: []byte(text)}}, "workload.xml", f.nodes, btxml.Main(id))
}

var tags = map[workload.Kind]string{
	workload.When:                    "When",
	workload.Do:                      "Do",
	workload.Work:                    "Work",
	workload.Sleep:                   "Sleep",
	workload.Sequence:                "Sequence",
	workload.Fallback:                "Fallback",
	workload.ReactiveSequence:        "ReactiveSequence",
	workload.ReactiveFallback:        "ReactiveFallback",
	workload.Priority:                "Priority",
	workload.Cooldown:                "Cooldown",
	workload.Timeout:                 "Timeout",
	workload.ForceSuccess:            "ForceSuccess",
	workload.KeepRunningUntilFailure: "KeepRunningUntilFailure",
}

// element returns n as XML. Durations carry a unit, because a frame is no whole
// number of milliseconds.
func (f treeFile) element(n workload.Node) string {
	if n.Kind == workload.Case {
		return fmt.Sprintf(`<Case if="%s">%s</Case>`, f.script(n.Children[0]), f.element(n.Children[1]))
	}
	var children strings.Builder
	for _, child := range n.Children {
		children.WriteString(f.element(child))
	}
	switch n.Kind {
	case workload.When, workload.Do, workload.Work:
		return fmt.Sprintf(`<%s k="%d" n="%d"/>`, tags[n.Kind], n.K, n.N)
	case workload.Sleep, workload.Cooldown, workload.Timeout:
		return fmt.Sprintf(`<%s msec="%v">%s</%[1]s>`, tags[n.Kind], n.Duration(), &children)
	case workload.AlertService, workload.IdleService:
		return fmt.Sprintf(`<Service interval_msec="%v" code="%s">%s</Service>`, n.Duration(), f.script(n), &children)
	case workload.StateMachine:
		btxml.Event(f.nodes, reset)
		return fmt.Sprintf(`<StateMachine><State name="busy" on="reset -> busy">%s</State></StateMachine>`, &children)
	}
	return fmt.Sprintf("<%s>%s</%[1]s>", tags[n.Kind], &children)
}

// script returns the test of a Case or the code of a Service. Scripts see the
// Body through sensors.
func (f treeFile) script(n workload.Node) string {
	switch n.Kind {
	case workload.When:
		name := fmt.Sprintf("when_%d_%d", n.K, n.N)
		btxml.Sensor(f.nodes, name, when(f.crowd, n.K, n.N))
		return name
	case workload.Calm:
		return "alert == 0"
	case workload.AlertService:
		btxml.Var(f.nodes, alert)
		btxml.Sensor(f.nodes, "noise", noise(f.crowd))
		return "alert = noise"
	default:
		return "0" // a Service must have some code
	}
}

//go:noinline
func noise(crowd *workload.Crowd) func(*tree.Context) int {
	return func(c *tree.Context) int { return tree.Component(c, workload.Body).Alert(crowd.Frame) }
}

// ports are a leaf's K and N, as in a workload.Node. Its methods stay out of
// line for the same reason as the constructors that they mirror.
type ports struct{ K, N btxml.In[uint32] }

//go:noinline
func (p ports) when(crowd *workload.Crowd) tree.Node {
	return tree.Condition("When", func(c *tree.Context) bool {
		return tree.Component(c, workload.Body).When(crowd.Frame, p.K.Get(c), p.N.Get(c))
	})
}

//go:noinline
func (p ports) do() tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		tree.Component(c, workload.Body).Record(p.K.Get(c))
		return tree.Success
	})
}

//go:noinline
func (p ports) work() tree.Node {
	return tree.Action("Work", tree.Hooks[uint32]{
		OnInitialize: func(c *tree.Context, left *uint32) { *left = tree.Component(c, workload.Body).WorkTicks(p.N.Get(c)) },
		Update: func(c *tree.Context, left *uint32) tree.Status {
			if tree.Component(c, workload.Body).Work(p.K.Get(c), left) {
				return tree.Success
			}
			return tree.Running
		},
	})
}
