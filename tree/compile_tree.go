package tree

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A nodeID is a position in a tree's array. Zero means no node.
type nodeID uint16

const rootID nodeID = 1

// A node is the part of a compiled node that every tick needs.
//
// The engine stops only at atoms, the nodes that are not flows, and jumps
// from one to the next. The flows and atoms from the root, or from an atom's
// child, down to the next atoms make up a branch, in which one atom is running
// at a time.
type node struct {
	kind        kind
	id          nodeID
	end         nodeID // just past the node's subtree
	recheckFrom nodeID // the nearest reactive node in the branch with earlier children to tick first

	enter                jump // into this node
	onSuccess, onFailure *jump

	test   func(*Context) bool
	do     func(*Context) Status
	update func(*Context, unsafe.Pointer) Status
}

// A jump says where a branch goes on: into a subtree, or else out with a result.
type jump struct {
	first     *node  // the atom at which a run of the subtree starts; nil for out
	into, end nodeID // the subtree's range
	result    Status
}

// waysOut are the jumps out of a branch, by result.
var waysOut = [...]jump{Success: {result: Success}, Failure: {result: Failure}, Skipped: {result: Skipped}}

// after returns the jump that follows a node's Success or Failure.
func (n *node) after(result Status) *jump {
	if result == Success {
		return n.onSuccess
	}
	return n.onFailure
}

// nodeInfo is the part of a compiled node that most ticks do without.
type nodeInfo struct {
	traits
	scope    *scope
	parent   nodeID
	children []nodeID
	index    uint16 // among its siblings
	inFlow   bool   // whether its parent is a flow, and so in the same branch
	maySkip  bool   // whether it can give Skipped
}

// holds reports whether id lies in the subtree at root.
func (t *Tree) holds(root, id nodeID) bool { return root <= id && id < t.nodes[root].end }

// path names a node by the way down to it, as in guard/Fallback/Timeout[1].
func (t *Tree) path(id nodeID) string {
	var steps []string
	for ; id != 0; id = t.info[id].parent {
		step := t.info[id].title()
		if id != rootID {
			step += fmt.Sprintf("[%d]", t.info[id].index)
		}
		steps = append(steps, step)
	}
	if t.name != "" {
		steps = append(steps, t.name)
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// flowsAbove yields the flows above a node in its branch, nearest first.
func (t *Tree) flowsAbove(id nodeID) iter.Seq[nodeID] {
	return func(yield func(nodeID) bool) {
		for t.info[id].inFlow && yield(t.info[id].parent) {
			id = t.info[id].parent
		}
	}
}

// topOf returns the top node of the branch that holds a node.
func (t *Tree) topOf(id nodeID) nodeID {
	for t.info[id].inFlow {
		id = t.info[id].parent
	}
	return id
}

func (t *Tree) isGraft(id nodeID) bool { return t.info[id].behavior.graftSlot != "" }

// slotHolder returns the node whose memory is the slot of a Graft node.
func (t *Tree) slotHolder(id nodeID) nodeID { return t.graftSlots[t.info[id].behavior.graftSlot] }

var markClass, _ = alloc.ClassOf(reflect.TypeFor[struct{}]())

// marksSkips reports whether the node is a flow that can need a mark.
func (info *nodeInfo) marksSkips() bool {
	return info.kind == flowKind && info.maySkip && len(info.children) > 1
}
