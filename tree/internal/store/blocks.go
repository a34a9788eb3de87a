package store

import (
	"sync/atomic"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Store holds all that the agents of one world keep in the heap: runtime data,
// what nodes remember, variables and events. Each is a block, and all but events have a key: an
// instance id and a number within that instance.
type Store struct {
	Heap *alloc.Heap

	InstanceTable
	graftings   atomic.Uint64 // how many trees have been put in slots
	graftsClaim atomic.Bool

	Shared      layout.IdentityMap[SharedVariable]
	SharedEpoch uint64 // changes whenever cached addresses of shared values may be stale
	Writes      sharedWrites

	queues []*shardQueues // by shard; nil until an agent of the shard has had an event

	Starts *StartTimes // nil unless ages are kept
}

// Init readies a zero Store.
func (st *Store) Init(heap *alloc.Heap) {
	st.Heap, st.queues = heap, make([]*shardQueues, heap.Shards())
	st.ResetIDs(heap.Shards())
}

// NoRoomError is the store's only error for a full heap. Package tree adds advice to it.
type NoRoomError struct{ Size int }

func (NoRoomError) Error() string {
	return alloc.ErrHeapFull.Error() + "; raise Config.HeapBytes, as systems.HeapFor says"
}

func (NoRoomError) Unwrap() error { return alloc.ErrHeapFull }

// An Instance is one tree as one agent runs it: the agent's own, or a graft.
type Instance struct {
	Tree *layout.Tree
	ID   uint32
}

// Own returns the instance of the agent's own tree.
func (a *Agent) Own() Instance { return Instance{a.Tree, a.Instance} }

// A node's id is the key of its runtime data. An instance's other blocks go by
// numbers that no node has.
const (
	VariablesKey = 0
	memoryKeys   = 1 << 16 // plus the id of the node that remembers
)

// Key returns the key of one of the instance's blocks.
func (in Instance) Key(number uint32) alloc.Key { return alloc.Key{Instance: in.ID, Node: number} }

// DataKey returns the key of a node's runtime data.
func (in Instance) DataKey(id layout.NodeID) alloc.Key { return in.Key(uint32(id)) }

// MemoryKey returns the key of what a node remembers between runs.
func (in Instance) MemoryKey(id layout.NodeID) alloc.Key { return in.Key(memoryKeys + uint32(id)) }

// DataPlace returns the place of a node's runtime data, in any instance.
func DataPlace(d *layout.Data, id layout.NodeID) alloc.Place {
	return alloc.PlaceOf(d.Class, uint32(id))
}

// MemoryPlace returns the place of what a node remembers, in any instance.
func MemoryPlace(d *layout.Data, id layout.NodeID) alloc.Place {
	return alloc.PlaceOf(d.Memory.Class, memoryKeys+uint32(id))
}

// Find returns the address of the block with a key, or nil.
func (st *Store) Find(key alloc.Key) unsafe.Pointer {
	if block := st.Heap.Find(key); block != 0 {
		return st.Heap.Pointer(block)
	}
	return nil
}

// allocate returns the address of a new block.
func (st *Store) allocate(class alloc.Class, key alloc.Key) (unsafe.Pointer, error) {
	block, err := st.Heap.Alloc(class, key)
	if err != nil {
		return nil, NoRoomError{class.Size()}
	}
	return st.Heap.Pointer(block), nil
}

// Free frees the block with a key, if there is one.
func (st *Store) Free(key alloc.Key) {
	if block := st.Heap.Find(key); block != 0 {
		st.Heap.Free(block)
	}
}

// freeLasting frees what an instance keeps between runs.
func (st *Store) freeLasting(in Instance) {
	st.visitLasting(in, func(b OwnedBlock) { st.Heap.Free(b.Handle) })
}

// FreeVariablesAndMemories frees an agent's own variables and what its nodes remember. The agent keeps its
// instance id.
func (st *Store) FreeVariablesAndMemories(a *Agent) {
	st.freeLasting(a.Own())
	a.Variables = 0
}

// Release ends an instance in which nothing is running, and frees its id.
func (st *Store) Release(in Instance) {
	st.freeLasting(in)
	st.FreeInstance(in.ID)
}

// FreeSwept frees what a sweep has left for later: a block or, if block is zero, the instance of a graft.
func (st *Store) FreeSwept(block alloc.Handle, graft Instance) {
	if block != 0 {
		st.Heap.Free(block)
	} else {
		st.Release(graft)
	}
}
