package savefile

import (
	"slices"
	"strings"
)

// A Match pairs the nodes of two trees, by number. Zero means none.
type Match struct {
	New []int // by old node
	Old []int // by new node

	// Moved marks the old nodes that have gone from one alternative to another, such as to another state or
	// case, and have no id or label to show that the move is meant.
	Moved []bool

	sides     matcher
	unmatched map[string]bool // the names of new nodes without a match
}

func (m matcher) result() *Match {
	result := &Match{New: m.old.partner, Old: m.new.partner, Moved: make([]bool, len(m.old.Links)), sides: m, unmatched: map[string]bool{}}
	for _, id := range m.new.unmatched() {
		result.unmatched[m.new.Node(id).Title()], result.unmatched[m.new.Node(id).Name] = true, true
	}
	isAlternative := make([]bool, len(m.old.Links))
	for id, partner := range result.New {
		if partner != 0 && m.old.Node(id).Children > 0 && (m.old.isAlternative(id) || m.new.isAlternative(partner)) {
			isAlternative[id] = m.old.Node(id).Layout().Role == Flow || !result.SharesOnlyName(id)
		}
		if partner == 0 || result.isNamed(id) {
			continue
		}
		above, left := m.old.leavesAlternative(id, m.new, isAlternative)
		result.Moved[id] = left || result.Moved[above]
	}
	for id, partner := range result.New { // all the alternatives are known by now
		if partner != 0 && !result.isNamed(id) {
			above, entered := m.new.leavesAlternative(partner, m.old, isAlternative)
			result.Moved[id] = result.Moved[id] || entered || result.Moved[m.new.partner[above]]
		}
	}
	return result
}

// isAlternative reports whether a node is one of several children of which its parent picks one.
func (s *side) isAlternative(id int) bool {
	if s.Links[id].Parent == 0 {
		return false
	}
	parent := s.Node(s.Links[id].Parent)
	return !parent.IsCustom() && slices.ContainsFunc([]string{"Fallback", "Priority", "Utility", "StateMachine", "Switch", "Else"},
		func(part string) bool { return strings.Contains(parent.Name, part) })
}

// leavesAlternative reports whether a matched node has moved out of an alternative: it is under one on this
// side, but its match is not under that alternative's match. It looks no higher than the first ancestor that
// holds the node on both sides, and returns that ancestor.
func (s *side) leavesAlternative(id int, other *side, isAlternative []bool) (above int, leaves bool) {
	for above = s.Links[id].Parent; above != 0; above = s.Links[above].Parent {
		switch partner := s.partner[above]; {
		case partner == 0:
		case other.Holds(partner, s.partner[id]):
			return above, false
		case isAlternative[s.oldNumber(above)]:
			return 0, true
		}
	}
	return 0, false
}

// isNamed reports whether a matched old node has kept its id or its label.
func (m *Match) isNamed(id int) bool {
	was, is := m.sides.old.Node(id), m.sides.new.Node(m.New[id])
	return was.ID != "" && was.ID == is.ID || was.Label != "" && was.Label == is.Label
}

// IsAmbiguous reports whether an unmatched old node has no id, and the name of some unmatched new node.
func (m *Match) IsAmbiguous(id int) bool {
	was := m.sides.old.Node(id)
	return was.ID == "" && m.unmatched[was.Title()]
}

// SharesOnlyName reports whether a matched old parent and its match have nothing in common but their name. A
// built-in leaf whose parameters have changed counts as common only if the parent has not swapped with a
// sibling.
func (m *Match) SharesOnlyName(id int) bool {
	old, patched, partner := m.sides.old, m.sides.new, m.New[id]
	if m.isNamed(id) {
		return false
	}
	ownNames, retuned := map[string]bool{}, false
	for leaf := id + 1; leaf < old.Links[id].End; leaf++ {
		switch was, other := old.Node(leaf), m.New[leaf]; {
		case was.Children > 0:
		case patched.Holds(partner, other) && (was.hasOwnName() || m.isNamed(leaf) || old.text[leaf] == patched.text[other]):
			return false
		case patched.Holds(partner, other):
			retuned = true
		case was.hasOwnName() && other == 0:
			ownNames[was.Title()] = true
		}
	}
	for leaf := partner + 1; leaf < patched.Links[partner].End; leaf++ {
		if ownNames[patched.Node(leaf).Title()] && m.Old[leaf] == 0 {
			return false
		}
	}
	return !retuned || m.hasPassedSibling(id)
}

// hasPassedSibling reports whether a matched old node has changed places with a sibling.
func (m *Match) hasPassedSibling(id int) bool {
	for sibling := range m.sides.old.Children(m.sides.old.Links[id].Parent) {
		if m.New[sibling] != 0 && sibling < id != (m.New[sibling] < m.New[id]) {
			return true
		}
	}
	return false
}
