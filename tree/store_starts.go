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
	rest    []map[startKey]Time // by entity id: the slots that have no column
}

const maxStartColumns = 32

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
	for len(s.columns) < min(a.tree.startSlots, maxStartColumns) {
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

// startColumns are those that the first slots of one instance have.
type startColumns struct {
	instance     uint32
	first, count int
}

func ownColumns(a *agent) startColumns { return startColumns{a.instance, 0, maxStartColumns} }

// forGraft returns the columns of a graft under a node with a slot.
func (host startColumns) forGraft(graft instance, slot uint16) startColumns {
	return startColumns{graft.id, host.first + int(slot) + 1, min(graftSlots, host.count-int(slot)-1)}
}

// setOtherStart is the write for a slot that has no column.
func (st *store) setOtherStart(a *agent, in instance, slot uint16, now Time) {
	rest := &st.starts.rest[a.entity.Id()]
	if *rest == nil {
		*rest = map[startKey]Time{}
	}
	(*rest)[startKey{in.id, slot}] = now
}

// startOf returns the time in the slot of a node, or zero if ages are not kept.
func (st *store) startOf(a *agent, in startColumns, n *node) Time {
	switch s := st.starts; {
	case s == nil:
		return 0
	case int(n.startSlot) < in.count:
		return s.columns[in.first+int(n.startSlot)][a.entity.Id()]
	default:
		return s.rest[a.entity.Id()][startKey{in.instance, n.startSlot}]
	}
}

// forgetStarts drops the slots of a graft that has ended.
func (st *store) forgetStarts(a *agent, in instance) {
	if st.keepsStarts() {
		maps.DeleteFunc(st.starts.rest[a.entity.Id()], func(key startKey, _ Time) bool { return key.instance == in.id })
	}
}
