// Peers times kaiware beside other Go behavior-tree libraries, all turn about in
// one run, and prints a table. It is a module of its own, so that kaiware's users
// never download them. It takes the flags of the bench command, but measures one
// workload after another unless it is given -apart=false.
//
//	go -C bench/peers run .
//	go -C bench/peers run . -engines kaiware,kaiware-get,go-behaviortree,behavior3go -chart speed.svg
//
// Each library runs its own composite nodes, driven by a donburi query, with
// leaves that call Body.Get. So do the leaves of kaiware-get, which is the row to
// compare like with like; the engines kaiware and kaiware-xml use the faster
// tree.Component.
//
// Both libraries are told what kaiware is not: that these trees run one leaf at a
// time, so that one counter in the agent's component serves every leaf.
//
// Neither has a Service, or timers in game time, so those are written here as
// their users would have to. Neither has a state machine or events, so they are
// left out of the workloads wrapped and squad.
package main

import (
	"slices"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

var peers = []harness.Engine{goBehaviorTree, behavior3}

var beyondPeers = []string{"wrapped", "squad", "courier"}

func main() {
	// The libraries make garbage. With every workload's crowds alive, collections
	// would be so rare that the median round paid for none.
	const apart = true
	harness.Main(append(engines.All(), peers...), apart)
}

// needsMemory reports whether a composite must remember its running child. The
// others get a library's plain composite, which is the cheaper in both.
func needsMemory(n workload.Node) bool {
	return !n.Reactive() && slices.ContainsFunc(n.Children[1:], canRun)
}

// canRun reports whether n can outlast a tick.
func canRun(n workload.Node) bool {
	return n.Kind == workload.Work || n.Kind == workload.Sleep || slices.ContainsFunc(n.Children, canRun)
}
