package script

import (
	"reflect"
	"time"
)

// A basicType makes symbols of a bool, number or string type that only reflection knows, such as
// the type of a field. They have the underlying type, which is laid out alike.
type basicType interface {
	field(*fieldReader) Symbol
	converted(destination, expr) Symbol
}

type basic[V any] struct{}

func (basic[V]) field(r *fieldReader) Symbol { return Accessor(fieldGetter[V](r), nil) }

func (basic[V]) converted(to destination, value expr) Symbol {
	return Accessor(valueAs[V](to, value), nil)
}

var basicTypes = map[reflect.Kind]basicType{
	reflect.Bool: basic[bool]{}, reflect.String: basic[string]{},
	reflect.Float32: basic[float32]{}, reflect.Float64: basic[float64]{},
	reflect.Int: basic[int]{}, reflect.Uint: basic[uint]{}, reflect.Uintptr: basic[uintptr]{},
	reflect.Int8: basic[int8]{}, reflect.Int16: basic[int16]{}, reflect.Int32: basic[int32]{}, reflect.Int64: basic[int64]{},
	reflect.Uint8: basic[uint8]{}, reflect.Uint16: basic[uint16]{}, reflect.Uint32: basic[uint32]{}, reflect.Uint64: basic[uint64]{},
}

// basicTypeOf returns nil for a type of the kind Other.
func basicTypeOf(t reflect.Type) basicType {
	if t == durationType {
		return basic[time.Duration]{}
	}
	return basicTypes[t.Kind()]
}
