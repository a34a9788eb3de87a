package alloc

import (
	"slices"
	"unsafe"
)

// A shard's blocks are used in no order that the processor can foresee, so in a large heap most
// uses would wait for main memory. Reading the shard's pages first, in order, takes a fraction of that time.

// A shardPage is a page of small blocks that one shard was the first to take from.
type shardPage struct {
	id     pageID
	bytes  int32
	memory unsafe.Pointer
}

const (
	lineBytes        = 64
	maxPreloadStride = 4 * lineBytes // ticks may use little of a larger block
)

// HeldBytes returns the size of the blocks that are live or on a free list, which is roughly
// how much memory the live ones are spread over.
func (h *Heap) HeldBytes() int64 { return h.outBytes.Load() }

// Preload brings a shard's pages and its part of the index into the processor's cache, unless they
// take more than limit bytes. Its result means nothing, but keeps the compiler from leaving out the reads.
//
// Another goroutine may be writing to a block in those pages, which is harmless.
//
//go:norace
//go:noinline
func (h *Heap) Preload(shard uint32, limit int) (sum byte) {
	s := &h.shards[shard]
	if h.locksShards {
		s.mutex.Lock()
		defer s.mutex.Unlock()
	}
	pages := h.shardPages[shard]
	if len(pages)*pageBytes > limit {
		return 0
	}
	for _, p := range pages {
		for at := 0; at < int(p.bytes); at += lineBytes {
			sum += *(*byte)(unsafe.Add(p.memory, at))
		}
	}
	for i := 0; i < len(s.chains) && i < limit/8; i += lineBytes / int(unsafe.Sizeof(Handle(0))) {
		sum += byte(s.chains[i])
	}
	return sum
}

// addShardPage gives the page of a block to the shard of its key, unless another shard has that page.
// The heap and the shard are locked.
func (h *Heap) addShardPage(b Handle, class Class, key Key) {
	if p := &h.pool.pages[b.page()]; p.shard == 0 && class.stride() <= maxPreloadStride {
		shard := h.shardNumber(key)
		p.shard = uint16(shard + 1)
		h.shardPages[shard] = append(h.shardPages[shard], shardPage{b.page(), int32(class.capacity() * class.stride()), h.entryOf(b).memory})
	}
}

// removeShardPage takes a page from the shard that has it, if any. The heap is locked.
func (h *Heap) removeShardPage(id pageID) {
	p := &h.pool.pages[id]
	if p.shard == 0 {
		return
	}
	shard := p.shard - 1
	if p.shard = 0; h.locksShards {
		h.shards[shard].mutex.Lock()
		defer h.shards[shard].mutex.Unlock()
	}
	h.shardPages[shard] = slices.DeleteFunc(h.shardPages[shard], func(listed shardPage) bool { return listed.id == id })
}
