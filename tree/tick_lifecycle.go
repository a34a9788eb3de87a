package tree

import (
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A node is in the index from just before its OnInitialize until just before its
// OnTerminate. That one rule pairs the two hooks, whatever a hook does.

// find returns the block of a node, or zero. The last one that it found or made is
// remembered for the rest of the tick, since a control's is often needed again.
func (c *Context) find(id nodeID) alloc.Handle {
	if key := c.dataKey(id); c.recent.block == 0 || c.recent.key != key {
		c.recent = recentBlock{key, c.heap.Find(key)}
	}
	return c.recent.block
}

// A recentBlock is a cached answer of the index.
type recentBlock struct {
	key   alloc.Key
	block alloc.Handle
}

// free frees a block of a node.
func (c *Context) free(block alloc.Handle) {
	if c.recent.block == block {
		c.recent.block = 0
	}
	c.heap.Free(block)
}

// allocate returns a new block, or aborts the agent if the heap is full.
func (c *Context) allocate(class alloc.Class, key alloc.Key) alloc.Handle {
	block, err := c.heap.Alloc(class, key)
	for err != nil {
		c.makeRoom(noRoom{class.Size()})
		c.stopIfEnded()
		block, err = c.heap.Alloc(class, key)
	}
	return block
}

// makeRoom takes an error from the store. It returns if there is reason to try again,
// and otherwise aborts the agent.
func (c *Context) makeRoom(err error) {
	if !c.worker.makeRoom(err) {
		c.Fail(c.worker.explain(err))
	}
}

// newBlock allocates the runtime data of the current node.
func (c *Context) newBlock() unsafe.Pointer {
	c.block = c.allocate(c.tree.nodes[c.node].behavior.class, c.dataKey(c.node))
	c.recent = recentBlock{c.dataKey(c.node), c.block}
	return c.heap.Pointer(c.block)
}

// start begins a run of the stateful node n, and makes it the current one.
func (c *Context) start(n *node) {
	c.position = position{node: n.id}
	c.block = c.allocate(n.behavior.class, c.dataKey(n.id))
	if initialize := n.behavior.initialize; initialize != nil {
		initialize(c, c.heap.Pointer(c.block))
		c.stopIfEnded()
	}
}

// end ends the run of a node that has a block, after those of its own branches.
func (c *Context) end(n *node, block alloc.Handle, how Status) {
	b := n.behavior
	if b.beforeTerminate != nil {
		c.position = position{node: n.id, block: block}
		b.beforeTerminate(c, c.heap.Pointer(block), how)
	}
	if b.branches > 0 {
		branches := b.branchesIn(c.heap.Pointer(block))
		for i := range branches {
			if branches[i].at != 0 {
				c.node = n.id // the cause, whichever hook ran last
				c.abort(&branches[i], 0)
			}
		}
	}
	if b.terminate != nil {
		c.heap.Unlink(block)
		c.position, c.ending = position{node: n.id}, block
		b.terminate(c, c.heap.Pointer(block), how)
		c.ending = 0
	}
	c.free(block)
	c.stopIfEnded()
}

// abort aborts the node at the cursor of b and those above it, short of those that
// also hold the node spared, which may be zero.
func (c *Context) abort(b *branch, spared nodeID) {
	running, above := *b, c.tree.nodes[b.at].control
	for above != 0 && !c.tree.holds(above, spared) {
		above = c.tree.nodes[above].control
	}
	b.moveUp(above, Aborted)
	c.abortFrom(running, spared)
}

// abortFrom is abort for a branch as it was before its cursor moved.
func (c *Context) abortFrom(was branch, spared nodeID) {
	t, id, block := c.tree, was.at, was.block
	if was.is(notStarted) {
		id = t.nodes[id].control
	}
	if c.is(traced) {
		c.worker.tracer.beginAbort(c, id, spared)
	}
	for ; id != 0 && !t.holds(id, spared); block = 0 {
		n := &t.nodes[id]
		if n.kind == flowKind {
			c.setMark(id, false)
		} else if n.behavior.hasBlock() {
			if block == 0 {
				block = c.find(id)
			}
			c.end(n, block, Aborted)
		}
		if c.is(traced) {
			c.worker.tracer.aborted(c, id)
		}
		if c.mode != 0 && t.info[id].inFlow { // otherwise a flow has nothing to end
			id = t.info[id].parent
		} else {
			id = n.control
		}
	}
	if c.is(traced) {
		c.worker.tracer.endAbort(c)
	}
}

// sweep aborts whatever the index holds of the agent's run. It ends a run that
// was interrupted inside a hook, when the cursors cannot be trusted. The blocks
// are freed later, since hooks further up the stack may be using them.
func (c *Context) sweep() {
	a, at := c.agent, refTo(c.tree, c.node)
	c.instance = a.own()
	c.sweepInstance()
	a.root, a.marks = branch{last: Aborted}, 0
	a.wakeNow()
	if c.is(traced) {
		c.worker.tracer.swept(c, at)
	}
}

func (c *Context) sweepInstance() {
	t := c.tree
	for _, id := range t.withData {
		block := c.heap.Find(c.dataKey(id))
		if block == 0 {
			continue
		}
		if g := t.graftIn(id, c.heap.Pointer(block)); g != nil {
			c.sweepGraft(g)
			block = c.heap.Find(c.dataKey(id)) // its hooks may have started a nested sweep
		}
		if block == 0 {
			continue
		}
		c.heap.Unlink(block)
		c.worker.freeLater(pendingFree{agent: c.agent, block: block})
		if terminate := t.nodes[id].behavior.terminate; terminate != nil {
			c.position = position{node: id}
			c.callAndRecover(func() { terminate(c, c.heap.Pointer(block), Aborted) })
		}
	}
}
