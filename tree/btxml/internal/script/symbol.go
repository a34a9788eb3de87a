package script

import (
	"cmp"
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
	isVariable bool // whether it is a tree.Var, or a field of one that is behind no pointer

	isStoredNumber bool // see AsStoredNumber

	// value reads the symbol in the type that scripts compute with.
	value expr
	// isUnsigned64 marks a type that can be too large for an int64. value is then negative, and readSymbol
	// makes an error of that.
	isUnsigned64 bool

	// get is a func(*tree.Context) T for the symbol's own Go type, and copyTo stores the T at an address.
	get    any
	copyTo func(*tree.Context, unsafe.Pointer)

	// compileStore compiles the assignment of a value that fits the symbol. It is nil for a read-only
	// symbol.
	compileStore func(destination, expr) func(*tree.Context)

	shared *sharedVariable // set for a group's or the world's variable, and for its fields

	// These are set if only a model describes goType: see As.
	storedType     reflect.Type
	describedField func(path string) Symbol

	isField   bool
	container container    // reads the fields of a struct or pointer; nil for a symbol that is itself a field
	field     *fieldReader // set for a field of a Go type, and then used in place of get
}

type scalar interface {
	bool | int64 | float64 | string
}

// Variable returns v as a symbol of T's [Kind]. Storing a value that T cannot hold is a run-time error.
// The caller must make sure that the tree declares v.
func Variable[T any](v tree.Var[T]) Symbol {
	s := Accessor(v.Get, v.Set)
	s.isVariable = true
	if number, ok := any(v).(tree.Var[int]); ok { // the commonest type is read in one call
		s.value = computedExpr(func(c *tree.Context) int64 { return int64(number.Get(c)) })
	}
	return s
}

// Constant returns a symbol with a fixed value, such as a member of an enum.
func Constant[T any](value T) Symbol {
	s := Accessor(func(*tree.Context) T { return value }, nil)
	s.constant, s.value.constant = true, true
	return s
}

// Accessor is like [Variable], for a getter and a setter. With a nil setter,
// scripts cannot assign to it.
func Accessor[T any](get func(*tree.Context) T, set func(*tree.Context, T)) Symbol {
	s := Symbol{goType: reflect.TypeFor[T](), get: get}
	s.copyTo = func(c *tree.Context, to unsafe.Pointer) { *(*T)(to) = get(c) } // invariant: to points to a T
	if set != nil {
		s.compileStore = func(to destination, value expr) func(*tree.Context) {
			read := unshared(valueAs[T](to, value))
			return func(c *tree.Context) { set(c, read(c)) }
		}
	}
	s.value = valueOf(get)
	switch s.goType.Kind() {
	case reflect.Struct, reflect.Pointer:
		s.container = &containerOf[T]{get: get}
	case reflect.Uint, reflect.Uint64, reflect.Uintptr:
		s.isUnsigned64 = true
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

// AsStoredNumber marks a string symbol as a variable in which the file stores numbers. Two such symbols
// compare as numbers, whenever both hold one.
func (s Symbol) AsStoredNumber() Symbol {
	s.isStoredNumber = true
	return s
}

// As returns the symbol with its type replaced by t, a type that only a model describes. field returns
// the symbol of a field, given a path such as pos.X that is known to exist.
func (s Symbol) As(t reflect.Type, field func(path string) Symbol) Symbol {
	s.storedType, s.goType, s.describedField = cmp.Or(s.storedType, s.goType), t, field
	return s
}

// Type returns the symbol's Go type.
func (s Symbol) Type() reflect.Type { return s.goType }

// Read returns the symbol's value, whatever its type. It allocates.
func (s Symbol) Read(c *tree.Context) any {
	value := reflect.New(cmp.Or(s.storedType, s.goType))
	s.copyTo(c, value.UnsafePointer())
	return value.Elem().Interface()
}

// valueOf returns an expr that calls get, and converts the result to the bool, int64, float64 or string
// that scripts compute with.
func valueOf[T any](get func(*tree.Context) T) expr {
	switch t := reflect.TypeFor[T](); t.Kind() {
	case reflect.Bool:
		return computedExpr(recastResult[bool](get))
	case reflect.String:
		return computedExpr(recastResult[string](get))
	case reflect.Float64:
		return computedExpr(recastResult[float64](get))
	case reflect.Float32:
		return computedExpr(func(c *tree.Context) float64 { return float64(recast[float32](get(c))) })
	case reflect.Int64:
		if t == durationType {
			return computedExpr(func(c *tree.Context) int64 { return recast[time.Duration](get(c)).Milliseconds() })
		}
		return computedExpr(recastResult[int64](get))
	case reflect.Int:
		return widened[int](get)
	case reflect.Int8:
		return widened[int8](get)
	case reflect.Int16:
		return widened[int16](get)
	case reflect.Int32:
		return widened[int32](get)
	case reflect.Uint:
		return widened[uint](get)
	case reflect.Uint8:
		return widened[uint8](get)
	case reflect.Uint16:
		return widened[uint16](get)
	case reflect.Uint32:
		return widened[uint32](get)
	case reflect.Uint64:
		return widened[uint64](get)
	case reflect.Uintptr:
		return widened[uintptr](get)
	}
	return expr{kind: Other}
}

var durationType = reflect.TypeFor[time.Duration]()

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

// widened reads a T, whose underlying type is U, as an int64.
func widened[U integer, T any](get func(*tree.Context) T) expr {
	return computedExpr(func(c *tree.Context) int64 { return int64(recast[U](get(c))) })
}

// recast converts between a type and its underlying type, which the callers have
// established by reflection. The two are laid out alike.
func recast[To, From any](value From) To { return *(*To)(unsafe.Pointer(&value)) }

// recastResult returns a getter that recasts the result of get.
func recastResult[To, From any](get func(*tree.Context) From) func(*tree.Context) To {
	if same, ok := any(get).(func(*tree.Context) To); ok {
		return same
	}
	return func(c *tree.Context) To { return recast[To](get(c)) }
}
