package tree

import (
	"fmt"
	"slices"
	"strings"
)

// A Node describes a node and everything under it. It never changes, so one
// value can stand in several places and trees; each place runs on its own.
//
// The constructors accept anything. Their mistakes are reported by [Compile].
type Node struct{ spec *spec }

// A kind says how the engine runs a node.
type kind uint8

const (
	flowKind      kind = iota // only routes its children's results: see flow
	conditionKind             // a function that says yes or no
	doKind                    // a function that returns a Status
	statefulKind              // hooks with runtime data, which tick any children themselves
	controlKind               // decides which one child runs: see control
)

// A spec is all that a constructor knows about a node.
type spec struct {
	traits
	children []Node
	mistakes []string

	test func(*Context) bool
	do   func(*Context) Status

	uses, owns      []declaration
	opensScope      bool
	guards          *guards // of a Guarded node
	isAsyncSequence bool

	resists, knowsIfItResists bool // of a StateMachine: see mayResist
}

// traits are the part of a spec that a compiled tree keeps.
type traits struct {
	name      string   // "Sequence", or what a user called their own node
	label     string   // see Named
	id        string   // see WithID
	params    []string // for people to read
	behavior  *behavior
	kind      kind
	flow      flow
	isTest    bool          // see NodeRef.IsTest
	source    func() Source // nil if nobody wrote it
	functions *functionList // those among its params
}

func newSpec(kind kind, name string, params ...string) *spec {
	return &spec{traits: traits{kind: kind, name: name, params: params, behavior: noBehavior, source: callerSource()}}
}

// noBehavior is that of every flow and condition, and of a Do that waits for no VariableTest.
var noBehavior = &behavior{}

func (s *spec) node() Node { return Node{s} }

// require notes a mistake, for Compile to report, unless ok.
func (s *spec) require(ok bool, format string, args ...any) {
	if !ok {
		s.mistakes = append(s.mistakes, fmt.Sprintf(format, args...))
	}
}

// adopt gives the node its children, of which it needs at least one.
func (s *spec) adopt(children []Node) {
	s.children = slices.Clone(children)
	s.require(len(children) > 0, "needs at least one child, has none")
}

// edit returns n with a change made to a copy of its spec.
func (n Node) edit(change func(*spec)) Node {
	if n.spec == nil {
		return n
	}
	s := *n.spec
	s.params, s.mistakes = slices.Clip(s.params), slices.Clip(s.mistakes)
	change(&s)
	return s.node()
}

// Named returns n with a label, by which it goes in listings and node paths.
func (n Node) Named(label string) Node {
	return n.edit(func(s *spec) { s.label = label })
}

// WithID returns n with a stable id, by which a migration knows it after any move or renaming. An id
// is for one node of a tree; of a subtree that is used twice, each use is told by what is around it.
func (n Node) WithID(id string) Node {
	return n.editUnderGuards(func(s *spec) { s.id = id })
}

// editUnderGuards is edit for what belongs to the node itself, whose conditions come and go.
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
	return n.edit(func(s *spec) { s.params = slices.Clone(params) })
}

// title is the node's step in a path.
func (s *traits) title() string {
	if s.label != "" {
		return s.label
	}
	return s.name
}

// String is the node's line in a listing.
func (s *traits) String() string {
	line := s.name
	if len(s.params) > 0 {
		line += "(" + strings.Join(s.params, ", ") + ")"
	}
	if s.label != "" {
		line += fmt.Sprintf(" %q", s.label)
	}
	return line
}

// A flow is the whole behavior of a node that only routes its children's
// results. Compile turns flows into jumps, so they cost nothing to run.
type flow struct {
	// goOn is the result, besides Skipped, that moves on to the next child.
	goOn Status
	// onSuccess and onFailure are the node's results when a child's ends it.
	onSuccess, onFailure Status
	// reactive says that every tick begins at the first child.
	reactive bool
}

// result returns the node's result when it ends on a child's Success or Failure.
func (f flow) result(child Status) Status {
	if child == Success {
		return f.onSuccess
	}
	return f.onFailure
}
