package btxml

import (
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	values "github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A valueType is a Go type, with the means to make variables of it while loading.
type valueType struct {
	reflect.Type
	// newVar makes a variable of the type, with the zero value if initial is nil. newVar itself is nil if
	// only reflection knows the type.
	newVar func(name string, initial any) variable
}

func typeOf[T any]() *valueType {
	return &valueType{reflect.TypeFor[T](), func(name string, initial any) variable {
		value, _ := initial.(T)
		return storedVariable(tree.NewVar(name, value))
	}}
}

var (
	boolType     = typeOf[bool]()
	intType      = typeOf[int]()
	int64Type    = typeOf[int64]()
	floatType    = typeOf[float64]()
	stringType   = typeOf[string]()
	durationType = typeOf[time.Duration]()

	// plainTypes has the type that a variable of each kind gets if only scripts mention it.
	plainTypes = map[script.Kind]*valueType{script.Bool: boolType, script.Int: intType, script.Float: floatType, script.String: stringType}
)

func (t *valueType) kind() script.Kind {
	if t == nil {
		return script.Unknown
	}
	return script.KindOf(t.Type)
}

// convertsNumbers reports whether an input of type t also takes variables of other number types.
func (t *valueType) convertsNumbers() bool {
	return t.Type == durationType.Type || t.Type == floatType.Type || t.Type == reflect.TypeFor[float32]()
}

// canRead reports whether an input of type t can read a variable of type from.
func (t *valueType) canRead(from *valueType) bool {
	isNumber := from.kind() == script.Float || from.kind() == script.Int && from.Type != durationType.Type
	return t.Type == from.Type || t.convertsNumbers() && isNumber
}

// A variable is a variable or a sensor as a running tree reads it, with its Go type hidden. It is a
// typedVariable, a describedVariable or a fieldVariable. Compare fileVariable, which exists only while
// loading.
type variable interface {
	typ() *valueType
	symbol() script.Symbol
	// declaration returns what declares the variable in a tree, or nil for a sensor.
	declaration() tree.Declaration
	// alias returns the variable under another name, for use inside a subtree.
	alias(name string) (variable, tree.Declaration)
	// constant returns a sensor of the same type that always gives value.
	constant(value any) variable
	// computed returns a sensor of the same type that calls get. A nil result counts as the zero value.
	computed(get func(*tree.Context) any) variable
	value(*tree.Context) any
	// assign stores a copy of a value. It must not be called on a sensor.
	assign(*tree.Context, any)
	operand(*tree.Context) switchOperand
	// text returns a bool, a number or a string as a text port gets it.
	text(*tree.Context) string
	// print returns any value as a log shows it.
	print(*tree.Context) string
}

// A typedVariable is a tree.Var or, if set is nil, a sensor.
type typedVariable[T any] struct {
	v   tree.Var[T]
	get func(*tree.Context) T
	set func(*tree.Context, T)

	origin tree.Var[T] // the variable that v is an alias of, or else v
}

func storedVariable[T any](v tree.Var[T]) typedVariable[T] {
	return typedVariable[T]{v, v.Get, v.Set, v}
}

func (t typedVariable[T]) typ() *valueType { return typeOf[T]() }

func (t typedVariable[T]) symbol() script.Symbol {
	switch {
	case t.set == nil:
		return script.Accessor(t.get, nil)
	case isShared(t.origin):
		return script.SharedVariable(t.v, t.origin.Name())
	}
	return script.Variable(t.v)
}

func (t typedVariable[T]) declaration() tree.Declaration {
	if t.set == nil {
		return nil
	}
	return t.v
}

func (t typedVariable[T]) alias(name string) (variable, tree.Declaration) {
	if t.set == nil {
		return t, nil
	}
	var zero T
	inner := storedVariable(tree.NewVar(name, zero))
	if name == t.origin.Name() && !isShared(t.origin) { // Compile refuses one name with two defaults
		inner = storedVariable(t.origin)
	}
	inner.origin = t.origin
	return inner, inner.v.Is(t.v)
}

func (t typedVariable[T]) constant(value any) variable {
	fixed, _ := value.(T)
	return typedVariable[T]{get: func(*tree.Context) T { return fixed }}
}

func (t typedVariable[T]) computed(get func(*tree.Context) any) variable {
	return typedVariable[T]{get: func(c *tree.Context) T {
		value, _ := get(c).(T)
		return value
	}}
}

func (t typedVariable[T]) value(c *tree.Context) any { return t.get(c) }

func (t typedVariable[T]) assign(c *tree.Context, value any) {
	v, _ := value.(T)
	t.set(c, values.Copier[T]()(v))
}

func (t typedVariable[T]) operand(c *tree.Context) switchOperand {
	return operandOf(reflect.ValueOf(t.get(c)))
}

func (t typedVariable[T]) text(c *tree.Context) string  { return textOf(reflect.ValueOf(t.get(c))) }
func (t typedVariable[T]) print(c *tree.Context) string { return fmt.Sprint(t.get(c)) }

// textOf writes a bool, a number or a string as a script's .. does.
func textOf(v reflect.Value) string {
	switch {
	case v.Type() == durationType.Type:
		return strconv.FormatInt(time.Duration(v.Int()).Milliseconds(), 10)
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', 6, 64)
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	}
	return v.String()
}

// inputReader returns the function by which an input of type T reads v. The types must pass canRead.
func inputReader[T any](v variable) func(*tree.Context) T {
	if same, ok := undescribed(v).(typedVariable[T]); ok {
		return same.get
	}
	// Unlike a duration in a script, one in a port takes a fraction of a millisecond.
	if f, ok := v.(fieldVariable); ok && (reflect.TypeFor[T]() != durationType.Type || f.field.Type() == durationType.Type) {
		return fieldAs[T](f).get
	}
	var read any
	switch any((*T)(nil)).(type) {
	case *float64:
		read = func(c *tree.Context) float64 { return v.operand(c).number }
	case *float32:
		read = func(c *tree.Context) float32 { return float32(v.operand(c).number) }
	case *time.Duration:
		read = func(c *tree.Context) time.Duration { return milliseconds(v.operand(c).number) }
	}
	return read.(func(*tree.Context) T)
}

// milliseconds converts ms to a Duration, clamped to about the longest that there is.
func milliseconds(ms float64) time.Duration {
	const longest = 9e18
	return time.Duration(max(-longest, min(ms*float64(time.Millisecond), longest)))
}

// A constant is a member of an enum.
type constant struct {
	typ    *valueType
	symbol script.Symbol
	sensor variable
}

func constantOf[T any](value T) constant {
	return constant{typeOf[T](), script.Constant(value), typedVariable[T]{}.constant(value)}
}

// isShared reports whether a declaration is of a group's or the world's variable.
func isShared(d tree.Declaration) bool {
	v := tree.Internal.VariableOf(d)
	return v != nil && v.Sharing.IsShared()
}
