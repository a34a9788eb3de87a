package releasetest

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// A form is the way in which a parameter is given.
type form int

const (
	asConstant form = iota
	asFunction
	asVariable
)

// A param is a parameter of a built-in node, of which only one form is used.
type param[T any] struct {
	form     form
	constant T
	function func(*tree.Context) T
	variable tree.Var[T]
}

// newParam returns a parameter whose constant and function values come from draw.
// In a faulty scenario the function rarely gives one of the invalid values.
func newParam[T any](b builder, name string, v tree.Var[T], draw func(random) T, invalid ...T) param[T] {
	h := b.newHook(name)
	return param[T]{
		form:     pick(b.random, asConstant, asConstant, asConstant, asFunction, asFunction, asVariable),
		constant: draw(b.random),
		variable: v,
		function: func(c *tree.Context) T {
			r := agentRandom(c)
			value := draw(r)
			if len(invalid) > 0 && h.faults(c) {
				value = pick(r, invalid...)
			}
			h.log(c, value)
			h.finish(c)
			return value
		},
	}
}

func (b builder) duration() param[time.Duration] {
	return newParam(b, "duration", durationVar, randomDuration, -time.Second)
}

func (b builder) count() param[int] { return newParam(b, "count", countVar, randomCount, -9, 9) }

// threshold is a count for a parallel with so many children.
func (b builder) threshold(children int) param[int] {
	p := b.count()
	if b.oneIn(2) {
		p.constant = b.between(-children-1, children)
	}
	return p
}

func (b builder) fraction(name string) param[float64] {
	return newParam(b, name, fractionVar, randomFraction, -1)
}

func (b builder) integer(name string) param[int] { return newParam(b, name, b.intVar(), randomInt) }

// boolean is true about so many times in a hundred.
func (b builder) boolean(name string, percent int) param[bool] {
	return param[bool]{
		form:     pick(b.random, asConstant, asConstant, asFunction, asFunction, asFunction, asVariable),
		constant: b.below(100) < percent,
		function: b.test(name, percent),
		variable: pick(b.random, flagVar, flagVar, alarmVar),
	}
}

// The constructors are generic in the form of a parameter, so each of the next
// three functions takes one constructor three times, and calls the one that fits.

func withParam[T any](p param[T],
	constant func(T) tree.Node,
	function func(func(*tree.Context) T) tree.Node,
	variable func(tree.Var[T]) tree.Node,
) tree.Node {
	switch p.form {
	case asConstant:
		return constant(p.constant)
	case asFunction:
		return function(p.function)
	default:
		return variable(p.variable)
	}
}

func withParamAnd[T, Arg, Result any](p param[T], arg Arg,
	constant func(T, Arg) Result,
	function func(func(*tree.Context) T, Arg) Result,
	variable func(tree.Var[T], Arg) Result,
) Result {
	switch p.form {
	case asConstant:
		return constant(p.constant, arg)
	case asFunction:
		return function(p.function, arg)
	default:
		return variable(p.variable, arg)
	}
}

func withParamAndList[T, Arg any](p param[T], args []Arg,
	constant func(T, ...Arg) tree.Node,
	function func(func(*tree.Context) T, ...Arg) tree.Node,
	variable func(tree.Var[T], ...Arg) tree.Node,
) tree.Node {
	switch p.form {
	case asConstant:
		return constant(p.constant, args...)
	case asFunction:
		return function(p.function, args...)
	default:
		return variable(p.variable, args...)
	}
}
