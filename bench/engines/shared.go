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
	shared, err := tree.Compile(translate(w.Root, nil, leaves{sharedWhen, do, work}))
	return harness.Engine{
		Name:       "kaiware",
		Components: []donburi.IComponentType{components.BTAgent},
		Attach: func(crowd *workload.Crowd, _ workload.Workload) (harness.Frame, error) {
			return attachKaiware(crowd, shared, systems.HeapFor(shared, crowd.Agents))
		},
	}, err
}

// sharedWhen belongs to no crowd, and finds the agent's own through Config.Env.
func sharedWhen(_ *workload.Crowd, k, p uint32) tree.Node {
	return tree.Condition("When", func(c *tree.Context) bool {
		return workload.Body.Get(c.Entry()).When(tree.Env[*workload.Crowd](c).Frame, k, p)
	})
}
