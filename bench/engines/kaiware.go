package engines

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// defaultHeapAgents is the largest crowd that runs on the default heap. A
// larger one gets what HeapFor advises.
const defaultHeapAgents = 40_000

var kaiware = kaiwareWith("kaiware", func(root workload.Node, crowd *workload.Crowd) (*tree.Tree, error) {
	return tree.Compile(translate(root, crowd, leaves{when, do, work}))
})

// kaiwareWith returns an engine that runs the trees which build makes.
func kaiwareWith(name string, build func(workload.Node, *workload.Crowd) (*tree.Tree, error)) harness.Engine {
	return harness.Engine{
		Name:       name,
		Components: []donburi.IComponentType{components.BTAgent},
		Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
			shared, err := build(w.Root, crowd)
			if err != nil {
				return nil, err
			}
			if crowd.Agents > defaultHeapAgents {
				return attachKaiware(crowd, shared, systems.HeapFor(shared, crowd.Agents))
			}
			return attachKaiware(crowd, shared, 0)
		},
	}
}

func attachKaiware(crowd *workload.Crowd, shared *tree.Tree, heapBytes int) (harness.Frame, error) {
	var failure error
	config := systems.Config{HeapBytes: heapBytes, Env: crowd, OnError: func(err error) {
		if failure == nil {
			failure = err
		}
	}}
	bt, err := systems.NewBehaviorSystem(crowd.World, config)
	if err != nil {
		return nil, err
	}
	crowd.Each(func(e *donburi.Entry) { components.BTAgent.SetValue(e, components.BTAgentData{Tree: shared}) })
	return func() error {
		bt.Step(workload.Step)
		return failure
	}, nil
}

// leaves are the constructors of When, Do and Work.
type leaves struct {
	when func(crowd *workload.Crowd, k, p uint32) tree.Node
	do   func(k uint32) tree.Node
	work func(k, n uint32) tree.Node
}

func translate(n workload.Node, crowd *workload.Crowd, leaf leaves) tree.Node {
	var children []tree.Node
	for _, child := range n.Children {
		children = append(children, translate(child, crowd, leaf))
	}
	switch n.Kind {
	case workload.When:
		return leaf.when(crowd, n.K, n.N)
	case workload.Do:
		return leaf.do(n.K)
	case workload.Work:
		return leaf.work(n.K, n.N)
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
	}
	panic("engines: unknown kind of node")
}

// The leaves' constructors stay out of line. When the compiler inlines one, it
// inlines nothing into the closure's copy, and these leaves would then make
// calls that the other engines' do not.

//go:noinline
func when(crowd *workload.Crowd, k, p uint32) tree.Node {
	return tree.Condition("When", func(c *tree.Context) bool {
		return workload.Body.Get(c.Entry()).When(crowd.Frame, k, p)
	})
}

//go:noinline
func do(k uint32) tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		workload.Body.Get(c.Entry()).Record(k)
		return tree.Success
	})
}

//go:noinline
func work(k, n uint32) tree.Node {
	return tree.Action("Work", tree.Hooks[uint32]{
		OnInitialize: func(c *tree.Context, left *uint32) { *left = workload.Body.Get(c.Entry()).WorkTicks(n) },
		Update: func(c *tree.Context, left *uint32) tree.Status {
			if workload.Body.Get(c.Entry()).Work(k, left) {
				return tree.Success
			}
			return tree.Running
		},
	})
}
