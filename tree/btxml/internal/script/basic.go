package script

import (
	"reflect"
	"time"
)

// A basicType makes symbols for a bool, number or string type that only reflection knows, such as the
// type of a field. The symbols have the underlying type, whose memory layout is the same.
type basicType interface {
	field(*fieldReader) Symbol
	converted(destination, expr) Symbol
}

type basicTypeFor[V any] struct{}

func (basicTypeFor[V]) field(r *fieldReader) Symbol { return Accessor(fieldGetter[V](r), nil) }

func (basicTypeFor[V]) converted(to destination, value expr) Symbol {
	return Accessor(valueAs[V](to, value), nil)
}

var basicTypes = map[reflect.Kind]basicType{
	reflect.Bool: basicTypeFor[bool]{}, reflect.String: basicTypeFor[string]{},
	reflect.Float32: basicTypeFor[float32]{}, reflect.Float64: basicTypeFor[float64]{},
	reflect.Int: basicTypeFor[int]{}, reflect.Uint: basicTypeFor[uint]{}, reflect.Uintptr: basicTypeFor[uintptr]{},
	reflect.Int8: basicTypeFor[int8]{}, reflect.Int16: basicTypeFor[int16]{}, reflect.Int32: basicTypeFor[int32]{}, reflect.Int64: basicTypeFor[int64]{},
	reflect.Uint8: basicTypeFor[uint8]{}, reflect.Uint16: basicTypeFor[uint16]{}, reflect.Uint32: basicTypeFor[uint32]{}, reflect.Uint64: basicTypeFor[uint64]{},
}

// basicTypeOf returns the basicType for t, or nil if t has the kind Other.
func basicTypeOf(t reflect.Type) basicType {
	if t == durationType {
		return basicTypeFor[time.Duration]{}
	}
	return basicTypes[t.Kind()]
}
