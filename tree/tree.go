package tree

import (
	"fmt"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Tree is a compiled behavior tree. It never changes, so any number of agents,
// worlds and goroutines can share it.
type Tree struct {
	shape layout.Tree // must be first: see treeOf
	code  []nodeCode  // by node id

	usual  program
	others [tracedVariant + 1]atomic.Pointer[program] // made on first need

	origin any // see Internal.WithOrigin
}

// treeOf returns the Tree that has a shape, or nil. Invariant: every shape is the first field of a Tree.
func treeOf(t *layout.Tree) *Tree { return (*Tree)(unsafe.Pointer(t)) }

// shapeOf undoes treeOf.
func shapeOf(t *Tree) *layout.Tree { return (*layout.Tree)(unsafe.Pointer(t)) }

// behaviorOf returns the hooks of a node.
func behaviorOf(t *layout.Tree, id layout.NodeID) *behavior { return treeOf(t).code[id].behavior }

// Name returns the name that the tree was compiled with, if any.
func (t *Tree) Name() string { return t.shape.Name }

// Len returns the number of nodes.
func (t *Tree) Len() int { return t.shape.Len() }

// HeapFor is what systems.HeapFor returns, for a tree that is not nil.
func (t *Tree) HeapFor(agents int) int { return t.shape.HeapFor(agents) }

// String lists the nodes in depth-first order, one to a line, each with its
// index and indented by its depth.
func (t *Tree) String() string {
	var out strings.Builder
	width := len(fmt.Sprint(t.Len() - 1))
	for i := range t.Len() {
		fmt.Fprintf(&out, "%*d%*s%v\n", width, i, 2+2*t.Node(i).Depth(), "", t.Node(i))
	}
	return out.String()
}
