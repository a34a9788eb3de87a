package alloc

import "unsafe"

// TakeUnindexed allocates a block in an instance's shard without entering it in the index, so only its handle
// reaches it. It is zeroed only if its class holds pointers. Both results are zero if the heap is full.
func (h *Heap) TakeUnindexed(class Class, instance uint32) (b Handle, data unsafe.Pointer) {
	key := Key{Instance: instance}
	s := h.shardOf(key)
	if from := s.bucketOf(class.id); from != nil && !h.locksShards {
		b, data = h.pop(from, h.listOf(key))
	}
	if b == 0 {
		if b, data = h.takeFree(s, class, key); b == 0 {
			return 0, nil
		}
	}
	if *headerOf(data) = (header{key: key, chain: isUnlinked}); class.typed != nil {
		zero(data, class.size)
	}
	return b, data
}

// FreeUnindexed frees a block from [Heap.TakeUnindexed]. It is quicker than [Heap.Free], since it is given the
// class and address.
func (h *Heap) FreeUnindexed(class Class, b Handle, data unsafe.Pointer) {
	if header := headerOf(data); h.locksShards || class.typed != nil {
		h.Free(b)
	} else {
		h.shardOf(header.key).buckets[class.id].push(h.listOf(header.key), b, header)
	}
}
