package tree

import (
	"fmt"
	"reflect"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A DurationParam is a duration for a built-in node: a constant, a function or a variable. Each node says when
// it reads its parameters. The duration is in game time, and must not be negative. The only int allowed is 0,
// since any other would have no unit.
//
// In every kind of parameter, a bad constant is an error from [Compile], and a bad value from a function or
// variable aborts the agent with an error.
type DurationParam interface {
	time.Duration | int | func(*Context) time.Duration | Var[time.Duration]
}

// An IntParam is a count for a built-in node: see [DurationParam].
type IntParam interface {
	int | func(*Context) int | Var[int]
}

// A FloatParam is a chance, weight or score for a built-in node: see
// [DurationParam].
type FloatParam interface {
	float64 | int | func(*Context) float64 | Var[float64]
}

// A BoolParam is a test or a switch for a built-in node: see [DurationParam].
type BoolParam interface {
	bool | func(*Context) bool | Var[bool]
}

// A Param is a value of any type for a built-in node: see [DurationParam]. Here
// a constant is written with [Const].
type Param[T any] interface {
	Constant[T] | func(*Context) T | Var[T]
}

// A Constant is a fixed [Param].
type Constant[T any] struct{ value T }

// Const returns a copy of v as a [Param].
func Const[T any](v T) Constant[T] { return Constant[T]{value.Copier[T]()(v)} }

// A param is a built-in node's parameter, in whichever form it was given.
type param[T any] struct {
	constant T
	read     func(*Context) T // nil for a constant
	check    func(T) error    // nil if every value will do

	readsOnlyVariables bool // false for a constant
}

// newParam turns a constructor's argument into a param of the node s.
func newParam[T, P any](s *spec, arg P, check func(T) error) param[T] {
	switch arg := any(arg).(type) {
	case Constant[T]:
		return constantParam(s, arg.value, check)
	case func(*Context) T:
		s.Params = append(s.Params, "func")
		noteFunction(s, arg)
		s.require(arg != nil, "a function that it was given is nil")
		return param[T]{read: arg, check: check, readsOnlyVariables: isVariableTest(arg)}
	case Var[T]:
		s.Params = append(s.Params, "{"+arg.Name()+"}")
		s.useVariable(arg.v, layout.Reads)
		return param[T]{read: func(c *Context) T { return arg.Get(c) }, check: check, readsOnlyVariables: true} //nolint:gocritic // a method value would be one more call
	default: // the constraints leave only a bare constant
		return constantParam(s, arg.(T), check)
	}
}

func constantParam[T any](s *spec, value T, check func(T) error) param[T] {
	s.Params = append(s.Params, constantText(value))
	if check != nil {
		err := check(value)
		s.require(err == nil, "%v", err)
	}
	return param[T]{constant: value}
}

// constantText returns a constant as text. The text goes into saves, so it must not hold an address.
func constantText[T any](value T) string {
	if kind := reflect.TypeFor[T]().Kind(); kind <= reflect.Complex128 || kind == reflect.String {
		return fmt.Sprint(value)
	}
	return "const"
}

func durationParam[P DurationParam](s *spec, arg P) param[time.Duration] {
	check := func(d time.Duration) error {
		if d < 0 {
			return fmt.Errorf("the duration %v is negative", d)
		}
		return nil
	}
	if n, ok := any(arg).(int); ok {
		s.require(n <= 0, "the duration %d has no unit; write, say, %[1]d*time.Second", n)
		return newParam(s, time.Duration(n), check)
	}
	return newParam(s, arg, check)
}

// floatParam is a param that must lie from low to high. what names it in errors.
func floatParam[P FloatParam](s *spec, arg P, what string, low, high float64) param[float64] {
	check := func(x float64) error {
		if x >= low && x <= high {
			return nil
		}
		return fmt.Errorf("the %s %v is not a number from %v to %v", what, x, low, high)
	}
	if n, ok := any(arg).(int); ok {
		return newParam(s, float64(n), check)
	}
	return newParam(s, arg, check)
}

func boolParam[P BoolParam](s *spec, arg P) param[bool] {
	p := newParam[bool](s, arg, nil)
	if _, isVariable := any(arg).(Var[bool]); isVariable {
		p.read = VariableTest(p.read)
	}
	return p
}

func (p *param[T]) isConstant() bool { return p.read == nil }

// testOf returns a param as a function.
func testOf(p param[bool]) func(*Context) bool {
	if p.read == nil {
		return VariableTest(func(*Context) bool { return p.constant })
	}
	return p.read
}

// waitUntilTrue records that the node s is running until test is true. It returns a function for the node to
// call whenever the test is false, which lets the agent sleep if test is a VariableTest.
func waitUntilTrue(s *spec, test func(*Context) bool) func(*Context) {
	if !isVariableTest(test) {
		return func(*Context) {}
	}
	if s.behavior == noBehavior { // which is shared
		s.behavior = &behavior{}
	}
	s.behavior.waitsFor, s.behavior.WaitsForVariable = test, true
	return func(c *Context) { c.WakeAt(Never) }
}

// get returns the value. A bad one aborts the agent, with an error.
func (p *param[T]) get(c *Context) T {
	if p.read == nil {
		return p.constant
	}
	return p.compute(c)
}

func (p *param[T]) compute(c *Context) T {
	value := p.read(c)
	c.stopIfEnded()
	if p.check != nil {
		if err := p.check(value); err != nil {
			c.Fail(err)
		}
	}
	return value
}
