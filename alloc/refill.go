package alloc

import (
	"sync"
	"unsafe"
)

// IsSureToHold reports whether [Heap.Refill] has room for a batch. A class may keep all the pages that it has, since
// a few new blocks can come to lie in each.
func (h *Heap) IsSureToHold(b *Batch) bool {
	pages := map[Class]int64{}
	for _, c := range h.pool.classes {
		pages[c.Class] = int64(c.held - c.extra)
	}
	for id, n := range b.counts {
		if class := b.classes[id]; n > 0 {
			pages[class] = max(pages[class], class.pagesWithSlack(n))
		}
	}
	return bytesForPages(pages) <= int64(h.totalBytes)
}

// Refill frees every block in the index, and allocates the batch's added ones. That is quicker than to drop
// them one by one. The heap must be sure to hold the batch, and have no block outside its index.
func (h *Heap) Refill(b *Batch) {
	// A shard is emptied just before it is filled, so that its blocks are read from main memory only once.
	isEmptied := make([]bool, len(h.shards))
	empty := func(shard uint32) {
		if !isEmptied[shard] {
			isEmptied[shard] = true
			h.freeAll(shard)
		}
	}
	emptyAll := sync.OnceFunc(func() {
		for shard := range h.shards {
			empty(uint32(shard))
		}
	})
	defer emptyAll()
	for i := range b.added {
		added := &b.added[i]
		key, class := added.key, &b.classes[added.class]
		empty(h.shardNumber(key))
		s, inShard := h.shardOf(key), key.Instance>>(h.shardBits&31)
		var block Handle
		var data unsafe.Pointer
		if from := s.bucketOf(class.id); from != nil {
			block, data = h.pop(from, listNumber(inShard))
		}
		if block == 0 {
			block, data = h.takeFree(s, *class, key)
		}
		if block == 0 {
			emptyAll()
			block, data = h.takeFree(s, *class, key)
		}
		s.link(block, headerOf(data), key, s.chainOf(partOfInstance(key.Instance, inShard), partOfNode(key.Node)))
		if class.size == wordBytes && class.typed == nil {
			*(*uint64)(data) = b.chunks[added.at/chunkWords][added.at%chunkWords]
		} else {
			copyBlock(data, b.dataOf(added), *class)
		}
	}
}

// freeAll frees the blocks in a shard's index, last first, so that they are taken again in much the same order.
func (h *Heap) freeAll(shard uint32) {
	s := &h.shards[shard]
	if s.blocks == 0 {
		return
	}
	h.Preload(shard, 256<<10)
	for i := len(s.chains) - 1; i >= 0; i-- {
		for b := s.chains[i]; b != 0; {
			page := h.entryOf(b)
			data := page.address(b)
			header := headerOf(data)
			if page.typed != nil {
				page.typed.clearPointers(data)
			}
			next := header.next
			s.buckets[page.class].push(h.listOf(header.key), b, header)
			b = next
		}
	}
	clear(s.chains)
}
