package tree

import (
	"reflect"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// Internal is not for games, and carries no promise. It gives btxml and the workbench the calls that only they need.
var Internal internalCalls

type internalCalls struct{}

// Instant is like [Condition], for a leaf that is no test.
func (internalCalls) Instant(name string, succeeds func(*Context) bool) Node {
	return instantSpec(name, succeeds).node()
}

// RetestingPrecondition is like [Precondition], and saved as one, but goes on testing while its child runs.
func (internalCalls) RetestingPrecondition(test func(*Context) bool, otherwise Status, child Node) Node {
	return retestingPrecondition(test, otherwise, child)
}

// NamedTest passes the answers of a test through [Reading], at no cost to a tick that is not traced.
func (internalCalls) NamedTest(name string, test func(*Context) bool) func(*Context) bool {
	return wrap(wrapper[bool]{test: test, reading: name})
}

// RegisteredAs gives a node the name under which files know it.
func (internalCalls) RegisteredAs(n Node, name string) Node {
	return n.editUnderGuards(func(s *spec) {
		if !s.isElement && s.Name != name { // or else a decorator has only added guards to its child
			s.RegisteredAs = name
		}
	})
}

// SetSource says where a *Node, *PriorityCase, *Choice or *MachineState was written.
func (internalCalls) SetSource(of any, source func() Source) {
	of.(interface{ setSource(func() Source) }).setSource(source)
}

// Declaring is like [Node.Uses], and says nothing of what the node does with the variables.
func (internalCalls) Declaring(n Node, all ...Declaration) Node { return n.declaring(all...) }

// WithAccesses says what a node, or its guards, do with variables.
func (internalCalls) WithAccesses(n Node, all []layout.Use, areOfGuards bool) Node {
	note := func(s *spec) {
		s.accesses = slices.Grow(s.accesses, len(all))
		for _, a := range all {
			s.access(a.Variable, a.Kind)
		}
	}
	if areOfGuards {
		return n.edit(note)
	}
	return n.editUnderGuards(note)
}

// VariableOf returns the description of a [Var], or nil for any other declaration.
func (internalCalls) VariableOf(d Declaration) *layout.Variable { return d.declared().Variable }

// WithParser gives a tree its layout.Tree.Parse.
func (internalCalls) WithParser(parse func(text string, into reflect.Value) bool) Option {
	return optionFunc(func(k *compiler) { k.Parse = parse })
}

// Parse reads a literal as the tree's file would, and reports whether it could. A tree without a file has no literals.
func (internalCalls) Parse(t *Tree, text string, into reflect.Value) bool {
	return t.shape.Parse != nil && t.shape.Parse(text, into)
}

// WithOrigin notes how a tree was loaded, in a type that this package cannot import.
func (internalCalls) WithOrigin(origin any) Option {
	return optionFunc(func(k *compiler) { k.tree.origin = origin })
}

// OriginOf returns what WithOrigin was given, or nil.
func (internalCalls) OriginOf(t *Tree) any { return t.origin }

// Candidate returns a pointer to the payload that an event's filter is being asked about, or nil outside a filter.
func (internalCalls) Candidate(c *Context) any { return c.candidate }

// WritesWait reports whether writes to shared variables wait for the end of the frame.
func (internalCalls) WritesWait(c *Context) bool { return c.pooled != nil }

// Blame tells OnError of an agent's fault, from the function of a [Var.Update].
func (internalCalls) Blame(h Agent, err error) { (&effect{cause: h.entity}).blame(h.runner, err) }

// AtRoot calls a function between frames, as if it were a hook of the agent's root.
func (internalCalls) AtRoot(h Agent, call func(*Context)) error { return h.callAtRoot(call) }

// TraceEach is [Probe.TraceFirst] for up to count agents, also within one frame. It returns the trace of the first,
// and NextTrace leads to the others. An agent that matches in two ticks is found twice.
func (internalCalls) TraceEach(p Probe, count int, match func(TraceStep) bool) *Trace {
	p.runner.requireIdle("Internal.TraceEach")
	return p.runner.startSearch(match, count-1)
}

// NextTrace returns the trace that TraceEach began when t found its agent, or else nil. Each has to be stopped by itself.
func (internalCalls) NextTrace(t *Trace) *Trace { return t.next }

// ClaimOf returns the key and the holders that the Detail of a running claim gives in words.
func (internalCalls) ClaimOf(s Snapshot, n NodeRef) claimState { return s.claims[n] }
