package tree

import (
	"iter"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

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
	mailKeys     = 2 << 16 // plus the place in the queue
)

func (in instance) key(node uint32) alloc.Key { return alloc.Key{Instance: in.id, Node: node} }

func (in instance) memoryKey(id nodeID) alloc.Key { return in.key(memoryKeys + uint32(id)) }

// newInstance returns an id that no block has. Ids are reused, since a busy
// server would get through 32 bits of them in a day.
func (r *Runner) newInstance() uint32 {
	if last := len(r.freeInstances) - 1; last >= 0 {
		id := r.freeInstances[last]
		r.freeInstances = r.freeInstances[:last]
		return id
	}
	r.instances++
	return r.instances
}

// find returns the address of the block with a key, or nil.
func (r *Runner) find(key alloc.Key) unsafe.Pointer {
	if block := r.heap.Find(key); block != 0 {
		return r.heap.Pointer(block)
	}
	return nil
}

// allocate returns the address of a new block.
func (r *Runner) allocate(class alloc.Class, key alloc.Key) (unsafe.Pointer, error) {
	block, err := r.heap.Alloc(class, key)
	if err != nil {
		return nil, r.heapFull(class)
	}
	return r.heap.Pointer(block), nil
}

// free frees the block with a key, if there is one.
func (r *Runner) free(key alloc.Key) {
	if block := r.heap.Find(key); block != 0 {
		r.heap.Free(block)
	}
}

// lastingKeys yields the keys of the blocks that an instance can keep between runs.
func (in instance) lastingKeys() iter.Seq[alloc.Key] {
	return func(yield func(alloc.Key) bool) {
		if in.tree == nil || len(in.tree.own) > 0 && !yield(in.key(variablesKey)) {
			return
		}
		for _, id := range in.tree.withMemory {
			if !yield(in.memoryKey(id)) {
				return
			}
		}
	}
}

// wipe frees what an instance keeps between runs.
func (r *Runner) wipe(in instance) {
	for key := range in.lastingKeys() {
		r.free(key)
	}
}

// release ends an instance in which nothing is running.
func (r *Runner) release(in instance) {
	r.wipe(in)
	r.freeInstances = append(r.freeInstances, in.id)
}

// instancesOf yields the instance of an agent's tree, then of its running grafts.
func (r *Runner) instancesOf(a *agent) iter.Seq[instance] {
	return func(yield func(instance) bool) {
		if a.tree != nil {
			r.yieldInstances(a.own(), yield)
		}
	}
}

func (r *Runner) yieldInstances(in instance, yield func(instance) bool) bool {
	if !yield(in) {
		return false
	}
	for _, id := range in.tree.grafts {
		g := in.tree.graftIn(id, r.find(in.key(uint32(id))))
		if g != nil && !r.yieldInstances(g.instance, yield) {
			return false
		}
	}
	return true
}
