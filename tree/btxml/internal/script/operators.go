package script

import (
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

func (cp compiler) prefix(op token, e expr) (expr, error) {
	switch {
	case op.is("!"):
		test, err := asBool(op, e)
		if err != nil {
			return expr{}, err
		}
		holds := evalOf[bool](test)
		return pureExpr(func(c *tree.Context) bool { return !holds(c) }, test), nil
	case op.is("~") && e.kind == Int:
		return mapExpr(e, func(n int64) int64 { return ^n }), nil
	case op.is("~"):
		return expr{}, errorAt(op.offset, "%v takes an int, not %v; the opposite of a bool is written !", op, e)
	case e.kind == Int:
		return applyUnary(cp.location(), e, func(n int64) (int64, error) { return subtractInts(0, n) }), nil
	case e.kind == Float:
		return mapExpr(e, func(f float64) float64 { return -f }), nil
	}
	return expr{}, errorAt(op.offset, "%v takes a number, not %v", op, e)
}

// chain compiles a run of operators of one precedence, grouping from the left.
func (cp compiler) chain(n *node, operands []expr) (expr, error) {
	result := operands[0]
	for i, op := range n.tokens {
		var err error
		if op.is("&&", "||") {
			result, err = logic(op, result, operands[i+1], n.operands[i+1].assigns)
		} else {
			result, err = cp.binary(op, result, operands[i+1])
		}
		if err != nil {
			return expr{}, err
		}
	}
	return result, nil
}

// binary compiles an arithmetic, bitwise or joining operator, or the arithmetic of += and the like.
func (cp compiler) binary(op token, left, right expr) (expr, error) {
	name := strings.TrimSuffix(op.text, "=")
	both := func(kind Kind) bool { return left.kind == kind && right.kind == kind }
	switch {
	case both(Int) && intOperations[name] != nil:
		return applyBinary(cp.location(), op, intOperations[name], left, right), nil
	case left.kind.isNumber() && right.kind.isNumber() && floatOperations[name] != nil:
		return applyBinary(cp.location(), op, floatOperations[name], left.convertTo(Float), right.convertTo(Float)), nil
	case name == "+" && both(String), name == ".." && joinable(left.kind, right.kind):
		return applyBinary(cp.location(), op, join, left.convertTo(String), right.convertTo(String)), nil
	}
	return expr{}, errorAt(op.offset, "%v cannot combine %v with %v; %s", op, left, right, adviseOnOperands(name))
}

func joinable(a, b Kind) bool {
	return a == String && (b == String || b.isNumber()) || a.isNumber() && b == String
}

func adviseOnOperands(operator string) string {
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
	left, err := asBool(op, left)
	if err != nil {
		return expr{}, err
	}
	if right, err = asBool(op, right); err != nil {
		return expr{}, err
	}
	first, second := evalOf[bool](left), evalOf[bool](right)
	switch isAnd := op.is("&&"); {
	case rightAssigns && isAnd:
		return computedExpr(func(c *tree.Context) bool { a, b := first(c), second(c); return a && b }), nil
	case rightAssigns:
		return computedExpr(func(c *tree.Context) bool { a, b := first(c), second(c); return a || b }), nil
	case isAnd:
		return pureExpr(func(c *tree.Context) bool { return first(c) && second(c) }, left, right), nil
	}
	return pureExpr(func(c *tree.Context) bool { return first(c) || second(c) }, left, right), nil
}

// applyBinary compiles an operation that can fail. It folds constant operands, unless the operation
// fails on them: that is an error only if the script ever gets there.
func applyBinary[V scalar](at *location, op token, do operation[V], left, right expr) expr {
	first, second := evalOf[V](left), evalOf[V](right)
	if left.constant && right.constant {
		if value, err := do(first(nil), second(nil)); err == nil {
			return constantExpr(value)
		}
	}
	if op.assigns() { // The variable is read last, as the right side may change it.
		forward := do
		first, second, do = second, first, func(b, a V) (V, error) { return forward(a, b) }
	}
	return computedExpr(func(c *tree.Context) V {
		value, err := do(first(c), second(c))
		if err != nil {
			at.fail(c, err)
		}
		return value
	})
}

// applyUnary is like applyBinary, for one operand.
func applyUnary[V, W scalar](at *location, e expr, do func(V) (W, error)) expr {
	eval := evalOf[V](e)
	if e.constant {
		if value, err := do(eval(nil)); err == nil {
			return constantExpr(value)
		}
	}
	return computedExpr(func(c *tree.Context) W {
		value, err := do(eval(c))
		if err != nil {
			at.fail(c, err)
		}
		return value
	})
}
