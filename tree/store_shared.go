package tree

import (
	"cmp"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A sharedVariable is the record of a group or world variable. It has an instance
// id of its own, and each group's value is a block whose number comes from the group.
type sharedVariable struct {
	*variable
	instance uint32
	groups   map[uint32]unsafe.Pointer // caches the index, which workers may be changing; a world's is group 0

	// unwritten has the groups whose value was made only for a read, since the default has
	// slices or maps to copy. For each, it has the variable whose default that was.
	unwritten map[uint32]*variable
}

func newSharedVariable(v *variable, instance uint32) *sharedVariable {
	return &sharedVariable{v, instance, map[uint32]unsafe.Pointer{}, map[uint32]*variable{}}
}

func (s *sharedVariable) key(group uint32) alloc.Key {
	return alloc.Key{Instance: s.instance, Node: group * 0x9e3779b1} // odd, so no two groups share one; large, so they spread over the shards
}

// sharedRecord returns that of a variable, which it makes on first need.
func (st *store) sharedRecord(v *variable) *sharedVariable {
	shared := st.shared.get(v.id)
	if shared == nil {
		shared = newSharedVariable(v, st.newInstance(0))
		st.shared.add(v.id, shared)
	}
	return shared
}

// findSharedAgain follows a batch that may have moved or changed any shared value.
func (st *store) findSharedAgain() {
	st.sharedEpoch++
	for _, v := range st.shared.values {
		for group := range v.groups {
			v.groups[group] = st.find(v.key(group))
		}
	}
}

// groupOf returns the group whose value of a shared variable the members of a group see.
func (v *variable) groupOf(group uint32) uint32 {
	if v.sharing == perWorld {
		return 0
	}
	return group
}

// writtenShared returns the address of a shared value, or nil if it has not been written.
func (st *store) writtenShared(v *variable, group uint32) unsafe.Pointer {
	shared, group := st.shared.get(v.id), v.groupOf(group)
	if shared == nil {
		return nil
	}
	p := shared.groups[group]
	if origin := shared.unwritten[group]; origin != nil && !origin.hasChanged(p) {
		return nil
	}
	return p
}

// peekShared is peek for a group's or the world's value.
func (st *store) peekShared(v *variable, group uint32) unsafe.Pointer {
	return cmp.Or(st.writtenShared(v, group), v.initial)
}

// locateShared is locate for a group's or the world's value.
func (st *store) locateShared(v *variable, group uint32, writing bool) (unsafe.Pointer, error) {
	if !writing && !v.deep {
		return st.peekShared(v, group), nil
	}
	shared, group := st.sharedRecord(v), v.groupOf(group)
	p := shared.groups[group]
	if p == nil {
		var err error
		if p, err = st.allocate(v.class, shared.key(group)); err != nil {
			return nil, err
		}
		v.reset(p)
		shared.groups[group], shared.unwritten[group] = p, v
	}
	if writing {
		st.writes.note(v, group)
	}
	switch origin := shared.unwritten[group]; {
	case origin == nil || origin == v && !writing:
	case writing || origin.hasChanged(p):
		delete(shared.unwritten, group)
	default: // it was made from the default of another tree
		if v.hasChanged(p) {
			v.reset(p)
		}
		shared.unwritten[group] = v
	}
	return p, nil
}

// isKnownWritten reports whether the shared value at p has been found to be written.
func (st *store) isKnownWritten(v *variable, group uint32, p unsafe.Pointer) bool {
	return p != v.initial && st.shared.get(v.id).unwritten[v.groupOf(group)] == nil
}

// forgetGroup frees the values of one group.
func (st *store) forgetGroup(group uint32) {
	st.sharedEpoch++
	st.writes.noteAll()
	for _, shared := range st.shared.values {
		if shared.sharing == perGroup {
			st.free(shared.key(group))
			delete(shared.groups, group)
			delete(shared.unwritten, group)
		}
	}
}

// forgetShared frees the values of every group, and of the world.
func (st *store) forgetShared() {
	st.writes.noteAll()
	st.sharedEpoch++
	for _, shared := range st.shared.values {
		for group := range shared.groups {
			st.free(shared.key(group))
		}
		clear(shared.groups)
		clear(shared.unwritten)
	}
}
