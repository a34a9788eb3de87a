package engines

import (
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
)

// leaves are the constructors of all that touches the Body.
type leaves struct {
	when  func(crowd *workload.Crowd, k, p uint32) func(*tree.Context) bool
	alert func(crowd *workload.Crowd) func(*tree.Context)
	do    func(k uint32) tree.Node
	work  func(k, n uint32) tree.Node
}

var componentLeaves = leaves{when, setAlert, do, work}

var alert = tree.NewVar("alert", 0)

func isCalm(c *tree.Context) bool { return alert.Get(c) == 0 }

// The leaves' constructors stay out of line. When the compiler inlines one, it
// inlines nothing into the closure's copy, and these leaves would then make
// calls that the other engines' do not.

//go:noinline
func when(crowd *workload.Crowd, k, p uint32) func(*tree.Context) bool {
	return func(c *tree.Context) bool { return tree.Component(c, workload.Body).When(crowd.Frame, k, p) }
}

//go:noinline
func setAlert(crowd *workload.Crowd) func(*tree.Context) {
	return func(c *tree.Context) { alert.Set(c, tree.Component(c, workload.Body).Alert(crowd.Frame)) }
}

//go:noinline
func do(k uint32) tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		tree.Component(c, workload.Body).Record(k)
		return tree.Success
	})
}

//go:noinline
func work(k, n uint32) tree.Node {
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
