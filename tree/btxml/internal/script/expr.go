package script

import (
	"reflect"
	"strconv"

	"github.com/kaiware-bt/kaiware/tree"
)

// An expr is a compiled expression. The type assertion on its eval is made while compiling, so that
// running a script boxes nothing.
type expr struct {
	kind Kind
	// eval is a func(*tree.Context) V, where V is the scalar type of kind. For the kind Other it is nil or,
	// if the expr is a call, a func(*tree.Context) that makes the call and drops the result.
	eval     any
	constant bool // eval ignores the context, and cannot fail

	// effect, if set, does what eval does without producing the value.
	effect func(*tree.Context)

	// symbol, if set, holds the expression's value in its own Go type, once any effect has run. Names, calls
	// of the game's functions and assignments have a symbol.
	symbol *Symbol
}

func computedExpr[V scalar](eval func(*tree.Context) V) expr {
	return expr{kind: KindOf(reflect.TypeFor[V]()), eval: eval}
}

func constantExpr[V scalar](value V) expr {
	e := computedExpr(func(*tree.Context) V { return value })
	e.constant = true
	return e
}

// pureExpr returns the expr of an eval that cannot fail and depends only on operands. If those are all
// constant, so is the result.
func pureExpr[V scalar](eval func(*tree.Context) V, operands ...expr) expr {
	for _, operand := range operands {
		if !operand.constant {
			return computedExpr(eval)
		}
	}
	return constantExpr(eval(nil))
}

func evalOf[V scalar](e expr) func(*tree.Context) V { return e.eval.(func(*tree.Context) V) }

// mapExpr returns an expr that applies the pure function f to the value of e.
func mapExpr[V, W scalar](e expr, f func(V) W) expr {
	eval := evalOf[V](e)
	return pureExpr(func(c *tree.Context) W { return f(eval(c)) }, e)
}

// convertTo converts a number to a bool, a float or a string, or a bool to a number. The caller must
// have checked that e is one of those, or has the kind already.
func (e expr) convertTo(kind Kind) expr {
	switch {
	case e.kind == kind:
		return e
	case e.kind == Bool:
		return mapExpr(e, oneIf).convertTo(kind)
	case e.kind == Int && kind == Bool:
		return mapExpr(e, func(n int64) bool { return n != 0 })
	case e.kind == Int && kind == Float:
		return mapExpr(e, func(n int64) float64 { return float64(n) })
	case e.kind == Int:
		return mapExpr(e, func(n int64) string { return strconv.FormatInt(n, 10) })
	case kind == Bool:
		return mapExpr(e, func(f float64) bool { return f != 0 })
	}
	return mapExpr(e, func(f float64) string { return strconv.FormatFloat(f, 'f', 6, 64) })
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// asStatement returns a function that evaluates e and drops the value.
func (e expr) asStatement() func(*tree.Context) {
	switch {
	case e.effect != nil:
		return e.effect
	case e.kind == Bool:
		return discardResult[bool](e)
	case e.kind == Int:
		return discardResult[int64](e)
	case e.kind == Float:
		return discardResult[float64](e)
	case e.kind == String:
		return discardResult[string](e)
	case e.eval != nil:
		return e.eval.(func(*tree.Context))
	}
	return func(*tree.Context) {}
}

func discardResult[V scalar](e expr) func(*tree.Context) {
	eval := evalOf[V](e)
	return func(c *tree.Context) { eval(c) }
}

// after returns an expr that runs effect and then has the value of e.
func (e expr) after(effect func(*tree.Context)) expr {
	switch e.kind {
	case Bool:
		return withEffectFirst[bool](effect, e)
	case Int:
		return withEffectFirst[int64](effect, e)
	case Float:
		return withEffectFirst[float64](effect, e)
	case String:
		return withEffectFirst[string](effect, e)
	}
	return expr{kind: Other}
}

func withEffectFirst[V scalar](effect func(*tree.Context), e expr) expr {
	eval := evalOf[V](e)
	return computedExpr(func(c *tree.Context) V {
		effect(c)
		return eval(c)
	})
}

func inOrder(effects ...func(*tree.Context)) func(*tree.Context) {
	if len(effects) == 1 {
		return effects[0]
	}
	return func(c *tree.Context) {
		for _, effect := range effects {
			effect(c)
		}
	}
}

// String describes the type of e in a message.
func (e expr) String() string {
	switch {
	case e.kind == Int:
		return "an int"
	case e.kind != Other:
		return "a " + e.kind.String()
	case e.symbol != nil:
		return "a value of type " + e.symbol.goType.String()
	}
	return "a ?: whose branches are not both numbers, bools or strings"
}
