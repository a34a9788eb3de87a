package alloc

import "unsafe"

// A Place is a kind of block that any instance may have: a class, and the Node of its key. It holds
// the node's part of the hash, so that is worked out only once.
type Place struct {
	class Class
	node  uint32
	part  chainPart
}

// PlaceOf returns the Place of a node's blocks. Every block there must be of that class, since
// a Locator frees by it. Only for Lookup may the class be zero.
func PlaceOf(class Class, node uint32) Place { return Place{class, node, partOfNode(node)} }

// A Locator reaches blocks by instance and [Place]. It keeps the instance's shard and part of the hash from
// one call to the next. Its places must have nodes under 262,144, and it is valid until the next [Heap.SetConcurrent].
type Locator struct {
	heap     *Heap
	shard    *shard
	instance uint32
	part     chainPart
	list     uint32 // the instance's free list in each bucket
	locks    bool   // a copy of Heap.locksShards

	// OnFull, if not nil, is called when there is no room for a block. If it returns, Take tries again.
	OnFull func(Class)
}

// Locator returns a new Locator for the heap.
func (h *Heap) Locator() (l Locator) {
	l.heap, l.locks = h, h.locksShards
	l.moveTo(Key{})
	return l
}

func (l *Locator) moveTo(key Key) {
	inShard := key.Instance >> (l.heap.shardBits & 31)
	l.shard, l.instance, l.part, l.list = l.heap.shardOf(key), key.Instance, partOfInstance(key.Instance, inShard), listNumber(inShard)
}

func (l *Locator) chainOf(p *Place) uint32 { return l.shard.chainOf(l.part, p.part) }

// Take is [Heap.Alloc] that also returns the block's address. Both are zero if the heap is full.
func (l *Locator) Take(instance uint32, p *Place) (b Handle, data unsafe.Pointer) {
	if l.instance != instance {
		l.moveTo(Key{Instance: instance})
	}
	if from := l.shard.bucketOf(p.class.id); from != nil && !l.locks {
		b, data = l.heap.pop(from, l.list)
	}
	if b == 0 {
		if b, data = l.takeSlowly(p); b == 0 {
			return 0, nil
		}
	}
	l.shard.link(b, headerOf(data), Key{l.instance, p.node}, l.chainOf(p))
	zero(data, p.class.size)
	return b, data
}

// takeSlowly is for when the free list is empty, or needs a lock.
func (l *Locator) takeSlowly(p *Place) (Handle, unsafe.Pointer) {
	for {
		if b, data := l.heap.takeFree(l.shard, p.class, Key{l.instance, p.node}); b != 0 || l.OnFull == nil {
			return b, data
		}
		l.OnFull(p.class)
	}
}

// Lookup is [Heap.Find] that also returns the block's address, or nil.
func (l *Locator) Lookup(instance uint32, p *Place) (Handle, unsafe.Pointer) {
	if l.instance != instance {
		l.moveTo(Key{Instance: instance})
	}
	for b := l.shard.chains[l.chainOf(p)]; b != 0; {
		data := l.heap.Pointer(b)
		if headerOf(data).key == (Key{l.instance, p.node}) {
			return b, data
		}
		b = headerOf(data).next
	}
	return 0, nil
}

// Free frees the block at a place, if there is one.
func (l *Locator) Free(instance uint32, p *Place) { l.remove(instance, p, true) }

// Unlink is [Heap.Unlink] for the block at a place. It returns what Lookup would have.
func (l *Locator) Unlink(instance uint32, p *Place) (Handle, unsafe.Pointer) {
	return l.remove(instance, p, false)
}

// remove takes the block at a place out of the index, and frees it or else returns it.
func (l *Locator) remove(instance uint32, p *Place, frees bool) (Handle, unsafe.Pointer) {
	if l.instance != instance {
		l.moveTo(Key{Instance: instance})
	}
	for from := &l.shard.chains[l.chainOf(p)]; *from != 0; {
		b := *from
		data := l.heap.Pointer(b)
		header := headerOf(data)
		if header.key != (Key{l.instance, p.node}) {
			from = &header.next
			continue
		}
		*from, header.chain = header.next, isUnlinked
		switch {
		case !frees:
		case l.locks || p.class.typed != nil:
			l.heap.Free(b)
			return 0, nil
		default:
			l.shard.buckets[p.class.id].push(l.list, b, header)
		}
		return b, data
	}
	return 0, nil
}

// FreeUnlinked frees a block that Unlink has returned, which must not be zero.
func (l *Locator) FreeUnlinked(p *Place, b Handle, data unsafe.Pointer) {
	if header := headerOf(data); l.locks || p.class.typed != nil || header.key.Instance != l.instance {
		l.heap.Free(b)
	} else {
		l.shard.buckets[p.class.id].push(l.list, b, header)
	}
}
