package tree

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// CheckSavable returns an error that names each node's runtime data, each variable and each
// event of the tree whose type cannot be saved, or nil if there is none. A save is refused only
// while such a value is in use, so call this in a test to learn of it beforehand.
func (t *Tree) CheckSavable() error { return checkSavable(&t.shape) }

func checkSavable(t *layout.Tree) error {
	var all []error
	check := func(typ reflect.Type, what string) {
		if err := codecs.For(typ).Err; err != nil {
			all = append(all, fmt.Errorf("tree: %s: %w", what, err))
		}
	}
	for _, id := range t.WithData {
		if b := t.Nodes[id].Data; b.Custom || b.Claiming != nil {
			check(b.Type, t.Path(id)+": its runtime data")
		}
	}
	for _, s := range t.Slots {
		check(s.Type, fmt.Sprintf("variable %q", s.FullName))
	}
	for _, l := range t.Events.Values {
		check(l.Type, fmt.Sprintf("event %q", l.Name))
	}
	return errors.Join(all...)
}

// isUnsavedDefault reports whether the value at p cannot be saved, and need not be, since it
// is the default.
func isUnsavedDefault(v *layout.Variable, p unsafe.Pointer) bool {
	return codecs.For(v.Type).Err != nil && !v.HasChanged(p)
}
