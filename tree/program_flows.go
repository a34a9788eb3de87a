package tree

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// flow compiles a flow, which is no more than the jumps between its children.
//
// A reactive flow begins at its first child in every tick, while the cursor stays at the running
// node. So each later child is entered through an opResume, and when an earlier child ends the
// flow, an opAbort ends whatever is still running.
func (k *assembler) flow(n *layout.Node, s *site) *instruction {
	var next *instruction
	for i, child := range slices.Backward(n.Children) {
		next = k.compile(child, exitsBy(func(result Status) *instruction { return k.afterChild(n, s, i, result, next) }))
		if n.Flow.Reactive && i > 0 {
			next = &instruction{op: opResume, node: child, from: child, to: k.nodes[child].End, next: next}
			k.sites[child].entry = next
		}
	}
	if n.Flow.Reactive {
		k.planReactive(n)
	}
	return next
}

// afterChild returns where the result of a flow's child leads. next is the entry of the child after it, or nil.
func (k *assembler) afterChild(n *layout.Node, s *site, child int, result Status, next *instruction) *instruction {
	if result == Skipped {
		return k.afterSkip(n, s, child, next)
	}
	endsFlow := next == nil || layout.Status(result) != n.Flow.GoOn
	to := next
	if endsFlow {
		to = s.exits.after(Status(n.Flow.Result(layout.Status(result))))
	}
	if k.variant >= carefulVariant && n.MarksSkips() {
		to = unmarking(n.ID, to)
	}
	if endsFlow && next != nil && n.Flow.Reactive {
		to = k.abortingLaterChildren(n, n.Children[child], to)
	}
	return to
}

func (k *assembler) abortingLaterChildren(n *layout.Node, child layout.NodeID, next *instruction) *instruction {
	abort := &instruction{op: opAbort, node: child, from: k.nodes[child].End, to: n.End, next: next}
	if k.variant != tracedVariant {
		return abort
	}
	return calling(n.ID, func(c *Context) *instruction {
		if abort.covers(c.branch.At) {
			c.abort(c.branch, c.lastEnded) // so that the trace can name it as the cause
		}
		return next
	})
}

// A sequence or fallback is skipped when all its children are, and the cursor cannot say whether all
// have been so far. So for as long as they have, the flow holds an empty block, its mark. The usual
// program runs only while an agent has none, so it need not look for them.

// afterSkip is afterChild for the result Skipped.
func (k *assembler) afterSkip(n *layout.Node, s *site, child int, next *instruction) *instruction {
	id, passed := n.ID, s.exits.after(Status(n.Flow.Result(n.Flow.GoOn)))
	mayBeMarked := n.MarksSkips() && k.variant >= carefulVariant
	switch {
	case len(n.Children) == 1:
		return s.exits.after(Skipped)
	case child == 0 && n.MarksSkips():
		second := n.Children[1]
		return calling(id, func(c *Context) *instruction {
			c.mark(id)
			return c.program[second].entry
		})
	case next != nil:
		return next
	case !mayBeMarked:
		return passed
	}
	return calling(id, func(c *Context) *instruction {
		if c.unmark(id) {
			if c.is(counted) { // in place of the result that passedOn derives from its last child
				c.count(id, Skipped)
				c.counts[id][n.Flow.Result(n.Flow.GoOn)].runs--
			}
			return s.exits.after(Skipped)
		}
		return passed
	})
}

func unmarking(id layout.NodeID, next *instruction) *instruction {
	return calling(id, func(c *Context) *instruction {
		c.unmark(id)
		return next
	})
}

// planReactive gives a reactive flow its duties: the retests that lead from its first child to the running
// child.
//
// The plan repeats conditions and Do leaves. At any other node it gives up, and the tick follows instructions
// from there to the running child's opResume.
func (k *assembler) planReactive(n *layout.Node) {
	for i, child := range n.Children[1:] {
		earlier := n.Children[i]
		at := k.sites[earlier].entry
		if i > 0 {
			at = at.next // past its opResume
		}
		retests, stuckAt := k.retestsUpTo(child, at)
		if stuckAt != nil {
			retests = append(retests, retest{test: alwaysFalse, want: true, exit: stuckAt, node: n.ID})
		}
		keepsAwake := stuckAt != nil || !k.onlyTestsVariables(earlier)
		for j := range retests {
			retests[j].owner, retests[j].keepsAwake = n.ID, keepsAwake
		}
		if k.duties[child].fromHereOn = retests; stuckAt != nil {
			return
		}
	}
}

func alwaysFalse(*Context) bool { return false }

// retestsUpTo returns retests for the conditions and Do leaves on the way from the instruction at to a later,
// running child. Where both answers could lead there, it expects the answer that gets further. If the way has
// any other instruction, it stops there and returns that as stuckAt.
func (k *assembler) retestsUpTo(child layout.NodeID, at *instruction) (retests []retest, stuckAt *instruction) {
	const mostRepeated = 32 // so that flows within flows take memory in proportion to their size
	// arrive passes the instructions that do nothing while child is running, and says how far that gets.
	arrive := func(in *instruction) (_ *instruction, progress layout.NodeID) {
		for (in.op == opAbort || in.op == opResume) && !in.covers(child) {
			in = in.next
		}
		if !slices.Contains([]opcode{opTest, opDo, opAction, opStart, opResume}, in.op) || in.node > child {
			return in, 0
		}
		return in, in.node
	}
	for at, _ = arrive(at); at != k.sites[child].entry; {
		if len(retests) == mostRepeated || at.op != opDo && (at.op != opTest || k.nodes[at.node].Kind != layout.ConditionKind) {
			return retests, at
		}
		leaf := k.sites[at.node]
		next, progress := arrive(leaf.exits.after(Success))
		expected := Success
		if other, further := arrive(leaf.exits.after(Failure)); further > progress {
			next, progress, expected = other, further, Failure
		}
		if progress == 0 {
			return retests, at
		}
		retests, at = append(retests, retestOfLeaf(at, expected)), next
	}
	return retests, nil
}

// retestOfLeaf returns the retest of a leaf's instruction, which is expected to give a result.
func retestOfLeaf(leaf *instruction, expected Status) retest {
	switch {
	case leaf.op == opTest && expected == Success:
		return retest{test: leaf.test, want: true, exit: leaf.other, isAsked: true, results: [2]Status{Failure, Success}, node: leaf.node}
	case leaf.op == opTest:
		return retest{test: leaf.test, exit: leaf.next, isAsked: true, results: [2]Status{Failure, Success}, node: leaf.node}
	}
	do, id := leaf.do, leaf.node
	return retest{
		test: func(c *Context) bool {
			c.position = position{node: id}
			status := do(c)
			c.doResult = status
			return status == expected
		},
		results: [2]Status{Idle, expected},
		want:    true, node: id, exit: calling(id, func(c *Context) *instruction { return c.leafReturned(leaf.site, c.doResult) }),
	}
}

// onlyTestsVariables reports whether a subtree is all flows, and conditions that are a VariableTest.
func (k *assembler) onlyTestsVariables(id layout.NodeID) bool {
	for under := id; under < k.nodes[id].End; under++ {
		if k.nodes[under].Kind != layout.FlowKind && !isVariableTest(k.tree.code[under].test) {
			return false
		}
	}
	return true
}
