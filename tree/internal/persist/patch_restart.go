package persist

import (
	"cmp"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// Which runs a patch stops because of where their nodes now stand, and where their branches restart.

// checkParents stops the runs that have gained or lost a parent with users' hooks, and works out
// where each branch restarts.
func (p *patch) checkParents(patched *savefile.Structure) {
	oldAbove, newAbove := customParents(p.old), customParents(patched)
	p.nodes[0].restartAt = anchor{node: layout.RootID}
	newParents := map[int]string{}
	for id := 1; id < len(p.nodes); id++ {
		n, custom, obstacle := &p.nodes[id], &p.nodes[oldAbove[id]], ""
		switch hasCustom := oldAbove[id] != 0; {
		case hasCustom && custom.obstacle != "":
			obstacle, n.restartAt = p.reasonUnder(oldAbove[id]), custom.restartAt
		case hasCustom && n.to != 0 && !p.tree.Holds(custom.to, n.to):
			obstacle, n.restartAt = "it is no longer under "+p.old.Path(oldAbove[id]), custom.restartAt
		case n.to == 0 || n.hasMoved:
			obstacle, n.restartAt = "it has moved to another branch; give it an id to let its run move along", p.inPlaceOf(id)
		default:
			n.restartAt = anchor{node: n.to}
			if above := newAbove[n.to]; above != int(custom.to) {
				if newParents[above] == "" {
					newParents[above] = "it is now under " + patched.Path(above) + ", which has hooks of its own"
				}
				obstacle = newParents[above]
			}
		}
		n.obstacle = cmp.Or(n.obstacle, obstacle)
	}
}

// inPlaceOf returns where a branch goes on without an old node: at what now follows the node before
// it. A Sequence that has no more children has finished. Failing those, the parent restarts.
func (p *patch) inPlaceOf(id int) anchor {
	t, link := p.tree, p.old.Links[id]
	parent := &p.nodes[link.Parent]
	parentStays := parent.to != 0 && parent.restartAt == anchor{node: parent.to}
	if link.Parent != 0 && (!parentStays || p.nodes[id].place < 0) {
		if next := p.afterEarlierSibling(id); next != 0 {
			return anchor{node: next}
		}
	}
	switch {
	case !parentStays:
	case parent.goOnWith[link.Index] >= 0:
		return anchor{node: t.Nodes[parent.to].Children[parent.goOnWith[link.Index]]}
	case t.Nodes[parent.to].Kind == layout.FlowKind && p.laterPlace(id) >= 0:
		return anchor{node: t.Nodes[parent.to].Children[p.laterPlace(id)]}
	case t.Nodes[parent.to].Name == "Sequence" && p.old.Node(link.Parent).Name == "Sequence":
		return anchor{node: parent.to, hasFinished: true}
	}
	return parent.restartAt
}

// laterPlace returns the place of the sibling after an old node, or that of any new nodes just before
// it. It is -1 if there is none.
func (p *patch) laterPlace(id int) int {
	link := p.old.Links[id]
	if link.End == p.old.Links[link.Parent].End {
		return -1
	}
	place, children := p.nodes[link.End].place, p.tree.Nodes[p.nodes[link.Parent].to].Children
	for place > 0 && p.oldOf[children[place-1]] == 0 {
		place--
	}
	return place
}

// afterEarlierSibling returns the new node that follows the match of what an old sequence or fallback
// had run before one of its children, in a parent of the same sort. It is zero if there is none.
func (p *patch) afterEarlierSibling(id int) layout.NodeID {
	t, parent := p.tree, p.old.Links[id].Parent
	bound := parent
	for bound != 0 && p.nodes[bound].to == 0 {
		bound = p.old.Links[bound].Parent
	}
	top, sort := cmp.Or(p.nodes[bound].to, layout.RootID), orderOf(p.old.Node(parent).Name, p.nodes[parent].isCustom)
	for n := p.nodes[id].doneBefore; sort != "" && t.Nodes[top].IsAbove(n); n = t.Nodes[n].Parent {
		if up := &t.Nodes[t.Nodes[n].Parent]; orderOf(up.Name, up.Data.Custom) == sort && int(t.Nodes[n].Index)+1 < childrenInOrder(up) {
			return t.Nodes[n].End
		}
	}
	return 0
}

// orderOf returns "Sequence" or "Fallback" for the built-ins that run their children in that way.
func orderOf(name string, isCustom bool) string {
	for _, sort := range []string{"Sequence", "Fallback"} {
		if !isCustom && strings.Contains(name, sort) && !strings.HasPrefix(name, "Random") {
			return sort
		}
	}
	return ""
}

// reasonUnder returns the reason that is given for the nodes under an old node that cannot go on. It makes the text once.
func (p *patch) reasonUnder(id int) string {
	if p.nodes[id].reasonBelow == "" {
		p.nodes[id].reasonBelow = "it is under " + p.old.Path(id) + ", which cannot go on"
	}
	return p.nodes[id].reasonBelow
}

// customParents returns, for each node, the nearest above it with users' hooks, or zero.
func customParents(s *savefile.Structure) []int {
	above := make([]int, len(s.Links))
	for id := 2; id < len(above); id++ {
		parent := s.Links[id].Parent
		if above[id] = above[parent]; s.Node(parent).IsCustom() {
			above[id] = parent
		}
	}
	return above
}
