package script

import (
	"reflect"
	"strconv"

	"github.com/kaiware-bt/kaiware/tree"
)

// An expr is a compiled expression. Its eval is unwrapped while compiling, so
// that running a script boxes nothing.
type expr struct {
	kind Kind
	// eval is the func(*tree.Context) V of its kind. For Other it is nil or, if the
	// expr is a call, a func(*tree.Context) that makes the call and drops the result.
	eval     any
	constant bool // eval ignores the context, and cannot fail

	// effect, if set, does what eval does without producing the value.
	effect func(*tree.Context)

	// holder, if set, is a symbol that has the value once any effect has run.
	holder *Symbol
}

func computed[V scalar](eval func(*tree.Context) V) expr {
	return expr{kind: KindOf(reflect.TypeFor[V]()), eval: eval}
}

func constant[V scalar](value V) expr {
	e := computed(func(*tree.Context) V { return value })
	e.constant = true
	return e
}

// derived is the expr of an eval that cannot fail and depends only on operands.
// It is folded if they are all constant.
func derived[V scalar](eval func(*tree.Context) V, operands ...expr) expr {
	for _, operand := range operands {
		if !operand.constant {
			return computed(eval)
		}
	}
	return constant(eval(nil))
}

func evalOf[V scalar](e expr) func(*tree.Context) V { return e.eval.(func(*tree.Context) V) }

func mapped[V, W scalar](e expr, f func(V) W) expr {
	eval := evalOf[V](e)
	return derived(func(c *tree.Context) W { return f(eval(c)) }, e)
}

// to converts e to a kind that the caller has checked it can take: a number to
// any, and a bool to a number.
func (e expr) to(kind Kind) expr {
	switch {
	case e.kind == kind:
		return e
	case e.kind == Bool:
		return mapped(e, oneIf).to(kind)
	case e.kind == Int && kind == Bool:
		return mapped(e, func(n int64) bool { return n != 0 })
	case e.kind == Int && kind == Float:
		return mapped(e, func(n int64) float64 { return float64(n) })
	case e.kind == Int:
		return mapped(e, func(n int64) string { return strconv.FormatInt(n, 10) })
	case kind == Bool:
		return mapped(e, func(f float64) bool { return f != 0 })
	}
	return mapped(e, func(f float64) string { return strconv.FormatFloat(f, 'f', 6, 64) })
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// run returns a function that evaluates e and drops the value.
func (e expr) run() func(*tree.Context) {
	switch {
	case e.effect != nil:
		return e.effect
	case e.kind == Bool:
		return dropped[bool](e)
	case e.kind == Int:
		return dropped[int64](e)
	case e.kind == Float:
		return dropped[float64](e)
	case e.kind == String:
		return dropped[string](e)
	case e.eval != nil:
		return e.eval.(func(*tree.Context))
	}
	return func(*tree.Context) {}
}

func dropped[V scalar](e expr) func(*tree.Context) {
	eval := evalOf[V](e)
	return func(c *tree.Context) { eval(c) }
}

// after returns an expr that runs effect and then has the value of e.
func (e expr) after(effect func(*tree.Context)) expr {
	switch e.kind {
	case Bool:
		return preceded[bool](effect, e)
	case Int:
		return preceded[int64](effect, e)
	case Float:
		return preceded[float64](effect, e)
	case String:
		return preceded[string](effect, e)
	}
	return expr{kind: Other}
}

func preceded[V scalar](effect func(*tree.Context), e expr) expr {
	eval := evalOf[V](e)
	return computed(func(c *tree.Context) V {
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
	case e.holder != nil:
		return "a value of type " + e.holder.goType.String()
	}
	return "a ?: whose branches are not both numbers, bools or strings"
}
