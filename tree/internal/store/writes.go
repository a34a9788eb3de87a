package store

import (
	"math"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// sharedWrites say which shared variables may have been written since a sleeping agent's last
// turn, that is, in this frame or the one before. Variables and groups are hashed, so there can be false
// positives.
type sharedWrites struct {
	Any              bool
	latest, previous writeSet
}

// A writeSet has the bits of the written variables: see layout.Variable.Bit.
type writeSet struct {
	any    bool
	world  uint32
	groups [64]uint32
}

func (w *sharedWrites) Note(v *layout.Variable, group uint32) {
	w.Any, w.latest.any = true, true
	if v.Sharing == layout.PerWorld {
		w.latest.world |= v.Bit()
	} else {
		w.latest.groups[group%uint32(len(w.latest.groups))] |= v.Bit()
	}
}

func (w *sharedWrites) NoteAll() { w.Any, w.latest.any, w.latest.world = true, true, math.MaxUint32 }

// NextFrame forgets the writes that every agent has had a turn to notice.
func (w *sharedWrites) NextFrame() {
	if w.Any {
		*w = sharedWrites{Any: w.latest.any, previous: w.latest}
	}
}

// NoteSharedWrites marks a sleeping agent for a recheck, if its tests may have seen a write.
func (st *Store) NoteSharedWrites(a *Agent) {
	w := &st.Writes
	if !w.Any || !a.Is(Asleep) || a.Tree == nil {
		return
	}
	i := a.Group % uint32(len(w.latest.groups))
	if (w.latest.world|w.previous.world|w.latest.groups[i]|w.previous.groups[i])&a.Tree.TestedShared != 0 && !a.IsDone() {
		a.Set(NeedsRecheck, true)
	}
}
