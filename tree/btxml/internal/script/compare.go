package script

import (
	"math"

	"github.com/kaiware-bt/kaiware/tree"
)

// tolerance is how far apart two floats can be and still be equal.
const tolerance = 0x1p-23

type ordered interface{ int64 | float64 | string }

// comparison compiles a < b <= c and the like. Bools count as 1 and 0, and one
// float makes floats of all.
func comparison(ops []token, operands []expr) (expr, error) {
	kind := Int
	for i, op := range ops {
		left, right := operands[i], operands[i+1]
		switch {
		case left.kind == Other || right.kind == Other:
			return expr{}, errorAt(op.offset, "%v cannot compare %v with %v; use numbers, bools or strings", op, left, right)
		case (left.kind == String) != (right.kind == String):
			return expr{}, errorAt(op.offset, "%v cannot compare %v with %v; make both strings, or neither", op, left, right)
		case left.kind == String:
			kind = String
		case left.kind == Float || right.kind == Float:
			kind = Float
		}
	}
	for i := range operands {
		operands[i] = operands[i].to(kind)
	}
	switch kind {
	case Int:
		return compare(ops, operands, func(a, b int64) bool { return a == b }), nil
	case Float:
		return compare(ops, operands, func(a, b float64) bool { return a == b || math.Abs(a-b) <= tolerance }), nil
	}
	return compare(ops, operands, func(a, b string) bool { return a == b }), nil
}

func compare[V ordered](ops []token, operands []expr, equal func(a, b V) bool) expr {
	type link struct {
		holds func(a, b V) bool
		next  func(*tree.Context) V
	}
	first := evalOf[V](operands[0])
	if len(ops) == 1 && operands[1].constant { // The usual guard, as in health < 30.
		holds, limit := relation(ops[0], equal), evalOf[V](operands[1])(nil)
		return derived(func(c *tree.Context) bool { return holds(first(c), limit) }, operands...)
	}
	links := make([]link, len(ops))
	for i, op := range ops {
		links[i] = link{relation(op, equal), evalOf[V](operands[i+1])}
	}
	return derived(func(c *tree.Context) bool {
		left := first(c)
		for _, l := range links {
			right := l.next(c)
			if !l.holds(left, right) {
				return false
			}
			left = right
		}
		return true
	}, operands...)
}

func relation[V ordered](op token, equal func(a, b V) bool) func(a, b V) bool {
	switch op.text {
	case "==":
		return equal
	case "!=":
		return func(a, b V) bool { return !equal(a, b) }
	case "<":
		return func(a, b V) bool { return a < b }
	case "<=":
		return func(a, b V) bool { return a <= b }
	case ">":
		return func(a, b V) bool { return a > b }
	}
	return func(a, b V) bool { return a >= b }
}
