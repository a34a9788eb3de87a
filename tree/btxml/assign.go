package btxml

import (
	"errors"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

const setBlackboard = "SetBlackboard"

// hintAssignment tells what a SetBlackboard says of its variables' types.
func (t *typer) hintAssignment(s *site) {
	to, from := s.arg("output_key"), s.arg("value")
	if to == nil || from == nil {
		return
	}
	target := s.scope.link(to.key).cell
	if from.key == "" {
		t.meetLiteral(target, from.Value)
		t.propose(target, stringType, byStoredText, t.next(), from.ValuePos)
		return
	}
	source, order := s.scope.link(from.key).cell, t.next()
	source.feeds = append(source.feeds, target)
	t.tie(source, target, true)
	t.watch(func() {
		t.propose(target, source.typ, byCreation, order, from.ValuePos)
		t.propose(source, target.typ, byReading, order, from.ValuePos)
	}, source, target)
	t.propose(source, stringType, byGuess, order, from.ValuePos)
}

var assignment, _ = script.Parse("output_key = value")

// buildSetBlackboard stores as a script does, so that numbers convert alike.
func buildSetBlackboard(s *site) tree.Node {
	to, from, text := s.values["output_key"].variable, s.values["value"].variable, s.arg("value")
	if from == nil {
		value, err := s.parse(to.typ(), text.Value)
		if err != nil {
			return s.reject(text, "%v", err)
		}
		from = to.constant(value)
	}
	store, err := assignment.Statement(symbols{"output_key": to.symbol(), "value": from.symbol()}, s.Pos.String())
	if err != nil {
		return s.reject(text, "a value of type %s cannot be stored in %q, whose type is %s; use another variable",
			s.registry.nameOf(from.typ()), s.arg("output_key").key, s.registry.nameOf(to.typ()))
	}
	return tree.Internal.Instant(setBlackboard, func(c *tree.Context) bool { store(c); return true })
}

// symbols is a script.Env with fixed names.
type symbols map[string]script.Symbol

func (s symbols) Lookup(name string) (script.Symbol, bool) {
	symbol, ok := s[name]
	return symbol, ok
}

func (symbols) Warn(*script.Error) {}

func (s symbols) Names() []string { return sortedKeys(s) }

func (symbols) Function(string) (script.Function, error) {
	return script.Function{}, errors.New("there are no functions here")
}

func (symbols) Ready(string) (func(*tree.Context) bool, error) {
	return nil, errors.New("there are no cooldowns here")
}
