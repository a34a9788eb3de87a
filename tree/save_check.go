package tree

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// CheckSavable returns an error that names each node's runtime data, each variable and each
// event of the tree whose type cannot be saved, or nil if there is none. A save is refused only
// while such a value is in use, so call this in a test to learn of it beforehand.
func (t *Tree) CheckSavable() error {
	var all []error
	check := func(typ reflect.Type, what string) {
		if err := codecs.For(typ).Err; err != nil {
			all = append(all, fmt.Errorf("tree: %s: %w", what, err))
		}
	}
	for _, id := range t.withData {
		if b := t.nodes[id].behavior; b.custom || b.claiming != nil {
			check(b.data, t.path(id)+": its runtime data")
		}
	}
	for _, s := range t.slots {
		check(s.typ, fmt.Sprintf("variable %q", s.fullName))
	}
	for _, l := range t.events.values {
		check(l.typ, fmt.Sprintf("event %q", l.name))
	}
	return errors.Join(all...)
}

// isUnsavedDefault reports whether the value at p cannot be saved, and need not be, since it
// is the default.
func (v *variable) isUnsavedDefault(p unsafe.Pointer) bool {
	return codecs.For(v.typ).Err != nil && !v.hasChanged(p)
}
