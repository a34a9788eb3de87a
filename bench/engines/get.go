package engines

import (
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
)

// getLeaves ask donburi for the Body each time.
var getLeaves = leaves{getWhen, getAlert, getDo, getWork}

//go:noinline
func getWhen(crowd *workload.Crowd, k, p uint32) func(*tree.Context) bool {
	return func(c *tree.Context) bool { return workload.Body.Get(c.Entry()).When(crowd.Frame, k, p) }
}

//go:noinline
func getAlert(crowd *workload.Crowd) func(*tree.Context) {
	return func(c *tree.Context) { alert.Set(c, workload.Body.Get(c.Entry()).Alert(crowd.Frame)) }
}

//go:noinline
func getDo(k uint32) tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		workload.Body.Get(c.Entry()).Record(k)
		return tree.Success
	})
}

//go:noinline
func getWork(k, n uint32) tree.Node {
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
