package layout

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unique"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A Scope says which slot each variable means, in the whole tree or a SubTree.
type Scope struct {
	outer *Scope
	slots IdentityMap[Slot]

	name     string
	number   int // among the scopes of that name in outer, from 1
	byName   map[string]*Variable
	subtrees map[string]int // how many inner scopes of each name have been opened so far
}

// A Slot is one variable of a compiled tree.
type Slot struct {
	*Variable
	FullName string  // see Scope.FullName
	Offset   uintptr // in an instance's block of variables, unless it is shared
	IsOwn    bool    // whether each agent has its own value
	Written  writtenFlag
	Top      bool // whether it belongs to the whole tree
	implicit bool // whether it was declared only by being used
}

// A writtenFlag is the bit in a block of variables that says whether one has been written.
type writtenFlag struct {
	offset uint16
	mask   uint8
}

// Set marks the variable as written. Invariant, here and in isSet: block holds the variables of the flag's
// tree.
func (f writtenFlag) Set(block unsafe.Pointer) { *(*uint8)(unsafe.Add(block, f.offset)) |= f.mask }
func (f writtenFlag) isSet(block unsafe.Pointer) bool {
	return *(*uint8)(unsafe.Add(block, f.offset))&f.mask != 0
}

// In returns the address of the slot's value in a block of variables. If writing is set, it marks the variable
// as written.
func (s *Slot) In(block unsafe.Pointer, writing bool) unsafe.Pointer {
	if writing {
		s.Written.Set(block)
	}
	return unsafe.Add(block, s.Offset)
}

// IsWritten reports whether a slot has been assigned to, or has had a slice or map changed in
// place. The block may be nil.
func (s *Slot) IsWritten(block unsafe.Pointer) bool {
	return block != nil && (s.Written.isSet(block) || s.DefaultNeedsCopy && s.HasChanged(unsafe.Add(block, s.Offset)))
}

// A Shortcut locates one of an agent's own variables without a search through the scopes. Only a variable that
// means the same slot at every node has one, and of two variables with the same hash, only one does.
type Shortcut struct {
	Variable unique.Handle[Signature]
	Offset   uint16
	Written  writtenFlag
}

// Shortcuts is a table of shortcuts, indexed by the variable's hash.
type Shortcuts [64]Shortcut

// For returns the only shortcut that could be v's.
func (s *Shortcuts) For(v *Variable) *Shortcut { return &s[v.ID.Hash%uint32(len(s))] }

// Find returns the slot that v means here, or nil.
func (s *Scope) Find(v *Variable) *Slot {
	for ; s != nil; s = s.outer {
		if slot := s.slots.Get(v.ID); slot != nil {
			return slot
		}
	}
	return nil
}

// Open returns a scope inside s.
func (s *Scope) Open(name string) *Scope {
	if s.subtrees == nil {
		s.subtrees = map[string]int{}
	}
	s.subtrees[name]++
	return &Scope{outer: s, name: name, number: s.subtrees[name]}
}

// FullName returns a variable's name prefixed with the names of the scopes around it, as in
// "patrol/track#2/target". It depends only on those scopes and their earlier namesakes, so it survives most
// edits to the tree.
func (s *Scope) FullName(name string) string {
	steps := []string{name}
	for ; s.outer != nil; s = s.outer {
		if steps = append(steps, s.name); s.number > 1 {
			steps[len(steps)-1] += "#" + strconv.Itoa(s.number)
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// Declare declares d in scope s. Mistakes are reported against the node id.
func (k *Builder) Declare(id NodeID, s *Scope, d Declaration) {
	switch {
	case d.IsEvent || !d.IsAlias && d.Variable != nil && d.Variable.Sharing.IsShared() && s != k.Top:
		k.Use(id, s, d)
	case !d.IsAlias:
		k.bind(id, s, d.Variable, nil)
	case s.outer == nil:
		k.Reject(id, "an alias made with Is belongs in a SubTree's declarations")
	default:
		if outer := k.useVariable(id, s.outer, d.Outer); outer != nil {
			k.bind(id, s, d.Variable, outer)
		}
	}
}

// Use makes sure that d is declared where scope s can see it.
func (k *Builder) Use(id NodeID, s *Scope, d Declaration) {
	switch {
	case d.IsEvent:
		k.useEvent(id, s, d)
	case d.IsAlias:
		k.Declare(id, k.Top, d)
	default:
		k.useVariable(id, s, d.Variable)
	}
}

// useVariable returns the slot that v means in scope s. If there is none, it declares v for the whole tree. It
// returns nil after a mistake.
func (k *Builder) useVariable(id NodeID, s *Scope, v *Variable) *Slot {
	if v != nil {
		if slot := s.Find(v); slot != nil {
			if slot.implicit && slot.ID == v.ID && !slot.hasDefaultOf(v) {
				k.Reject(id, fmt.Sprintf("variable %q is used with two defaults; pass the one you mean to Compile, or rename one", v.Name))
			}
			return slot
		}
	}
	slot := k.bind(id, k.Top, v, nil)
	if slot != nil {
		slot.implicit = true
	}
	return slot
}

func (v *Variable) hasDefaultOf(other *Variable) bool {
	return v == other || reflect.DeepEqual(v.ValueAt(v.Initial).Interface(), other.ValueAt(other.Initial).Interface())
}

// bind makes v mean the slot to in scope s, or a new slot if to is nil. It returns the slot.
func (k *Builder) bind(id NodeID, s *Scope, v *Variable, to *Slot) *Slot {
	if err := v.Check(); err != nil {
		k.Reject(id, err.Error())
		return nil
	}
	if s.byName == nil {
		s.byName = map[string]*Variable{}
	}
	if other := s.byName[v.Name]; other != nil && v.Sharing != EventStamp {
		if other.ID != v.ID || to != nil || !other.hasDefaultOf(v) {
			k.Reject(id, fmt.Sprintf("variable %q is declared twice, as %v and as %v; rename one", v.Name, other, v))
		}
		return s.slots.Get(v.ID)
	}
	if to == nil {
		to = &Slot{Variable: v, FullName: s.FullName(v.Name), IsOwn: !v.Sharing.IsShared(), Top: s == k.Top}
		k.Slots = append(k.Slots, to)
	}
	s.slots.Add(v.ID, to)
	if s != k.Top && to != k.Top.slots.Get(v.ID) {
		k.shadowed[v.ID] = true
	}
	if v.Sharing != EventStamp {
		s.byName[v.Name] = v
	}
	return to
}

func (v *Variable) String() string {
	return fmt.Sprintf("%s %v with default %v", [...]string{"an agent's", "a group's", "a world's", "an event's"}[v.Sharing], v.Type, v.ValueAt(v.Initial))
}

// layOutVariables gives the slots that are not shared their places in one block.
func (k *Builder) layOutVariables() {
	for _, slot := range k.Slots {
		if slot.IsOwn {
			k.Own = append(k.Own, slot)
		}
	}
	if len(k.Own) == 0 {
		return
	}
	k.OwnByName = slices.SortedStableFunc(slices.Values(k.Own), func(a, b *Slot) int { return a.compare(b.FullName, b.Sharing) })
	packed := slices.SortedStableFunc(slices.Values(k.Own), func(a, b *Slot) int {
		return cmp.Compare(b.Type.Align(), a.Type.Align())
	})
	fields, size := make([]reflect.StructField, len(packed)), uintptr(0)
	for i, slot := range packed {
		fields[i] = reflect.StructField{Name: "V" + strconv.Itoa(i), Type: slot.Type}
		size += slot.Type.Size()
	}
	if size > MaxDataSize {
		k.Reject(RootID, fmt.Sprintf("its %d variables take %d bytes and the limit is %d", len(fields), size, MaxDataSize))
		return
	}
	flagBytes := (len(packed) + 7) / 8
	if int(size)+flagBytes > alloc.MaxSize { // which takes over 16,000 of them
		k.Reject(RootID, fmt.Sprintf("its %d variables are too many; keep some in an array", len(packed)))
		return
	}
	flags := reflect.StructField{Name: "Written", Type: reflect.ArrayOf(flagBytes, reflect.TypeFor[byte]())}
	block := reflect.StructOf(slices.Concat(fields, []reflect.StructField{flags}))
	for i, slot := range packed {
		slot.Offset = block.Field(i).Offset
		slot.Written = writtenFlag{uint16(block.Field(len(packed)).Offset) + uint16(i/8), 1 << (i % 8)}
	}
	for _, slot := range k.Own {
		if slot.Top && !k.shadowed[slot.ID] {
			*k.Shortcuts.For(slot.Variable) = Shortcut{slot.ID.Handle, uint16(slot.Offset), slot.Written}
		}
	}
	k.VariablesType = block
	k.VariablesClass, _ = alloc.ClassOf(block) // its size is checked above
}

// Undeclared returns the error for using a variable that t does not declare. t may be nil.
func (t *Tree) Undeclared(v *Variable) error {
	if t != nil && t.Top != nil {
		for _, s := range t.Top.slots.Values {
			if s.Name == v.Name && s.ID != v.ID && s.Sharing != EventStamp {
				return fmt.Errorf("the tree's variable %q is %v, not %v", v.Name, s.Variable, v)
			}
		}
	}
	return fmt.Errorf("the tree does not declare the %v variable %q; pass it to Compile, or to the node's Uses", v.Type, v.Name)
}

func (s *Slot) compare(fullName string, sharing Sharing) int {
	return cmp.Or(cmp.Compare(s.FullName, fullName), cmp.Compare(s.Sharing, sharing))
}

// OwnSlot returns the agent's own variable with a full name, or nil. With isStamp it looks for an event's Stamp
// instead. Full names are how variables are matched from one tree to another.
func (t *Tree) OwnSlot(fullName string, isStamp bool) *Slot {
	sharing := PerAgent
	if isStamp {
		sharing = EventStamp
	}
	i, found := slices.BinarySearchFunc(t.OwnByName, fullName, func(s *Slot, name string) int { return s.compare(name, sharing) })
	if !found {
		return nil
	}
	return t.OwnByName[i]
}

// TopSlot returns the slot that v means at the root of t, which may be nil.
func (t *Tree) TopSlot(v *Variable) *Slot {
	if t == nil {
		return nil
	}
	return t.Top.Find(v)
}
