package btxml

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// A guardKind is a pre-condition, which has a test, or a post-condition.
type guardKind struct {
	name   string
	test   func(tree.Node, func(*tree.Context) bool) tree.Node
	effect func(tree.Node, func(*tree.Context)) tree.Node
}

var guardKinds = []guardKind{
	{name: "_failureIf", test: tree.Node.FailureIf},
	{name: "_successIf", test: tree.Node.SuccessIf},
	{name: "_skipIf", test: tree.Node.SkipIf},
	{name: "_while", test: tree.Node.While},
	{name: "_onSuccess", effect: tree.Node.OnSuccess},
	{name: "_onFailure", effect: tree.Node.OnFailure},
	{name: "_post", effect: tree.Node.Post},
	{name: "_onHalted", effect: tree.Node.OnHalted},
}

func guardIndex(name string) int {
	return slices.IndexFunc(guardKinds, func(g guardKind) bool { return g.name == name })
}

func (g guardKind) form() form {
	if g.test != nil {
		return conditionForm
	}
	return statementForm
}

// guard returns n with the conditions of the element at s.
func (s *site) guard(n tree.Node) tree.Node {
	if len(s.guards) == 0 {
		return n
	}
	for _, a := range s.guards {
		if g, v := guardKinds[guardIndex(a.Name)], s.values[a.Name]; g.test != nil {
			n = g.test(n, v.test)
		} else {
			n = g.effect(n, v.do)
		}
	}
	return s.withAccesses(n.WithParams(s.registry.spellAll(s.guards)...), s.guards, true)
}
