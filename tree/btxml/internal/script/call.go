package script

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// A Function is a function of the game's that scripts can call: see [NewFunction].
type Function struct {
	Parameters []Parameter
	takesAny   bool // whether it takes any arguments, since its parameters are unknown

	// bind returns a symbol that calls the function with args. Each argument must fit its destination.
	bind func(to []destination, args []expr) Symbol
}

// A Parameter is what a [Function] takes as one argument.
type Parameter struct {
	Name string // "" if the function takes one plain value
	Type reflect.Type
}

// Alive is the function alive(entity). Unlike the other built-in functions, the compiler does not know
// it: an [Env] must return it from Function.
var Alive, _ = NewFunction("alive", func(c *tree.Context, e donburi.Entity) bool {
	_, isAlive := c.Lookup(e)
	return isAlive
})

var entityType = reflect.TypeFor[donburi.Entity]()

// NewFunction returns f as a function that scripts can call. If A is an unnamed struct, each of its
// fields is a parameter. Any other A is the type of the only parameter. name is for debuggers.
func NewFunction[A, R any](name string, f func(*tree.Context, A) R) (Function, error) {
	t, label := reflect.TypeFor[A](), ResultName(name)
	result := func(args func(*tree.Context) A) Symbol {
		call := func(c *tree.Context) R { return tree.Reading(c, label, f(c, args(c))) }
		s := Accessor(call, nil)
		if s.value.kind == Other {
			s.value.eval = func(c *tree.Context) { call(c) }
		}
		return s
	}
	if t.Kind() != reflect.Struct || t.Name() != "" {
		return Function{Parameters: []Parameter{{Type: t}}, bind: func(to []destination, args []expr) Symbol {
			return result(valueAs[A](to[0], args[0]))
		}}, nil
	}
	function := Function{bind: func(to []destination, args []expr) Symbol { return result(structOf[A](to, args)) }}
	for i := range t.NumField() {
		field := t.Field(i)
		if !field.IsExported() {
			return Function{}, fmt.Errorf("field %s is not exported; begin it with a capital", field.Name)
		}
		function.Parameters = append(function.Parameters, Parameter{SnakeCase(field.Name), field.Type})
	}
	return function, nil
}

// DescribedFunction returns a function that only a model describes. A call reads result, and does not
// evaluate the arguments.
func DescribedFunction(parameters []Parameter, result Symbol) Function {
	return Function{Parameters: parameters, bind: func([]destination, []expr) Symbol { return result }}
}

// UnknownFunction is like [DescribedFunction], for a function that takes any arguments.
func UnknownFunction(result Symbol) Function {
	f := DescribedFunction(nil, result)
	f.takesAny = true
	return f
}

// ResultName returns the name under which a [Use] and [Demands] know the result of a game's function.
func ResultName(function string) string { return function + "()" }

// parameterName returns the name under which a [Use] and [Demands] know a parameter of a game's
// function.
func parameterName(function string, index int) string { return fmt.Sprintf("%s(%d)", function, index) }

// PartOfCall takes apart a name that stands for a parameter or the result of a game's function. The
// index of the result is -1. ok is false for any other name.
func PartOfCall(name string) (function string, index int, ok bool) {
	function, number, ok := strings.Cut(strings.TrimSuffix(name, ")"), "(")
	if number == "" {
		return function, -1, ok
	}
	index, _ = strconv.Atoi(number)
	return function, index, ok
}

// usage returns the parameter list of f, for a message.
func (f Function) usage() string {
	var all []string
	for _, p := range f.Parameters[:min(len(f.Parameters), 20)] {
		typeName := p.Type.String()
		if p.Type == entityType {
			typeName = "Entity"
		}
		all = append(all, strings.TrimSpace(fmt.Sprintf("%.40s %.60s", p.Name, typeName)))
	}
	return "(" + strings.Join(all, ", ") + ")"
}

// gameCall compiles a call of one of the Env's functions.
func (cp compiler) gameCall(n *node, args []expr) (expr, error) {
	name := n.tokens[0]
	f, err := cp.env.Function(name.text)
	if err != nil {
		return expr{}, errorAt(name.offset, "%v", err)
	}
	if !f.takesAny && len(args) != len(f.Parameters) {
		return expr{}, errorAt(name.offset, "%v takes %s, but has %d", name, f.usage(), len(args))
	}
	at, to := cp.location(), make([]destination, len(f.Parameters))
	for i, p := range f.Parameters {
		// An entity is an integer in Go, but no other integer is meant for one.
		if !args[i].fits(p.Type) || p.Type == entityType && !args[i].hasType(entityType) {
			return expr{}, errorAt(n.operands[i].start(), "%v cannot take %v here; give it %s", name, args[i], f.usage())
		}
		to[i] = destination{at, fmt.Sprintf("argument %d of %s", i+1, name.text), p.Type}
	}
	return readSymbol(at, ResultName(name.text), f.bind(to, args)), nil
}

// structOf returns a function that gives the arguments as the fields of an A.
func structOf[A any](to []destination, args []expr) func(*tree.Context) A {
	type field struct {
		offset uintptr
		fill   func(*tree.Context, unsafe.Pointer)
	}
	fields := make([]field, len(args))
	for i, arg := range args {
		fields[i] = field{reflect.TypeFor[A]().Field(i).Offset, storeAtAddress(to[i], arg)}
	}
	// An A on the stack would move to the heap, since its address goes to the fillers.
	buffers := &sync.Pool{New: func() any { return new(A) }}
	return func(c *tree.Context) (all A) {
		buffer := buffers.Get().(*A)
		for _, f := range fields {
			f.fill(c, unsafe.Add(unsafe.Pointer(buffer), f.offset))
		}
		all, *buffer = *buffer, all
		buffers.Put(buffer)
		return all
	}
}

// storeAtAddress returns a function that evaluates value and stores it at an address. Invariant: the
// address has the destination's type.
func storeAtAddress(to destination, value expr) func(*tree.Context, unsafe.Pointer) {
	if !value.hasType(to.goType) {
		return basicTypeOf(to.goType).converted(to, value).copyTo
	}
	copyTo, effect := value.symbol.copyTo, value.effect
	if effect == nil {
		return copyTo
	}
	return func(c *tree.Context, p unsafe.Pointer) {
		effect(c)
		copyTo(c, p)
	}
}
