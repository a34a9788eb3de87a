package tree

import (
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// The tick of one branch. Most ticks find the running leaf still the right one: run makes the retests
// of the leaf's plan, and updates it. When anything else happens, execute follows the program from
// there, until a node is running or the branch has a result.

// run ticks the current branch, whose top node is top.
func (c *Context) run(top layout.NodeID) Status {
	b := c.branch
	at := b.At
	if c.resumedAt = at; at == 0 {
		return c.execute(c.program[top].entry)
	}
	s := c.program[at]
	t := s.firstRetest
	if b.Flags != 0 || c.is(unusual) {
		if b.Flags != store.VisitParents || c.is(unusual) || !s.isLeaf {
			return c.execute(c.resume(0))
		}
		t = s.firstDueRetest
	}
	for ; t != nil; t = t.next {
		c.node = t.node
		if answer := t.test(c); answer != t.want || c.is(ended|counted) {
			c.stopIfEnded()
			if c.countAnswer(t, answer); answer != t.want {
				c.changed = t
				return c.execute(t.exit)
			}
		}
	}

	var status Status
	b = c.branch // reading it again is quicker than keeping it across the calls
	switch block := b.Block; {
	case s.update != nil && block != 0:
		c.position, b.Flags = position{node: s.id, block: block}, 0
		status = s.update(c, c.heap.Pointer(block))
	case s.do != nil:
		c.position, b.Flags = position{node: s.id}, 0
		status = s.do(c)
	default:
		return c.execute(c.resumeNode(s))
	}
	if status != Running || c.is(unusual) {
		return c.execute(c.leafReturned(s, status))
	}
	c.noteWake(s)
	return Running
}

// execute ticks the current branch from an instruction on.
func (c *Context) execute(in *instruction) Status {
	for {
		switch in.op {
		case opTest:
			for in.op == opTest { // a row of one kind is spared the switch
				if c.node = in.node; in.test(c) {
					if c.is(ended | counted) {
						c.stopIfEnded()
						c.count(in.node, in.status)
					}
					in = in.next
					continue
				}
				if c.is(ended | counted) {
					if c.stopIfEnded(); in.status == Success {
						c.count(in.node, Failure)
					}
				}
				in = in.other
			}
		case opDo:
			for in.op == opDo {
				c.position = position{node: in.node}
				switch status := in.do(c); {
				case status == Success && !c.is(ended|counted):
					in = in.next
				case status == Success && !c.is(ended):
					c.count(in.node, Success)
					in = in.next
				default:
					in = c.leafReturned(in.site, status)
				}
			}
		case opAction:
			in = c.leafReturned(in.site, c.startAction(in.site))
		case opStart:
			in = c.startControl(in.site)
		case opChildEnded:
			in = c.childEnded(in.site, int(in.from), in.status)
		case opEnd:
			c.position = position{node: in.node}
			in = c.endControl(in.site, in.status)
		case opAbort:
			if in.covers(c.branch.At) {
				c.abort(c.branch, in.node)
			}
			in = in.next
		case opResume:
			if in.covers(c.branch.At) {
				in = c.resume(in.node)
			} else {
				in = in.next
			}
		case opCall:
			in = in.call(c)
		case opFinish:
			c.branch.Last = layout.Status(in.status)
			return in.status
		case opYield:
			return Running
		}
	}
}

// covers reports whether a node is in the instruction's range.
func (in *instruction) covers(id layout.NodeID) bool { return in.from <= id && id < in.to }

// resume goes on with the node at the cursor, and returns where that leads. It first makes the retests in the
// node's plan whose owner's id is at least from.
func (c *Context) resume(from layout.NodeID) *instruction {
	s := c.program[c.branch.At]
	p := s.plan
	if c.branch.Is(store.VisitParents) {
		p = s.duePlan
	}
	if exit := c.runRetests(p, from); exit != nil {
		return exit
	}
	return c.resumeNode(s)
}

// runRetests makes the retests of a plan whose owner's id is at least from. It returns the exit of the first
// one whose answer is not the wanted one, or nil.
func (c *Context) runRetests(p *plan, from layout.NodeID) *instruction {
	if p.outer != nil && p.retests[0].owner >= from {
		if exit := c.runRetests(p.outer, from); exit != nil {
			return exit
		}
	}
	for i := range p.retests {
		if t := &p.retests[i]; t.owner >= from && c.runRetest(t) != t.want {
			c.changed = t
			return t.exit
		}
	}
	return nil
}

// runRetest makes one retest, and returns its answer.
func (c *Context) runRetest(t *retest) bool {
	var answer bool
	if c.node = t.node; t.isAsked && c.is(traced) {
		answer = askTraced(c, treeOf(c.tree).questionOf(t), t.test)
	} else {
		answer = c.ask(t.test)
	}
	if !c.is(rechecking) {
		c.countAnswer(t, answer)
	}
	return answer
}

// resumeNode ticks the node at the cursor, and returns where that leads.
func (c *Context) resumeNode(s *site) *instruction {
	b := c.branch
	if b.Is(store.NotStarted) {
		return c.startAtCursor(s)
	}
	isDue := b.Is(store.VisitParents)
	if b.Flags = 0; c.is(traced) {
		c.tellTick(s.id)
	}
	if b.Block == 0 && s.behavior.HasBlock() {
		b.Block, _ = c.blocks.Lookup(c.instanceID, &s.data)
	}
	switch c.position = (position{node: s.id, block: b.Block}); {
	case s.do != nil:
		return c.leafReturned(s, s.do(c))
	case s.update == nil:
		return c.makeMove(s, s.behavior.control.resume(c))
	}
	data := c.heap.Pointer(b.Block)
	if isDue { // the node may not tick every child now, so each branch keeps the flag until it is ticked
		branches := store.BranchesIn(&s.behavior.Data, data)
		for i := range branches {
			branches[i].Flags |= store.VisitParents
		}
		if g := store.GraftIn(c.tree, s.id, data); g != nil {
			g.Root.Flags |= store.VisitParents
		}
	}
	return c.leafReturned(s, s.update(c, data))
}

// startAtCursor starts the node at a NotStarted cursor, as if the node before it had just ended. If the node is
// a flow, it has nothing left to run, and succeeds.
func (c *Context) startAtCursor(s *site) *instruction {
	c.branch.MoveUp(s.control, layout.Idle)
	c.resumedAt, c.lastEnded = s.control, s.id
	if c.tree.Nodes[s.id].Kind == layout.FlowKind {
		c.countIfOn(s.id, Success)
		return s.exits.after(Success)
	}
	return s.entry
}

// leafReturned handles the status that the current node s has returned, and returns where that leads. s is a Do
// or a stateful node.
func (c *Context) leafReturned(s *site, status Status) *instruction {
	c.stopIfEnded()
	if status == Running {
		return c.keepRunning(s)
	}
	if status < Success || status > Skipped {
		c.failStatus(status)
	}
	if c.branch.At == s.id {
		c.branch.MoveUp(s.control, layout.Idle)
	}
	if s.update != nil {
		c.endNode(s, status)
	}
	c.countIfOn(s.id, status)
	return s.exits.after(status)
}

// keepRunning handles a Running from the current node s. It moves the cursor to s, and aborts any later child
// of a reactive flow that had been running.
func (c *Context) keepRunning(s *site) *instruction {
	b := c.branch
	c.noteWake(s)
	if c.is(traced | controlWaits) {
		c.tellRunning(s.id)
		c.leaveBranch()
	}
	was := *b
	if c.store.KeepsStarts() {
		c.noteStart(&c.tree.Nodes[s.id], was)
	}
	*b = store.Branch{At: s.id, Last: layout.Running, Block: c.block}
	if was.At > s.id {
		c.abortFrom(was, s.id)
	}
	return yield
}
