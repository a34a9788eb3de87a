package persist

import (
	"reflect"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// An agent's migration may ask which shared variables have values, before the restore has read them.

// hasSharedValue reports whether a group will have a value of a variable, after the restore.
func (rd *Reader) hasSharedValue(v *layout.Variable, group uint32) bool {
	if rd.fromAgents == nil { // a save of one agent leaves them as they are
		return rd.world.Store.WrittenShared(v, group) != nil
	}
	if rd.groupsWithValue[v] == nil {
		here := rd.Buf
		if rd.sharedAhead == nil {
			rd.lookAheadToShared()
		}
		if rd.groupsWithValue[v] = rd.savedGroupsOf(v); rd.Err == nil {
			rd.Buf = here
		}
	}
	return rd.groupsWithValue[v][v.GroupOf(group)]
}

// lookAheadToShared fills sharedAhead, since the shared variables come after the agents. It moves rd.Buf.
func (rd *Reader) lookAheadToShared() {
	rd.Buf, rd.groupsWithValue = rd.fromAgents, map[*layout.Variable]map[uint32]bool{}
	for n := rd.Count(); n > 0 && rd.Err == nil; n-- {
		rd.Uint()
		rd.skipAgent()
	}
	for rd.Uint() != 0 { // a despawn
		continue
	}
	_, rd.sharedAhead = rd.listShared()
}

// savedGroupsOf returns the groups whose saved value a variable can take. If the save has no variable of its name and
// shape, those are the groups whose value of a namesake converts. It moves rd.Buf.
func (rd *Reader) savedGroupsOf(v *layout.Variable) map[uint32]bool {
	groups, saved := map[uint32]bool{}, rd.sharedAhead[sharedName{v.Name, v.Sharing}]
	hasShape := func(s savedShared) bool { return s.shape == Codecs.For(v.Type).Signature }
	isRetyped := !slices.ContainsFunc(saved, hasShape)
	for _, s := range saved {
		if rd.Err != nil || !isRetyped && !hasShape(s) {
			continue
		}
		for rd.Buf = s.values; len(rd.Buf) > 0 && rd.Err == nil; {
			group, old := uint32(rd.Uint()), rd.take(rd.form(s.shape))
			if rd.Err == nil && (!isRetyped || rd.migration.converter.Convert(old, v.Type, reflect.New(v.Type).UnsafePointer()) == nil) {
				groups[group] = true
			}
		}
	}
	return groups
}
