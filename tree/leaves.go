package tree

// Action is a leaf that may take many ticks, and has an S as its runtime data
// while it does. S is any type of up to [MaxDataSize] bytes.
func Action[S any](name string, hooks Hooks[S]) Node {
	return stateful(name, hooks, 0).node()
}

// Do is a leaf with no runtime data. It returns what do returns, and is not
// told when it is aborted.
func Do(name string, do func(*Context) Status) Node {
	s := &spec{kind: doKind, name: name, do: do}
	s.require(do != nil, "its function is nil")
	return s.node()
}

// Condition is a leaf that succeeds if test is true, and otherwise fails.
func Condition(name string, test func(*Context) bool) Node {
	s := &spec{kind: conditionKind, name: name, test: test}
	s.require(test != nil, "its function is nil")
	return s.node()
}
