package tree

import "math"

// sharedWrites say which shared variables may have been written since a sleeping agent's last
// turn: in this frame, or since the last began. Variables and groups are hashed, so it errs on
// the side of yes.
type sharedWrites struct {
	any              bool
	latest, previous writeSet
}

// A writeSet has the bits of the written variables: see variable.bit.
type writeSet struct {
	any    bool
	world  uint32
	groups [64]uint32
}

func (w *sharedWrites) note(v *variable, group uint32) {
	w.any, w.latest.any = true, true
	if v.sharing == perWorld {
		w.latest.world |= v.bit()
	} else {
		w.latest.groups[group%uint32(len(w.latest.groups))] |= v.bit()
	}
}

func (w *sharedWrites) noteAll() { w.any, w.latest.any, w.latest.world = true, true, math.MaxUint32 }

// nextFrame forgets the writes that every agent has had a turn to notice.
func (w *sharedWrites) nextFrame() {
	if w.any {
		*w = sharedWrites{any: w.latest.any, previous: w.latest}
	}
}

// noteSharedWrites marks a sleeping agent for a recheck, if its tests may have seen a write.
func (st *store) noteSharedWrites(a *agent) {
	w := &st.writes
	if !w.any || !a.is(asleep) || a.tree == nil {
		return
	}
	i := a.group % uint32(len(w.latest.groups))
	if (w.latest.world|w.previous.world|w.latest.groups[i]|w.previous.groups[i])&a.tree.testedShared != 0 && !a.isDone() {
		a.set(needsRecheck, true)
	}
}
