package script

import (
	"errors"
	"fmt"
	"math"
)

// An operation is the function of a binary operator. It returns an error rather than a wrong result.
type operation[V scalar] func(a, b V) (V, error)

var (
	errIntOverflow    = errors.New("the result overflows a 64-bit int")
	errFloatOverflow  = errors.New("the result overflows a 64-bit float")
	errDivisionByZero = errors.New("division by zero")
	errLongString     = fmt.Errorf("a joined string is longer than the limit of %d bytes", MaxString)
)

var intOperations = map[string]operation[int64]{
	"+": addInts,
	"-": subtractInts,
	"*": multiplyInts,
	"&": func(a, b int64) (int64, error) { return a & b, nil },
	"|": func(a, b int64) (int64, error) { return a | b, nil },
	"^": func(a, b int64) (int64, error) { return a ^ b, nil },
}

var floatOperations = map[string]operation[float64]{
	"+": func(a, b float64) (float64, error) { return finite(a+b, a, b) },
	"-": func(a, b float64) (float64, error) { return finite(a-b, a, b) },
	"*": func(a, b float64) (float64, error) { return finite(a*b, a, b) },
	"/": divide,
}

func addInts(a, b int64) (int64, error) {
	if (a+b > a) != (b > 0) {
		return 0, errIntOverflow
	}
	return a + b, nil
}

func subtractInts(a, b int64) (int64, error) {
	if (a-b < a) != (b > 0) {
		return 0, errIntOverflow
	}
	return a - b, nil
}

func multiplyInts(a, b int64) (int64, error) {
	if a != 0 && (a*b/a != b || a == -1 && b == math.MinInt64) {
		return 0, errIntOverflow
	}
	return a * b, nil
}

func divide(a, b float64) (float64, error) {
	if b == 0 {
		return 0, errDivisionByZero
	}
	return finite(a/b, a, b)
}

func finite(result, a, b float64) (float64, error) {
	if overflowed(result, a, b) {
		return 0, errFloatOverflow
	}
	return result, nil
}

func join(a, b string) (string, error) {
	if len(a)+len(b) > MaxString {
		return "", errLongString
	}
	return a + b, nil
}

// overflowed reports whether finite operands gave an infinite result.
func overflowed(result, a, b float64) bool {
	return math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0)
}
