package store

import (
	"maps"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// While ages are kept, the store knows since when each node of each agent is running.
//
// That costs one write whenever an agent moves to another node, and no read. The write is for the highest node
// that has just started, and goes to that node's start slot. A running node started at the latest of the times
// in its own slot and its ancestors' slots: whatever an earlier run has left in a lower slot is older.

// StartTimes are the start slots of all agents. Agents that tick one after another mostly have ids
// in a row, so a column for each slot keeps a frame's writes close together.
type StartTimes struct {
	Columns [][]layout.Time            // by slot, then by entity id
	Rest    []map[StartKey]layout.Time // by entity id: the slots that have no column
}

const maxStartColumns = 32

// A StartKey names one of an agent's start slots.
type StartKey struct {
	instance uint32
	slot     uint16
}

// KeepsStarts reports whether ages are kept.
func (st *Store) KeepsStarts() bool { return st.Starts != nil }

// ResetStarts makes room for an agent's start slots, and sets them so that all its running nodes count as
// started now.
func (st *Store) ResetStarts(a *Agent, now layout.Time) {
	s, id := st.Starts, int(a.Entity.Id())
	if a.Tree == nil {
		return
	}
	for len(s.Columns) < min(a.Tree.StartSlots, maxStartColumns) {
		s.Columns = append(s.Columns, make([]layout.Time, len(s.Rest)))
	}
	more := max(id+1-len(s.Rest), 0)
	s.Rest = append(s.Rest, make([]map[StartKey]layout.Time, more)...)
	s.Rest[id] = nil
	for slot := range s.Columns {
		s.Columns[slot] = append(s.Columns[slot], make([]layout.Time, more)...)
		s.Columns[slot][id] = now
	}
}

// StartColumns say which columns hold an instance's start slots: its first Count slots are in the columns from
// First on.
type StartColumns struct {
	Instance     uint32
	First, Count int
}

// OwnColumns returns the columns of an agent's own tree.
func OwnColumns(a *Agent) StartColumns { return StartColumns{a.Instance, 0, maxStartColumns} }

// ForGraft returns the columns of a graft, given the start slot of its Graft node.
func (host StartColumns) ForGraft(graft Instance, slot uint16) StartColumns {
	return StartColumns{graft.ID, host.First + int(slot) + 1, min(layout.StartSlotsPerGraft, host.Count-int(slot)-1)}
}

// SetStartWithoutColumn records a start time in a slot that has no column.
func (st *Store) SetStartWithoutColumn(a *Agent, in Instance, slot uint16, now layout.Time) {
	rest := &st.Starts.Rest[a.Entity.Id()]
	if *rest == nil {
		*rest = map[StartKey]layout.Time{}
	}
	(*rest)[StartKey{in.ID, slot}] = now
}

// StartOf returns the time in the slot of a node, or zero if ages are not kept.
func (st *Store) StartOf(a *Agent, in StartColumns, n *layout.Node) layout.Time {
	switch s := st.Starts; {
	case s == nil:
		return 0
	case int(n.StartSlot) < in.Count:
		return s.Columns[in.First+int(n.StartSlot)][a.Entity.Id()]
	default:
		return s.Rest[a.Entity.Id()][StartKey{in.Instance, n.StartSlot}]
	}
}

// ForgetStarts drops the slots of a graft that has ended.
func (st *Store) ForgetStarts(a *Agent, in Instance) {
	if st.KeepsStarts() {
		maps.DeleteFunc(st.Starts.Rest[a.Entity.Id()], func(key StartKey, _ layout.Time) bool { return key.instance == in.ID })
	}
}
