package tree

import "github.com/kaiware-bt/kaiware/alloc"

// A node is in the index from just before its OnInitialize until just before its
// OnTerminate. That one rule pairs the two hooks, whatever a hook does.

func (c *Context) find(id nodeID) alloc.Handle { return c.heap.Find(c.dataKey(id)) }

// allocate returns a new block, or aborts the agent if the heap is full.
func (c *Context) allocate(class alloc.Class, key alloc.Key) alloc.Handle {
	block, err := c.heap.Alloc(class, key)
	if err != nil {
		c.Fail(c.store.heapFull(class))
	}
	return block
}

// start begins a run of the current node, which is stateful.
func (c *Context) start(id nodeID) {
	b := c.tree.info[id].behavior
	c.block = c.allocate(b.class, c.dataKey(id))
	if b.initialize != nil {
		b.initialize(c, c.heap.Pointer(c.block))
		c.stopIfEnded()
	}
}

// end ends the run of a stateful node, after those of its children.
func (c *Context) end(id nodeID, block alloc.Handle, how Status) {
	heap, b := c.heap, c.tree.info[id].behavior
	if b.beforeTerminate != nil {
		c.position = position{node: id, block: block}
		b.beforeTerminate(c, heap.Pointer(block), how)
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
		id := b.at
		c.worker.tracer.beginAbort(c, spared)
		c.abortNodes(b, spared)
		c.worker.tracer.endAbort(c, id, spared)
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
	a.wakeNow()
	if c.is(traced) {
		c.worker.tracer.swept(c)
	}
}

func (c *Context) sweepInstance() {
	in := c.instance
	for _, id := range in.tree.withData {
		block := c.find(id)
		if block == 0 {
			continue
		}
		if g := in.tree.graftIn(id, c.heap.Pointer(block)); g != nil {
			c.sweepGraft(g)
			block = c.find(id) // its hooks may have started a nested sweep
		}
		if block == 0 {
			continue
		}
		c.heap.Unlink(block)
		c.worker.freeLater(block)
		if terminate := in.tree.info[id].behavior.terminate; terminate != nil {
			c.position = position{node: id}
			c.callAndRecover(func() { terminate(c, c.heap.Pointer(block), Aborted) })
		}
	}
}
