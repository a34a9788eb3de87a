package persist

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A patch may leave an agent past a node that writes a variable, and ahead of one that reads it. The reader would then
// get a default that no run gives it. So a node that can write again does so, once the agents have moved. Failing
// that, the agent goes back to the writer's branch, as a loss.

// patchedValues is what a patch knows of the new tree's writes.
type patchedValues struct {
	missedWrites []layout.Access // those that a run of the old tree has not made, in the order of their nodes
	accessesTo   map[*layout.Slot][]layout.Access
	needsAt      map[anchor][]need // made on first need
}

// A need is a missed write that an agent has behind it.
type need struct {
	layout.Access
	canRepeat  bool
	isRead     bool          // by a node that the agent has yet to finish
	restartAt  layout.NodeID // where to go back to, for it
	ifFinished layout.NodeID // if not zero, only an agent that has finished this child of a parallel node has the need
}

func (p *patch) findMissedWrites() {
	t := p.tree
	if p.unchanged || len(t.Accesses) == 0 {
		return
	}
	isKept := map[*layout.Slot]bool{}
	for i, v := range p.variables {
		isKept[v.to] = v.to != nil && p.old.Variables[i].Signature == Codecs.For(v.to.Type).Signature
	}
	earliestAfter := make([]int, len(t.Nodes)+1) // the first old leaf among the matches from a new node on
	earliestAfter[len(t.Nodes)] = math.MaxInt
	for id := len(t.Nodes) - 1; id > 0; id-- {
		if earliestAfter[id] = earliestAfter[id+1]; p.oldOf[id] != 0 && len(t.Nodes[id].Children) == 0 {
			earliestAfter[id] = min(earliestAfter[id], p.oldOf[id])
		}
	}
	p.accessesTo, p.needsAt = map[*layout.Slot][]layout.Access{}, map[anchor][]need{}
	for _, a := range t.Accesses {
		p.accessesTo[a.Slot] = append(p.accessesTo[a.Slot], a)
		n, was := &t.Nodes[a.Node], p.oldOf[a.Node]
		var isMissed bool
		switch a.Kind {
		case layout.Reads:
		case layout.Uses: // a variable that has a default of its own may be a setting
			isMissed = (!isKept[a.Slot] || was == 0) && !a.Slot.HasChanged(a.Slot.Zero)
		default:
			isMissed = !isKept[a.Slot] || was == 0 || p.nodes[was].hasMoved || earliestAfter[n.End] < was || p.namesAnother(a) ||
				a.Kind == layout.Repeats && n.IsMachine() // whose states may have new names
		}
		if isMissed {
			p.missedWrites = append(p.missedWrites, a)
		}
	}
}

// namesAnother reports whether a writer, or a SubTree around it, has new parameters, and its old ones did not name the variable.
func (p *patch) namesAnother(write layout.Access) bool {
	for id := write.Node; id != 0; id = p.tree.Nodes[id].Parent {
		if was := p.oldOf[id]; was != 0 && (id == write.Node || p.tree.Nodes[id].Name == "SubTree") {
			before, now := p.old.Node(was).Params, schemaOf(p.tree).Nodes[id-layout.RootID].Params
			if before != now && !mentions(before, write.Slot.Name) && mentions(now, write.Slot.Name) {
				return true
			}
		}
	}
	return false
}

// mentions reports whether a name is in some parameters, and not only as a part of a longer one.
func mentions(params, name string) bool {
	isInName := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for rest := params; name != ""; {
		before, after, found := strings.Cut(rest, name)
		if !found || !isInName(utf8.DecodeLastRuneInString(before)) && !isInName(utf8.DecodeRuneInString(after)) {
			return found
		}
		rest = after
	}
	return false
}

// hasRunEarlierChildren reports whether a node has run, or may have run, the children before a running one, and will not do so again.
func hasRunEarlierChildren(n *layout.Node, running int) bool {
	return running < childrenInOrder(n) && !n.Flow.Reactive || n.IsMachine() || n.Data.Custom || n.Name == "IfThenElse"
}

// missedIn returns the missed writes in a range of nodes.
func (p *patch) missedIn(from, to layout.NodeID) []layout.Access {
	place := func(id layout.NodeID) int {
		i, _ := slices.BinarySearchFunc(p.missedWrites, id, func(a layout.Access, id layout.NodeID) int { return cmp.Compare(a.Node, id) })
		return i
	}
	return p.missedWrites[place(from):place(to)]
}

// needs returns those of an agent at an anchor, latest first.
func (p *patch) needs(at anchor) []need {
	needs, isKnown := p.needsAt[at]
	if isKnown {
		return needs
	}
	t := p.tree
	for below, id := layout.NodeID(0), at.node; id != 0; below, id = id, t.Nodes[id].Parent {
		n := &t.Nodes[id]
		if below != 0 && n.Data.Branches > 1 && !n.Data.OneAtATime && !n.Data.Custom { // whose other children may have finished
			needs = p.appendFinished(needs, n, below)
		}
		if below != 0 && hasRunEarlierChildren(n, int(t.Nodes[below].Index)) || below == 0 && at.hasFinished {
			passed := n.Children[0]
			if end := cmp.Or(below, n.End); n.Name == "IfThenElse" && !n.Data.Custom {
				needs = p.appendPassed(needs, n, p.missedIn(passed, min(end, t.Nodes[passed].End)), at, end)
			} else {
				needs = p.appendPassed(needs, n, p.missedIn(passed, end), at, end)
			}
		}
		for _, a := range p.missedIn(id, id+1) {
			if (below != 0 || at.goesOn) && (a.Kind == layout.Repeats || a.Kind == layout.Writes && (below == 0 || !n.IsMachine() || t.Nodes[below].Index > 0)) {
				needs = append(needs, need{a, a.Kind == layout.Repeats, p.isReadAfter(a.Slot, max(at.node, id+1), id+1), id, 0})
			}
		}
	}
	for i := range needs {
		p.includeOtherBranches(&needs[i])
	}
	p.needsAt[at] = needs
	return needs
}

// includeOtherBranches widens a need to any parallel node that has a reader beside the writer's branch.
func (p *patch) includeOtherBranches(n *need) {
	t := p.tree
	for child := n.Node; t.Nodes[child].Parent != 0; child = t.Nodes[child].Parent {
		up := &t.Nodes[t.Nodes[child].Parent]
		if up.Data.Branches > 1 && !up.Data.OneAtATime && slices.ContainsFunc(p.accessesTo[n.Slot], func(a layout.Access) bool {
			return mayRead(a) && up.IsAbove(a.Node) && !t.Holds(child, a.Node)
		}) {
			n.isRead, n.restartAt = true, min(n.restartAt, up.ID)
		}
	}
}

func mayRead(a layout.Access) bool { return a.Kind == layout.Reads || a.Kind == layout.Uses }

// appendFinished appends the needs for the missed writes in a parallel node's children, but for one.
func (p *patch) appendFinished(needs []need, parent *layout.Node, running layout.NodeID) []need {
	for _, a := range slices.Backward(p.missedIn(parent.ID+1, parent.End)) {
		if child := parent.Children[p.tree.ChildHolding(parent.ID, a.Node)]; child != running {
			needs = append(needs, need{a, p.canRepeatUnder(parent.ID, a), p.isReadAfter(a.Slot, parent.End, parent.End), parent.ID, child})
		}
	}
	return needs
}

// appendPassed appends the needs for the missed writes in a parent's children before the node end.
func (p *patch) appendPassed(needs []need, parent *layout.Node, missed []layout.Access, at anchor, end layout.NodeID) []need {
	from := at.node
	if at.hasFinished {
		from = p.tree.Nodes[at.node].End
	}
	for _, a := range slices.Backward(missed) {
		child := parent.Children[p.tree.ChildHolding(parent.ID, a.Node)]
		n := need{a, p.canRepeatUnder(parent.ID, a), p.isReadAfter(a.Slot, from, end), child, 0}
		if parent.Data.Custom { // whose data may say which child is running
			n.restartAt = parent.ID
		}
		needs = append(needs, n)
	}
	return needs
}

// canRepeatUnder reports whether a write is that of a leaf which can repeat it, and which runs whenever its branch of a parent does.
func (p *patch) canRepeatUnder(parent layout.NodeID, write layout.Access) bool {
	t := p.tree
	for id := t.Nodes[write.Node].Parent; id != parent; id = t.Nodes[id].Parent {
		n := &t.Nodes[id]
		if orderOf(n.Name, n.Data.Custom) != "Sequence" && (n.Data.Custom || !slices.Contains(alwaysRunTheirChild, n.Name)) {
			return false
		}
	}
	return write.Kind == layout.Repeats && len(t.Nodes[write.Node].Children) == 0
}

var (
	alwaysRunTheirChild = []string{"SubTree", "State", "RunOnce", "Timeout", "Delay", "ForceSuccess", "ForceFailure", "Inverter", "Uninterruptible"}
	repeatTheirChild    = []string{"Repeat", "RetryUntilSuccessful", "KeepRunningUntilFailure", "ForEach"}
)

// isReadAfter reports whether an agent that goes on at a node may read a variable before anything writes it. The nodes
// before the node top are behind it for good.
func (p *patch) isReadAfter(s *layout.Slot, at, top layout.NodeID) bool {
	t, writtenUpTo := p.tree, layout.NodeID(0)
	for _, a := range p.accessesTo[s] {
		reads := mayRead(a)
		switch {
		case a.Node < top:
		case a.Node < at:
			if reads && (t.Holds(a.Node, at) || p.isInALoop(a.Node, at, top)) {
				return true
			}
		case reads && a.Node >= writtenUpTo:
			return true
		case !reads && a.Node > at:
			writtenUpTo = max(writtenUpTo, p.reachOf(a.Node))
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
func (p *patch) reachOf(id layout.NodeID) layout.NodeID {
	n := &p.tree.Nodes[id]
	for n.Parent != 0 {
		up := &p.tree.Nodes[n.Parent]
		if orderOf(up.Name, up.Data.Custom) != "Sequence" && !slices.Contains(alwaysRunTheirChild, up.Name) {
			break
		}
		n = up
	}
	return n.End
}

// supplyValues sees to the missed writes of an instance whose variables have been staged.
func (m *migration) supplyValues(old *oldInstance) {
	first := len(m.Starts)
	for i := 0; i < len(old.anchors); i++ {
		if unmet := m.supply(old, old.needs(m.positionOf(old, old.anchors[i])), first); unmet != nil {
			m.goBack(old, unmet)
			m.Starts, i = m.Starts[:first], -1
		}
	}
	for i := range old.memories {
		memory := &old.memories[i]
		if _, isRunning := old.indexOfRun(memory.node); !isRunning {
			memory.obstacle = m.supplyFinished(old, old.passedBy(memory.node, m.numberIn(memory.value)), first)
		}
	}
	if len(m.Starts) > first {
		m.stageDefaults(old)
	}
}

// positionOf returns an anchor or, for a parent that is between two children, the child that it is about to start.
func (m *migration) positionOf(old *oldInstance, at anchor) anchor {
	run, n := old.runFor(at.node), &old.tree.Nodes[at.node]
	if !at.goesOn || run == nil || run.hasChild || n.Data.Custom || n.Data.Migrate == nil || run.data.Form == nil {
		return at
	}
	var data struct{ child, state int } // the save format's names
	_ = m.converter.Convert(run.data, reflect.TypeOf(data), unsafe.Pointer(&data))
	return anchor{node: cmp.Or(old.childInPlaceOf(run.node, data.child+data.state), at.node)}
}

// childInPlaceOf returns the new child with which an old parent goes on, in place of the child with an index. It may be zero.
func (p *patch) childInPlaceOf(parent, index int) layout.NodeID {
	was := &p.nodes[parent]
	change, n := was.change(-1), &p.tree.Nodes[was.to]
	child := change.Current(index)
	if n.IsMachine() {
		child = change.PlaceOf(index)
	}
	if child < 0 {
		return 0
	}
	return n.Children[child]
}

// A nodeRange is some siblings with their subtrees.
type nodeRange struct{ from, to layout.NodeID }

// passedBy returns the new nodes that do not run again, given the number that an old node remembers.
func (p *patch) passedBy(id, remembered int) nodeRange {
	to := p.nodes[id].memoryTo
	switch name := p.old.Node(id).Name; {
	case to == 0 || remembered == 0:
	case name == "RunOnce":
		return nodeRange{to, p.tree.Nodes[to].End}
	case name == "SequenceWithMemory" || name == "StateMachineWithMemory":
		return nodeRange{to + 1, max(p.childInPlaceOf(id, remembered), to+1)}
	}
	return nodeRange{}
}

// supply adds a Start for each need that the agent has, after those from first on. It stops at one that cannot be met, and returns that.
func (m *migration) supply(old *oldInstance, needs []need, first int) *need {
	var isWanted map[*layout.Slot]bool // where the nodes that repeat their writes make a difference
	for i := range needs {
		n := &needs[i]
		wanted, isDecided := isWanted[n.Slot]
		isRunning := n.canRepeat && len(old.tree.Nodes[n.Node].Children) > 0
		switch {
		case n.ifFinished != 0 && !old.hasFinished(n.ifFinished), !isRunning && (!wanted && (isDecided || !n.isRead) || n.Slot.IsWritten(old.newVariables)):
			continue
		case !n.canRepeat:
			return n
		case isWanted == nil:
			isWanted = map[*layout.Slot]bool{}
		}
		isWanted[n.Slot] = false
		start := Start{Entity: m.agent.Entity, Instance: old.instance(), Node: n.Node}
		for _, a := range old.tree.AccessesOf(n.Node) {
			if a.Kind == layout.Reads {
				isWanted[a.Slot] = true
			} else if !isRunning && a.Slot.IsWritten(old.newVariables) {
				start.Keep = append(start.Keep, a.Slot)
			}
		}
		if !slices.ContainsFunc(m.Starts[first:], func(s Start) bool { return s.Node == n.Node }) {
			m.Starts = append(doubled(m.Starts), start)
		}
	}
	return nil
}

// hasFinished reports whether a child of a parallel node keeps a result.
func (old *oldInstance) hasFinished(child layout.NodeID) bool {
	return old.isTrial || slices.ContainsFunc(old.results, func(r oldResult) bool { return old.tree.Holds(child, old.nodes[r.child].firstMatch) })
}

// supplyFinished is supply for some nodes that are not to run again. It returns why they must after all, if so.
func (m *migration) supplyFinished(old *oldInstance, done nodeRange, first int) (obstacle string) {
	var needs []need
	for _, a := range slices.Backward(old.missedIn(done.from, done.to)) {
		isRead := slices.ContainsFunc(old.accessesTo[a.Slot], func(other layout.Access) bool {
			return mayRead(other) && (other.Node < done.from || other.Node >= done.to)
		})
		needs = append(needs, need{Access: a, canRepeat: old.canRepeatUnder(old.tree.Nodes[done.from].Parent, a), isRead: isRead})
	}
	if unmet := m.supply(old, needs, first); unmet != nil {
		return old.reasonToGoBack(unmet)
	}
	return ""
}

func (p *patch) reasonToGoBack(n *need) string {
	return fmt.Sprintf("variable %q has no value until %s has run", n.Slot.FullName, p.tree.Path(n.Node))
}

// goBack moves the anchors that lie past a need to where that can be met.
func (m *migration) goBack(old *oldInstance, n *need) {
	t, top, endsARun := old.tree, n.restartAt, false
	if !slices.ContainsFunc(old.anchors, func(a anchor) bool { return t.Holds(top, a.node) }) {
		top = t.Nodes[top].Parent
	}
	for i := range old.runs {
		run := &old.runs[i]
		if was := &old.nodes[run.node]; t.Holds(top, cmp.Or(was.to, was.restartAt.node)) && (was.to != top || top == n.restartAt) {
			run.goesBackTo, run.reason, endsARun = n.restartAt, old.reasonToGoBack(n), true
		}
	}
	if was := old.oldOf[top]; !endsARun && was != 0 { // it was between two children
		m.lose(old.lossAt(was, LostMemory, old.reasonToGoBack(n)), codec.Old{})
	}
	at := max(slices.IndexFunc(old.anchors, func(a anchor) bool { return t.Holds(top, a.node) }), 0)
	old.anchors = slices.DeleteFunc(old.anchors, func(a anchor) bool { return t.Holds(top, a.node) })
	old.anchors = slices.Insert(old.anchors, at, anchor{node: n.restartAt})
}
