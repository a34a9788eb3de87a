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
var kaiwareXML = kaiwareWith("kaiware-xml", func(root workload.Node, crowd *workload.Crowd) (*tree.Tree, error) {
	nodes := btxml.NewRegistry()
	btxml.Condition(nodes, "When", func(p ports) tree.Node { return p.when(crowd) })
	btxml.Action(nodes, "Do", ports.do)
	btxml.Action(nodes, "Work", ports.work)

	text := `<root BTCPP_format="4"><BehaviorTree ID="Workload">` + element(root) + `</BehaviorTree></root>`
	return btxml.Load(fstest.MapFS{"workload.xml": {Data: []byte(text)}}, "workload.xml", nodes)
})

var tags = map[workload.Kind]string{
	workload.When:             "When",
	workload.Do:               "Do",
	workload.Work:             "Work",
	workload.Sequence:         "Sequence",
	workload.Fallback:         "Fallback",
	workload.ReactiveSequence: "ReactiveSequence",
	workload.ReactiveFallback: "ReactiveFallback",
}

func element(n workload.Node) string {
	switch n.Kind {
	case workload.Sleep:
		return fmt.Sprintf(`<Sleep msec="%d"/>`, n.Duration().Milliseconds())
	case workload.When, workload.Do, workload.Work:
		return fmt.Sprintf(`<%s k="%d" n="%d"/>`, tags[n.Kind], n.K, n.N)
	}
	var children strings.Builder
	for _, child := range n.Children {
		children.WriteString(element(child))
	}
	return fmt.Sprintf("<%s>%s</%[1]s>", tags[n.Kind], children.String())
}

// ports are a leaf's K and N, as in a workload.Node. Its methods stay out of
// line for the same reason as the constructors that they mirror.
type ports struct{ K, N btxml.In[uint32] }

//go:noinline
func (p ports) when(crowd *workload.Crowd) tree.Node {
	return tree.Condition("When", func(c *tree.Context) bool {
		return workload.Body.Get(c.Entry()).When(crowd.Frame, p.K.Get(c), p.N.Get(c))
	})
}

//go:noinline
func (p ports) do() tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		workload.Body.Get(c.Entry()).Record(p.K.Get(c))
		return tree.Success
	})
}

//go:noinline
func (p ports) work() tree.Node {
	return tree.Action("Work", tree.Hooks[uint32]{
		OnInitialize: func(c *tree.Context, left *uint32) { *left = workload.Body.Get(c.Entry()).WorkTicks(p.N.Get(c)) },
		Update: func(c *tree.Context, left *uint32) tree.Status {
			if workload.Body.Get(c.Entry()).Work(p.K.Get(c), left) {
				return tree.Success
			}
			return tree.Running
		},
	})
}
