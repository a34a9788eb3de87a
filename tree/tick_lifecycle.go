package tree

import "github.com/kaiware-bt/kaiware/alloc"

// A node is in the index from just before its OnInitialize until just before its
// OnTerminate. That one rule pairs the two hooks, whatever a hook does.

func (c *Context) key(id nodeID) alloc.Key { return c.instance.key(uint32(id)) }

func (c *Context) find(id nodeID) alloc.Handle { return c.runner.heap.Find(c.key(id)) }

// allocate returns a new block, or aborts the agent if the heap is full.
func (c *Context) allocate(class alloc.Class, key alloc.Key) alloc.Handle {
	block, err := c.runner.heap.Alloc(class, key)
	if err != nil {
		c.Fail(c.runner.heapFull(class))
	}
	return block
}

// start begins a run of the current node, which is stateful.
func (c *Context) start(id nodeID) {
	b := c.tree.info[id].behavior
	c.block = c.allocate(b.class, c.key(id))
	if b.initialize != nil {
		b.initialize(c, c.runner.heap.Pointer(c.block))
		c.stopIfEnded()
	}
}

// end ends the run of a stateful node, after those of its children.
func (c *Context) end(id nodeID, block alloc.Handle, how Status) {
	heap, b := c.runner.heap, c.tree.info[id].behavior
	unwinds := b.unwind != nil
	if b.unwindIf != nil {
		c.position = position{node: id, block: block}
		unwinds = b.unwindIf(c, heap.Pointer(block), how)
	}
	if b.branches > 0 {
		branches := b.branchesIn(heap.Pointer(block))
		for i := range branches {
			if branches[i].at != 0 {
				c.node = id // the cause, whichever hook ran last
				c.abort(&branches[i], 0)
			}
		}
	}
	if unwinds {
		c.position = position{node: id, block: block}
		b.unwind(c, heap.Pointer(block), how)
	}
	if b.terminate != nil {
		heap.Unlink(block)
		c.position, c.ending = position{node: id}, block
		b.terminate(c, heap.Pointer(block), how)
		c.ending = 0
	}
	heap.Free(block)
	c.stopIfEnded()
}

// abort aborts the running atom of b and the flows above it, short of those
// that also hold the node spared.
func (c *Context) abort(b *branch, spared nodeID) {
	if c.is(traced) {
		c.traceAbort(b, spared)
	} else {
		c.abortNodes(b, spared)
	}
}

func (c *Context) abortNodes(b *branch, spared nodeID) {
	t, id, block := c.tree, b.at, b.block
	*b = branch{last: Aborted}
	if t.nodes[id].kind == statefulKind {
		if block == 0 {
			block = c.find(id)
		}
		c.end(id, block, Aborted)
	}
	for c.agent.marks > 0 && t.info[id].inFlow {
		if id = t.info[id].parent; t.holds(id, spared) {
			return
		}
		c.setMark(id, false)
	}
}

// sweep aborts whatever the index holds of the agent's run. It ends a run that
// was interrupted inside a hook, when the branches cannot be trusted. The blocks
// are freed later, since hooks further up the stack may be using them.
func (c *Context) sweep() {
	a := c.agent
	c.instance = a.own()
	c.sweepInstance()
	a.root, a.marks = branch{last: Aborted}, 0
	a.rouse()
	if c.is(traced) && c.watch != nil {
		c.watch.swept()
	}
}

func (c *Context) sweepInstance() {
	r, in := c.runner, c.instance
	for _, id := range in.tree.withData {
		block := c.find(id)
		if block == 0 {
			continue
		}
		if g := in.tree.graftIn(id, r.heap.Pointer(block)); g != nil {
			c.closeGraft(g, true)
			block = c.find(id) // its hooks may have started a nested sweep
		}
		if block == 0 {
			continue
		}
		r.heap.Unlink(block)
		r.freeLater(block)
		if terminate := in.tree.info[id].behavior.terminate; terminate != nil {
			c.position = position{node: id}
			c.guard(func() { terminate(c, r.heap.Pointer(block), Aborted) })
		}
	}
}
