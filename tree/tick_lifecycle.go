package tree

import (
	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A node is in the index from just before its OnInitialize until just before its
// OnTerminate. That one rule pairs the two hooks, whatever a hook does.

// makeRoomFor is the Locator's OnFull: see makeRoom.
func (c *Context) makeRoomFor(class alloc.Class) {
	c.makeRoom(store.NoRoomError{Size: class.Size()})
	c.stopIfEnded()
}

// makeRoom tries to free memory after an error from the store. It returns if another try may succeed, and
// otherwise aborts the agent.
func (c *Context) makeRoom(err error) {
	if !c.worker.makeRoom(err) {
		c.Fail(c.worker.explainNoRoom(err))
	}
}

// startAction begins a run of the stateful node s, and returns the status of its first update.
func (c *Context) startAction(s *site) Status {
	c.node = s.id // for a full heap
	block, data := c.blocks.Take(c.instanceID, &s.data)
	c.position = position{node: s.id, block: block}
	if initialize := s.behavior.initialize; initialize != nil {
		initialize(c, data)
		c.stopIfEnded()
	}
	return s.update(c, data)
}

// endNode ends the run of a node that has a block. It first aborts whatever is running in the node's branches.
func (c *Context) endNode(s *site, how Status) {
	if s.endOnlyFrees {
		c.blocks.Free(c.instanceID, &s.data)
		return
	}
	b := s.behavior
	if b.beforeTerminate != nil || b.Branches > 0 {
		c.endChildren(s, how)
	}
	block, data := c.blocks.Unlink(c.instanceID, &s.data)
	if b.terminate != nil {
		c.position, c.ending = position{node: s.id}, block
		b.terminate(c, data, how)
		c.ending = 0
	}
	c.blocks.FreeUnlinked(&s.data, block, data)
	c.stopIfEnded()
}

func (c *Context) endChildren(s *site, how Status) {
	block, data := c.blocks.Lookup(c.instanceID, &s.data)
	if before := s.behavior.beforeTerminate; before != nil {
		c.position = position{node: s.id, block: block}
		before(c, data, how)
	}
	branches := store.BranchesIn(&s.behavior.Data, data)
	for i := range branches {
		if branches[i].At != 0 {
			c.node = s.id // the cause, whichever hook ran last
			c.abort(&branches[i], 0)
		}
	}
}

// abort aborts the node at the cursor of b and its ancestors in the branch. It stops below the first one whose
// subtree holds the node spared. With zero for spared, it aborts them all.
func (c *Context) abort(b *store.Branch, spared layout.NodeID) {
	sites := c.program
	running, above := *b, sites[b.At].control
	for above != 0 && !sites[above].holds(spared) {
		above = sites[above].control
	}
	b.MoveUp(above, layout.Aborted)
	c.abortFrom(running, spared)
}

// abortFrom is abort for a caller that has moved the cursor already. was is the branch from before the move.
func (c *Context) abortFrom(was store.Branch, spared layout.NodeID) {
	s := c.program[was.At]
	if was.Is(store.NotStarted) {
		s = s.outer
	}
	if c.is(counted) {
		c.countAborts(was, spared)
	}
	if c.is(traced) {
		c.beginAbort(was.At, spared)
	}
	for ; s != nil && !s.holds(spared); s = s.outer {
		switch {
		case s.behavior.HasBlock():
			c.endNode(s, Aborted)
		case s.memory != nil:
			c.freeRunMemory(s)
		case c.agent.Marks > 0 && c.tree.Nodes[s.id].MarksSkips():
			c.unmark(s.id)
		}
		if c.is(traced) {
			c.tellAborted(s.id)
		}
	}
	if c.is(traced) {
		c.endAbort()
	}
}

// sweep aborts whatever the index holds of the agent's run. It ends a run that
// was interrupted inside a hook, when the cursors cannot be trusted. The blocks
// are freed later, since hooks further up the stack may be using them.
func (c *Context) sweep() {
	a, at := c.agent, refTo(c.tree, c.node)
	for id := c.node; c.is(counted) && id != 0 && int(id) < len(c.counts); id = c.tree.Nodes[id].Parent { // no more is known of what was running
		c.count(id, Aborted)
	}
	c.enterInstance(a.Own())
	c.sweepInstance()
	a.Root, a.Marks = store.Branch{Last: layout.Aborted}, 0
	a.WakeNow()
	if c.is(traced) {
		c.tellSwept(at)
	}
}

func (c *Context) sweepInstance() {
	t := c.tree
	for _, id := range t.WithMemory {
		if block := c.heap.Find(c.instance().MemoryKey(id)); block != 0 && t.Nodes[id].Data.Memory.LastsOneRun {
			c.heap.Unlink(block)
			c.worker.freeLater(pendingFree{agent: c.agent, block: block})
		}
	}
	for _, id := range t.WithData {
		block := c.heap.Find(c.dataKey(id))
		if block == 0 {
			continue
		}
		if g := store.GraftIn(t, id, c.heap.Pointer(block)); g != nil {
			c.sweepGraft(g)
			block = c.heap.Find(c.dataKey(id)) // its hooks may have started a nested sweep
		}
		if block == 0 {
			continue
		}
		c.heap.Unlink(block)
		c.worker.freeLater(pendingFree{agent: c.agent, block: block})
		if terminate := behaviorOf(t, id).terminate; terminate != nil {
			c.position = position{node: id}
			c.callAndRecover(func() { terminate(c, c.heap.Pointer(block), Aborted) })
		}
	}
}
