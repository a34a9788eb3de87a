package persist

import (
	"cmp"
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
// one can be restored while no agent's tree has it. Each is numbered in the order of making.
var (
	sharedSignatures sync.Map // from signature to uint64
	sharedCount      atomic.Uint64
)

// NoteShared registers a new group or world variable.
func NoteShared(s layout.Signature) { sharedSignatures.LoadOrStore(s, sharedCount.Add(1)) }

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

func (n namesakes) addDeclared(t *layout.Tree) {
	if t != nil {
		for _, s := range t.Slots {
			n.add(s.Signature)
		}
	}
}

// sharedVariables writes the shared variables of a whole system.
func (s *Writer) sharedVariables() {
	st := s.store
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

	s.held.shared = all
	s.Count(len(all))
	for _, v := range all {
		s.sharedValues(v, groups[v])
	}
}

func (s *Writer) sharedValues(v layout.Signature, groups []uint32) {
	st, c := s.store, Codecs.For(v.Type)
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
	index  int // in the save
	shape  string
	values []byte
}

// maxNamesakes keeps a forged save from taking long to refuse.
const maxNamesakes = 1000

// sharedVariables reads the shared variables of a whole system.
func (rd *Reader) sharedVariables() {
	names, saved := rd.listShared()
	if len(names) == 0 || rd.Err != nil {
		return
	}
	known := knownShared{rd.declaredShared(), sync.OnceValue(rd.sharedOfGrafts), sync.OnceValue(sharedOfProgram)}
	for _, name := range names {
		for i, entry := range saved[name] {
			if len(entry.values) > 0 && rd.Err == nil {
				found, whyNot := rd.findShared(name, saved[name], i, &known)
				rd.sharedValues(name, entry, found, whyNot)
			}
		}
	}
}

// listShared reads the shared variables, but leaves their values encoded. The names are in the order of the save.
func (rd *Reader) listShared() (names []sharedName, saved map[sharedName][]savedShared) {
	saved = map[sharedName][]savedShared{}
	for i, n := 0, rd.Count(); i < n && rd.Err == nil; i++ {
		name := sharedName{rd.Text(), layout.PerGroup}
		if rd.Bool() {
			name.sharing = layout.PerWorld
		}
		if saved[name] == nil {
			names = append(names, name)
		}
		saved[name] = append(saved[name], savedShared{i, rd.Text(), rd.Bytes()})
		rd.Check(len(saved[name]) <= maxNamesakes, "too many shared variables have one name")
	}
	return names, saved
}

// sharedValues reads the values of a saved variable into another, unless there is a reason why not.
func (rd *Reader) sharedValues(name sharedName, from savedShared, s layout.Signature, whyNot string) {
	var to *store.SharedVariable
	if whyNot == "" {
		to = rd.addShared(s)
	}
	rest, least := rd.Buf, uint64(0)
	for rd.Buf = from.values; len(rd.Buf) > 0 && rd.Err == nil; {
		number := rd.Uint()
		if !rd.Check(number >= least && number <= math.MaxUint32, "a group is out of range or comes twice") {
			return
		}
		least = number + 1
		if group := uint32(number); rd.sharedValue(name, from.shape, to, group, whyNot) {
			to.Groups[group] = nil // until the block has its place
		}
	}
	rd.End(rest)
}

// sharedValue reads one group's value, and reports whether it has been staged. to is nil if there is a reason why not.
func (rd *Reader) sharedValue(name sharedName, shape string, to *store.SharedVariable, group uint32, whyNot string) bool {
	if to != nil && Codecs.For(to.Type).Signature == shape {
		if rd.value(Codecs.For(to.Type), rd.batch.Add(to.Class, to.Key(group))) {
			rd.Err = fmt.Errorf("shared variable %q: %w", name.name, rd.Err)
		}
		rd.checkRoom()
		return true
	}
	m := rd.migrating()
	m.beginAgent(nil)
	old := rd.take(rd.form(shape))
	if rd.checkRoom(); rd.Err == nil && to == nil {
		m.loseShared(LostVariable, name, group, old, whyNot)
	}
	return rd.Err == nil && to != nil && m.stageSharedValue(to, group, old)
}

// addShared returns the new record of a variable, or nil after failing.
func (rd *Reader) addShared(s layout.Signature) *store.SharedVariable {
	class, err := alloc.ClassOf(s.Type)
	v := &layout.Variable{Signature: s, ID: s.Identity(), Class: class, Assign: value.Assigner(s.Type), Unshare: value.Unsharer(s.Type), Initial: reflect.New(s.Type).UnsafePointer()}
	if !rd.Check(err == nil && rd.shared.Get(v.ID) == nil, "a shared variable is too large or comes twice") {
		return nil
	}
	shared := store.NewSharedVariable(v, rd.ids.NewInstance(0))
	rd.shared.Add(v.ID, shared)
	return shared
}

// knownShared has the variables that a saved one may mean. The wider lists are made on first need.
type knownShared struct {
	declared            namesakes
	ofGrafts, ofProgram func() namesakes
}

// declaredShared returns the shared variables of the trees that the save's agents and grafts have.
func (rd *Reader) declaredShared() namesakes {
	declared, seen := namesakes{}, map[*layout.Tree]bool{}
	for i := range rd.Agents {
		if t := rd.Agents[i].Tree; (i == 0 || t != rd.Agents[i-1].Tree) && !seen[t] {
			seen[t] = true
			declared.addDeclared(t)
		}
	}
	for i := range rd.trees {
		declared.addDeclared(rd.trees[i].graft)
	}
	return declared
}

// sharedOfGrafts returns the shared variables of the trees that the game has passed as grafts.
func (rd *Reader) sharedOfGrafts() namesakes {
	all := namesakes{}
	for _, t := range rd.Grafts {
		all.addDeclared(rd.world.Current(t))
	}
	return all
}

func sharedOfProgram() namesakes {
	all := namesakes{}
	sharedSignatures.Range(func(s, _ any) bool { all.add(s.(layout.Signature)); return true })
	return all
}

// findShared returns the variable that one of the saved namesakes means, or why there is none. That is a declared one
// with its shape, or one that has taken its place, or the one that this world saved, or else one of the program's.
func (rd *Reader) findShared(name sharedName, saved []savedShared, i int, known *knownShared) (found layout.Signature, whyNot string) {
	declared := known.declared[name]
	shapeOf := func(s layout.Signature) string { return Codecs.For(s.Type).Signature }
	shape, twins, rank := saved[i].shape, 0, 0 // saved twins are in the order of compareShared
	for j, other := range saved {
		if other.shape == shape {
			if twins++; j < i {
				rank++
			}
		}
	}
	withShape := func(all []layout.Signature) []layout.Signature {
		alike := slices.DeleteFunc(slices.Clone(all), func(s layout.Signature) bool { return shapeOf(s) != shape })
		slices.SortFunc(alike, compareShared)
		return slices.Compact(alike)
	}
	alike := withShape(declared)
	if len(alike) == twins {
		return alike[rank], ""
	}
	successors := slices.DeleteFunc(slices.Clone(declared), func(s layout.Signature) bool {
		return rd.shared.Get(s.Identity()) != nil || slices.ContainsFunc(saved, func(other savedShared) bool { return other.shape == shapeOf(s) })
	})
	if len(alike) == 0 && len(successors) == 1 {
		return successors[0], ""
	}
	if own := rd.ownSave().shared; saved[i].index < len(own) && shapeOf(own[saved[i].index]) == shape {
		return own[saved[i].index], ""
	}
	if alike = withShape(slices.Concat(alike, known.ofGrafts()[name])); len(alike) < twins && len(successors) == 0 {
		alike = withShape(known.ofProgram()[name])
	}
	switch {
	case len(alike) == twins:
		return alike[rank], ""
	case len(alike) > twins:
		return found, fmt.Sprintf("two shared variables look like it, a %v and a %v; rename one", alike[0].Type, alike[1].Type)
	}
	return found, isGone
}
