package engines

import (
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
)

// reset is the event that a workload.StateMachine waits for. Nobody sends it.
var reset = tree.NewEvent[struct{}]("reset")

// compile builds a workload's tree in Go, over these leaves.
func (l leaves) compile(root workload.Node, crowd *workload.Crowd) (behavior, error) {
	if root.Kind == workload.Squad {
		return l.compileSquad(crowd)
	}
	if root.Kind == workload.Courier {
		return l.compileCourier()
	}
	main, err := tree.Compile(l.translate(root, crowd))
	return behavior{main: main}, err
}

func (l leaves) translate(n workload.Node, crowd *workload.Crowd) tree.Node {
	if n.Kind == workload.Priority {
		return l.priority(n, crowd)
	}
	var children []tree.Node
	for _, child := range n.Children {
		children = append(children, l.translate(child, crowd))
	}
	switch n.Kind {
	case workload.When:
		return tree.Condition("When", l.when(crowd, n.K, n.N))
	case workload.Do:
		return l.do(n.K)
	case workload.Work:
		return l.work(n.K, n.N)
	case workload.Sleep:
		return tree.Sleep(n.Duration())
	case workload.Sequence:
		return tree.Sequence(children...)
	case workload.Fallback:
		return tree.Fallback(children...)
	case workload.ReactiveSequence:
		return tree.ReactiveSequence(children...)
	case workload.ReactiveFallback:
		return tree.ReactiveFallback(children...)
	case workload.AlertService:
		return tree.Service("Alert", n.Duration(), l.alert(crowd), children[0]).Uses(alert)
	case workload.IdleService:
		return tree.Service("Idle", n.Duration(), func(*tree.Context) {}, children[0])
	case workload.Cooldown:
		return tree.Cooldown(n.Duration(), children[0])
	case workload.Timeout:
		return tree.Timeout(n.Duration(), children[0])
	case workload.ForceSuccess:
		return tree.ForceSuccess(children[0])
	case workload.KeepRunningUntilFailure:
		return tree.KeepRunningUntilFailure(children[0])
	case workload.StateMachine:
		return tree.StateMachine(tree.State("busy", children[0], tree.On(reset, "busy")))
	}
	panic("engines: unknown kind of node")
}

func (l leaves) priority(n workload.Node, crowd *workload.Crowd) tree.Node {
	var cases []tree.PriorityCase
	last := len(n.Children) - 1
	for _, c := range n.Children[:last] {
		holds := isCalm
		if test := c.Children[0]; test.Kind == workload.When {
			holds = l.when(crowd, test.K, test.N)
		}
		cases = append(cases, tree.Case(holds, l.translate(c.Children[1], crowd)))
	}
	return tree.Priority(append(cases, tree.Otherwise(l.translate(n.Children[last], crowd)))...)
}
