package btxml

import (
	"errors"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/rehearsal"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// This file compiles the scripts that a scenario expects to be true.

func (s *stage) Condition(text string) (condition rehearsal.Condition, offset int, err error) {
	env := expectationEnv{s.top, s}
	parsed, err := script.Parse(text)
	if err == nil {
		s.work = 0
		condition.Test, err = parsed.Condition(env, "the scenario")
	}
	if mistake := (*script.Error)(nil); errors.As(err, &mistake) {
		const advice = "a scenario sees only the main tree's variables, and text needs quotes"
		return condition, mistake.Offset, errors.New(strings.Replace(mistake.Message, "create it with := or, if it is text, put it in quotes", advice, 1))
	}
	names := (&portArgument{script: parsed}).scriptNames()
	if len(names.written) > 0 {
		return condition, 0, errors.New("the script sets a variable; to compare, write ==")
	}
	condition.Reads = func(c *tree.Context) (reads []tree.NamedValue) {
		for _, name := range names.read {
			if owner, _, _ := strings.Cut(name, "."); s.input(name) != nil {
				reads = append(reads, tree.NamedValue{Name: name, Value: s.input(name).value(c)})
			} else if v := s.input(owner); v != nil {
				reads = append(reads, tree.NamedValue{Name: name, Value: v.symbol().Field(name, "the scenario").Read(c)})
			}
		}
		return reads
	}
	return condition, 0, nil
}

// An expectationEnv is the script.Env of the top of a tree, with the scenario's entities and without warnings.
type expectationEnv struct {
	*scope
	stage *stage
}

func (expectationEnv) Warn(*script.Error) {}

func (e expectationEnv) Names() []string {
	return append(e.stage.inputNames(), sortedKeys(e.registry.constants)...)
}

func (e expectationEnv) Lookup(name string) (script.Symbol, bool) {
	owner, _, _ := strings.Cut(strings.TrimPrefix(name, "@"), ".")
	switch {
	case e.isConstant(name) || e.stage.input(owner) != nil || e.stage.input(name) != nil:
		return e.scope.Lookup(name)
	case name == nobody || e.stage.cast.HasEntity(name):
		entity, _ := e.stage.parseEntity(name)
		return typeOf[donburi.Entity]().newVar(name, nil).constant(entity).symbol(), true
	}
	return script.Symbol{}, false
}
