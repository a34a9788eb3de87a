package btxml

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// ScriptFunc lets scripts call f by name, as in distance(target) < 5. It is like a [Sensor] with
// arguments: a test that calls it is repeated on every tick. The name is letters, digits and _, and
// cannot be that of a built-in function, such as min or alive.
//
// A is the type of the only argument. For several arguments, make A an unnamed struct, whose exported
// fields are the arguments in order:
//
//	func(c *tree.Context, args struct{ From, To Point }) float64
//
// An argument accepts what a variable of its type would, except that an entity accepts only an entity.
// The result may have any type. [Load] checks each call. With workers, f is called from several
// goroutines, and must keep the same rules as a leaf.
func ScriptFunc[A, R any](r *Registry, name string, f func(c *tree.Context, args A) R) {
	var orGiven func(given func() (any, bool)) scriptFunc
	orGiven = func(given func() (any, bool)) scriptFunc {
		function, _ := script.NewFunction(name, func(c *tree.Context, args A) R {
			if result, isGiven := given(); isGiven {
				return result.(R)
			}
			return f(c, args)
		})
		return scriptFunc{function, typeOf[R](), orGiven}
	}
	function, err := script.NewFunction(name, f)
	_, isTaken := r.scriptFuncs[name]
	if r.require(script.IsFunctionName(name), "script function %q: a name is letters, digits and _, with no digit first", name) &&
		r.require(!slices.Contains(script.FunctionNames(), name), "script function %q is built in; choose another name", name) &&
		r.require(!isTaken, "script function %q is registered twice", name) &&
		r.require(f != nil, "script function %q is nil", name) &&
		r.require(err == nil, "script function %q: %w", name, err) {
		r.scriptFuncs[name] = scriptFunc{function, typeOf[R](), orGiven}
	}
}

// A scriptFunc is a function that scripts can call, with the type of its result.
type scriptFunc struct {
	script.Function
	result *valueType

	// orGiven returns a version of the function for a rehearsal. That returns the result of given, whenever
	// given has one, in place of its own.
	orGiven func(given func() (any, bool)) scriptFunc
}

func (r *Registry) scriptFunc(name string) (scriptFunc, bool) {
	if name == "alive" {
		return scriptFunc{Function: script.Alive, result: boolType}, true
	}
	f, ok := r.scriptFuncs[name]
	return f, ok
}

// Function implements script.Env. If the game is unknown, any name may be one of its functions, and the
// arguments are not checked, since their types are only guesses.
func (s *scope) Function(name string) (script.Function, error) {
	f, isKnown := s.registry.scriptFunc(name)
	if isKnown && (!s.unknown.mayBeTheGames() || s.stage != nil) {
		return f.Function, nil
	}
	if s.unknown.mayBeTheGames() {
		if !isKnown {
			f.result = s.bind(script.ResultName(name)).typ
		}
		if f.result != nil {
			result := f.result.newVar(name, nil).constant(nil)
			if s.stage != nil {
				result = s.stage.orGiven(script.ResultName(name), result)
			}
			return script.UnknownFunction(result.symbol()), nil
		}
	}
	names := slices.Concat(script.FunctionNames(), slices.Sorted(slices.Values(s.speller.Candidates(maps.Keys(s.registry.scriptFuncs)))))
	advice := document.Suggest(name, names)
	if advice == "" {
		advice = fmt.Sprintf("; register it with btxml.ScriptFunc, or use one of %.300s", strings.Join(names, ", "))
	}
	return script.Function{}, fmt.Errorf("unknown function %.40q%s", name, advice)
}

// typeOfCallPart is like typeOfName, for a name that stands for a function's parameter or result. It
// returns false for any other name. It also returns false for the result of an unknown function, whose
// type is inferred as a variable's is.
func (t *typeInferrer) typeOfCallPart(name string) (script.Kind, *valueType, bool) {
	function, index, isCall := script.PartOfCall(name)
	if !isCall {
		return script.Unknown, nil, false
	}
	switch f, isKnown := t.registry.scriptFunc(function); {
	case index < 0:
		return f.result.kind(), f.result, isKnown
	case index < len(f.Parameters):
		goType := f.Parameters[index].Type
		return script.KindOf(goType), t.typeMadeFrom(goType), true
	}
	return script.Unknown, nil, true
}
