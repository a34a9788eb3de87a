package persist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// A patch is what a migration works out once for all the agents of a tree: what becomes of each
// node and variable. It knows the old tree only by its outline, so it serves saves and live
// agents alike.
type patch struct {
	old  *savefile.Structure
	from *schema      // of the old tree, if that is in memory
	tree *layout.Tree // nil if there is none to go on with

	unchanged       bool          // whether the two differ only in their hooks, if at all
	sameVariables   bool          // whether the two lay out their variables alike, and have the same defaults
	keepsEveryBlock bool          // whether every other block of an agent can stay too, under the same key
	nodes           []patchedNode // by old id
	oldOf           []int         // by new id; zero for none
	variables       []patchedVariable

	version savefile.Version // of the old outline
	patchedValues
}

type patchedNode struct {
	layout       savefile.Layout
	isCustom     bool
	data, memory *codec.Form
	reasonBelow  string // see reasonUnder

	to        layout.NodeID // its match, or zero
	obstacle  string        // why its run cannot go on there, if so
	restartAt anchor        // where its branch goes on if the run does not

	memoryTo       layout.NodeID // the node that takes its memory or its slot, or zero
	memoryObstacle string

	staysInPlace bool // whether an agent at this node is sure to go on, and to need no more room

	hasMoved   bool          // see savefile.Match
	doneBefore layout.NodeID // the match of what last ran before it in its parent
	firstMatch layout.NodeID // its own match or, failing that, the first under it
	place      int           // the child of its parent's match that it is in, or -1
	places     []int         // the place of each of its children
	goOnWith   []int         // for each child, the child of its match at which to go on in order, or -1
}

type patchedVariable struct {
	form *codec.Form
	to   *layout.Slot // nil if it is gone

	// wasMisread says that it is gone although the tree's file still has its name: the first release took
	// some text in files for variables.
	wasMisread bool
}

const hasNoTree = "there is no tree to go on with"

// newPatch matches an old tree, as a save of some version has it, with a new one. Its caller fills in the forms.
func newPatch(old *savefile.Structure, version savefile.Version, t *layout.Tree, unchanged bool) *patch {
	p := &patch{old: old, tree: t, nodes: make([]patchedNode, len(old.Links)), variables: make([]patchedVariable, len(old.Variables))}
	for id := 1; id < len(p.nodes); id++ {
		p.nodes[id] = patchedNode{layout: old.Node(id).Layout(), isCustom: old.Node(id).IsCustom(), obstacle: hasNoTree, memoryObstacle: hasNoTree}
	}
	if p.unchanged, p.version = unchanged, version; t == nil {
		return p
	}
	patched := structureOf(t)
	seen := patched
	if !version.HasRegisteredNames() {
		seen = patched.WithoutRegisteredNames(old)
	}
	match := savefile.MatchNodes(old, seen)
	p.oldOf = match.Old
	for id, to := range match.New {
		p.nodes[id].to, p.nodes[id].hasMoved = layout.NodeID(to), match.Moved[id]
	}
	for id := len(p.nodes) - 1; id > 0; id-- { // so the first child is the last to give its parent one
		n := &p.nodes[id]
		if n.to != 0 && !n.hasMoved {
			n.firstMatch = n.to
		}
		if n.firstMatch != 0 {
			p.nodes[old.Links[id].Parent].firstMatch = n.firstMatch
		}
	}
	for id := 1; id < len(p.nodes); id++ {
		p.placeChildren(id)
		p.checkNode(id, patched, match)
	}
	p.checkParents(patched)
	p.matchVariables()
	p.findMissedWrites()
	return p
}

// structureOf returns the tree's outline with its links.
func structureOf(t *layout.Tree) *savefile.Structure {
	s, err := schemaOf(t).Structure()
	if err != nil {
		panic("tree: a built-in node is missing from savefile's table")
	}
	return s
}

// placeChildren works out where the children of an old node are among those of its match. A child
// that is gone gives way to whatever now follows the one before it.
func (p *patch) placeChildren(id int) {
	n, next, done := &p.nodes[id], 0, layout.NodeID(0)
	for child := range p.old.Children(id) {
		c := &p.nodes[child]
		c.place, c.doneBefore, done = -1, done, cmp.Or(p.lastMatchIn(child), done)
		if n.to == 0 {
			continue
		}
		for under := child; under < p.old.Links[child].End && c.place < 0; under++ {
			if u := &p.nodes[under]; p.tree.Nodes[n.to].IsAbove(u.to) && (!u.hasMoved || n.hasMoved) {
				c.place = p.tree.ChildHolding(n.to, u.to)
				next = c.place
			}
		}
		n.places = append(n.places, c.place)
		if next < childrenInOrder(&p.tree.Nodes[n.to]) {
			n.goOnWith = append(n.goOnWith, next)
		} else {
			n.goOnWith = append(n.goOnWith, -1)
		}
		if c.place >= 0 {
			next++
		}
	}
}

// lastMatchIn returns the match of an old node or, failing that, the last one under it.
func (p *patch) lastMatchIn(id int) (last layout.NodeID) {
	if n := &p.nodes[id]; n.firstMatch == n.to || n.firstMatch == 0 {
		return n.firstMatch
	}
	for child := range p.old.Children(id) {
		last = cmp.Or(p.lastMatchIn(child), last)
	}
	return last
}

// hasOtherIndex reports whether the index of an old node now means another child of its parent's match, or none.
func (p *patch) hasOtherIndex(id int) bool {
	link, place := p.old.Links[id], p.nodes[id].place
	return place != link.Index && (place >= 0 || link.Index >= len(p.tree.Nodes[p.nodes[link.Parent].to].Children))
}

// change returns what has become of the node's children, given the one that is now running.
func (n *patchedNode) change(running int) layout.ChildChange {
	return layout.ChildChange{Running: running, NewIndexes: n.places, GoOnWith: n.goOnWith}
}

// childrenInOrder returns how many of the node's first children it runs one after another.
func childrenInOrder(info *layout.Node) int {
	if info.Kind == layout.FlowKind {
		return len(info.Children)
	}
	return int(info.Data.InOrder)
}

// checkNode finds what keeps a node's own run and memory from going on.
func (p *patch) checkNode(id int, patched *savefile.Structure, match *savefile.Match) {
	n, was := &p.nodes[id], p.old.Node(id)
	switch {
	case n.to == 0 && match.IsAmbiguous(id):
		n.obstacle = "it is not clear which node of the new tree it is; give it an id"
	case n.to == 0:
		n.obstacle = isGone
	case !isSameKind(was, patched.Node(int(n.to))):
		n.obstacle = "it has become another kind of node"
	default:
		n.obstacle = ""
	}
	n.memoryObstacle = n.obstacle
	switch {
	case n.layout.Role == savefile.Graft:
		n.memoryTo, n.memoryObstacle = p.slotOf(id), "the slot is gone"
		if n.obstacle == "" && n.memoryTo != p.tree.Nodes[n.to].SlotHolder {
			n.obstacle = "it has another slot"
		}
	case n.obstacle != "" || n.layout.Memory == "":
	case match.SharesOnlyName(id):
		n.memoryObstacle = "all under it has changed"
	default:
		n.memoryTo = n.to
	}
}

// isSameKind reports whether the runtime data of one node means anything to the other.
func isSameKind(was, is *savefile.Node) bool {
	switch {
	case was.IsCustom() || is.IsCustom():
		return was.IsCustom() == is.IsCustom() && was.Layout().Role == is.Layout().Role
	case was.Children == 0:
		return was.Layout() == is.Layout()
	}
	wasAbout, _ := was.Subject()
	isAbout, _ := is.Subject()
	return was.Name == is.Name && is.Children > 0 && wasAbout == isAbout
}

// slotOf returns the new node that holds the slot of an old Graft node, or zero. A slot goes by
// its name, which an outline has as the node's parameter, unless an id says otherwise.
func (p *patch) slotOf(id int) layout.NodeID {
	t, was, to := p.tree, p.old.Node(id), p.nodes[id].to
	for _, graft := range slices.Concat([]layout.NodeID{to}, t.Grafts) {
		if graft == 0 || !t.IsGraft(graft) {
			continue
		}
		info := &t.Nodes[graft]
		if was.ID != "" && was.ID == info.StableID || was.Params == strings.Join(info.Params, ", ") || was.Params == info.Data.GraftSlot {
			return info.SlotHolder
		}
	}
	return 0
}

// matchVariables goes by name, within the match of each SubTree.
func (p *patch) matchVariables() {
	scopes := p.old.Scopes()
	for i, item := range p.old.Variables {
		subTree, name := scopes.Split(item.Name)
		if to := p.nodes[subTree].to; to != 0 {
			p.variables[i].to = p.tree.OwnSlot(p.tree.Nodes[to].Scope.FullName(name), item.IsStamp)
		}
		if s := p.tree.OwnSlot(item.Name, item.IsStamp); p.variables[i].to == nil && s != nil && s.Top {
			p.variables[i].to = s
		}
		p.variables[i].wasMisread = p.variables[i].to == nil && p.version == 1 && p.tree.Parse != nil &&
			slices.ContainsFunc(schemaOf(p.tree).Nodes, func(n savefile.Node) bool { return rolesOf(name, n.Params) != nil })
	}
}

// livePatch is newPatch for a tree that is in memory.
func livePatch(old, t *layout.Tree) *patch {
	p := newPatch(structureOf(old), savefile.Latest, t, schemaOf(old).encoded == schemaOf(t).encoded)
	for id := 1; id < len(p.nodes); id++ {
		b := old.Nodes[id].Data
		p.nodes[id].data, p.nodes[id].memory = &codec.Form{Type: b.Type}, &codec.Form{Type: b.Memory.Type}
		// An outline does not show which tests let an agent sleep.
		p.unchanged = p.unchanged && old.Nodes[id].KeepsAwake == t.Nodes[id].KeepsAwake && b.WaitsForVariable == t.Nodes[id].Data.WaitsForVariable
	}
	for id := range p.nodes {
		p.nodes[id].staysInPlace = len(p.missedWrites) == 0 && (len(t.Own) == 0 || t.VariablesClass == old.VariablesClass) && (id == 0 || p.needsNoBlock(old, layout.NodeID(id)))
	}
	p.sameVariables = old.VariablesType == t.VariablesType
	for i, s := range old.OwnByName {
		to := p.variables[i].to
		p.variables[i].form = &codec.Form{Type: s.Type}
		p.sameVariables = p.sameVariables && to != nil && to.Offset == s.Offset && to.Written == s.Written && to.Type == s.Type && !to.HasChanged(s.Initial)
	}
	p.from, p.keepsEveryBlock = schemaOf(old), p.sameVariables && len(old.Nodes) == len(t.Nodes) && len(old.Grafts) == 0
	for id := 1; id < len(p.nodes) && p.keepsEveryBlock; id++ {
		n, was, is := &p.nodes[id], &old.Nodes[id], &t.Nodes[id]
		p.keepsEveryBlock = int(n.to) == id && was.End == is.End && was.MarksSkips() == is.MarksSkips() && n.obstacle == "" && was.Data.Type == is.Data.Type &&
			was.Data.Class == is.Data.Class && was.Data.Memory.Type == is.Data.Memory.Type && (was.Data.Memory.Type == nil || n.memoryTo != 0)
	}
	return p
}

// needsNoBlock reports whether an old node is a leaf that is sure to go on, under nodes that have their blocks.
func (p *patch) needsNoBlock(old *layout.Tree, id layout.NodeID) bool {
	t, n, b := p.tree, &p.nodes[id], old.Nodes[id].Data
	if n.layout.Role != savefile.Leaf || n.obstacle != "" || b.Type != t.Nodes[n.to].Data.Type {
		return false
	}
	for above := t.Nodes[n.to].Parent; above != 0; above = t.Nodes[above].Parent {
		was, is := layout.NodeID(p.oldOf[above]), t.Nodes[above].Data
		if is.HasBlock() && (is.Branches > 0 || was == 0 || !old.Holds(was, id) || p.nodes[was].obstacle != "" || old.Nodes[was].Data.Class != is.Class) {
			return false
		}
	}
	return true
}
