package tree

import (
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// The engine's side of a control: calling its steps, and making the moves that they return.

// enterControl makes the control s the current node.
func (c *Context) enterControl(s *site) { c.position = position{node: s.id} }

// startControl starts a run of the control s, and returns where that leads.
func (c *Context) startControl(s *site) *instruction {
	c.enterControl(s)
	m := s.behavior.control.start(c)
	switch {
	case m == toChild(0):
		return c.program[s.id+1].entry
	case m.status > Running && c.block == 0: // it has decided not to run
		c.countIfOn(s.id, m.status)
		return s.exits.after(m.status)
	}
	return c.makeMove(s, m)
}

// childEnded tells the control s of a child's result, and returns where that leads.
func (c *Context) childEnded(s *site, child int, result Status) *instruction {
	c.enterControl(s)
	c.childResult = result
	m := s.behavior.control.childEnded(c, child, result, c.branch.At != s.id || !c.branch.Is(store.ChildWasRunning))
	if c.waits.endsWait = false; m.status == endNextTick {
		return c.delayChildEnd(c.tree.Nodes[s.id].Children[child], result)
	}
	return c.makeMove(s, m)
}

// delayChildEnd carries out endNextTick. If the child, which is a flow, has succeeded, the cursor is left so
// that it succeeds again in the next tick. Otherwise its first node that is no flow is left to start again.
func (c *Context) delayChildEnd(child layout.NodeID, result Status) *instruction {
	for result != Success && c.tree.Nodes[child].Kind == layout.FlowKind {
		child++
	}
	was := *c.branch
	c.childResult = Idle
	c.yieldBefore(child)
	if was.At > child {
		c.abortFrom(was, child)
	}
	return yield
}

// yieldBefore ends the tick of the branch, with the cursor at a node that has not started.
func (c *Context) yieldBefore(id layout.NodeID) {
	*c.branch, c.wake = store.Branch{At: id, Last: layout.Running, Flags: store.NotStarted}, 0
	c.leaveBranch()
}

// poll polls the control s, and reports whether s stays with its running child. If not, its move is in
// c.polled. The block may be zero.
func (c *Context) poll(s *site, child int, block alloc.Handle) bool {
	c.position = position{node: s.id, block: block}
	c.polled = s.behavior.control.poll(c, child)
	// If the poll has aborted the child, the cursor is at the control, and the child must start anew.
	// If it waits, the tick must go on in another program.
	return c.polled == toChild(child) && c.branch.At != s.id && !c.isWaiting(s.id)
}

// makeMove carries out a move of the current control s, and returns where that leads.
func (c *Context) makeMove(s *site, m move) *instruction {
	c.childResult = Idle
	switch m.status {
	case Idle:
	case Running:
		return c.keepRunning(s)
	default:
		return c.endControl(s, m.status)
	}
	b, child := c.branch, c.program[s.id+1]
	if m.child > 0 {
		child = c.program[c.tree.Nodes[s.id].Children[m.child]]
	}
	if s.holds(b.At) {
		if child.holds(b.At) {
			return c.resume(child.id)
		}
		if b.At != s.id {
			c.abort(b, child.id)
		}
		b.Flags &^= store.ChildWasRunning
	}
	return child.entry
}

// endControl aborts any running child of the current control s, and then ends the run of s. It returns where
// the result leads.
func (c *Context) endControl(s *site, result Status) *instruction {
	if s.holds(c.branch.At) {
		running := *c.branch
		c.branch.MoveUp(s.control, layout.Idle)
		if running.At != s.id {
			c.abortFrom(running, s.id)
		}
	}
	if s.behavior.HasBlock() {
		c.endNode(s, result)
	} else if s.memory != nil {
		c.freeRunMemory(s)
	}
	c.countIfOn(s.id, result)
	return s.exits.after(result)
}

// newData makes the zeroed runtime data of the current control, for this run.
// Invariant, here and in dataOf: S is what keepData was given.
func newData[S any](c *Context) *S { return (*S)(c.newBlock()) }

func (c *Context) newBlock() (data unsafe.Pointer) {
	c.block, data = c.blocks.Take(c.instanceID, &c.program[c.node].data)
	return data
}

// setDeadline sets the runtime data of a control that polls when due.
func (c *Context) setDeadline(data *Time, t Time) {
	*data, c.agent.Due = t, min(c.agent.Due, layout.Time(t))
}

// dataOf returns the runtime data of the current control.
func dataOf[S any](c *Context) *S { return (*S)(c.findBlock()) }

func (c *Context) findBlock() (data unsafe.Pointer) {
	if c.block != 0 {
		return c.heap.Pointer(c.block)
	}
	c.block, data = c.blocks.Lookup(c.instanceID, &c.program[c.node].data)
	return data
}

// abortRunningChild aborts the child of the current control now, if one is running. A move aborts the child
// anyway, so a step needs this only to act between the abort and its move.
func (c *Context) abortRunningChild() {
	if caller := c.position; c.tree.Nodes[c.node].IsAbove(c.branch.At) {
		c.abort(c.branch, c.node)
		c.position, c.childResult = caller, Aborted
	}
}
