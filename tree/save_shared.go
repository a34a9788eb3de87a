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
func compareShared(a, b signature) int {
	number := func(s signature) uint64 {
		n, _ := sharedSignatures.Load(s)
		return n.(uint64)
	}
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.sharing, b.sharing),
		cmp.Compare(a.typ.String(), b.typ.String()), cmp.Compare(number(a), number(b)))
}

// A sharedName is what namesakes have in common.
type sharedName struct {
	name    string
	sharing sharing
}

// namesakes are shared variables, by name.
type namesakes map[sharedName][]signature

func (n namesakes) add(s signature) {
	if key := (sharedName{s.name, s.sharing}); s.sharing.isShared() && !slices.Contains(n[key], s) {
		n[key] = append(n[key], s)
	}
}

func (n namesakes) addAll(signatures []signature) {
	for _, s := range signatures {
		n.add(s)
	}
}

func (n namesakes) addDeclared(t *Tree) {
	if t != nil {
		for _, s := range t.slots {
			n.add(s.signature)
		}
	}
}

// sharedVariables writes the shared variables of a whole system.
func (s *saveWriter) sharedVariables() {
	st, history := &s.runner.store, &s.runner.saves
	groups := map[signature][]uint32{}
	for _, shared := range st.shared.values {
		for group := range shared.groups {
			if p := st.writtenShared(shared.variable, group); p != nil && !shared.isUnsavedDefault(p) {
				groups[shared.signature] = append(groups[shared.signature], group)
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
			all = append(all, declared[sharedName{written.name, written.sharing}]...)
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

func (s *saveWriter) sharedValues(v signature, groups []uint32) {
	st, c := &s.runner.store, codecs.For(v.typ)
	s.Text(v.name)
	s.Bool(v.sharing == perWorld)
	s.Text(c.Signature)
	values, shared := s.Begin(), st.shared.get(v.identity())
	slices.Sort(groups)
	for _, group := range groups {
		s.Uint(uint64(group))
		if s.value(c, shared.groups[group]) {
			s.Err = fmt.Errorf("tree: saving shared variable %q: %w", v.name, s.Err)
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
func (rd *saveReader) sharedVariables() (all identityMap[sharedVariable]) {
	var names []sharedName
	saved := map[sharedName][]savedShared{}
	for n := rd.Count(); n > 0 && rd.Err == nil; n-- {
		name := sharedName{rd.Text(), perGroup}
		if rd.Bool() {
			name.sharing = perWorld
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

func (rd *saveReader) sharedValues(all *identityMap[sharedVariable], s signature, values []byte) {
	shared := rd.addShared(all, s)
	rd.eachGroup(values, func(group uint32) {
		shared.groups[group] = nil // until the block has its place
		if rd.value(codecs.For(s.typ), rd.stage(shared.class, shared.key(group))) {
			rd.Err = fmt.Errorf("shared variable %q: %w", s.name, rd.Err)
		}
	})
}

// addShared returns the new record of a variable, or nil after failing.
func (rd *saveReader) addShared(all *identityMap[sharedVariable], s signature) *sharedVariable {
	class, err := alloc.ClassOf(s.typ)
	v := &variable{signature: s, id: s.identity(), class: class, assign: value.Assigner(s.typ), unshare: value.Unsharer(s.typ), initial: reflect.New(s.typ).UnsafePointer()}
	if !rd.Check(err == nil && all.get(v.id) == nil, "a shared variable is too large or comes twice") {
		return nil
	}
	shared := newSharedVariable(v, rd.issue(rd.runner.store.newInstance(0)))
	all.add(v.id, shared)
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
		if i == 0 || rd.agents[i].tree != rd.agents[i-1].tree {
			declared.addDeclared(rd.agents[i].tree)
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
func (rd *saveReader) findShared(name sharedName, saved []savedShared, i int, declared []signature) (signature, error) {
	shapeOf := func(s signature) string { return codecs.For(s.typ).Signature }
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
				known.addDeclared(rd.runner.Current(t))
			}
		},
	}
	// A declared one that the save lacks may be this very variable, with another type.
	changed := slices.IndexFunc(declared, func(s signature) bool { return countAlike(saved, shapeOf(s)) == 0 })
	if changed < 0 {
		widenings = append(widenings, func() {
			sharedSignatures.Range(func(s, _ any) bool { known.add(s.(signature)); return true })
		})
	}
	for _, widen := range widenings {
		widen()
		alike := slices.DeleteFunc(slices.Clone(known[name]), func(s signature) bool { return shapeOf(s) != shape })
		slices.SortFunc(alike, compareShared)
		switch want := countAlike(saved, shape); {
		case len(alike) == want:
			return alike[countAlike(saved[:i], shape)], nil
		case len(alike) > want:
			return signature{}, fmt.Errorf("two shared variables named %q look alike, a %v and a %v; rename one", name.name, alike[0].typ, alike[1].typ)
		}
	}
	if len(known[name]) == 0 {
		return signature{}, fmt.Errorf("%w: shared variable %q is gone", ErrTreeChanged, name.name)
	}
	return signature{}, fmt.Errorf("%w: shared variable %q has the type %s, and had %s", ErrTreeChanged, name.name, shapeOf(known[name][max(changed, 0)]), shape)
}
