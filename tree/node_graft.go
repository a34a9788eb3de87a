package tree

// Graft is a slot in which the game runs another tree on one agent: see [Agent.Graft]. It fails while the slot
// is empty. Otherwise it passes on the status of the tree in the slot, and empties the slot when that ends. If
// it is aborted, the tree stays in the slot and starts afresh the next time.
//
// The grafted tree shares the variables that the agent's own tree declares too. Its others last for one run.
//
// Several Graft nodes may name one slot. Each runs the tree on its own, and the first run to end empties the
// slot. The others are then aborted, and fail.
func Graft(slot string) Node {
	s := graftSpec(slot)
	s.Params = []string{slot}
	s.require(slot != "", "its slot needs a name")
	return s.node()
}

// Grafted returns a test of whether a tree is in the named slot, for the [Case]
// that holds the [Graft].
func Grafted(slot string) func(*Context) bool {
	return func(c *Context) bool { return c.isGrafted(slot) }
}
