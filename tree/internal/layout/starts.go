package layout

import "math"

// StartSlotsPerGraft is how many start slots a Graft node keeps free after its own, for the tree in it.
const StartSlotsPerGraft = 6

// assignStartSlots numbers the start slots of the subtree at id, from first on: see store.StartTimes. Two nodes
// share a slot only if neither can start while the other keeps running. It returns the next free slot, and
// whether the subtree has more than one branch.
func (t *Tree) assignStartSlots(id NodeID, first int) (free int, hasBranches bool) {
	n := &t.Nodes[id]
	n.StartSlot, free, hasBranches = uint16(min(first, math.MaxUint16)), first+1, n.Data.Branches > 0
	if t.IsGraft(id) {
		return free + StartSlotsPerGraft, true
	}
	if n.Kind != FlowKind || len(n.Children) > 1 { // or else its child starts exactly when it does
		first++
	}
	for _, child := range n.Children {
		next, childHasBranches := t.assignStartSlots(child, first)
		free, hasBranches = max(free, next), hasBranches || childHasBranches
		// Under a reactive flow, a branch can start and be aborted without disturbing a later child.
		if n.Kind == StatefulKind && !n.Data.OneAtATime || n.Flow.Reactive && childHasBranches {
			first = next
		}
	}
	return free, hasBranches
}
