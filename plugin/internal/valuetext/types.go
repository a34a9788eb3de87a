package valuetext

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	timeType     = reflect.TypeFor[tree.Time]()
	entityType   = reflect.TypeFor[donburi.Entity]()
	stringerType = reflect.TypeFor[fmt.Stringer]()
	textType     = reflect.TypeFor[interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}]()
)

func hasOwnText(typ reflect.Type) bool { return reflect.PointerTo(typ).Implements(textType) }

// copyOf returns a shallow copy that can be set.
func copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// checkEditable refuses a value of which its text would lose a part.
func checkEditable(value any) error {
	if value == nil {
		return errors.New("a nil interface has no type to edit it as")
	}
	if part := partWithoutText(reflect.TypeOf(value), map[reflect.Type]bool{}); part != "" {
		return fmt.Errorf("a %T cannot be edited as text, because of %s; give the type a MarshalText and an UnmarshalText", value, part)
	}
	return nil
}

func partWithoutText(typ reflect.Type, seen map[reflect.Type]bool) string {
	if seen[typ] || hasOwnText(typ) {
		return ""
	}
	seen[typ] = true
	return hiddenPart(typ, seen)
}

// hiddenPart is partWithoutText, but ignores the type's own text.
func hiddenPart(typ reflect.Type, seen map[reflect.Type]bool) string {
	switch typ.Kind() {
	case reflect.Array, reflect.Slice:
		return partWithoutText(typ.Elem(), seen)
	case reflect.Map:
		return cmp.Or(partWithoutText(typ.Key(), seen), partWithoutText(typ.Elem(), seen))
	case reflect.Struct:
		for i := range typ.NumField() {
			field := typ.Field(i)
			if !field.IsExported() {
				return "its hidden field " + field.Name
			}
			if part := partWithoutText(field.Type, seen); part != "" {
				return part
			}
		}
	case reflect.Pointer, reflect.UnsafePointer, reflect.Interface, reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128:
		return "the " + typ.String() + " in it"
	}
	return ""
}
