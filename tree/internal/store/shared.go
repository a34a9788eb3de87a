package store

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A SharedVariable is the record of a group or world variable. It has an instance
// id of its own, and each group's value is a block whose number comes from the group.
type SharedVariable struct {
	*layout.Variable
	Instance uint32
	Groups   map[uint32]unsafe.Pointer // the address of each group's value, since workers may be changing the index; a world's is group 0

	// Unwritten has the groups whose value was made only for a read, because the default has slices or maps to
	// copy. It maps each to the declaration whose default was copied.
	Unwritten map[uint32]*layout.Variable

	defaults *defaultClasses
}

// defaultClasses sorts the declarations of a variable by their defaults, so that each is compared only once.
// Workers share it.
type defaultClasses struct {
	firstOf sync.Map // from a declaration to the first declaration with the same default
	mutex   sync.Mutex
	firsts  []*layout.Variable
	count   int // of firstOf
}

// areSame reports whether two declarations are known to have the same default.
func (d *defaultClasses) areSame(v, other *layout.Variable) bool {
	return v == other || other != nil && d.firstLike(v) == d.firstLike(other)
}

func (d *defaultClasses) firstLike(v *layout.Variable) *layout.Variable {
	if first, isKnown := d.firstOf.Load(v); isKnown {
		return first.(*layout.Variable)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	const most = 256 // or reloads would keep every default alive
	if d.count++; d.count > most {
		d.firstOf.Clear()
		d.firsts, d.count = nil, 1
	}
	i := slices.IndexFunc(d.firsts, func(first *layout.Variable) bool { return !first.HasChanged(v.Initial) })
	if i < 0 {
		i, d.firsts = len(d.firsts), append(d.firsts, v)
	}
	d.firstOf.Store(v, d.firsts[i])
	return d.firsts[i]
}

// NewSharedVariable returns a record without values.
func NewSharedVariable(v *layout.Variable, instance uint32) *SharedVariable {
	return &SharedVariable{v, instance, map[uint32]unsafe.Pointer{}, map[uint32]*layout.Variable{}, new(defaultClasses)}
}

// Key returns the key of a group's value.
func (s *SharedVariable) Key(group uint32) alloc.Key {
	return alloc.Key{Instance: s.Instance, Node: group * 0x9e3779b1} // odd, so no two groups share one; large, so they spread over the shards
}

// SharedRecord returns a variable's record, which it makes on first need.
func (st *Store) SharedRecord(v *layout.Variable) *SharedVariable {
	shared := st.Shared.Get(v.ID)
	if shared == nil {
		shared = NewSharedVariable(v, st.NewInstance(0))
		st.Shared.Add(v.ID, shared)
	}
	return shared
}

// RefreshSharedAddresses must be called after a batch that may have moved or changed any shared value.
func (st *Store) RefreshSharedAddresses() {
	st.SharedEpoch++
	for _, v := range st.Shared.Values {
		for group := range v.Groups {
			v.Groups[group] = st.Find(v.Key(group))
		}
	}
}

// WrittenShared returns the address of a shared value, or nil if it has not been written.
func (st *Store) WrittenShared(v *layout.Variable, group uint32) unsafe.Pointer {
	shared, group := st.Shared.Get(v.ID), v.GroupOf(group)
	if shared == nil {
		return nil
	}
	p := shared.Groups[group]
	if origin := shared.Unwritten[group]; origin != nil && !origin.HasChanged(p) {
		return nil
	}
	return p
}

// HasSharedValue reports whether a group has a value in the heap, written or not.
func (st *Store) HasSharedValue(v *layout.Variable, group uint32) bool {
	shared := st.Shared.Get(v.ID)
	return shared != nil && shared.Groups[group] != nil
}

// PeekShared is Peek for a group's or the world's value.
func (st *Store) PeekShared(v *layout.Variable, group uint32) unsafe.Pointer {
	shared, group := st.Shared.Get(v.ID), v.GroupOf(group)
	if shared != nil && len(shared.Unwritten) > 0 && shared.defaults.areSame(v, shared.Unwritten[group]) { // a copy of this very default
		return shared.Groups[group]
	}
	return cmp.Or(st.WrittenShared(v, group), v.Initial)
}

// LocateShared is Locate for a group's or the world's value.
func (st *Store) LocateShared(v *layout.Variable, group uint32, writing bool) (unsafe.Pointer, error) {
	if !writing && !v.DefaultNeedsCopy {
		return st.PeekShared(v, group), nil
	}
	shared, group := st.SharedRecord(v), v.GroupOf(group)
	p := shared.Groups[group]
	if p == nil {
		var err error
		if p, err = st.allocate(v.Class, shared.Key(group)); err != nil {
			return nil, err
		}
		v.Reset(p)
		shared.Groups[group], shared.Unwritten[group] = p, v
		st.SharedEpoch++
	}
	if writing {
		st.Writes.Note(v, group)
	}
	switch origin := shared.Unwritten[group]; {
	case origin == nil || !writing && shared.defaults.areSame(v, origin):
	case writing || origin.HasChanged(p):
		delete(shared.Unwritten, group)
		st.SharedEpoch++
	default: // it was made from the default of another tree
		if v.HasChanged(p) {
			v.Reset(p)
		}
		shared.Unwritten[group] = v
		st.SharedEpoch++
	}
	return p, nil
}

// ForgetGroup frees the values of one group.
func (st *Store) ForgetGroup(group uint32) {
	st.SharedEpoch++
	st.Writes.NoteAll()
	for _, shared := range st.Shared.Values {
		if shared.Sharing == layout.PerGroup {
			st.ForgetValue(shared, group)
		}
	}
}

// ForgetValue frees one group's value of a variable. It wakes nobody.
func (st *Store) ForgetValue(shared *SharedVariable, group uint32) {
	st.SharedEpoch++
	st.Free(shared.Key(group))
	delete(shared.Groups, group)
	delete(shared.Unwritten, group)
}

// ForgetShared frees the values of every group, and of the world.
func (st *Store) ForgetShared() {
	st.Writes.NoteAll()
	st.SharedEpoch++
	for _, shared := range st.Shared.Values {
		for group := range shared.Groups {
			st.Free(shared.Key(group))
		}
		clear(shared.Groups)
		clear(shared.Unwritten)
	}
}
