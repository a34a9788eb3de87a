package tree

import "maps"

// While ages are kept, the store knows since when each node of each agent is running.
//
// That costs one write whenever an agent moves to another node, and no read. The write is for the
// highest node that has just started, and goes to that node's start slot. A running node started at
// the latest of the times in its own slot and those of the nodes above it: whatever an earlier
// run has left in a lower slot is older.

// startTimes are the start slots of one agent.
type startTimes struct {
	first [15]Time
	rest  map[startKey]Time // of a large tree, and of grafts
}

type startKey struct {
	instance uint32
	slot     uint16
}

// keepsStarts reports whether ages are kept.
func (st *store) keepsStarts() bool { return st.starts != nil }

// resetStarts makes all that an agent is running count from now.
func (st *store) resetStarts(a *agent, now Time) {
	for int(a.entity.Id()) >= len(st.starts) {
		st.starts = append(st.starts, startTimes{})
	}
	st.starts[a.entity.Id()] = startTimes{first: [15]Time{now}}
}

func (st *store) setStart(a *agent, in instance, id nodeID, now Time) {
	times, slot := &st.starts[a.entity.Id()], in.tree.info[id].startSlot
	if in.id == a.instance && int(slot) < len(times.first) {
		times.first[slot] = now
		return
	}
	if times.rest == nil {
		times.rest = map[startKey]Time{}
	}
	times.rest[startKey{in.id, slot}] = now
}

// startOf returns since when a node is running, given that of its parent. It is zero unless ages are kept.
func (st *store) startOf(a *agent, in instance, id nodeID, ofParent Time) Time {
	if !st.keepsStarts() {
		return 0
	}
	times, slot := &st.starts[a.entity.Id()], in.tree.info[id].startSlot
	if in.id == a.instance && int(slot) < len(times.first) {
		return max(ofParent, times.first[slot])
	}
	return max(ofParent, times.rest[startKey{in.id, slot}])
}

// forgetStarts drops the slots of a graft that has ended.
func (st *store) forgetStarts(a *agent, in instance) {
	if st.keepsStarts() {
		maps.DeleteFunc(st.starts[a.entity.Id()].rest, func(key startKey, _ Time) bool { return key.instance == in.id })
	}
}
