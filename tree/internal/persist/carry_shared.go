package persist

import (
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

// isUsedElsewhere reports whether any tree that is staying uses something. A graft counts even if it is not running.
func (m *Carry) isUsedElsewhere(uses func(*layout.Tree) bool) bool {
	if slices.ContainsFunc(m.staying, uses) {
		return true
	}
	if m.hasAllStaying {
		return false
	}
	m.staying = m.staying[:0]
	seen, trees := map[*layout.Tree]bool{m.outgoing: true, m.incoming: true}, []*layout.Tree(nil)
	for a := range m.world.Agents() {
		if a.Tree == nil {
			continue
		}
		trees = m.store.AppendGrafts(append(trees[:0], a.Tree), a.Own())
		for _, t := range trees {
			if seen[t] || t.Len() == 0 {
				continue
			}
			if seen[t], m.staying = true, append(m.staying, t); uses(t) {
				return true
			}
		}
	}
	m.hasAllStaying = true
	return false
}

func (m *Carry) isDeclaredElsewhere(v *layout.Variable) bool {
	return m.isUsedElsewhere(func(t *layout.Tree) bool { return declares(t, v) })
}

// stageShared stages the values that change their type and, for an empty heap, all the others.
func (m *Carry) stageShared() {
	st, all := m.store, m.toEmptyHeap
	m.shared, m.replaced = m.shared[:0], map[alloc.Key]bool{}
	for _, s := range m.outgoing.Slots {
		if v := retyped(s.Variable, m.outgoing, m.incoming); v != nil && st.Shared.Get(s.ID) != nil && !m.isDeclaredElsewhere(v) {
			m.stageRetyped(st.Shared.Get(s.ID), v)
		}
	}
	for _, move := range m.shared {
		m.replaced[move.to.Key(move.group)] = true
		if move.from != nil {
			m.replaced[move.from.Key(move.group)] = true
		}
	}
	for _, shared := range st.Shared.Values {
		if !all && len(m.replaced) == 0 {
			break
		}
		for _, group := range slices.Sorted(maps.Keys(shared.Groups)) {
			if key := shared.Key(group); all && !m.replaced[key] {
				shared.ValueAt(m.batch.Add(shared.Class, key)).Set(shared.ValueAt(shared.Groups[group]))
			} else if !all && m.replaced[key] {
				m.batch.Drop(st.Heap.Find(key))
			}
		}
	}
}

func (m *Carry) stageRetyped(from *store.SharedVariable, v *layout.Variable) {
	st, form := m.store, &codec.Form{Type: from.Type}
	move := sharedMove{to: st.SharedRecord(v)}
	if !m.isDeclaredElsewhere(from.Variable) {
		move.from = from
	}
	for _, move.group = range slices.Sorted(maps.Keys(from.Groups)) {
		if p := st.WrittenShared(from.Variable, move.group); p != nil && m.stageSharedValue(move.to, move.group, codec.Old{Form: form, At: p}) {
			m.shared = append(m.shared, move)
		}
	}
}

// hasSharedValue reports whether a group has written a variable, or the one whose place that takes.
func (m *Carry) hasSharedValue(v *layout.Variable, group uint32) bool {
	shared := m.store.Shared.Get(v.ID)
	return m.store.WrittenShared(v, group) != nil || shared != nil && m.replaced[shared.Key(v.GroupOf(group))]
}

// stageSharedValue converts the value of one group, and reports whether it could.
func (m *migration) stageSharedValue(to *store.SharedVariable, group uint32, old codec.Old) bool {
	staged, name := m.batch.Len(), sharedName{to.Name, to.Sharing}
	dropped, err := m.converter.ConvertListingDrops(old, to.Type, m.batch.Add(to.Class, to.Key(group)))
	if err != nil {
		m.batch.Truncate(staged)
		m.loseShared(LostVariable, name, group, old, err.Error())
	} else if dropped != nil {
		m.loseShared(LostField, name, group, old, areGone(dropped))
	}
	return err == nil
}

func (m *migration) loseShared(kind LossKind, name sharedName, group uint32, old codec.Old, reason string) {
	if name.sharing == layout.PerGroup {
		reason = fmt.Sprintf("in group %d, %s", group, reason)
	}
	m.lose(Loss{Kind: kind, Name: name.name, Reason: reason}, old)
}

// commitShared brings the store's records of shared variables up to date, once the batch is committed.
func (m *Carry) commitShared() {
	st := m.world.Store
	if len(m.shared) == 0 && !m.toEmptyHeap {
		st.SharedEpoch++ // a default may have changed
		return
	}
	for _, move := range m.shared {
		if move.from != nil {
			delete(move.from.Groups, move.group)
			delete(move.from.Unwritten, move.group)
		}
		move.to.Groups[move.group] = nil
		delete(move.to.Unwritten, move.group)
	}
	st.RefreshSharedAddresses()
	st.Writes.NoteAll()
}
