package tree

import "maps"

// While ages are kept, the store knows since when each node of each agent is running.
//
// That costs one write whenever an agent moves to another node, and no read. The write is for the
// highest node that has just started, and goes to that node's start slot. A running node started at
// the latest of the times in its own slot and those of the nodes above it: whatever an earlier
// run has left in a lower slot is older.

// startTimes are the start slots of all agents. Agents that tick one after another mostly have ids
// in a row, so a column for each slot keeps a frame's writes close together.
type startTimes struct {
	columns [][]Time            // by slot, then by entity id
	rest    []map[startKey]Time // by entity id: of grafts, and the slots past maxStartColumns
}

const maxStartColumns = 24

type startKey struct {
	instance uint32
	slot     uint16
}

// keepsStarts reports whether ages are kept.
func (st *store) keepsStarts() bool { return st.starts != nil }

// resetStarts makes room for an agent, and has all that it is running count from now.
func (st *store) resetStarts(a *agent, now Time) {
	s, id := st.starts, int(a.entity.Id())
	if a.tree == nil {
		return
	}
	for len(s.columns) < min(int(a.tree.startSlots), maxStartColumns) {
		s.columns = append(s.columns, make([]Time, len(s.rest)))
	}
	more := max(id+1-len(s.rest), 0)
	s.rest = append(s.rest, make([]map[startKey]Time, more)...)
	s.rest[id] = nil
	for slot := range s.columns {
		s.columns[slot] = append(s.columns[slot], make([]Time, more)...)
		s.columns[slot][id] = now
	}
}

func (st *store) setStart(a *agent, in instance, slot uint16, now Time) {
	s, id := st.starts, a.entity.Id()
	if in.id == a.instance && int(slot) < len(s.columns) {
		s.columns[slot][id] = now
		return
	}
	if s.rest[id] == nil {
		s.rest[id] = map[startKey]Time{}
	}
	s.rest[id][startKey{in.id, slot}] = now
}

// startOf returns since when a node is running, given that of its parent. It is zero unless ages are kept.
func (st *store) startOf(a *agent, in instance, node nodeID, ofParent Time) Time {
	switch s, id, slot := st.starts, a.entity.Id(), in.tree.nodes[node].startSlot; {
	case s == nil:
		return 0
	case in.id == a.instance && slot < maxStartColumns:
		return max(ofParent, s.columns[slot][id])
	default:
		return max(ofParent, s.rest[id][startKey{in.id, slot}])
	}
}

// forgetStarts drops the slots of a graft that has ended.
func (st *store) forgetStarts(a *agent, in instance) {
	if st.keepsStarts() {
		maps.DeleteFunc(st.starts.rest[a.entity.Id()], func(key startKey, _ Time) bool { return key.instance == in.id })
	}
}
