package engines

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// Shared returns kaiware as a server runs it, for w alone: all its crowds share
// one tree, and each has the heap that HeapFor advises.
func Shared(w workload.Workload) (harness.Engine, error) {
	shared, err := leaves{sharedWhen, sharedAlert, do, work}.compile(w.Root, nil)
	return harness.Engine{
		Name:       "kaiware",
		Components: []donburi.IComponentType{components.BTAgent},
		Attach: func(crowd *workload.Crowd, _ workload.Workload) (harness.Frame, error) {
			return shared.attach(crowd, systems.Config{HeapBytes: shared.heapFor(crowd.Agents)})
		},
	}, err
}

// These belong to no crowd, and find the agent's own through Config.Env.

//go:noinline
func sharedWhen(_ *workload.Crowd, k, p uint32) func(*tree.Context) bool {
	return func(c *tree.Context) bool {
		return tree.Component(c, workload.Body).When(tree.Env[*workload.Crowd](c).Frame, k, p)
	}
}

//go:noinline
func sharedAlert(*workload.Crowd) func(*tree.Context) {
	return func(c *tree.Context) {
		alert.Set(c, tree.Component(c, workload.Body).Alert(tree.Env[*workload.Crowd](c).Frame))
	}
}
