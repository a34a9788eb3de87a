package tree

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A scope says which slot each variable means, in the whole tree or a SubTree.
type scope struct {
	outer *scope
	slots identityMap[slot]

	name     string
	number   int // among the scopes of that name in outer, from 1
	byName   map[string]*variable
	subtrees map[string]int // how many of each name it has so far
}

// A slot is one variable of a compiled tree.
type slot struct {
	*variable
	fullName string  // see scope.fullName
	offset   uintptr // in an instance's block of variables, unless it is shared
	isOwn    bool    // whether it is not shared
	written  writtenFlag
	top      bool // whether it belongs to the whole tree
	implicit bool // whether it was declared only by being used
}

// A writtenFlag is the bit in a block of variables that says whether one has been written.
// The zero writtenFlag is no bit.
type writtenFlag struct {
	offset uint16
	mask   uint8
}

// A shortcut gives the place of an agent's variable that means the same at every node,
// without a search through the scopes. Of two with the same hash, one goes without.
type shortcut struct {
	variable unique.Handle[signature]
	offset   uintptr
	written  writtenFlag
}

const maxShortcuts = 32

// find returns the slot that v means here, or nil.
func (s *scope) find(v *variable) *slot {
	for ; s != nil; s = s.outer {
		if slot := s.slots.get(v.id); slot != nil {
			return slot
		}
	}
	return nil
}

// open returns a scope inside s.
func (s *scope) open(name string) *scope {
	if s.subtrees == nil {
		s.subtrees = map[string]int{}
	}
	s.subtrees[name]++
	return &scope{outer: s, name: name, number: s.subtrees[name]}
}

// fullName returns a variable's name after those of the scopes around it. That depends only on
// them and on earlier scopes of their names, so it outlasts most edits to the tree.
func (s *scope) fullName(name string) string {
	steps := []string{name}
	for ; s.outer != nil; s = s.outer {
		if steps = append(steps, s.name); s.number > 1 {
			steps[len(steps)-1] += "#" + strconv.Itoa(s.number)
		}
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// declare makes d a part of scope s, for the node id.
func (k *compiler) declare(id nodeID, s *scope, d declaration) {
	switch {
	case d.isEvent || !d.isAlias && d.variable != nil && d.variable.sharing.isShared() && s != k.top:
		k.use(id, s, d)
	case !d.isAlias:
		k.bind(id, s, d.variable, nil)
	case s.outer == nil:
		k.reject(id, "an alias made with Is belongs in a SubTree's declarations")
	default:
		if outer := k.useVariable(id, s.outer, d.outer); outer != nil {
			k.bind(id, s, d.variable, outer)
		}
	}
}

// use makes sure that d is declared where scope s can see it.
func (k *compiler) use(id nodeID, s *scope, d declaration) {
	switch {
	case d.isEvent:
		k.useEvent(id, s, d)
	case d.isAlias:
		k.declare(id, k.top, d)
	default:
		k.useVariable(id, s, d.variable)
	}
}

func (k *compiler) useVariable(id nodeID, s *scope, v *variable) *slot {
	if v != nil {
		if slot := s.find(v); slot != nil {
			if slot.implicit && slot.id == v.id && !slot.hasDefaultOf(v) {
				k.reject(id, fmt.Sprintf("variable %q is used with two defaults; pass the one you mean to Compile, or rename one", v.name))
			}
			return slot
		}
	}
	slot := k.bind(id, k.top, v, nil)
	if slot != nil {
		slot.implicit = true
	}
	return slot
}

func (v *variable) hasDefaultOf(other *variable) bool {
	return v == other || reflect.DeepEqual(v.valueAt(v.initial).Interface(), other.valueAt(other.initial).Interface())
}

// bind gives v a meaning in scope s: the slot given, or else a new one.
func (k *compiler) bind(id nodeID, s *scope, v *variable, to *slot) *slot {
	if err := v.check(); err != nil {
		k.reject(id, err.Error())
		return nil
	}
	if s.byName == nil {
		s.byName = map[string]*variable{}
	}
	if other := s.byName[v.name]; other != nil && v.sharing != eventStamp {
		if other.id != v.id || to != nil || !other.hasDefaultOf(v) {
			k.reject(id, fmt.Sprintf("variable %q is declared twice, as %v and as %v; rename one", v.name, other, v))
		}
		return s.slots.get(v.id)
	}
	if to == nil {
		to = &slot{variable: v, fullName: s.fullName(v.name), isOwn: !v.sharing.isShared(), top: s == k.top}
		k.slots = append(k.slots, to)
	}
	s.slots.add(v.id, to)
	if s != k.top && to != k.top.slots.get(v.id) {
		k.shadowed[v.id] = true
	}
	if v.sharing != eventStamp {
		s.byName[v.name] = v
	}
	return to
}

func (v *variable) String() string {
	return fmt.Sprintf("%s %v with default %v", [...]string{"an agent's", "a group's", "a world's", "an event's"}[v.sharing], v.typ, v.valueAt(v.initial))
}

// layOutVariables gives the slots that are not shared their places in one block.
func (k *compiler) layOutVariables() {
	for _, slot := range k.slots {
		if slot.isOwn {
			k.own = append(k.own, slot)
		}
	}
	if len(k.own) == 0 {
		return
	}
	k.ownByName = slices.SortedStableFunc(slices.Values(k.own), func(a, b *slot) int { return a.compare(b.fullName, b.sharing) })
	packed := slices.SortedStableFunc(slices.Values(k.own), func(a, b *slot) int {
		return cmp.Compare(b.typ.Align(), a.typ.Align())
	})
	fields, size := make([]reflect.StructField, len(packed)), uintptr(0)
	for i, slot := range packed {
		fields[i] = reflect.StructField{Name: "V" + strconv.Itoa(i), Type: slot.typ}
		size += slot.typ.Size()
	}
	if size > MaxDataSize {
		k.reject(rootID, fmt.Sprintf("its %d variables take %d bytes and the limit is %d", len(fields), size, MaxDataSize))
		return
	}
	// Only thousands of variables in a block that is nearly full leave some without a flag.
	const padding = 16
	flagBytes := min((len(packed)+7)/8, alloc.MaxSize-int(size)-padding)
	flags := reflect.StructField{Name: "Written", Type: reflect.ArrayOf(flagBytes, reflect.TypeFor[byte]())}
	block := reflect.StructOf(slices.Concat(fields, []reflect.StructField{flags}))
	for i, slot := range packed {
		slot.offset = block.Field(i).Offset
		if i/8 < flagBytes {
			slot.written = writtenFlag{uint16(block.Field(len(packed)).Offset) + uint16(i/8), 1 << (i % 8)}
		}
	}
	for _, slot := range k.own {
		if slot.top && !k.shadowed[slot.id] {
			k.shortcuts[slot.id.hash%maxShortcuts] = shortcut{slot.id.handle, slot.offset, slot.written}
		}
	}
	k.variablesType = block
	k.variablesClass, _ = alloc.ClassOf(block) // its size is checked above
}

// undeclared explains that t, which may be nil, does not have v.
func (t *Tree) undeclared(v *variable) error {
	if t != nil && t.top != nil {
		for _, s := range t.top.slots.values {
			if s.name == v.name && s.id != v.id && s.sharing != eventStamp {
				return fmt.Errorf("the tree's variable %q is %v, not %v", v.name, s.variable, v)
			}
		}
	}
	return fmt.Errorf("the tree does not declare the %v variable %q; pass it to Compile, or to the node's Uses", v.typ, v.name)
}

func (s *slot) compare(fullName string, sharing sharing) int {
	return cmp.Or(cmp.Compare(s.fullName, fullName), cmp.Compare(s.sharing, sharing))
}

// ownSlot returns the agent's variable, or the arrival time, that has a full name, or nil.
// This is how a variable is known from one tree to another.
func (t *Tree) ownSlot(fullName string, isStamp bool) *slot {
	sharing := perAgent
	if isStamp {
		sharing = eventStamp
	}
	i, found := slices.BinarySearchFunc(t.ownByName, fullName, func(s *slot, name string) int { return s.compare(name, sharing) })
	if !found {
		return nil
	}
	return t.ownByName[i]
}

// topSlot returns the slot that v means at the root of t, which may be nil.
func (t *Tree) topSlot(v *variable) *slot {
	if t == nil {
		return nil
	}
	return t.top.find(v)
}
