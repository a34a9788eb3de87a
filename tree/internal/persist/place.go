package persist

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// How a migration places a run in the new tree.
//
// Each old node with no running child gives an anchor: its match if it can go on, and otherwise the
// node at which its branch restarts. The new run is the paths from the root to the anchors. A node
// on the way takes the data of its running match or, if it is a built-in without one, starts now.
// Where two paths part at a node that runs one child at a time, a run that goes on wins.

// An oldRun is a running node that is no flow.
type oldRun struct {
	node   int
	parent int // the run above it, or -1
	data   codec.Old
	block  oldBlock

	notStarted bool
	hasChild   bool // that is running

	guest         *oldInstance // of a Graft node
	slotUnchanged bool

	// Only of a live agent: the branch that it is in, and the anchors of the nodes that have been
	// aborted in its place.
	branch  *store.Branch
	aborted []anchor

	// What the migration has made of it.
	goesBackTo layout.NodeID // if not zero, it ends since that node has a variable to write
	kept       bool
	keepsAny   bool   // whether it or a run under it is kept
	reason     string // why it is not kept, if the cause lies with this run
}

// An anchor is a node of the new tree at which a branch is to be.
type anchor struct {
	node        layout.NodeID
	goesOn      bool // whether an old run goes on there; otherwise the node starts
	hasFinished bool // it is a Sequence with nothing left to run
}

// addRun adds a run, and returns its index.
func (old *oldInstance) addRun(node, parent int) int {
	if parent >= 0 {
		old.runs[parent].hasChild = true
	}
	old.runs = append(old.runs, oldRun{})
	i := len(old.runs) - 1
	old.runs[i].node, old.runs[i].parent = node, parent
	return i
}

// indexOfRun returns where an old node's run is in runs, or would be, and whether the node has started.
func (old *oldInstance) indexOfRun(id int) (int, bool) {
	low, high := 0, len(old.runs)
	for low < high { // slices.BinarySearchFunc would copy each run
		if middle := (low + high) / 2; old.runs[middle].node < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(old.runs) && old.runs[low].node == id && !old.runs[low].notStarted
}

// runFor returns the run that may go on at a new node, or nil.
func (old *oldInstance) runFor(id layout.NodeID) *oldRun {
	if was := old.oldOf[id]; was != 0 && old.nodes[was].obstacle == "" {
		if i, found := old.indexOfRun(was); found && old.runs[i].goesBackTo == 0 {
			return &old.runs[i]
		}
	}
	return nil
}

// appendAnchors appends the anchors of some runs.
func (old *oldInstance) appendAnchors(anchors []anchor, runs []oldRun) []anchor {
	for i := range runs {
		switch run, n := &runs[i], &old.nodes[runs[i].node]; {
		case run.aborted != nil:
			anchors = append(anchors, run.aborted...)
		case run.hasChild && !n.isCustom:
		case run.goesBackTo != 0:
			anchors = append(anchors, anchor{node: run.goesBackTo})
		case n.layout.Role == savefile.Flow && n.obstacle == "":
			anchors = append(anchors, anchor{node: n.to, hasFinished: true})
		case run.notStarted || n.obstacle != "":
			anchors = append(anchors, n.restartAt)
		default:
			anchors = append(anchors, anchor{node: n.to, goesOn: true})
		}
	}
	return anchors
}

// findAnchors lists the instance's anchors, in the order of the new tree.
func (old *oldInstance) findAnchors() {
	if old.anchors = old.appendAnchors(old.anchors, old.runs); len(old.anchors) > 1 {
		slices.SortFunc(old.anchors, func(a, b anchor) int { return cmp.Compare(a.node, b.node) })
	}
}

// anchorsIn returns the anchors that lie in a range of nodes.
func anchorsIn(anchors []anchor, from, to layout.NodeID) []anchor {
	for len(anchors) > 0 && anchors[0].node < from {
		anchors = anchors[1:]
	}
	n := 0
	for n < len(anchors) && anchors[n].node < to {
		n++
	}
	return anchors[:n]
}

// childToRun returns the child that a node runs, if it runs only one, or -1 for no anchors.
func childToRun(t *layout.Tree, id layout.NodeID, anchors []anchor) int {
	if len(anchors) == 0 {
		return -1
	}
	winner := max(slices.IndexFunc(anchors, func(a anchor) bool { return a.goesOn }), 0)
	return t.ChildHolding(id, anchors[winner].node)
}

// stageBranch stages a branch of the new tree, given the anchors in it, and returns its state.
func (m *migration) stageBranch(old *oldInstance, top layout.NodeID, anchors []anchor) store.Branch {
	t := old.tree
	for id := top; ; {
		n := &t.Nodes[id]
		if anchors = anchorsIn(anchors, id, n.End); len(anchors) == 1 && anchors[0].node == id && anchors[0].hasFinished {
			return store.Branch{At: id, Last: layout.Running, Flags: store.NotStarted}
		}
		anchors = anchorsIn(anchors, id+1, n.End)
		child := childToRun(t, id, anchors)
		if n.Kind == layout.FlowKind && child >= 0 {
			id = n.Children[child]
			continue
		}
		if n.Kind == layout.FlowKind || !m.stageNode(old, n, child, anchors) {
			return store.Branch{At: t.FirstUnder(id), Last: layout.Running, Flags: store.NotStarted}
		}
		m.stageMarks(old, id)
		if n.Kind != layout.ControlKind || child < 0 {
			return store.Branch{At: id, Last: layout.Running}
		}
		id = n.Children[child]
	}
}

// stageNode stages the run of a node that is no flow, and reports whether it has one.
func (m *migration) stageNode(old *oldInstance, n *layout.Node, child int, anchors []anchor) bool {
	b, run := n.Data, old.runFor(n.ID)
	switch {
	case n.Kind == layout.ConditionKind:
		return false
	case run == nil && (child < 0 || b.Custom):
		return false
	case run != nil && run.hasChild && child < 0 && old.nodes[run.node].layout.Role != savefile.EachBranch:
		return false // it must pick a child anew
	case child < 0 && n.Kind == layout.ControlKind && !b.RunsWithoutChild:
		return false
	case run != nil && b.Custom && old.mayPointAtOtherChild(run):
		run.reason = "its running child has moved, and its data may hold that child's index"
		return false
	}
	var data unsafe.Pointer
	if b.HasBlock() {
		var fits bool
		if data, fits = m.stageData(old, n, run, child, anchors); !fits {
			return false
		}
	}
	if n.Kind == layout.ControlKind && b.Memory.Type != nil {
		m.stageRunningMemory(old, n.ID, child, data)
	}
	if run != nil {
		run.kept = true
	}
	return true
}

// mayPointAtOtherChild reports whether a user's composite has data, runs only some of its children,
// and would not find one of those where it was.
func (old *oldInstance) mayPointAtOtherChild(run *oldRun) bool {
	n, running, moved := &old.nodes[run.node], 0, false
	for child := range old.old.Children(run.node) {
		if i, _ := old.indexOfRun(child); i < len(old.runs) && old.old.Holds(child, old.runs[i].node) {
			running, moved = running+1, moved || old.hasOtherIndex(child)
		}
	}
	return moved && n.layout.Data != "{}" && running < old.old.Node(run.node).Children
}

// stageData stages a node's block and all that lies under it, and reports whether it could. run is
// nil for a new parent. The block is nil if the old one stays.
func (m *migration) stageData(old *oldInstance, n *layout.Node, run *oldRun, child int, anchors []anchor) (block unsafe.Pointer, fits bool) {
	b, staged, key := n.Data, m.batch.Len(), old.instance().DataKey(n.ID)
	if run != nil && run.data.Form != nil && run.data.Type == b.Type && b.Branches == 0 && b.Migrate == nil && b.GraftSlot == "" && m.reuse(&run.block, key) {
		return nil, true
	}
	block, change, fits := m.batch.Add(b.Class, key), layout.ChildChange{Running: child}, true
	switch {
	case b.GraftSlot != "":
		fits = m.stageGuest(run, (*store.GraftRun)(block))
	case run == nil:
		if n.Kind == layout.ControlKind {
			start := Start{Entity: m.agent.Entity, Instance: old.instance(), Node: n.ID, IsNew: true, patch: old.patch}
			if i := slices.IndexFunc(anchors, func(a anchor) bool { return a.goesOn }); i >= 0 && b.Claiming != nil {
				start.above = old.oldOf[anchors[i].node]
			}
			m.Starts = append(withRoom(m.Starts), start)
		}
	case run.data.Form != nil:
		change = old.nodes[run.node].change(child)
		change.HadData = true
		if err := m.convert(run.data, b.Type, block, func() Loss { return old.lossAt(run.node, LostField, "") }); err != nil {
			fits, run.reason = false, "its runtime data does not convert: "+err.Error()
		}
	}
	if fits && b.Branches > 0 {
		m.stageBranches(old, n, run, block, &change, anchors)
	}
	if !fits || b.Migrate != nil && !b.Migrate(block, change) {
		m.batch.Truncate(staged)
		return nil, false
	}
	return block, true
}

// stageRunningMemory stages the memory of a running control, which has one from its start.
func (m *migration) stageRunningMemory(old *oldInstance, id layout.NodeID, child int, data unsafe.Pointer) {
	for i := range old.memories {
		if was := &old.nodes[old.memories[i].node]; was.memoryTo == id {
			change := was.change(child)
			change.Data = data
			m.stageMemory(old, id, &old.memories[i], change, true)
			return
		}
	}
	m.stageMemory(old, id, nil, layout.ChildChange{Running: child, Data: data}, true)
}

// stageBranches stages the children of a stateful node, and counts their results.
func (m *migration) stageBranches(old *oldInstance, n *layout.Node, run *oldRun, block unsafe.Pointer, change *layout.ChildChange, anchors []anchor) {
	branches := store.BranchesIn(n.Data, block)
	for _, result := range old.results {
		child, parent := &old.nodes[result.child], old.old.Links[result.child].Parent
		switch {
		case run != nil && parent == run.node && child.place >= 0:
			branches[child.place].Last = result.status
		case n.IsAbove(child.firstMatch) && isParallel(old.old.Node(parent)) && isParallel(&schemaOf(old.tree).Nodes[n.ID-layout.RootID]):
			branches[old.tree.ChildHolding(n.ID, child.firstMatch)].Last = result.status
		}
	}
	for i, child := range n.Children {
		anchors = anchorsIn(anchors, child, n.End)
		own := anchorsIn(anchors, child, old.tree.Nodes[child].End)
		if len(own) > 0 && (i == change.Running || !n.Data.OneAtATime) {
			branches[min(i, len(branches)-1)] = m.stageBranch(old, child, own)
		}
	}
	for _, b := range branches {
		change.Results[b.Last]++
	}
}

func isParallel(n *savefile.Node) bool {
	return !n.IsCustom() && (n.Name == "Parallel" || n.Name == "ParallelAll")
}

// stageGuest stages the tree that a Graft node is running, and reports whether there is one.
func (m *migration) stageGuest(run *oldRun, g *store.GraftRun) bool {
	if run.guest == nil || run.guest.tree == nil {
		run.reason = cmp.Or(run.reason, "the tree in it is not known")
		return false
	}
	g.Instance, g.Serial = run.guest.instance(), restoredSerial
	if !run.slotUnchanged {
		g.Serial--
	}
	g.Root = m.stageInstance(run.guest)
	return true
}

// stageMarks stages the skip marks of the flows above a running node.
func (m *migration) stageMarks(old *oldInstance, id layout.NodeID) {
	if len(old.marks) == 0 {
		return
	}
	for flow := range old.tree.FlowsAbove(id) {
		if old.tree.Nodes[flow].MarksSkips() && slices.Contains(old.marks, old.oldOf[flow]) && m.agent.Marks < math.MaxUint16 {
			m.batch.Add(layout.MarkClass, old.instance().DataKey(flow))
			m.agent.Marks++
		}
	}
}

// noteLostRuns notes the runs that end, children first. A built-in that is merely gone from above
// a run that goes on is no loss.
func (m *migration) noteLostRuns(old *oldInstance) {
	for i := len(old.runs) - 1; i >= 0; i-- {
		run := &old.runs[i]
		if run.keepsAny = run.keepsAny || run.kept; run.keepsAny && run.parent >= 0 {
			old.runs[run.parent].keepsAny = true
		}
		if run.keepsAny || run.notStarted && (run.reason == "" || run.aborted != nil) {
			continue
		}
		if run.guest != nil {
			m.noteLostRuns(run.guest)
		}
		var data codec.Old
		if old.nodes[run.node].isCustom {
			data = run.data
		}
		m.lose(old.lossAt(run.node, LostRun, old.reasonFor(run)), data)
	}
}

func (old *oldInstance) reasonFor(run *oldRun) string {
	if !old.staged {
		return "the Graft node that runs its tree cannot go on"
	}
	if reason := cmp.Or(old.nodes[run.node].obstacle, run.reason); reason != "" {
		return reason
	}
	for i := run.parent; i >= 0; i = old.runs[i].parent {
		if old.runs[i].reason != "" {
			return old.reasonUnder(old.runs[i].node)
		}
	}
	if run.hasChild {
		return "what ran under it cannot go on"
	}
	return hasNoPlaceLeft
}

const hasNoPlaceLeft = "it has no place left beside the runs that go on"
