package tree

import "math"

// graftSlots is how many start slots a Graft node keeps free after its own, for the tree in it.
const graftSlots = 6

// assignStartSlots gives the nodes at and under id their start slots, from first on: see
// store_starts.go. Two nodes share one only if neither can start while the other keeps running.
// It returns the next slot that is free, and whether the subtree has more than one branch.
func (t *Tree) assignStartSlots(id nodeID, first int) (free int, hasBranches bool) {
	n, info := &t.nodes[id], &t.info[id]
	n.startSlot, free, hasBranches = uint16(min(first, math.MaxUint16)), first+1, n.behavior.branches > 0
	if t.isGraft(id) {
		return free + graftSlots, true
	}
	if n.kind != flowKind || len(n.children) > 1 { // or else its child starts exactly when it does
		first++
	}
	for _, child := range n.children {
		next, childHasBranches := t.assignStartSlots(child, first)
		free, hasBranches = max(free, next), hasBranches || childHasBranches
		// Under a reactive flow, a branch can start and be aborted without disturbing a later child.
		if n.kind == statefulKind && !n.behavior.oneAtATime || info.flow.reactive && childHasBranches {
			first = next
		}
	}
	return free, hasBranches
}
