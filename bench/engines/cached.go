package engines

import (
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
)

// kaiwareCached has leaves that reach the Body with tree.Component, where those
// of every other engine ask donburi each time.
var kaiwareCached = kaiwareWith("kaiware-cached", func(root workload.Node, crowd *workload.Crowd) (*tree.Tree, error) {
	return tree.Compile(translate(root, crowd, leaves{cachedWhen, cachedDo, cachedWork}))
})

func cachedWhen(crowd *workload.Crowd, k, p uint32) tree.Node {
	return tree.Condition("When", func(c *tree.Context) bool {
		return tree.Component(c, workload.Body).When(crowd.Frame, k, p)
	})
}

func cachedDo(k uint32) tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		tree.Component(c, workload.Body).Record(k)
		return tree.Success
	})
}

func cachedWork(k, n uint32) tree.Node {
	return tree.Action("Work", tree.Hooks[uint32]{
		OnInitialize: func(c *tree.Context, left *uint32) { *left = tree.Component(c, workload.Body).WorkTicks(n) },
		Update: func(c *tree.Context, left *uint32) tree.Status {
			if tree.Component(c, workload.Body).Work(k, left) {
				return tree.Success
			}
			return tree.Running
		},
	})
}
