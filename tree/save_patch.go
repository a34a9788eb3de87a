package tree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// A patch is what a migration works out once for all the agents of a tree: what becomes of each
// node and variable. It knows the old tree only by its outline, so it serves saves and live
// agents alike.
type patch struct {
	old  *savefile.Structure
	tree *Tree // nil if there is none to go on with

	unchanged     bool          // whether the two differ only in their hooks, if at all
	sameVariables bool          // whether a block of variables of the one is that of the other, defaults and all
	nodes         []patchedNode // by old id
	oldOf         []int         // by new id; zero for none
	variables     []patchedVariable
}

type patchedNode struct {
	layout       savefile.Layout
	isCustom     bool
	data, memory *codec.Form
	isUnder      string // made on first need

	to        nodeID // its match, or zero
	obstacle  string // why its run cannot go on there, if so
	restartAt anchor // where its branch goes on if the run does not

	memoryTo       nodeID // the node that takes its memory or its slot, or zero
	memoryObstacle string

	staysInPlace bool // see liveMigration.isSimple

	hasMoved   bool   // see savefile.Match
	doneBefore nodeID // the match of what last ran before it in its parent
	firstMatch nodeID // its own or, failing that, the first under it
	place      int    // the child of its parent's match that it is in, or -1
	places     []int  // those of its children
	goOnWith   []int  // for each child, the child of its match at which to go on in order, or -1
}

type patchedVariable struct {
	form *codec.Form
	to   *slot // nil if it is gone
}

const isGone = "it is gone"

// newPatch matches an old tree with a new one. Its caller fills in the forms.
func newPatch(old *savefile.Structure, t *Tree) *patch {
	p := &patch{old: old, tree: t, nodes: make([]patchedNode, len(old.Links)), variables: make([]patchedVariable, len(old.Variables))}
	for id := 1; id < len(p.nodes); id++ {
		p.nodes[id] = patchedNode{layout: old.Node(id).Layout(), isCustom: old.Node(id).IsCustom(), obstacle: "its tree is gone", memoryObstacle: "its tree is gone"}
	}
	if t == nil {
		return p
	}
	patched := t.structure()
	match := savefile.MatchNodes(old, patched)
	p.oldOf = match.Old
	for id, to := range match.New {
		p.nodes[id].to, p.nodes[id].hasMoved = nodeID(to), match.Moved[id]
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
	return p
}

// structure returns the tree's outline with its links.
func (t *Tree) structure() *savefile.Structure {
	s, err := t.schema().Structure()
	if err != nil {
		panic("tree: a built-in node is missing from savefile's table")
	}
	return s
}

// placeChildren works out where the children of an old node are among those of its match. A child
// that is gone gives way to whatever now follows the one before it.
func (p *patch) placeChildren(id int) {
	n, next, done := &p.nodes[id], 0, nodeID(0)
	for child := range p.old.Children(id) {
		c := &p.nodes[child]
		c.place, c.doneBefore, done = -1, done, cmp.Or(p.lastMatchIn(child), done)
		if n.to == 0 {
			continue
		}
		for under := child; under < p.old.Links[child].End && c.place < 0; under++ {
			if u := &p.nodes[under]; p.tree.nodes[n.to].isAbove(u.to) && (!u.hasMoved || n.hasMoved) {
				c.place = p.tree.childHolding(n.to, u.to)
				next = c.place
			}
		}
		n.places = append(n.places, c.place)
		if next < p.tree.info[n.to].runsInOrder() {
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
func (p *patch) lastMatchIn(id int) (last nodeID) {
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
	return place != link.Index && (place >= 0 || link.Index >= len(p.tree.nodes[p.nodes[link.Parent].to].children))
}

// change returns what has become of the node's children, given the one that is now running.
func (n *patchedNode) change(running int) childChange {
	return childChange{running: running, places: n.places, goOnWith: n.goOnWith}
}

// runsInOrder returns how many of the node's first children it runs one after another.
func (info *nodeInfo) runsInOrder() int {
	if info.kind == flowKind {
		return int(info.children)
	}
	return int(info.behavior.inOrder)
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
		if n.obstacle == "" && n.memoryTo != p.tree.info[n.to].slotHolder {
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
func (p *patch) slotOf(id int) nodeID {
	t, was, to := p.tree, p.old.Node(id), p.nodes[id].to
	for _, graft := range slices.Concat([]nodeID{to}, t.grafts) {
		if graft == 0 || !t.isGraft(graft) {
			continue
		}
		info := &t.info[graft]
		if was.ID != "" && was.ID == info.id || was.Params == strings.Join(info.params, ", ") || was.Params == info.behavior.graftSlot {
			return info.slotHolder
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
			p.variables[i].to = p.tree.ownSlot(p.tree.nodes[to].scope.fullName(name), item.IsStamp)
		}
		if s := p.tree.ownSlot(item.Name, item.IsStamp); p.variables[i].to == nil && s != nil && s.top {
			p.variables[i].to = s
		}
	}
}

// livePatch is newPatch for a tree that is in memory.
func livePatch(old, t *Tree) *patch {
	p := newPatch(old.structure(), t)
	p.unchanged = string(old.schema().encoded) == string(t.schema().encoded)
	for id := 1; id < len(p.nodes); id++ {
		b := old.nodes[id].behavior
		p.nodes[id].data, p.nodes[id].memory = &codec.Form{Type: b.data}, &codec.Form{Type: b.memory.typ}
		// An outline does not show which tests let an agent sleep.
		p.unchanged = p.unchanged && old.nodes[id].keepsAwake == t.nodes[id].keepsAwake && (b.waitsFor == nil) == (t.nodes[id].behavior.waitsFor == nil)
	}
	for id := range p.nodes {
		p.nodes[id].staysInPlace = (len(t.own) == 0 || t.variablesClass == old.variablesClass) && (id == 0 || p.needsNoBlock(old, nodeID(id)))
	}
	p.sameVariables = old.variablesType == t.variablesType
	for i, s := range old.ownByName {
		to := p.variables[i].to
		p.variables[i].form = &codec.Form{Type: s.typ}
		p.sameVariables = p.sameVariables && to != nil && to.offset == s.offset && to.written == s.written && to.typ == s.typ && !to.hasChanged(s.initial)
	}
	return p
}

// needsNoBlock reports whether an old node is a leaf that is sure to go on, under nodes that have their blocks.
func (p *patch) needsNoBlock(old *Tree, id nodeID) bool {
	t, n, b := p.tree, &p.nodes[id], old.nodes[id].behavior
	if n.layout.Role != savefile.Leaf || n.obstacle != "" || b.data != t.nodes[n.to].behavior.data {
		return false
	}
	for above := t.info[n.to].parent; above != 0; above = t.info[above].parent {
		was, is := nodeID(p.oldOf[above]), t.nodes[above].behavior
		if is.hasBlock() && (is.branches > 0 || was == 0 || !old.holds(was, id) || p.nodes[was].obstacle != "" || old.nodes[was].behavior.class != is.class) {
			return false
		}
	}
	return true
}
