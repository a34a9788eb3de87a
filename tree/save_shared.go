package tree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A save knows a shared variable by its name, its sharing and the shape of its type.
// Variables of one name can have different types, in different trees. So with each
// variable that has values, a save also lists the namesakes that its trees declare,
// which lets a restore tell a second variable from one whose type has changed.

// sharedSignatures holds every group and world variable that the program has made, so that
// one can be restored while no agent's tree has it. The values count them, in that order.
var (
	sharedSignatures sync.Map // from signature to uint64
	sharedCount      atomic.Uint64
)

// compareShared is the order of shared variables in a save.
func compareShared(a, b layout.Signature) int {
	number := func(s layout.Signature) uint64 {
		n, _ := sharedSignatures.Load(s)
		return n.(uint64)
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Sharing, b.Sharing),
		cmp.Compare(a.Type.String(), b.Type.String()), cmp.Compare(number(a), number(b)))
}

// A sharedName is what namesakes have in common.
type sharedName struct {
	name    string
	sharing layout.Sharing
}

// namesakes are shared variables, by name.
type namesakes map[sharedName][]layout.Signature

func (n namesakes) add(s layout.Signature) {
	if key := (sharedName{s.Name, s.Sharing}); s.Sharing.IsShared() && !slices.Contains(n[key], s) {
		n[key] = append(n[key], s)
	}
}

func (n namesakes) addAll(signatures []layout.Signature) {
	for _, s := range signatures {
		n.add(s)
	}
}

func (n namesakes) addDeclared(t *layout.Tree) {
	if t != nil {
		for _, s := range t.Slots {
			n.add(s.Signature)
		}
	}
}

// sharedVariables writes the shared variables of a whole system.
func (s *saveWriter) sharedVariables() {
	st, history := &s.runner.store, &s.runner.saves
	groups := map[layout.Signature][]uint32{}
	for _, shared := range st.Shared.Values {
		for group := range shared.Groups {
			if p := st.WrittenShared(shared.Variable, group); p != nil && !isUnsavedDefault(shared.Variable, p) {
				groups[shared.Signature] = append(groups[shared.Signature], group)
			}
		}
	}
	all := slices.Collect(maps.Keys(groups))
	if len(all) > 0 {
		declared := namesakes{}
		for _, t := range s.trees {
			declared.addDeclared(t)
		}
		for written := range groups {
			all = append(all, declared[sharedName{written.Name, written.Sharing}]...)
		}
	}
	slices.SortFunc(all, compareShared)
	all = slices.Compact(all)

	s.shared = all
	s.Count(len(all))
	for _, v := range all {
		if !slices.Contains(history.shared, v) {
			history.shared = append(history.shared, v)
		}
		s.sharedValues(v, groups[v])
	}
}

func (s *saveWriter) sharedValues(v layout.Signature, groups []uint32) {
	st, c := &s.runner.store, codecs.For(v.Type)
	s.Text(v.Name)
	s.Bool(v.Sharing == layout.PerWorld)
	s.Text(c.Signature)
	values, shared := s.Begin(), st.Shared.Get(v.Identity())
	slices.Sort(groups)
	for _, group := range groups {
		s.Uint(uint64(group))
		if s.value(c, shared.Groups[group]) {
			s.Err = fmt.Errorf("tree: saving shared variable %q: %w", v.Name, s.Err)
		}
	}
	s.End(values)
}

// A savedShared is one shared variable of a save.
type savedShared struct {
	shape  string
	values []byte
}

// sharedVariables reads the shared variables of a whole system.
func (rd *saveReader) sharedVariables() (all layout.IdentityMap[store.SharedVariable]) {
	var names []sharedName
	saved := map[sharedName][]savedShared{}
	for n := rd.Count(); n > 0 && rd.Err == nil; n-- {
		name := sharedName{rd.Text(), layout.PerGroup}
		if rd.Bool() {
			name.sharing = layout.PerWorld
		}
		if saved[name] == nil {
			names = append(names, name)
		}
		saved[name] = append(saved[name], savedShared{rd.Text(), rd.Bytes()})
		rd.Check(len(saved[name]) <= maxNamesakes, "too many shared variables have one name")
	}
	if len(names) == 0 || rd.Err != nil {
		return all
	}
	declared := rd.declaredShared()
	for _, name := range names {
		for i, entry := range saved[name] {
			if rd.migrate && len(entry.values) > 0 && rd.migrateShared(&all, name, saved[name], i, declared[name]) {
				continue
			}
			switch found, err := rd.findShared(name, saved[name], i, declared[name]); {
			case len(entry.values) == 0 || rd.Err != nil:
			case err == nil:
				rd.sharedValues(&all, found, entry.values)
			case !rd.keepVariables && !rd.migrate || !errors.Is(err, ErrTreeChanged):
				rd.Fail(err)
			}
		}
	}
	return all
}

// maxNamesakes keeps a forged save from taking long to refuse.
const maxNamesakes = 1000

func (rd *saveReader) sharedValues(all *layout.IdentityMap[store.SharedVariable], s layout.Signature, values []byte) {
	shared := rd.addShared(all, s)
	rd.eachGroup(values, func(group uint32) {
		shared.Groups[group] = nil // until the block has its place
		if rd.value(codecs.For(s.Type), rd.stage(shared.Class, shared.Key(group))) {
			rd.Err = fmt.Errorf("shared variable %q: %w", s.Name, rd.Err)
		}
	})
}

// addShared returns the new record of a variable, or nil after failing.
func (rd *saveReader) addShared(all *layout.IdentityMap[store.SharedVariable], s layout.Signature) *store.SharedVariable {
	class, err := alloc.ClassOf(s.Type)
	v := &layout.Variable{Signature: s, ID: s.Identity(), Class: class, Assign: value.Assigner(s.Type), Unshare: value.Unsharer(s.Type), Initial: reflect.New(s.Type).UnsafePointer()}
	if !rd.Check(err == nil && all.Get(v.ID) == nil, "a shared variable is too large or comes twice") {
		return nil
	}
	shared := store.NewSharedVariable(v, rd.issue(rd.runner.store.NewInstance(0)))
	all.Add(v.ID, shared)
	return shared
}

// eachGroup calls readValue for each group in the section of a shared variable.
func (rd *saveReader) eachGroup(values []byte, readValue func(group uint32)) {
	rest, least := rd.Buf, uint64(0)
	for rd.Buf = values; len(rd.Buf) > 0; {
		group := rd.Uint()
		if !rd.Check(group >= least && group <= math.MaxUint32, "a group is out of range or comes twice") {
			return
		}
		least = group + 1
		readValue(uint32(group))
	}
	rd.End(rest)
}

// declaredShared returns the shared variables of the trees that the save's agents and grafts have.
func (rd *saveReader) declaredShared() namesakes {
	declared := namesakes{}
	for i := range rd.agents {
		if i == 0 || rd.agents[i].Tree != rd.agents[i-1].Tree {
			declared.addDeclared(rd.agents[i].Tree)
		}
	}
	for i := range rd.trees {
		declared.addDeclared(rd.trees[i].graft)
	}
	return declared
}

// findShared returns the variable that is meant by one of the saved namesakes. It looks among
// those that are declared, then in this system's saves, then in the other grafts that it
// knows, and last in the whole program.
func (rd *saveReader) findShared(name sharedName, saved []savedShared, i int, declared []layout.Signature) (layout.Signature, error) {
	shapeOf := func(s layout.Signature) string { return codecs.For(s.Type).Signature }
	countAlike := func(entries []savedShared, shape string) (n int) {
		for _, entry := range entries {
			if entry.shape == shape {
				n++
			}
		}
		return n
	}
	shape, known := saved[i].shape, namesakes{name: slices.Clone(declared)}
	widenings := []func(){
		func() {},
		func() { known.addAll(rd.ownSave().shared) },
		func() { known.addAll(rd.runner.saves.shared) },
		func() {
			for _, t := range slices.Concat(rd.grafts, rd.runner.saves.grafts) {
				known.addDeclared(rd.runner.current(t))
			}
		},
	}
	// A declared one that the save lacks may be this very variable, with another type.
	changed := slices.IndexFunc(declared, func(s layout.Signature) bool { return countAlike(saved, shapeOf(s)) == 0 })
	if changed < 0 {
		widenings = append(widenings, func() {
			sharedSignatures.Range(func(s, _ any) bool { known.add(s.(layout.Signature)); return true })
		})
	}
	for _, widen := range widenings {
		widen()
		alike := slices.DeleteFunc(slices.Clone(known[name]), func(s layout.Signature) bool { return shapeOf(s) != shape })
		slices.SortFunc(alike, compareShared)
		switch want := countAlike(saved, shape); {
		case len(alike) == want:
			return alike[countAlike(saved[:i], shape)], nil
		case len(alike) > want:
			return layout.Signature{}, fmt.Errorf("two shared variables named %q look alike, a %v and a %v; rename one", name.name, alike[0].Type, alike[1].Type)
		}
	}
	if len(known[name]) == 0 {
		return layout.Signature{}, fmt.Errorf("%w: shared variable %q is gone", ErrTreeChanged, name.name)
	}
	return layout.Signature{}, fmt.Errorf("%w: shared variable %q has the type %s, and had %s", ErrTreeChanged, name.name, shapeOf(known[name][max(changed, 0)]), shape)
}
