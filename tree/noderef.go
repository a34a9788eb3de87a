package tree

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A NodeRef is one node of a compiled tree. It is comparable. The zero NodeRef
// is no node: its Index is -1, and all else about it is zero or empty.
type NodeRef struct {
	tree *Tree
	id   layout.NodeID
}

func refTo(t *layout.Tree, id layout.NodeID) NodeRef {
	if id == 0 {
		return NodeRef{}
	}
	return NodeRef{treeOf(t), id}
}

// Node returns the node at an index in depth-first order, from 0 for the root to
// Len()-1, or the zero NodeRef if there is none.
func (t *Tree) Node(index int) NodeRef {
	if index < 0 || index >= t.Len() {
		return NodeRef{}
	}
	return NodeRef{t, layout.RootID + layout.NodeID(index)}
}

// IsZero reports whether n is no node.
func (n NodeRef) IsZero() bool { return n.tree == nil }

// Tree returns the node's tree.
func (n NodeRef) Tree() *Tree { return n.tree }

// Index returns the node's index: see [Tree.Node].
func (n NodeRef) Index() int { return int(n.id) - int(layout.RootID) }

// Size returns the number of nodes in its subtree, itself included. They have
// the indexes from its own on.
func (n NodeRef) Size() int {
	if n.IsZero() {
		return 0
	}
	return int(n.info().End - n.id)
}

func (n NodeRef) info() *layout.Node {
	if n.IsZero() {
		return new(layout.Node)
	}
	return &n.tree.shape.Nodes[n.id]
}

func (n NodeRef) code() *nodeCode {
	if n.IsZero() {
		return new(nodeCode)
	}
	return &n.tree.code[n.id]
}

// Parent returns the node's parent, which for the root is the zero NodeRef.
func (n NodeRef) Parent() NodeRef { return refTo(shapeOf(n.tree), n.info().Parent) }

// Depth returns how many nodes are above it.
func (n NodeRef) Depth() (depth int) {
	for n = n.Parent(); !n.IsZero(); n = n.Parent() {
		depth++
	}
	return depth
}

// Name returns the kind of a built-in node, such as "Sequence", or the name of a user's own node. A node that
// was loaded from a tree file has the name under which it is registered.
func (n NodeRef) Name() string { return n.info().ShownName() }

// Label returns what [Node.Named] gave it, if anything.
func (n NodeRef) Label() string { return n.info().Label }

// ID returns what [Node.WithID] gave it, if anything.
func (n NodeRef) ID() string { return n.info().StableID }

// Params returns its parameters as text.
func (n NodeRef) Params() []string { return slices.Clone(n.info().Params) }

// IsTest reports whether the node is there to give an answer: a condition, a Case, a Scored, a
// Precondition, a WaitUntil, a State with a When, or the parent that holds a node's pre-conditions.
func (n NodeRef) IsTest() bool { return n.code().isTest }

// Path names the node by the way down to it, as in guard/Fallback/Timeout[1].
func (n NodeRef) Path() string {
	if n.IsZero() {
		return ""
	}
	return n.tree.shape.Path(n.id)
}

// String returns the node's line in a listing, as in Timeout(5s) "chase".
func (n NodeRef) String() string {
	if n.IsZero() {
		return ""
	}
	return n.info().String()
}
