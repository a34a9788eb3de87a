package tree

import (
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A sharedVariable is the record of a group or world variable. It has an instance
// id of its own, and each group's value is a block whose number is the group.
type sharedVariable struct {
	*variable
	instance uint32
	groups   map[uint32]bool // those that have a value; a world's is group 0
}

func (s *sharedVariable) key(group uint32) alloc.Key {
	return alloc.Key{Instance: s.instance, Node: group}
}

// groupOf returns the group whose value of a shared variable an agent sees.
func (v *variable) groupOf(a *agent) uint32 {
	if v.sharing == perWorld {
		return 0
	}
	return a.group
}

// locateShared returns the address of a group's or the world's value. If it has no
// block, it makes one if so told, and otherwise returns the default.
func (st *store) locateShared(v *variable, group uint32, create bool) (unsafe.Pointer, error) {
	if v.sharing == perWorld {
		group = 0
	}
	shared := st.shared.get(v.id)
	if shared != nil {
		if p := st.find(shared.key(group)); p != nil {
			return p, nil
		}
	}
	if !create {
		return v.initial, nil
	}
	if shared == nil {
		shared = &sharedVariable{v, st.newInstance(), map[uint32]bool{}}
		st.shared.add(v.id, shared)
	}
	p, err := st.allocate(v.class, shared.key(group))
	if err == nil {
		shared.groups[group] = true
		v.reset(p)
	}
	return p, err
}

// forgetGroup frees the values of one group.
func (st *store) forgetGroup(group uint32) {
	st.sharedEpoch++
	for _, shared := range st.shared.values {
		if shared.sharing == perGroup {
			st.free(shared.key(group))
			delete(shared.groups, group)
		}
	}
}

// forgetShared frees the values of every group, and of the world.
func (st *store) forgetShared() {
	st.sharedEpoch++
	for _, shared := range st.shared.values {
		for group := range shared.groups {
			st.free(shared.key(group))
		}
		clear(shared.groups)
	}
}
