package btxml

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// A guardKind is one of the attributes that any node can have: a pre-condition such as _skipIf, which
// has a test, or a post-condition such as _onSuccess, which has an effect. This package calls both
// guards.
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

// guardIndex returns the index in guardKinds of the named attribute, or -1 if it is no guard.
func guardIndex(name string) int {
	return slices.IndexFunc(guardKinds, func(g guardKind) bool { return g.name == name })
}

func (g guardKind) form() portForm {
	if g.test != nil {
		return conditionForm
	}
	return statementForm
}

// withGuards returns n with the pre- and post-conditions of x.
func (x *expandedNode) withGuards(n tree.Node) tree.Node {
	if len(x.guards) == 0 {
		return n
	}
	for _, a := range x.guards {
		if g, v := guardKinds[guardIndex(a.Name)], x.values[a.Name]; g.test != nil {
			n = g.test(n, v.test)
		} else {
			n = g.effect(n, v.do)
		}
	}
	return x.withAccesses(n.WithParams(x.registry.listingParams(x.guards)...), x.guards, true)
}
