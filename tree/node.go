package tree

import (
	"fmt"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Node describes a node and everything under it. It never changes, so one
// value can stand in several places and trees; each place runs on its own.
//
// The constructors accept anything. Their mistakes are reported by [Compile].
type Node struct{ spec *spec }

// A spec is all that a constructor knows about a node.
type spec struct {
	layout.Traits
	nodeCode
	children []Node
	mistakes []string

	uses, owns      []layout.Declaration // what its hooks use, and what a SubTree declares as its own
	accesses        []layout.Use
	isElement       bool // whether it stands for an element of a file
	opensScope      bool
	guards          *guards // of a Guarded node
	isAsyncSequence bool

	cachedUninterruptible, isCached bool // a StateMachine's result of mayHaveUninterruptible
}

// nodeCode is what a compiled tree keeps of a spec, besides its traits.
type nodeCode struct {
	behavior *behavior
	test     func(*Context) bool   // of a condition
	do       func(*Context) Status // of a Do

	source    func() Source // nil if nobody wrote it
	functions *functionList // the Go functions among its parameters: see NodeRef.Functions
	isTest    bool          // see NodeRef.IsTest
}

func newSpec(kind layout.Kind, name string, params ...string) *spec {
	return &spec{Traits: layout.Traits{Kind: kind, Name: name, Params: params}, nodeCode: nodeCode{behavior: noBehavior, source: callerSource()}}
}

// noBehavior is the empty behavior that all flows and conditions share, as do Do nodes that wait for no
// VariableTest.
var noBehavior = &behavior{}

func (s *spec) node() Node { return Node{s} }

// require notes a mistake, for Compile to report, unless ok.
func (s *spec) require(ok bool, format string, args ...any) {
	if !ok {
		s.mistakes = append(s.mistakes, fmt.Sprintf(format, args...))
	}
}

// access notes what the node does with a variable.
func (s *spec) access(v *layout.Variable, kind layout.AccessKind) {
	s.accesses = append(s.accesses, layout.Use{Variable: v, Kind: kind})
}

// useVariable declares a variable, and notes what the node does with it.
func (s *spec) useVariable(v *layout.Variable, kind layout.AccessKind) {
	s.uses = append(s.uses, layout.Declaration{Variable: v})
	s.access(v, kind)
}

// setChildren gives the node its children, of which it needs at least one.
func (s *spec) setChildren(children []Node) {
	s.children = slices.Clone(children)
	s.require(len(children) > 0, "needs at least one child, has none")
}

// edit returns n with a change made to a copy of its spec.
func (n Node) edit(change func(*spec)) Node {
	if n.spec == nil {
		return n
	}
	s := *n.spec
	s.Params, s.mistakes, s.accesses = slices.Clip(s.Params), slices.Clip(s.mistakes), slices.Clip(s.accesses)
	change(&s)
	return s.node()
}

// Named returns n with a label, which listings and node paths show. A migration also uses labels to match
// nodes.
func (n Node) Named(label string) Node {
	return n.edit(func(s *spec) { s.Label = label })
}

// WithID returns n with a stable id, by which a migration recognizes it after any move or renaming. Two nodes
// with different ids never match. Give each id to one node of a tree; if a subtree is used twice, the two uses
// are told apart by the nodes around them.
func (n Node) WithID(id string) Node {
	return n.editUnderGuards(func(s *spec) { s.StableID = id })
}

// editUnderGuards is edit for the node beneath any Guarded parents. It is for properties that must stay with
// the node when pre- and post-conditions are added or removed.
func (n Node) editUnderGuards(change func(*spec)) Node {
	return n.edit(func(s *spec) {
		if s.guards != nil {
			s.children = []Node{s.children[0].editUnderGuards(change)}
		} else {
			change(s)
		}
	})
}

// WithParams returns n with the text that listings show in brackets after its
// name, such as the values that its hooks were made with.
func (n Node) WithParams(params ...string) Node {
	return n.edit(func(s *spec) { s.Params = slices.Clone(params) })
}
