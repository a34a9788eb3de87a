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
	lineBytes       = 64
	mostPreloadSize = 4 * lineBytes // of a block; little of a larger one may be in use
)

// HeldBytes returns roughly how much memory the blocks are spread over.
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

// notePage follows the taking of a block from its page for a key. The heap and the shard are locked.
func (h *Heap) notePage(b Handle, class Class, key Key) {
	if p := &h.pool.pages[b.page()]; !p.hasShard && class.stride() <= mostPreloadSize {
		list := &h.shardPages[h.shardNumber(key)]
		p.hasShard, *list = true, append(*list, shardPage{b.page(), int32(class.capacity() * class.stride()), h.entryOf(b).memory})
	}
}

// forgetReleasedPages ends a sweep.
func (h *Heap) forgetReleasedPages() {
	h.eachShard(func(i int) {
		h.shardPages[i] = slices.DeleteFunc(h.shardPages[i], func(p shardPage) bool { return !h.pool.pages[p.id].hasShard })
	})
}
