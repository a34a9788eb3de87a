package tree

// A few built-in nodes remember something between runs. That is a block of its
// own, which exists only while there is something to remember. Invariant: the M
// of a node is the same in each of these calls.

// recall returns what the current node remembers, or nil.
func recall[M any](c *Context) *M { return (*M)(c.store.find(c.memoryKey(c.node))) }

// remember is recall, but makes a zeroed memory if there is none.
func remember[M any](c *Context) *M {
	if m := recall[M](c); m != nil {
		return m
	}
	return (*M)(c.heap.Pointer(c.allocate(c.tree.info[c.node].behavior.memory.class, c.memoryKey(c.node))))
}

func (c *Context) forget() { c.store.free(c.memoryKey(c.node)) }
