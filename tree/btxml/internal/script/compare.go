package script

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// tolerance is how far apart two floats can be and still be equal.
const tolerance = 0x1p-23

type ordered interface{ int64 | float64 | string }

// comparison compiles a chain such as a < b <= c. Bools count as 1 and 0. If any operand is a float, all
// are converted to floats.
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
		operands[i] = operands[i].convertTo(kind)
	}
	switch kind {
	case Int:
		return compare(ops, operands, relation[int64]), nil
	case Float:
		return compare(ops, operands, floatRelation), nil
	}
	if slices.ContainsFunc(operands, func(e expr) bool { return e.symbol == nil || !e.symbol.isStoredNumber }) {
		return compare(ops, operands, relation[string]), nil
	}
	return compare(ops, operands, storedNumberRelation), nil
}

func compare[V ordered](ops []token, operands []expr, relation func(token) func(a, b V) bool) expr {
	type pair struct {
		holds func(a, b V) bool
		next  func(*tree.Context) V
	}
	first := evalOf[V](operands[0])
	if len(ops) == 1 && operands[1].constant { // The usual guard, as in health < 30.
		holds, limit := relation(ops[0]), evalOf[V](operands[1])(nil)
		return pureExpr(func(c *tree.Context) bool { return holds(first(c), limit) }, operands...)
	}
	pairs := make([]pair, len(ops))
	for i, op := range ops {
		pairs[i] = pair{relation(op), evalOf[V](operands[i+1])}
	}
	return pureExpr(func(c *tree.Context) bool {
		left := first(c)
		for _, p := range pairs {
			right := p.next(c)
			if !p.holds(left, right) {
				return false
			}
			left = right
		}
		return true
	}, operands...)
}

func floatRelation(op token) func(a, b float64) bool {
	equal := func(a, b float64) bool { return a == b || math.Abs(a-b) <= tolerance }
	switch op.text {
	case "==":
		return equal
	case "!=":
		return func(a, b float64) bool { return !equal(a, b) }
	}
	return relation[float64](op)
}

// storedNumberRelation returns a comparison of two strings, as numbers if both hold one and otherwise as
// text.
func storedNumberRelation(op token) func(a, b string) bool {
	asNumbers, asTexts := relation[float64](op), relation[string](op)
	return func(a, b string) bool {
		x, isNumber := Decimal(a)
		if y, isToo := Decimal(b); isNumber && isToo && math.Abs(x) < 1<<53 {
			return asNumbers(x, y)
		}
		return asTexts(a, b)
	}
}

// Decimal parses a decimal number, and reports whether text is one. Unlike [strconv.ParseFloat] it
// refuses words such as "inf", and does not allocate to refuse a word.
func Decimal(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if strings.Trim(text, "0123456789+-.eE") != "" || !strings.ContainsAny(text, digits) {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}

func relation[V ordered](op token) func(a, b V) bool {
	switch op.text {
	case "==":
		return func(a, b V) bool { return a == b }
	case "!=":
		return func(a, b V) bool { return a != b }
	case "<":
		return func(a, b V) bool { return a < b }
	case "<=":
		return func(a, b V) bool { return a <= b }
	case ">":
		return func(a, b V) bool { return a > b }
	}
	return func(a, b V) bool { return a >= b }
}
