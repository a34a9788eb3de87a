package tree

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

// A shared variable belongs to the world and not to a tree, so a migration leaves it alone unless
// its type has changed.

// A sharedMove is a group's value that a live migration converts.
type sharedMove struct {
	from, to *sharedVariable // from is nil if another tree still needs it
	group    uint32
}

// retyped returns the shared variable of a patched tree that is an old one with another type, or nil.
func retyped(was *variable, old, patched *Tree) *variable {
	if !was.sharing.isShared() || patched.declares(was) {
		return nil
	}
	for _, s := range patched.slots {
		if s.name == was.name && s.sharing == was.sharing && !old.declares(s.variable) {
			return s.variable
		}
	}
	return nil
}

func (t *Tree) declares(v *variable) bool { return t.top.find(v) != nil }

// isUsedElsewhere reports whether a tree that is staying declares a variable.
func (m *liveMigration) isUsedElsewhere(v *variable) bool {
	st := &m.runner.store
	for a := range m.runner.agents.all() {
		for in := range st.instancesOf(a) {
			if in.tree != m.outgoing && in.tree != m.incoming && in.tree.Len() > 0 && in.tree.declares(v) {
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
	for _, s := range m.outgoing.slots {
		if v := retyped(s.variable, m.outgoing, m.incoming); v != nil && st.shared.get(s.id) != nil && !m.isUsedElsewhere(v) {
			m.stageRetyped(st.shared.get(s.id), v)
		}
	}
	replaced := map[alloc.Key]bool{}
	for _, move := range m.shared {
		replaced[move.to.key(move.group)] = true
		if move.from != nil {
			replaced[move.from.key(move.group)] = true
		}
	}
	for _, shared := range st.shared.values {
		if !all && len(replaced) == 0 {
			break
		}
		for _, group := range slices.Sorted(maps.Keys(shared.groups)) {
			if key := shared.key(group); all && !replaced[key] {
				shared.valueAt(m.batch.Add(shared.class, key)).Set(shared.valueAt(shared.groups[group]))
			} else if !all && replaced[key] {
				m.batch.Drop(st.heap.Find(key))
			}
		}
	}
}

func (m *liveMigration) stageRetyped(from *sharedVariable, v *variable) {
	st, form := &m.runner.store, &codec.Form{Type: from.typ}
	move := sharedMove{to: st.sharedRecord(v)}
	if !m.isUsedElsewhere(from.variable) {
		move.from = from
	}
	for _, move.group = range slices.Sorted(maps.Keys(from.groups)) {
		if p := st.writtenShared(from.variable, move.group); p != nil && m.stageSharedValue(move.to, move.group, codec.Old{Form: form, At: p}) {
			m.shared = append(m.shared, move)
		}
	}
}

// stageSharedValue converts the value of one group, and reports whether it could.
func (m *migration) stageSharedValue(to *sharedVariable, group uint32, old codec.Old) bool {
	staged := m.batch.Len()
	err := m.converter.Convert(old, to.typ, m.batch.Add(to.class, to.key(group)))
	if err != nil {
		m.batch.Truncate(staged)
		m.loseShared(sharedName{to.name, to.sharing}, group, old, err.Error())
	}
	return err == nil
}

func (m *migration) loseShared(name sharedName, group uint32, old codec.Old, reason string) {
	if name.sharing == perGroup {
		reason = fmt.Sprintf("in group %d, %s", group, reason)
	}
	m.lose(Loss{Kind: LostVariable, Name: name.name, Reason: reason}, old)
}

func (m *liveMigration) installShared() {
	st := &m.runner.store
	for _, move := range m.shared {
		if move.from != nil {
			delete(move.from.groups, move.group)
			delete(move.from.unwritten, move.group)
		}
		move.to.groups[move.group] = nil
		delete(move.to.unwritten, move.group)
	}
	st.findSharedAgain()
	st.writes.noteAll()
}

// migrateShared reads the values of one of a save's namesakes if its type has changed, or it is
// gone, and reports whether so.
func (rd *saveReader) migrateShared(all *identityMap[sharedVariable], name sharedName, saved []savedShared, i int, declared []signature) bool {
	shapeOf := func(s signature) string { return codecs.For(s.typ).Signature }
	if slices.ContainsFunc(declared, func(s signature) bool { return shapeOf(s) == saved[i].shape }) {
		return false
	}
	successors := slices.DeleteFunc(slices.Clone(declared), func(s signature) bool {
		return all.get(s.identity()) != nil || slices.ContainsFunc(saved, func(other savedShared) bool { return other.shape == shapeOf(s) })
	})
	var to *sharedVariable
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
			to.groups[group] = nil // until the block has its place
		}
		rd.checkRoom()
	})
	return true
}
