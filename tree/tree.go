package tree

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/fileonly"
)

// A Tree is a compiled behavior tree. It never changes, so any number of agents,
// worlds and goroutines can share it.
type Tree struct {
	name   string
	serial uint64 // tells it from every other in the process

	// nodes is the tree in depth-first order, from rootID. A subtree is
	// therefore a range of ids. info has the rest of what is known about each.
	nodes []node
	info  []nodeInfo

	// withData lists the nodes that can have a block, children first.
	withData []nodeID
	// withMemory lists those that can remember something between runs.
	withMemory []nodeID

	top            *scope
	slots          []*slot // every variable
	own            []*slot // those that are not shared
	ownByName      []*slot
	variablesType  reflect.Type // of the block that holds those
	variablesClass alloc.Class
	shortcuts      [maxShortcuts]shortcut

	events     identityMap[listener]
	queueLimit int

	convertSaved fileonly.Converter // nil unless earlier releases read its file in another way

	origin any // see fileonly.WithOrigin

	hasUrgent  bool
	startSlots int // how many its nodes use

	grafts     []nodeID
	graftSlots map[string]nodeID // the first Graft node with each name

	// mayTestVariables says whether an agent can sleep under a VariableTest, perhaps of a graft.
	// testedShared has the bit of each shared variable that such a test may read.
	mayTestVariables bool
	testedShared     uint32

	// These say whether it, or a graft in it, can have a node that claims a place, or an Uninterruptible.
	mayClaim, mayResist bool

	demands func() demands // see HeapFor

	saving struct { // made on first need
		once   sync.Once
		schema *schema
	}
}

// Name returns the name that the tree was compiled with, if any.
func (t *Tree) Name() string { return t.name }

// Len returns the number of nodes.
func (t *Tree) Len() int { return max(len(t.nodes)-1, 0) }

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
