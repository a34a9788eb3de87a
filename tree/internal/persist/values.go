package persist

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// A patch may leave an agent past a node that writes a variable, and ahead of one that reads it. The reader would then
// get a default that no run gives it. So a node that can write again does so, once the agents have moved. Failing
// that, the agent goes back to the writer's branch, as a loss.

// patchedValues is what a patch knows of the new tree's writes.
type patchedValues struct {
	missedWrites []layout.Access // the writes that a run of the old tree may not have made, in the order of their nodes
	accessesTo   map[*layout.Slot][]layout.Access
	isKept       map[*layout.Slot]bool // whether the old tree had the variable, with the same shape
	mayBeCutOff  []bool                // by new node: whether an earlier sibling may fail

	// These are filled as they are asked for.
	needsAt     map[anchor][]need
	stateWrites map[machineWrite]*stateWrite
}

// A need is a missed write that an agent has behind it.
type need struct {
	layout.Access
	canRepeat  bool          // whether running the writer now gives the value that it would have given then
	isRead     bool          // by a node that the agent has yet to finish
	restartAt  layout.NodeID // where the agent goes back to, if the write cannot be repeated
	ifFinished layout.NodeID // if not zero, only an agent that has finished this child of a parallel or random node has the need
}

func (p *patch) findMissedWrites() {
	t := p.tree
	if p.unchanged || len(t.Accesses) == 0 {
		return
	}
	p.isKept = map[*layout.Slot]bool{}
	hadShared := map[savefile.Shared]bool{}
	for _, v := range p.old.Shared {
		hadShared[v] = true
	}
	for _, s := range t.Slots {
		p.isKept[s] = !s.IsOwn && (hadShared[sharedInOutline(s)] || !p.version.ListsShared())
	}
	goneNames := map[string]bool{} // what wrote such a variable of a SubTree's may now write its caller's
	for i, v := range p.variables {
		item := &p.old.Variables[i]
		if p.isKept[v.to] = v.to != nil && item.Signature == Codecs.For(v.to.Type).Signature; v.to == nil && !item.IsStamp {
			goneNames[path.Base(item.Name)] = true
		}
	}
	earliestAfter := make([]int, len(t.Nodes)+1) // the first old leaf among the matches from a new node on
	earliestAfter[len(t.Nodes)] = math.MaxInt
	for id := len(t.Nodes) - 1; id > 0; id-- {
		if earliestAfter[id] = earliestAfter[id+1]; p.oldOf[id] != 0 && len(t.Nodes[id].Children) == 0 {
			earliestAfter[id] = min(earliestAfter[id], p.oldOf[id])
		}
	}
	p.accessesTo, p.mayBeCutOff = map[*layout.Slot][]layout.Access{}, mayBeCutOff(t)
	p.needsAt, p.stateWrites = map[anchor][]need{}, map[machineWrite]*stateWrite{}
	for _, a := range t.Accesses {
		p.accessesTo[a.Slot] = append(p.accessesTo[a.Slot], a)
		n, was := &t.Nodes[a.Node], p.oldOf[a.Node]
		isMissed := !p.isKept[a.Slot] || was == 0
		switch a.Kind {
		case layout.Reads:
			continue
		case layout.Uses: // a variable that has a default of its own may be a setting
			isMissed = isMissed && !a.Slot.HasChanged(a.Slot.Zero)
		default:
			hasOvertaken := earliestAfter[n.End] < was
			isMissed = isMissed || p.nodes[was].hasMoved || hasOvertaken || p.hasLostACondition(was) || goneNames[a.Slot.Name] || p.isNewTarget(a) ||
				a.Kind == layout.Repeats && n.IsMachine() // whose states may have new names
		}
		if isMissed {
			p.missedWrites = append(p.missedWrites, a)
		}
	}
}

// hasLostACondition reports whether an old node is no longer under a parent that could succeed without it.
func (p *patch) hasLostACondition(id int) bool {
	for up := p.old.Links[id].Parent; up != 0; up = p.old.Links[up].Parent {
		parent := &p.nodes[up]
		if !needsEveryChild(p.old.Node(up).Name, parent.isCustom) && (parent.to == 0 || !p.tree.Holds(parent.to, p.nodes[id].to)) {
			return true
		}
	}
	return false
}

// isNewTarget reports whether the parameters of a writer, or of a SubTree around it, name the variable in a new role.
func (p *patch) isNewTarget(write layout.Access) bool {
	for id := write.Node; id != 0; id = p.tree.Nodes[id].Parent {
		if was := p.oldOf[id]; was != 0 && (id == write.Node || p.tree.Nodes[id].Name == "SubTree") {
			before, now := p.old.Node(was).Params, schemaOf(p.tree).Nodes[id-layout.RootID].Params
			if before == now {
				continue
			}
			had := rolesOf(write.Slot.Name, before)
			if slices.ContainsFunc(rolesOf(write.Slot.Name, now), func(role string) bool { return had == nil || role != "" && !slices.Contains(had, role) }) {
				return true
			}
		}
	}
	return false
}

var (
	endsWithPort         = regexp.MustCompile(`\w+\W{1,2}\{$`)
	beginsWithAssignment = regexp.MustCompile(`^\s*[-+*/:]?=[^=]`)
)

// rolesOf returns an entry for each place where some parameters have a name as a whole word. That is "=" if a script
// assigns to the name, the port if the name is in its braces, and otherwise empty.
func rolesOf(name, params string) (roles []string) {
	isInName := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for end := 0; name != "" && strings.Contains(params[end:], name); {
		start := end + strings.Index(params[end:], name)
		end = start + len(name)
		switch before, after := params[:start], params[end:]; {
		case isInName(utf8.DecodeLastRuneInString(before)) || isInName(utf8.DecodeRuneInString(after)):
		case strings.HasSuffix(before, "{"):
			roles = append(roles, endsWithPort.FindString(before))
		case beginsWithAssignment.MatchString(after):
			roles = append(roles, "=")
		default:
			roles = append(roles, "")
		}
	}
	return roles
}

// missedIn returns the missed writes in a range of nodes.
func (p *patch) missedIn(from, to layout.NodeID) []layout.Access {
	return layout.AccessesIn(p.missedWrites, from, to)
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

// supplyValues has an instance's missed writes repeated, or moves its anchors back to them. Its variables must be staged.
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
			memory.obstacle = m.supplyRemembered(old, memory.node, m.numberIn(memory.value), first)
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
		child = change.NewIndexOf(index)
	}
	if child < 0 {
		return 0
	}
	return n.Children[child]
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

// supply adds a Start for each need that the agent has, unless m.Starts[first:] has one. It stops at a need whose
// write cannot be repeated, and returns that need.
func (m *migration) supply(old *oldInstance, needs []need, first int) *need {
	var isWanted map[*layout.Slot]bool // true if a repeated node reads the variable, and false if it only writes it
	for i := range needs {
		n := &needs[i]
		wanted, isDecided := isWanted[n.Slot]
		hasValue := m.hasValue(old, n.Slot)
		isRunning := n.canRepeat && len(old.tree.Nodes[n.Node].Children) > 0 && (n.Slot.IsOwn || !hasValue)
		isLacking := (wanted || !isDecided && n.isRead) && !hasValue
		switch {
		case n.ifFinished != 0 && !old.hasFinished(n.ifFinished), !isRunning && !isLacking:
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
			} else if !isRunning && m.hasValue(old, a.Slot) {
				start.Keep = append(start.Keep, a.Slot)
			}
		}
		if !slices.ContainsFunc(m.Starts[first:], func(s Start) bool { return s.Node == n.Node }) {
			m.Starts = append(withRoom(m.Starts), start)
		}
	}
	return nil
}

// hasValue reports whether a variable of the present agent, or of its group or world, has been written.
func (m *migration) hasValue(old *oldInstance, s *layout.Slot) bool {
	if s.IsOwn {
		return s.IsWritten(old.newVariables)
	}
	return !old.isTrial && m.hasShared(s.Variable, m.agent.Group)
}

// hasFinished reports whether a child of a parallel node keeps a result.
func (old *oldInstance) hasFinished(child layout.NodeID) bool {
	return old.isTrial || slices.ContainsFunc(old.results, func(r oldResult) bool { return old.tree.Holds(child, old.nodes[r.child].firstMatch) })
}

// supplyRemembered is supply for the nodes that an old node's memory keeps from running again. If they must run after all, it returns why.
func (m *migration) supplyRemembered(old *oldInstance, id, remembered, first int) (obstacle string) {
	if unmet := m.supply(old, old.needsOfMemory(id, remembered), first); unmet != nil {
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
		was := &old.nodes[run.node]
		isInTransition := t.Nodes[top].IsMachine() && !run.hasChild // which its data would still carry out
		if t.Holds(top, cmp.Or(was.to, was.restartAt.node)) && (was.to != top || top == n.restartAt || isInTransition) {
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
