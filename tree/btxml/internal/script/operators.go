package script

import (
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

func (k compiler) prefix(op token, e expr) (expr, error) {
	switch {
	case op.is("!"):
		test, err := truth(op, e)
		if err != nil {
			return expr{}, err
		}
		holds := evalOf[bool](test)
		return derived(func(c *tree.Context) bool { return !holds(c) }, test), nil
	case op.is("~") && e.kind == Int:
		return mapped(e, func(n int64) int64 { return ^n }), nil
	case op.is("~"):
		return expr{}, errorAt(op.offset, "%v takes an int, not %v; the opposite of a bool is written !", op, e)
	case e.kind == Int:
		return checked(k.site(), e, func(n int64) (int64, error) { return subtractInts(0, n) }), nil
	case e.kind == Float:
		return mapped(e, func(f float64) float64 { return -f }), nil
	}
	return expr{}, errorAt(op.offset, "%v takes a number, not %v", op, e)
}

// chain groups operators of one level leftwards.
func (k compiler) chain(n *node, operands []expr) (expr, error) {
	result := operands[0]
	for i, op := range n.tokens {
		var err error
		if op.is("&&", "||") {
			result, err = logic(op, result, operands[i+1], n.operands[i+1].assigns)
		} else {
			result, err = k.binary(op, result, operands[i+1])
		}
		if err != nil {
			return expr{}, err
		}
	}
	return result, nil
}

// binary also compiles the arithmetic of += and its like.
func (k compiler) binary(op token, left, right expr) (expr, error) {
	name := strings.TrimSuffix(op.text, "=")
	both := func(kind Kind) bool { return left.kind == kind && right.kind == kind }
	switch {
	case both(Int) && intOperations[name] != nil:
		return apply(k.site(), op, intOperations[name], left, right), nil
	case left.kind.isNumber() && right.kind.isNumber() && floatOperations[name] != nil:
		return apply(k.site(), op, floatOperations[name], left.to(Float), right.to(Float)), nil
	case name == "+" && both(String), name == ".." && joinable(left.kind, right.kind):
		return apply(k.site(), op, join, left.to(String), right.to(String)), nil
	}
	return expr{}, errorAt(op.offset, "%v cannot combine %v with %v; %s", op, left, right, operandsOf(name))
}

func joinable(a, b Kind) bool {
	return a == String && (b == String || b.isNumber()) || a.isNumber() && b == String
}

func operandsOf(operator string) string {
	switch operator {
	case "+":
		return "give it two numbers or two strings, or join a string and a number with .."
	case "..":
		return "give it a string, and a string or a number"
	case "&", "|", "^":
		return "give it two ints, or combine bools with && and ||"
	}
	return "give it two numbers"
}

// logic compiles && and ||. They skip the right side if the left decides, unless the right assigns:
// files for BehaviorTree.CPP, which evaluates both, may rely on that assignment.
func logic(op token, left, right expr, rightAssigns bool) (expr, error) {
	left, err := truth(op, left)
	if err != nil {
		return expr{}, err
	}
	if right, err = truth(op, right); err != nil {
		return expr{}, err
	}
	first, second := evalOf[bool](left), evalOf[bool](right)
	switch isAnd := op.is("&&"); {
	case rightAssigns && isAnd:
		return computed(func(c *tree.Context) bool { a, b := first(c), second(c); return a && b }), nil
	case rightAssigns:
		return computed(func(c *tree.Context) bool { a, b := first(c), second(c); return a || b }), nil
	case isAnd:
		return derived(func(c *tree.Context) bool { return first(c) && second(c) }, left, right), nil
	}
	return derived(func(c *tree.Context) bool { return first(c) || second(c) }, left, right), nil
}

// apply compiles an operation that can fail. It folds constants unless they make
// it fail, which is an error only if the script ever gets there.
func apply[V scalar](at *site, op token, do operation[V], left, right expr) expr {
	first, second := evalOf[V](left), evalOf[V](right)
	if left.constant && right.constant {
		if value, err := do(first(nil), second(nil)); err == nil {
			return constant(value)
		}
	}
	if op.assigns() { // The variable is read last, as the right side may change it.
		forward := do
		first, second, do = second, first, func(b, a V) (V, error) { return forward(a, b) }
	}
	return computed(func(c *tree.Context) V {
		value, err := do(first(c), second(c))
		if err != nil {
			at.fail(c, err)
		}
		return value
	})
}

// checked is apply for one operand.
func checked[V, W scalar](at *site, e expr, do func(V) (W, error)) expr {
	eval := evalOf[V](e)
	if e.constant {
		if value, err := do(eval(nil)); err == nil {
			return constant(value)
		}
	}
	return computed(func(c *tree.Context) W {
		value, err := do(eval(c))
		if err != nil {
			at.fail(c, err)
		}
		return value
	})
}
