package inspector

import (
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A nodeSet is a set of nodes that outlasts reloads: a node of a replaced tree
// stands for the one with its path in the replacement.
type nodeSet struct {
	bt    *systems.BehaviorSystem
	nodes map[tree.NodeRef]bool

	indexed *tree.Tree // the last replacement looked into,
	byPath  map[string]tree.NodeRef
}

func newNodeSet(bt *systems.BehaviorSystem) nodeSet {
	return nodeSet{bt: bt, nodes: map[tree.NodeRef]bool{}}
}

func (s *nodeSet) has(n tree.NodeRef) bool { return len(s.nodes) > 0 && s.nodes[s.successor(n)] }

func (s *nodeSet) set(n tree.NodeRef, member bool) {
	if n = s.successor(n); member && !n.IsZero() {
		s.nodes[n] = true
	} else {
		delete(s.nodes, n)
	}
}

// carryOver moves members to the current trees, and drops those with no place there.
func (s *nodeSet) carryOver() {
	for n := range s.nodes {
		if s.bt.Current(n.Tree()) != n.Tree() {
			delete(s.nodes, n)
			s.set(n, true)
		}
	}
}

// successor returns the node that stands for n today, which may be none.
func (s *nodeSet) successor(n tree.NodeRef) tree.NodeRef {
	current := s.bt.Current(n.Tree())
	if current == n.Tree() {
		return n
	}
	if s.indexed != current {
		s.indexed, s.byPath = current, map[string]tree.NodeRef{}
		for i := range current.Len() {
			s.byPath[current.Node(i).Path()] = current.Node(i)
		}
	}
	return s.byPath[n.Path()]
}
