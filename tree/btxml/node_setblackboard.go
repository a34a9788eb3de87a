package btxml

import (
	"errors"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

const setBlackboard = "SetBlackboard"

// gatherSetBlackboard collects the evidence that a SetBlackboard gives for the types of its variables.
func (t *typeInferrer) gatherSetBlackboard(x *expandedNode) {
	to, from := x.arg("output_key"), x.arg("value")
	if to == nil || from == nil {
		return
	}
	target := x.scope.bind(to.key).fileVariable
	if from.key == "" {
		t.constrainByLiteral(target, from.Value)
		t.propose(target, stringType, byStoredText, t.nextOrder(), from.ValuePos)
		return
	}
	source, order := x.scope.bind(from.key).fileVariable, t.nextOrder()
	source.feeds = append(source.feeds, target)
	t.tie(source, target, true)
	t.watch(func() {
		t.propose(target, source.typ, byCreation, order, from.ValuePos)
		t.propose(source, target.typ, byReading, order, from.ValuePos)
	}, source, target)
	t.propose(source, stringType, byGuess, order, from.ValuePos)
}

var setBlackboardScript, _ = script.Parse("output_key = value")

// buildSetBlackboard compiles the node as a script's assignment, so that both convert numbers alike.
func buildSetBlackboard(x *expandedNode) tree.Node {
	to, from, text := x.values["output_key"].variable, x.values["value"].variable, x.arg("value")
	if from == nil {
		value, err := x.parse(to.typ(), text.Value)
		if err != nil {
			return x.reject(text, "%v", err)
		}
		from = to.constant(value)
	}
	store, err := setBlackboardScript.Statement(fixedEnv{"output_key": to.symbol(), "value": from.symbol()}, x.Pos.String())
	if err != nil {
		return x.reject(text, "a value of type %s cannot be stored in %q, whose type is %s; use another variable",
			x.registry.nameOf(from.typ()), x.arg("output_key").key, x.registry.nameOf(to.typ()))
	}
	return tree.Internal.Instant(setBlackboard, func(c *tree.Context) bool { store(c); return true })
}

// fixedEnv is a script.Env with fixed names.
type fixedEnv map[string]script.Symbol

func (s fixedEnv) Lookup(name string) (script.Symbol, bool) {
	symbol, ok := s[name]
	return symbol, ok
}

func (fixedEnv) Warn(*script.Error) {}

func (s fixedEnv) Names() []string { return sortedKeys(s) }

func (fixedEnv) Function(string) (script.Function, error) {
	return script.Function{}, errors.New("there are no functions here")
}

func (fixedEnv) Ready(string) (func(*tree.Context) bool, error) {
	return nil, errors.New("there are no cooldowns here")
}
