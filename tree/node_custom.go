package tree

// Composite is a node of your own with children, and an S as its runtime data. Its Update decides which of them
// to tick, with [Context.TickChild]; several may be running at once. Children that are still running when it
// ends are aborted for it.
//
// A panic under it aborts the agent, even if its own hook recovers.
//
// To remember something between runs, put it in a [SubTree] with a variable.
func Composite[S any](name string, hooks Hooks[S], children ...Node) Node {
	s := stateful(name, hooks, len(children))
	s.behavior.Custom = true
	s.setChildren(children)
	return s.node()
}

// Decorator is a [Composite] with one child.
func Decorator[S any](name string, hooks Hooks[S], child Node) Node {
	return Composite(name, hooks, child)
}
