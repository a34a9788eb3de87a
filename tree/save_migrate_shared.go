package tree

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A shared variable belongs to the world and not to a tree, so a migration leaves it alone unless
// its type has changed.

// A sharedMove is a group's value that a live migration converts.
type sharedMove struct {
	from, to *store.SharedVariable // from is nil if another tree still needs it
	group    uint32
}

// retyped returns the shared variable of a patched tree that is an old one with another type, or nil.
func retyped(was *layout.Variable, old, patched *layout.Tree) *layout.Variable {
	if !was.Sharing.IsShared() || declares(patched, was) {
		return nil
	}
	for _, s := range patched.Slots {
		if s.Name == was.Name && s.Sharing == was.Sharing && !declares(old, s.Variable) {
			return s.Variable
		}
	}
	return nil
}

func declares(t *layout.Tree, v *layout.Variable) bool { return t.Top.Find(v) != nil }

// isUsedElsewhere reports whether a tree that is staying declares a variable.
func (m *liveMigration) isUsedElsewhere(v *layout.Variable) bool {
	st := &m.runner.store
	for a := range m.runner.agents.all() {
		for in := range st.InstancesOf(a) {
			if in.Tree != m.outgoing && in.Tree != m.incoming && in.Tree.Len() > 0 && declares(in.Tree, v) {
				return true
			}
		}
	}
	return false
}

// stageShared stages the values that change their type and, for an empty heap, all the others.
func (m *liveMigration) stageShared() {
	st, all := &m.runner.store, m.toEmptyHeap
	m.shared = m.shared[:0]
	for _, s := range m.outgoing.Slots {
		if v := retyped(s.Variable, m.outgoing, m.incoming); v != nil && st.Shared.Get(s.ID) != nil && !m.isUsedElsewhere(v) {
			m.stageRetyped(st.Shared.Get(s.ID), v)
		}
	}
	replaced := map[alloc.Key]bool{}
	for _, move := range m.shared {
		replaced[move.to.Key(move.group)] = true
		if move.from != nil {
			replaced[move.from.Key(move.group)] = true
		}
	}
	for _, shared := range st.Shared.Values {
		if !all && len(replaced) == 0 {
			break
		}
		for _, group := range slices.Sorted(maps.Keys(shared.Groups)) {
			if key := shared.Key(group); all && !replaced[key] {
				shared.ValueAt(m.batch.Add(shared.Class, key)).Set(shared.ValueAt(shared.Groups[group]))
			} else if !all && replaced[key] {
				m.batch.Drop(st.Heap.Find(key))
			}
		}
	}
}

func (m *liveMigration) stageRetyped(from *store.SharedVariable, v *layout.Variable) {
	st, form := &m.runner.store, &codec.Form{Type: from.Type}
	move := sharedMove{to: st.SharedRecord(v)}
	if !m.isUsedElsewhere(from.Variable) {
		move.from = from
	}
	for _, move.group = range slices.Sorted(maps.Keys(from.Groups)) {
		if p := st.WrittenShared(from.Variable, move.group); p != nil && m.stageSharedValue(move.to, move.group, codec.Old{Form: form, At: p}) {
			m.shared = append(m.shared, move)
		}
	}
}

// stageSharedValue converts the value of one group, and reports whether it could.
func (m *migration) stageSharedValue(to *store.SharedVariable, group uint32, old codec.Old) bool {
	staged := m.batch.Len()
	err := m.converter.Convert(old, to.Type, m.batch.Add(to.Class, to.Key(group)))
	if err != nil {
		m.batch.Truncate(staged)
		m.loseShared(sharedName{to.Name, to.Sharing}, group, old, err.Error())
	}
	return err == nil
}

func (m *migration) loseShared(name sharedName, group uint32, old codec.Old, reason string) {
	if name.sharing == layout.PerGroup {
		reason = fmt.Sprintf("in group %d, %s", group, reason)
	}
	m.lose(Loss{Kind: LostVariable, Name: name.name, Reason: reason}, old)
}

func (m *liveMigration) installShared() {
	st := &m.runner.store
	for _, move := range m.shared {
		if move.from != nil {
			delete(move.from.Groups, move.group)
			delete(move.from.Unwritten, move.group)
		}
		move.to.Groups[move.group] = nil
		delete(move.to.Unwritten, move.group)
	}
	st.FindSharedAgain()
	st.Writes.NoteAll()
}

// migrateShared reads the values of one of a save's namesakes if its type has changed, or it is
// gone, and reports whether so.
func (rd *saveReader) migrateShared(all *layout.IdentityMap[store.SharedVariable], name sharedName, saved []savedShared, i int, declared []layout.Signature) bool {
	shapeOf := func(s layout.Signature) string { return codecs.For(s.Type).Signature }
	if slices.ContainsFunc(declared, func(s layout.Signature) bool { return shapeOf(s) == saved[i].shape }) {
		return false
	}
	successors := slices.DeleteFunc(slices.Clone(declared), func(s layout.Signature) bool {
		return all.Get(s.Identity()) != nil || slices.ContainsFunc(saved, func(other savedShared) bool { return other.shape == shapeOf(s) })
	})
	var to *store.SharedVariable
	if len(successors) == 1 {
		to = rd.addShared(all, successors[0])
	} else if _, err := rd.findShared(name, saved, i, declared); !errors.Is(err, ErrTreeChanged) {
		return false
	}
	form, m := rd.form(saved[i].shape), rd.migration
	m.beginAgent(nil)
	rd.eachGroup(saved[i].values, func(group uint32) {
		switch old := rd.take(form); {
		case rd.Err != nil:
		case to == nil:
			m.loseShared(name, group, old, isGone)
		case m.stageSharedValue(to, group, old):
			to.Groups[group] = nil // until the block has its place
		}
		rd.checkRoom()
	})
	return true
}
