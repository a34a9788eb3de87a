package script

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// A signature says what arguments a function takes.
type signature struct {
	minArgs, maxArgs int
	usage            string
}

// builtInFunctions has the signatures of the functions that the compiler knows. Their names are not
// reserved: min is a function only before a "(".
var builtInFunctions = map[string]signature{
	"abs":   {1, 1, "one number, as in abs(x)"},
	"clamp": {3, 3, "three numbers, as in clamp(x, low, high)"},
	"max":   {2, math.MaxInt, "two numbers or more, as in max(a, b)"},
	"min":   {2, math.MaxInt, "two numbers or more, as in min(a, b)"},
	"ready": {1, 1, "the name of one cooldown in quotes, as in ready('roar')"},
}

// ready compiles ready('name'), whose argument the parser has checked.
func (cp compiler) ready(name token) (expr, error) {
	test, err := cp.env.Ready(evalOf[string](*name.value)(nil))
	if err != nil {
		return expr{}, errorAt(name.offset, "%v", err)
	}
	return computedExpr(test), nil
}

// builtInCall compiles a call of abs, clamp, max or min. If any argument is a float, all are converted
// to floats.
func (cp compiler) builtInCall(n *node, args []expr) (expr, error) {
	name, kind := n.tokens[0], Int
	for i, arg := range args {
		if !arg.kind.isNumber() {
			return expr{}, errorAt(n.operands[i].start(), "%v cannot take %v; give it %s", name, arg, builtInFunctions[name.text].usage)
		}
		if arg.kind == Float {
			kind = Float
		}
	}
	for i := range args {
		args[i] = args[i].convertTo(kind)
	}
	switch {
	case name.text == "abs" && kind == Int:
		return applyUnary(cp.location(), args[0], absInt), nil
	case name.text == "abs":
		return mapExpr(args[0], math.Abs), nil
	case kind == Int:
		return minMaxOrClamp[int64](cp.location(), name, args), nil
	}
	return minMaxOrClamp[float64](cp.location(), name, args), nil
}

func absInt(n int64) (int64, error) {
	if n < 0 {
		return subtractInts(0, n)
	}
	return n, nil
}

// minMaxOrClamp compiles min, max or clamp.
func minMaxOrClamp[V int64 | float64](at *location, name token, args []expr) expr {
	if name.text == "clamp" {
		return clamp[V](at, args[0], args[1], args[2])
	}
	keep := func(a, b V) (V, error) { return min(a, b), nil }
	if name.text == "max" {
		keep = func(a, b V) (V, error) { return max(a, b), nil }
	}
	result := args[0]
	for _, arg := range args[1:] {
		result = applyBinary(at, name, keep, result, arg)
	}
	return result
}

func clamp[V int64 | float64](at *location, value, low, high expr) expr {
	first, second, third := evalOf[V](value), evalOf[V](low), evalOf[V](high)
	eval := func(c *tree.Context) V {
		x, least, most := first(c), second(c), third(c)
		if least > most {
			at.fail(c, fmt.Errorf("the low limit of clamp, %v, is above its high limit, %v", least, most))
		}
		return min(max(x, least), most)
	}
	if low.constant && high.constant && second(nil) <= third(nil) { // it cannot fail
		return pureExpr(eval, value)
	}
	return computedExpr(eval)
}

// FunctionNames returns the names of the built-in functions, sorted.
func FunctionNames() []string {
	names := slices.AppendSeq([]string{"alive"}, maps.Keys(builtInFunctions))
	slices.Sort(names)
	return names
}

// IsFunctionName reports whether a script can call a function of that name.
func IsFunctionName(name string) bool {
	return IsName(name) && name == strings.TrimSpace(name) && name[0] != '@' && operatorWords[strings.ToLower(name)] == ""
}
