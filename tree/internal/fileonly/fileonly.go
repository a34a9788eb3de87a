// Package fileonly passes to btxml the few parts of package tree that only tree files need.
// Since tree imports this package to fill it, the functions cannot have their types here.
package fileonly

import "github.com/kaiware-bt/kaiware/tree/internal/layout"

// RetestingPrecondition is like tree.Precondition, and saved as one, but goes on testing while its
// child runs. It is a func(func(*tree.Context) bool, tree.Status, tree.Node) tree.Node.
var RetestingPrecondition any

// Instant is like tree.Condition, and of the same type, for a leaf that is no test.
var Instant any

// NamedTest is a func(name string, test func(*tree.Context) bool) func(*tree.Context) bool. It passes the answers of
// a test through tree.Reading, at no cost to a tick that is not traced.
var NamedTest any

// Candidate takes a *tree.Context, and returns a pointer to the payload that an event's filter is being
// asked about, or nil outside one. A file's scripts take only a Context.
var Candidate func(context any) any

// These let a script change a shared variable through tree.Var.Update.
var (
	// IsShared is a func(v tree.Declaration) bool. It reports whether a tree.Var is a group's or the world's.
	IsShared any
	// WritesWait is a func(*tree.Context) bool. It reports whether writes to shared variables wait for the end of the frame.
	WritesWait any
	// Blame is a func(tree.Agent, error). From the function of an Update, it tells OnError of an agent's fault.
	Blame any
)

// SetSource is a func(of any, source func() tree.Source). It says where a *tree.Node, *tree.PriorityCase,
// *tree.Choice or *tree.MachineState was written.
var SetSource any

// WithOrigin is a func(origin any) tree.Option. OriginOf takes a *tree.Tree, and returns what that gave
// it: how it was loaded.
var (
	WithOrigin any
	OriginOf   func(tree any) any
)

// WithParser is a func(parse func(text string, into reflect.Value) bool) tree.Option: see layout.Tree.Parse.
var WithParser any

// RegisteredAs is a func(tree.Node, string) tree.Node. It gives a node the name under which files know it.
var RegisteredAs any

// WithAccesses is a func(n tree.Node, all []Access[tree.Declaration], areOfGuards bool) tree.Node. It says
// what a node, or its guards, do with variables.
var WithAccesses any

// Declaring is like tree.Node.Uses, and says nothing of what the node does with the variables.
var Declaring any

// An Access is what a node does with a variable.
type Access[V any] struct {
	Variable V
	Kind     layout.AccessKind
}

// DefaultOf is a func(tree.Declaration) reflect.Value. It returns the default of a tree.Var.
var DefaultOf any

// AtRoot is a func(tree.Agent, func(*tree.Context)) error. Between frames, it calls a function as a hook of the agent's root.
var AtRoot any
