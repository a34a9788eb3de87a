package persist

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// Which of the missed writes an agent has behind it, at each place in the new tree.

// A need is a missed write that an agent has behind it.
type need struct {
	layout.Access
	canRepeat  bool          // whether running the writer now gives the value that it would have given then
	isRead     bool          // by a node that the agent has yet to finish
	restartAt  layout.NodeID // where the agent goes back to, if the write cannot be repeated
	ifFinished layout.NodeID // if not zero, only an agent that has finished this child of a parallel or random node has the need
}

// needs returns the needs of an agent at an anchor, latest first.
func (p *patch) needs(at anchor) []need {
	needs, isKnown := p.needsAt[at]
	if isKnown {
		return needs
	}
	t, next := p.tree, at.node
	if at.hasFinished {
		next = t.Nodes[at.node].End
	}
	for below, id := layout.NodeID(0), at.node; id != 0; below, id = id, t.Nodes[id].Parent {
		n := &t.Nodes[id]
		switch end := cmp.Or(below, n.End); {
		case below == 0 && !at.hasFinished:
		case n.IsMachine() && below != 0:
			needs = p.appendOtherStates(needs, n, below, next)
		case n.Name == "IfThenElse" && !n.Data.Custom:
			needs = p.appendPassed(needs, n, p.missedIn(id+1, min(end, t.Nodes[id+1].End)), next, end)
		case below == 0 || hasRunEarlierChildren(n, int(t.Nodes[below].Index)):
			needs = p.appendPassed(needs, n, p.missedIn(id+1, end), next, end)
		case n.Data.Branches > 1:
			needs = p.appendFinished(needs, n, below)
		}
		if (below != 0 || at.goesOn) && !n.Data.Custom && slices.Contains(repeatTheirChild, n.Name) {
			needs = p.appendTotals(needs, n)
		}
		for _, a := range p.missedIn(id, id+1) {
			if (below != 0 || at.goesOn) && (a.Kind == layout.Repeats || a.Kind == layout.Writes && (below == 0 || !n.IsMachine() || t.Nodes[below].Index > 0)) {
				needs = append(needs, need{a, a.Kind == layout.Repeats, p.isReadAfter(a.Slot, max(at.node, id+1), id+1), id, 0})
			}
		}
	}
	for i := range needs {
		p.includeOtherBranches(&needs[i])
		p.checkInputs(&needs[i], next)
	}
	p.needsAt[at] = needs
	return needs
}

// includeOtherBranches widens a need to any parallel node that has a reader beside the writer's branch.
func (p *patch) includeOtherBranches(n *need) {
	t := p.tree
	for child := n.Node; t.Nodes[child].Parent != 0; child = t.Nodes[child].Parent {
		up := &t.Nodes[t.Nodes[child].Parent]
		if runsSideBySide(up) && slices.ContainsFunc(p.accessesTo[n.Slot], func(a layout.Access) bool {
			return mayRead(a) && up.IsAbove(a.Node) && !t.Holds(child, a.Node)
		}) {
			n.isRead, n.restartAt = true, min(n.restartAt, up.ID)
		}
	}
}

// checkInputs keeps a leaf from repeating its write if a variable that it reads has changed since, before the node next.
// The agent then goes back to the node that set that variable for the leaf.
func (p *patch) checkInputs(n *need, next layout.NodeID) {
	t := p.tree
	if len(t.Nodes[n.Node].Children) > 0 {
		return
	}
	for _, input := range t.AccessesOf(n.Node) {
		if input.Kind != layout.Reads || !p.isKept[input.Slot] {
			continue
		}
		setAt, hasChanged := n.Node, false
		for _, a := range p.accessesTo[input.Slot] {
			switch {
			case mayRead(a):
			case a.Node >= n.Node:
				hasChanged = hasChanged || p.oldOf[a.Node] != 0 && (a.Node < next || a.Node == next && a.Kind == layout.Writes)
			case !readsItToo(t, a):
				setAt = a.Node
			}
		}
		if hasChanged {
			n.canRepeat, n.restartAt = false, min(n.restartAt, branchBefore(t, setAt, n.Node))
		}
	}
}

// readsItToo reports whether a writer reads the variable that it writes, as in "n += 1".
func readsItToo(t *layout.Tree, write layout.Access) bool {
	return slices.Contains(t.AccessesOf(write.Node), layout.Access{Node: write.Node, Kind: layout.Reads, Slot: write.Slot})
}

func mayRead(a layout.Access) bool { return a.Kind == layout.Reads || a.Kind == layout.Uses }

// appendFinished appends the needs for the missed writes in the children of a parallel or random node, but for the running one.
func (p *patch) appendFinished(needs []need, parent *layout.Node, running layout.NodeID) []need {
	for _, a := range slices.Backward(p.missedIn(parent.ID+1, parent.End)) {
		if child := parent.Children[p.tree.ChildHolding(parent.ID, a.Node)]; child != running {
			needs = append(needs, need{a, p.canRepeatUnder(parent.ID, a, false), p.isReadAfter(a.Slot, parent.End, parent.End), parent.ID, child})
		}
	}
	return needs
}

// appendTotals appends the needs for what a running loop adds up, since its earlier cycles cannot be made up. An endless
// loop may count from now on for the nodes under it, as if it had just started.
func (p *patch) appendTotals(needs []need, loop *layout.Node) []need {
	for _, a := range p.missedIn(loop.ID+1, loop.End) {
		if readsItToo(p.tree, a) && (p.isReadAfter(a.Slot, loop.End, loop.End) || !loop.Data.IsEndless && p.isReadBeside(a, loop)) {
			needs = append(needs, need{Access: a, isRead: true, restartAt: loop.ID})
		}
	}
	return needs
}

// isReadBeside reports whether a node under a parent, other than the writer, may read a variable.
func (p *patch) isReadBeside(write layout.Access, parent *layout.Node) bool {
	return slices.ContainsFunc(p.accessesTo[write.Slot], func(a layout.Access) bool { return mayRead(a) && a.Node != write.Node && parent.IsAbove(a.Node) })
}

// appendPassed appends the needs for the missed writes in a parent's children before the node end. The agent goes on at next.
func (p *patch) appendPassed(needs []need, parent *layout.Node, missed []layout.Access, next, end layout.NodeID) []need {
	haveSucceeded := orderOf(parent.Name, parent.Data.Custom) == "Sequence"
	for _, a := range slices.Backward(missed) {
		child := parent.Children[p.tree.ChildHolding(parent.ID, a.Node)]
		n := need{a, p.canRepeatUnder(parent.ID, a, haveSucceeded), p.isReadAfter(a.Slot, next, end), child, 0}
		if parent.Data.Custom { // whose data may say which child is running
			n.restartAt = parent.ID
		}
		needs = append(needs, n)
	}
	return needs
}

// appendOtherStates appends the needs for the missed writes in a machine's states, but for the current one. A variable
// is not needed if some way to the current state passes none of its writers.
func (p *patch) appendOtherStates(needs []need, machine *layout.Node, current, next layout.NodeID) []need {
	missed, to := p.missedIn(machine.ID+1, machine.End), p.tree.Nodes[current].Index
	if len(missed) == 0 {
		return needs
	}
	isAhead := statesReached(machine, machine.Data.NextStates[to])
	for _, a := range slices.Backward(missed) {
		w := p.stateWriteOf(machine, a)
		if w.state == int(to) || w.reachedWithoutAny[to] {
			continue
		}
		isRead := p.isReadAfter(a.Slot, next, current) || slices.ContainsFunc(w.readers, func(state int) bool { return isAhead[state] })
		n := need{Access: a, isRead: isRead, restartAt: machine.Children[0]}
		if !w.reachedWithoutIt[to] { // so the agent has been there
			n.canRepeat, n.restartAt = p.canRepeatUnder(machine.ID, a, false), machine.Children[w.state]
		}
		needs = append(needs, n)
	}
	return needs
}

type machineWrite struct {
	machine layout.NodeID
	write   layout.Access
}

// A stateWrite is a write in a state of a machine.
type stateWrite struct {
	state   int
	readers []int // the states that may read the variable before they write it

	// By state: whether an agent can get there without passing this state, or any that writes the variable.
	reachedWithoutIt, reachedWithoutAny []bool
}

func (p *patch) stateWriteOf(machine *layout.Node, write layout.Access) *stateWrite {
	key := machineWrite{machine.ID, write}
	if w := p.stateWrites[key]; w != nil {
		return w
	}
	w, writtenUpTo := &stateWrite{state: p.tree.ChildHolding(machine.ID, write.Node)}, layout.NodeID(0)
	var writers []int
	for _, a := range p.accessesTo[write.Slot] {
		switch {
		case !machine.IsAbove(a.Node):
		case !mayRead(a) || a == write:
			writers, writtenUpTo = append(writers, p.tree.ChildHolding(machine.ID, a.Node)), max(writtenUpTo, p.reachOf(a.Node))
		case a.Node >= writtenUpTo:
			w.readers = append(w.readers, p.tree.ChildHolding(machine.ID, a.Node))
		}
	}
	w.reachedWithoutIt, w.reachedWithoutAny = statesReached(machine, []int{0}, w.state), statesReached(machine, []int{0}, writers...)
	p.stateWrites[key] = w
	return w
}

// canRepeatUnder reports whether a leaf can repeat a write, and is sure to have made it in a child that a parent has finished.
func (p *patch) canRepeatUnder(parent layout.NodeID, write layout.Access, childSucceeded bool) bool {
	if write.Kind != layout.Repeats || len(p.tree.Nodes[write.Node].Children) > 0 {
		return false
	}
	for id, sure := range p.certainties(write.Node) {
		if p.tree.Nodes[id].Parent == parent {
			return sure != runsOnSuccess || childSucceeded
		}
	}
	return false
}

// isReadAfter reports whether an agent that goes on at a node may read a variable before anything writes it. The nodes
// before the node top are behind it for good.
func (p *patch) isReadAfter(s *layout.Slot, at, top layout.NodeID) bool {
	t, writtenUpTo := p.tree, layout.NodeID(0)
	for _, a := range layout.AccessesIn(p.accessesTo[s], top, t.Nodes[layout.RootID].End) {
		reads := mayRead(a)
		switch {
		case a.Node < at:
			if reads && (t.Holds(a.Node, at) || p.isInALoop(a.Node, at, top)) {
				return true
			}
		case reads && a.Node >= writtenUpTo:
			return true
		case !reads && a.Node > at:
			if writtenUpTo = max(writtenUpTo, p.reachOf(a.Node)); writtenUpTo == t.Nodes[layout.RootID].End {
				return false
			}
		}
	}
	return false
}

// isInALoop reports whether a node can run again after a later one, without a return to the nodes before top.
func (p *patch) isInALoop(id, later, top layout.NodeID) bool {
	for ; id >= top; id = p.tree.Nodes[id].Parent {
		if n := &p.tree.Nodes[id]; n.IsAbove(later) && (n.Flow.Reactive || n.Data.Custom || n.Data.Branches > 1 || n.IsMachine() || slices.Contains(repeatTheirChild, n.Name)) {
			return true
		}
	}
	return false
}

// reachOf returns the end of the nodes that run only after a node has.
func (p *patch) reachOf(id layout.NodeID) (end layout.NodeID) {
	for up := range p.certainties(id) {
		end = p.tree.Nodes[up].End
	}
	return end
}

// needsOfMemory returns the needs for the nodes that do not run again, given the number that an old node remembers.
func (p *patch) needsOfMemory(id, remembered int) (needs []need) {
	if p.nodes[id].memoryTo == 0 || remembered == 0 {
		return nil
	}
	n := &p.tree.Nodes[p.nodes[id].memoryTo]
	end, hasSucceeded := n.End, layout.Status(remembered) == layout.Success
	switch p.old.Node(id).Name {
	case "RunOnce":
	case "SequenceWithMemory":
		end, hasSucceeded = max(p.childInPlaceOf(id, remembered), n.ID+1), true
	case "StateMachineWithMemory":
		state := max(p.childInPlaceOf(id, remembered), n.ID+1)
		needs = p.appendOtherStates(nil, n, state, state)
		for i := range needs {
			needs[i].isRead = p.isReadOutside(needs[i].Slot, n.ID, n.End) || needs[i].isRead
			p.checkInputs(&needs[i], n.End)
		}
		return needs
	default:
		return nil
	}
	for _, a := range slices.Backward(p.missedIn(n.ID+1, end)) {
		needs = append(needs, need{Access: a, canRepeat: p.canRepeatUnder(n.ID, a, hasSucceeded), isRead: p.isReadOutside(a.Slot, n.ID+1, end)})
		p.checkInputs(&needs[len(needs)-1], end)
	}
	return needs
}

// isReadOutside reports whether any node outside a range may read a variable.
func (p *patch) isReadOutside(s *layout.Slot, from, to layout.NodeID) bool {
	return slices.ContainsFunc(p.accessesTo[s], func(a layout.Access) bool { return mayRead(a) && (a.Node < from || a.Node >= to) })
}
