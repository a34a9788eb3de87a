package tree

import (
	"sync/atomic"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A store holds all that the agents of one world keep in the heap: runtime data,
// what nodes remember, variables and events. Each is a block, whose key is an
// instance id and a number within that instance.
type store struct {
	heap *alloc.Heap

	ids       []instanceIDs // by shard
	filling   uint32        // the shard that new agents get,
	filled    int           // and how many have so far
	graftings atomic.Uint64 // how many trees have been put in slots

	shared      identityMap[sharedVariable]
	sharedEpoch uint64 // changes whenever a shared value is freed
	writes      sharedWrites

	eventKinds identityMap[eventKind] // those that have been sent

	starts *startTimes // nil unless ages are kept
}

// noRoom is the store's only error for a full heap. The world layer explains it.
type noRoom struct{ size int }

func (noRoom) Error() string {
	return alloc.ErrHeapFull.Error() + "; raise Config.HeapBytes, as systems.HeapFor says"
}

func (noRoom) Unwrap() error { return alloc.ErrHeapFull }

// An instance is one tree as one agent runs it: the agent's own, or a graft.
type instance struct {
	tree *Tree
	id   uint32
}

func (a *agent) own() instance { return instance{a.tree, a.instance} }

// A node's id is the key of its runtime data. An instance's other blocks go by
// numbers that no node has.
const (
	variablesKey = 0
	memoryKeys   = 1 << 16 // plus the id of the node that remembers
	eventKeys    = 2 << 16 // plus the place in the queue
)

func (in instance) key(number uint32) alloc.Key { return alloc.Key{Instance: in.id, Node: number} }

func (in instance) dataKey(id nodeID) alloc.Key { return in.key(uint32(id)) }

func (in instance) memoryKey(id nodeID) alloc.Key { return in.key(memoryKeys + uint32(id)) }

// find returns the address of the block with a key, or nil.
func (st *store) find(key alloc.Key) unsafe.Pointer {
	if block := st.heap.Find(key); block != 0 {
		return st.heap.Pointer(block)
	}
	return nil
}

// allocate returns the address of a new block.
func (st *store) allocate(class alloc.Class, key alloc.Key) (unsafe.Pointer, error) {
	block, err := st.heap.Alloc(class, key)
	if err != nil {
		return nil, noRoom{class.Size()}
	}
	return st.heap.Pointer(block), nil
}

// free frees the block with a key, if there is one.
func (st *store) free(key alloc.Key) {
	if block := st.heap.Find(key); block != 0 {
		st.heap.Free(block)
	}
}

// freeLasting frees what an instance keeps between runs.
func (st *store) freeLasting(in instance) {
	st.visitLasting(in, func(b ownedBlock) { st.heap.Free(b.handle) })
}

// freeVariablesAndMemories is freeLasting for an agent that stays.
func (st *store) freeVariablesAndMemories(a *agent) {
	st.freeLasting(a.own())
	a.variables = 0
}

// release ends an instance in which nothing is running, and frees its id.
func (st *store) release(in instance) {
	st.freeLasting(in)
	st.freeInstance(in.id)
}

// freeSwept frees a block that a sweep has left or, if that is zero, the instance of a graft.
func (st *store) freeSwept(block alloc.Handle, graft instance) {
	if block != 0 {
		st.heap.Free(block)
	} else {
		st.release(graft)
	}
}
