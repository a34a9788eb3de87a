package tree

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
)

// An Upgrader is a type that converts its own older form in a migration. It can be runtime data, a variable, a
// payload, or any part of those.
//
// Without one, fields convert by name: a new field is zero, a number converts if it fits, and an array or slice
// if every element has room. A dropped field that was not zero is a [Loss], and any other change of type loses
// the whole value.
//
// Upgrade is called on a pointer, when the old value's fields differ from the type's. The fields that convert
// by name have been filled in, and the rest are zero; [ReadOld] reads the old value. An error or a panic loses
// the value. It may be called more than once for one value, and must change nothing but its receiver.
type Upgrader interface {
	Upgrade(old OldValue) error
}

// An OldValue is a value from before a migration, whose type may no longer exist. It is valid only
// until the function that was given it returns. The zero OldValue is none.
type OldValue struct {
	value     codec.Old
	converter *codec.Converter
	upgrading reflect.Type
}

// Shape spells out the value's type, as in {target entity; steps int}, or is empty if there is no value.
func (o OldValue) Shape() string {
	if o.converter == nil {
		return ""
	}
	return o.converter.Signature(*o.value.Form)
}

// ReadOld converts an old value to a T as a migration would, so T need have only the fields that
// are of interest. What MarshalBinary wrote reads as a []byte.
func ReadOld[T any](old OldValue) (T, error) {
	value, typ := new(T), reflect.TypeFor[T]()
	if old.converter == nil {
		return *value, errors.New("tree: there is no old value")
	}
	convert := old.converter.Convert
	if typ == old.upgrading {
		convert = old.converter.ConvertFields
	}
	err := convert(old.value, typ, unsafe.Pointer(value))
	return *value, err
}

func newConverter() *codec.Converter {
	c := &codec.Converter{Set: &persist.Codecs, Upgrader: reflect.TypeFor[Upgrader]()}
	c.Upgrade = func(target any, old codec.Old) error {
		return target.(Upgrader).Upgrade(OldValue{old, c, reflect.TypeOf(target).Elem()})
	}
	return c
}
