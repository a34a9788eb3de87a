package engines

import (
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
)

// kaiwareCached has leaves that reach the Body with tree.Component, where those
// of every other engine ask donburi each time.
var kaiwareCached = kaiwareWith("kaiware-cached", leaves{cachedWhen, cachedAlert, cachedDo, cachedWork}.compile)

//go:noinline
func cachedWhen(crowd *workload.Crowd, k, p uint32) func(*tree.Context) bool {
	return func(c *tree.Context) bool { return tree.Component(c, workload.Body).When(crowd.Frame, k, p) }
}

//go:noinline
func cachedAlert(crowd *workload.Crowd) func(*tree.Context) {
	return func(c *tree.Context) { alert.Set(c, tree.Component(c, workload.Body).Alert(crowd.Frame)) }
}

//go:noinline
func cachedDo(k uint32) tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		tree.Component(c, workload.Body).Record(k)
		return tree.Success
	})
}

//go:noinline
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
