package script

import (
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree"
)

// A Symbol is what a name stands for: see [Variable], [Accessor] and [Constant].
// The zero Symbol is not valid.
type Symbol struct {
	goType     reflect.Type
	constant   bool
	writable   bool
	isVariable bool

	isStoredNumber bool // see AsStoredNumber

	// The view of the symbol's kind is set, and the others are zero.
	bools   view[bool]
	ints    view[int64]
	floats  view[float64]
	strings view[string]

	// wraps says that ints.get is negative when the value is too large for it.
	wraps bool

	// copyFrom returns a function that sets the symbol to another of its Go type,
	// whose get is a getter of that type.
	copyFrom func(Symbol) func(*tree.Context)
	get      any

	fields container    // set for a struct or a pointer, unless it is a field
	field  *fieldReader // set if the symbol is a field, and then used in place of get
}

// A view reads and writes a symbol in the type that scripts compute with. Its
// set stores nothing and returns false if the value does not fit.
type view[V scalar] struct {
	get func(*tree.Context) V
	set func(*tree.Context, V) bool
}

type scalar interface {
	bool | int64 | float64 | string
}

// Variable returns v as a symbol of T's [Kind]. To store what T cannot hold is a
// run-time error. The caller must see that the tree declares v.
func Variable[T any](v tree.Var[T]) Symbol {
	s := Accessor(v.Get, v.Set)
	s.isVariable = true
	if number, ok := any(v).(tree.Var[int]); ok { // the commonest type is read in one call
		s.ints.get = func(c *tree.Context) int64 { return int64(number.Get(c)) }
	}
	return s
}

// Constant returns a symbol with a fixed value, such as a member of an enum.
func Constant[T any](value T) Symbol {
	s := Accessor(func(*tree.Context) T { return value }, nil)
	s.constant = true
	return s
}

// Accessor is like [Variable], for a getter and a setter. With a nil setter,
// scripts cannot assign to it.
func Accessor[T any](get func(*tree.Context) T, set func(*tree.Context, T)) Symbol {
	s := Symbol{goType: reflect.TypeFor[T](), writable: set != nil, get: get}
	s.copyFrom = func(from Symbol) func(*tree.Context) {
		read := getterOf[T](from)
		return func(c *tree.Context) { set(c, read(c)) }
	}
	switch s.goType.Kind() {
	case reflect.Struct, reflect.Pointer:
		s.fields = &containerOf[T]{get: get}
	case reflect.Bool:
		s.bools = plainView[bool](get, set)
	case reflect.String:
		s.strings = plainView[string](get, set)
	case reflect.Float64:
		s.floats = plainView[float64](get, set)
	case reflect.Float32:
		s.floats = float32View(get, set)
	default:
		s.ints, s.wraps = anyIntView(get, set)
	}
	return s
}

// getterOf returns the getter of a symbol whose Go type is T.
func getterOf[T any](s Symbol) func(*tree.Context) T {
	if s.field != nil {
		return fieldGetter[T](s.field)
	}
	return s.get.(func(*tree.Context) T)
}

// AsStoredNumber returns a string symbol as one in which the file stores numbers. Two of those
// compare as numbers.
func (s Symbol) AsStoredNumber() Symbol {
	s.isStoredNumber = true
	return s
}

// As returns the symbol with a type that only a model describes, for a script that is never run.
func (s Symbol) As(t reflect.Type) Symbol {
	s.goType = t
	return s
}

func (s Symbol) kind() Kind { return KindOf(s.goType) }

// anyIntView returns the zero view unless T is an integer.
func anyIntView[T any](get func(*tree.Context) T, set func(*tree.Context, T)) (v view[int64], wraps bool) {
	t := reflect.TypeFor[T]()
	if t == reflect.TypeFor[time.Duration]() {
		return durationView(get, set), false
	}
	switch t.Kind() {
	case reflect.Int:
		v = intView[int](get, set)
	case reflect.Int8:
		v = intView[int8](get, set)
	case reflect.Int16:
		v = intView[int16](get, set)
	case reflect.Int32:
		v = intView[int32](get, set)
	case reflect.Int64:
		v = intView[int64](get, set)
	case reflect.Uint8:
		v = intView[uint8](get, set)
	case reflect.Uint16:
		v = intView[uint16](get, set)
	case reflect.Uint32:
		v = intView[uint32](get, set)
	case reflect.Uint:
		v, wraps = intView[uint](get, set), true
	case reflect.Uint64:
		v, wraps = intView[uint64](get, set), true
	case reflect.Uintptr:
		v, wraps = intView[uintptr](get, set), true
	}
	return v, wraps
}

// recast converts between a type and its underlying type, which the callers have
// established by reflection. The two are laid out alike.
func recast[To, From any](value From) To { return *(*To)(unsafe.Pointer(&value)) }

// plainView is the view of a T whose underlying type is V.
func plainView[V scalar, T any](get func(*tree.Context) T, set func(*tree.Context, T)) view[V] {
	read, same := any(get).(func(*tree.Context) V)
	if !same {
		read = func(c *tree.Context) V { return recast[V](get(c)) }
	}
	return view[V]{read, func(c *tree.Context, value V) bool {
		set(c, recast[T](value))
		return true
	}}
}

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

// intView is the view of a T whose underlying type is U.
func intView[U integer, T any](get func(*tree.Context) T, set func(*tree.Context, T)) view[int64] {
	return view[int64]{
		get: func(c *tree.Context) int64 { return int64(recast[U](get(c))) },
		set: func(c *tree.Context, value int64) bool {
			narrow := U(value)
			if int64(narrow) != value || (narrow < 0) != (value < 0) {
				return false
			}
			set(c, recast[T](narrow))
			return true
		},
	}
}

func durationView[T any](get func(*tree.Context) T, set func(*tree.Context, T)) view[int64] {
	const most = math.MaxInt64 / int64(time.Millisecond)
	return view[int64]{
		get: func(c *tree.Context) int64 { return recast[time.Duration](get(c)).Milliseconds() },
		set: func(c *tree.Context, milliseconds int64) bool {
			if milliseconds < -most || milliseconds > most {
				return false
			}
			set(c, recast[T](time.Duration(milliseconds)*time.Millisecond))
			return true
		},
	}
}

func float32View[T any](get func(*tree.Context) T, set func(*tree.Context, T)) view[float64] {
	return view[float64]{
		get: func(c *tree.Context) float64 { return float64(recast[float32](get(c))) },
		set: func(c *tree.Context, value float64) bool {
			narrow := float32(value)
			if overflowed(float64(narrow), value, 0) {
				return false
			}
			set(c, recast[T](narrow))
			return true
		},
	}
}

// overflowed reports whether finite operands gave an infinite result.
func overflowed(result, a, b float64) bool {
	return math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0)
}
