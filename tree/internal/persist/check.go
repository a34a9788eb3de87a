package persist

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// CheckSavable names all that a tree has whose type cannot be saved.
func CheckSavable(t *layout.Tree) error {
	var all []error
	check := func(typ reflect.Type, what string) {
		if err := Codecs.For(typ).Err; err != nil {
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
	return Codecs.For(v.Type).Err != nil && !v.HasChanged(p)
}
