package persist

import (
	"iter"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// What the shape of a tree says about which nodes have run. The missed writes and the needs follow from it.

var (
	passSuccessOn = []string{ // and have no success of their own
		"SubTree", "State", "RunOnce", "Timeout", "Delay", "Uninterruptible", "Cooldown", "NamedCooldown", "Claim", "TryClaim", "ClaimAny",
	}
	changeTheResult  = []string{"ForceSuccess", "ForceFailure", "Inverter"}
	repeatTheirChild = []string{"Repeat", "RetryUntilSuccessful", "KeepRunningUntilFailure", "ForEach"}
	neverFail        = []string{"Script", "SetBlackboard", "Log", "AlwaysSuccess", "Sleep", "RandomSleep", "ForceSuccess"}
)

// needsEveryChild reports whether a parent succeeds only once all its children have.
func needsEveryChild(name string, isCustom bool) bool {
	return orderOf(name, isCustom) == "Sequence" || !isCustom && slices.Contains(passSuccessOn, name)
}

// runsSideBySide reports whether several of a node's children can be running at once.
func runsSideBySide(n *layout.Node) bool { return n.Data.Branches > 1 && !n.Data.OneAtATime }

// hasRunEarlierChildren reports whether a node has run, or may have run, the children before a running one, and will not do so again.
func hasRunEarlierChildren(n *layout.Node, running int) bool {
	return running < childrenInOrder(n) && !n.Flow.Reactive || n.Data.Custom
}

// mayBeCutOff reports, for each node, whether one of its earlier siblings may fail.
func mayBeCutOff(t *layout.Tree) []bool {
	isCutOff := make([]bool, len(t.Nodes))
	for id := range t.Nodes {
		mayFail := false
		for _, child := range t.Nodes[id].Children {
			n := &t.Nodes[child]
			isCutOff[child], mayFail = mayFail, mayFail || n.Data.Custom || n.Kind == layout.DoKind || !slices.Contains(neverFail, n.Name)
		}
	}
	return isCutOff
}

// A certainty says when a finished run of one node is sure to have run another under it.
type certainty uint8

const (
	runsOnSuccess certainty = iota
	runsAlways
	runsFirst // always, and in the first tick
)

// certainties yields a node and then its parents, each with when it runs that node. It stops before a parent
// that can succeed without having run the node.
func (p *patch) certainties(id layout.NodeID) iter.Seq2[layout.NodeID, certainty] {
	return func(yield func(layout.NodeID, certainty) bool) {
		for n, sure := &p.tree.Nodes[id], runsFirst; yield(n.ID, sure) && n.Parent != 0; n = &p.tree.Nodes[n.Parent] {
			switch up := &p.tree.Nodes[n.Parent]; {
			case !up.Data.Custom && slices.Contains(changeTheResult, up.Name) && sure != runsOnSuccess:
			case !needsEveryChild(up.Name, up.Data.Custom):
				return
			case p.mayBeCutOff[n.ID], up.Data.Claiming != nil, up.Name == "Cooldown", up.Name == "NamedCooldown", up.Name == "Timeout" && sure != runsFirst:
				sure = runsOnSuccess
			case n.Index > 0, up.Name == "Delay":
				sure = min(sure, runsAlways)
			}
		}
	}
}

// statesReached reports, for each state, whether a machine can get there from some states. It does not go on from a dead end.
func statesReached(machine *layout.Node, from []int, deadEnds ...int) []bool {
	isReached := make([]bool, len(machine.Children))
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		if !isReached[state] && !slices.Contains(deadEnds, state) {
			queue = append(queue, machine.Data.NextStates[state]...)
		}
		isReached[state] = true
	}
	return isReached
}

// branchBefore returns where to start so that a node runs again, and then a later one.
func branchBefore(t *layout.Tree, id, later layout.NodeID) layout.NodeID {
	for ; !t.Holds(id, later); id = t.Nodes[id].Parent {
		if up := &t.Nodes[t.Nodes[id].Parent]; up.IsAbove(later) && orderOf(up.Name, up.Data.Custom) != "" {
			break
		}
	}
	return id
}
