package layout

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// Data describes what a node keeps in the heap, and how saves and migrations treat it. The block of a running
// node holds its runtime data, and then the cursors of its branches.
type Data struct {
	Type       reflect.Type // of the runtime data
	Class      alloc.Class  // of the block; zero if the node has none
	Branches   int          // how many children can be running at once
	BranchesAt uintptr      // the offset of the cursors in the block
	Memory     Memory

	// Derive is for a control that keeps no block, but has data in the save format. It computes that data from
	// the index of the running child.
	Derive func(child int, to unsafe.Pointer)

	// Migrate, if not nil, fits a built-in parent's data to its children in a patched tree, and
	// reports whether it could. The data is zero if the parent is new.
	Migrate func(data unsafe.Pointer, change ChildChange) bool

	// Discard is called when a restore drops runtime data without any hook. It returns a function that releases
	// what the data holds outside the heap. It may be nil; data that has one is not shown in snapshots.
	Discard func(unsafe.Pointer) (later func())

	// CanEndWithout, if not nil, says whether a parallel node can succeed while one child is still running.
	CanEndWithout func(child int) bool

	Claiming  *Claiming // of a node that claims a place
	Subject   string    // the pool or cooldown that a built-in's data refers to; a migration keeps the data only for the same subject
	GraftSlot string    // of a Graft node

	NextStates [][]int // of a state machine: for each state, the states that its transitions lead to

	InOrder           uint16 // how many of its first children it runs one after another
	OneAtATime        bool   // whether only one of its branches may be running
	Custom            bool   // whether the hooks and their data are a user's
	IsUninterruptible bool
	IsEndless         bool // whether it is a loop with no number of cycles
	IsTimeLimit       bool // whether it aborts its child at the Time that is its data
	RunsWithoutChild  bool // whether it is a control that can be running while no child is
	WaitsForVariable  bool // whether it is running until a VariableTest is true
}

// HasBlock reports whether the node keeps runtime data in the heap while it runs.
func (d *Data) HasBlock() bool { return d.Class.Size() > 0 }

// A Memory describes what a node remembers between runs. Its Type is nil if the node remembers nothing.
type Memory struct {
	Type  reflect.Type
	Class alloc.Class

	LastsOneRun  bool // whether it is freed when the node ends
	IsExpendable bool // whether a migration may drop it without reporting a loss

	Migrate func(memory unsafe.Pointer, change ChildChange) // as for runtime data; may be nil
}

// Claiming says where a node that claims a place keeps its key.
type Claiming struct {
	Pool  *Pool
	KeyAt uintptr // in its runtime data
}

// A Pool is a tree.Pool with its type erased.
type Pool struct {
	Signature     // of its keys
	ID            Identity
	Places        int
	HasEntityKeys bool
	NewKeys       func() any // returns the store's table of keys for one world
}

// A ChildChange says how a migration has changed a node's children.
type ChildChange struct {
	Running    int              // the index of the running child in the new tree, or -1
	GoOnWith   []int            // for each old child, the new one to go on with, or -1
	NewIndexes []int            // for each old child, the new child whose subtree now holds it, or -1
	Data       unsafe.Pointer   // for the memory of a running node: its new runtime data, if that has been fitted
	HadData    bool             // whether the data is an old node's, and not zero
	Results    [Aborted + 1]int // how many branches have each status
}

// Current returns the running child. If none is running, it returns the child that takes over from the old
// child, or -1.
func (c ChildChange) Current(old int) int {
	if c.Running < 0 && old < len(c.GoOnWith) {
		return c.GoOnWith[old]
	}
	return c.Running
}

// NewIndexOf returns the new child whose subtree now holds an old child, or -1.
func (c ChildChange) NewIndexOf(old int) int {
	if uint(old) < uint(len(c.NewIndexes)) {
		return c.NewIndexes[old]
	}
	return -1
}
