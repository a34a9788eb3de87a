package tree

// Composite is a node of your own with children, and an S as its runtime data.
// Its Update decides which of them to tick, with [Context.TickChild]; several
// may be running at once. Those still running when it ends are aborted for it.
//
// A panic under it aborts the agent, even if its own hook recovers.
//
// To remember something between runs, put it in a [SubTree] with a variable.
func Composite[S any](name string, hooks Hooks[S], children ...Node) Node {
	s := stateful(name, hooks, len(children))
	s.behavior.custom = true
	s.adopt(children)
	return s.node()
}

// Decorator is a [Composite] with one child.
func Decorator[S any](name string, hooks Hooks[S], child Node) Node {
	return Composite(name, hooks, child)
}

// selector describes a built-in node that runs one child at a time. Ticking
// another aborts that one first.
func selector[S any](name string, hooks Hooks[S]) *spec { return stateful(name, hooks, 1) }

// decorator describes a built-in node with hooks and one child.
func decorator[S any](name string, child Node, hooks Hooks[S]) *spec {
	s := selector(name, hooks)
	s.children = []Node{child}
	return s
}
