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
	newVar func(name string, initial any) variable // a nil initial is zero; nil if only reflection knows the type
}

func typeOf[T any]() *valueType {
	return &valueType{reflect.TypeFor[T](), func(name string, initial any) variable {
		value, _ := initial.(T)
		return stored(tree.NewVar(name, value))
	}}
}

var (
	boolType     = typeOf[bool]()
	intType      = typeOf[int]()
	int64Type    = typeOf[int64]()
	floatType    = typeOf[float64]()
	stringType   = typeOf[string]()
	durationType = typeOf[time.Duration]()

	// plainTypes are those of the variables that only scripts mention.
	plainTypes = map[script.Kind]*valueType{script.Bool: boolType, script.Int: intType, script.Float: floatType, script.String: stringType}
)

func (t *valueType) kind() script.Kind {
	if t == nil {
		return script.Unknown
	}
	return script.KindOf(t.Type)
}

// converts reports whether an input of type t takes other numbers as well.
func (t *valueType) converts() bool {
	return t.Type == durationType.Type || t.Type == floatType.Type || t.Type == reflect.TypeFor[float32]()
}

// reads reports whether an input of type t takes a variable of type from.
func (t *valueType) reads(from *valueType) bool {
	isNumber := from.kind() == script.Float || from.kind() == script.Int && from.Type != durationType.Type
	return t.Type == from.Type || t.converts() && isNumber
}

// A variable is a typed[T] for some T, or a fieldVariable.
type variable interface {
	typ() *valueType
	symbol() script.Symbol
	// declaration is nil for a sensor.
	declaration() tree.Declaration
	// alias returns the variable under another name, for use inside a subtree.
	alias(name string) (variable, tree.Declaration)
	// constant returns a sensor of the same type that always gives value.
	constant(value any) variable
	// computed returns a sensor of the same type that gives what get does, for which nil is zero.
	computed(get func(*tree.Context) any) variable
	value(*tree.Context) any
	// assign is not for a sensor.
	assign(*tree.Context, any)
	operand(*tree.Context) operand
	// text returns a bool, a number or a string as a text port gets it.
	text(*tree.Context) string
	// print returns any value as a log shows it.
	print(*tree.Context) string
}

// A typed is a tree.Var or, if it has no set, a sensor.
type typed[T any] struct {
	v   tree.Var[T]
	get func(*tree.Context) T
	set func(*tree.Context, T)

	origin tree.Var[T] // the variable that v is an alias of, or else v
}

func stored[T any](v tree.Var[T]) typed[T] { return typed[T]{v, v.Get, v.Set, v} }

func (t typed[T]) typ() *valueType { return typeOf[T]() }

func (t typed[T]) symbol() script.Symbol {
	switch {
	case t.set == nil:
		return script.Accessor(t.get, nil)
	case isShared(t.origin):
		return script.SharedVariable(t.v, t.origin.Name())
	}
	return script.Variable(t.v)
}

func (t typed[T]) declaration() tree.Declaration {
	if t.set == nil {
		return nil
	}
	return t.v
}

func (t typed[T]) alias(name string) (variable, tree.Declaration) {
	if t.set == nil {
		return t, nil
	}
	var zero T
	inner := stored(tree.NewVar(name, zero))
	if name == t.origin.Name() && !isShared(t.origin) { // Compile refuses one name with two defaults
		inner = stored(t.origin)
	}
	inner.origin = t.origin
	return inner, inner.v.Is(t.v)
}

func (t typed[T]) constant(value any) variable {
	fixed, _ := value.(T)
	return typed[T]{get: func(*tree.Context) T { return fixed }}
}

func (t typed[T]) computed(get func(*tree.Context) any) variable {
	return typed[T]{get: func(c *tree.Context) T {
		value, _ := get(c).(T)
		return value
	}}
}

func (t typed[T]) value(c *tree.Context) any { return t.get(c) }

func (t typed[T]) assign(c *tree.Context, value any) {
	v, _ := value.(T)
	t.set(c, values.Copier[T]()(v))
}

func (t typed[T]) operand(c *tree.Context) operand { return operandOf(reflect.ValueOf(t.get(c))) }

func (t typed[T]) text(c *tree.Context) string  { return textOf(reflect.ValueOf(t.get(c))) }
func (t typed[T]) print(c *tree.Context) string { return fmt.Sprint(t.get(c)) }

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

// reader returns the function by which an input of type T reads v: see reads.
func reader[T any](v variable) func(*tree.Context) T {
	if same, ok := undescribed(v).(typed[T]); ok {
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

// milliseconds converts ms, stopping at about the longest duration there is.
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
	return constant{typeOf[T](), script.Constant(value), typed[T]{}.constant(value)}
}

// isShared reports whether a declaration is of a group's or the world's variable.
func isShared(d tree.Declaration) bool {
	v := tree.Internal.VariableOf(d)
	return v != nil && v.Sharing.IsShared()
}
