package script

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// A value leaves a script for a variable, a function's parameter or a port. This file gives it
// the Go type of that destination, and makes an error of any value that the type cannot hold.

// A destination is the variable, parameter or port that a value goes to, as run-time errors describe it.
type destination struct {
	location *location
	name     string
	goType   reflect.Type
}

func (d destination) overflow(value any) error {
	return fmt.Errorf("%v overflows %s, whose type is %v", value, d.name, d.goType)
}

func (d destination) wholeNumber(f float64) (int64, error) {
	switch {
	case f != math.Trunc(f):
		return 0, fmt.Errorf("%s holds whole numbers and cannot take %v", d.name, f)
	case f < -0x1p63 || f >= 0x1p63:
		return 0, d.overflow(f)
	}
	return int64(f), nil
}

// hasType reports whether e is a variable, a field or a call whose Go type is exactly t.
func (e expr) hasType(t reflect.Type) bool { return e.symbol != nil && e.symbol.goType == t }

// fits reports whether e can be stored in a destination of type t.
func (e expr) fits(t reflect.Type) bool {
	kind := KindOf(t)
	return e.hasType(t) || kind != Other && kind.Set().Copyable()&e.kind.Set() != 0
}

// Reader returns a function that reads s as a T, for a port. The value of s must be assignable to a
// variable of type T. name and place, the port's position, are for run-time errors.
func Reader[T any](s Symbol, name, place string) func(*tree.Context) T {
	at := &location{place: place}
	return valueAs[T](destination{at, "the port", reflect.TypeFor[T]()}, readSymbol(at, name, s))
}

// valueAs returns a function that evaluates value and converts it to a T. The value must fit T.
func valueAs[T any](to destination, value expr) func(*tree.Context) T {
	t := reflect.TypeFor[T]()
	if value.hasType(t) || value.kind == Other {
		return exactValue[T](value)
	}
	if KindOf(t) == Int && value.kind == Float {
		value = applyUnary(to.location, value, to.wholeNumber)
	}
	switch t.Kind() {
	case reflect.Bool:
		return recastResult[T](evalOf[bool](value))
	case reflect.String:
		return recastResult[T](evalOf[string](value))
	case reflect.Float64:
		return recastResult[T](evalOf[float64](value.convertTo(Float)))
	case reflect.Float32:
		return asFloat32[T](to, evalOf[float64](value.convertTo(Float)))
	case reflect.Int64:
		if t == durationType {
			return asDuration[T](to, evalOf[int64](value))
		}
		return recastResult[T](evalOf[int64](value))
	case reflect.Int:
		return narrowed[int, T](to, value)
	case reflect.Int8:
		return narrowed[int8, T](to, value)
	case reflect.Int16:
		return narrowed[int16, T](to, value)
	case reflect.Int32:
		return narrowed[int32, T](to, value)
	case reflect.Uint:
		return narrowed[uint, T](to, value)
	case reflect.Uint8:
		return narrowed[uint8, T](to, value)
	case reflect.Uint16:
		return narrowed[uint16, T](to, value)
	case reflect.Uint32:
		return narrowed[uint32, T](to, value)
	case reflect.Uint64:
		return narrowed[uint64, T](to, value)
	}
	return narrowed[uintptr, T](to, value)
}

// exactValue reads the symbol behind value in its own Go type. That keeps what the scripts' types would
// lose, such as the nanoseconds of a Duration.
func exactValue[T any](value expr) func(*tree.Context) T {
	get, effect := getterOf[T](*value.symbol), value.effect
	if effect == nil {
		return get
	}
	return func(c *tree.Context) T {
		effect(c)
		return get(c)
	}
}

// narrowed returns a function that converts an int to a T, whose underlying type is U, and fails on
// overflow.
func narrowed[U integer, T any](to destination, value expr) func(*tree.Context) T {
	eval := evalOf[int64](value)
	return func(c *tree.Context) T {
		n := eval(c)
		narrow := U(n)
		if int64(narrow) != n || (narrow < 0) != (n < 0) {
			to.location.fail(c, to.overflow(n))
		}
		return recast[T](narrow)
	}
}

func asDuration[T any](to destination, eval func(*tree.Context) int64) func(*tree.Context) T {
	const most = math.MaxInt64 / int64(time.Millisecond)
	return func(c *tree.Context) T {
		milliseconds := eval(c)
		if milliseconds < -most || milliseconds > most {
			to.location.fail(c, to.overflow(milliseconds))
		}
		return recast[T](time.Duration(milliseconds) * time.Millisecond)
	}
}

func asFloat32[T any](to destination, eval func(*tree.Context) float64) func(*tree.Context) T {
	return func(c *tree.Context) T {
		x := eval(c)
		narrow := float32(x)
		if overflowed(float64(narrow), x, 0) {
			to.location.fail(c, to.overflow(x))
		}
		return recast[T](narrow)
	}
}
