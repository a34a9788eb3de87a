package alloc

import "unsafe"

// A bucket is the free blocks of one class in one shard.
//
// Every few instances in a row have a list of their own, which is last in, first out. So a node that
// starts gets the block that has just ended, or a neighbor's, and blocks stay where they were first
// laid out. With one list for all, they would scatter over the heap.
type bucket struct {
	listed    int32 // how many blocks are on the lists
	handedOut int32 // how many have come out of the reserve, and not been swept since
	lists     [listsPerBucket]Handle

	reserve  Handle // a list of blocks that came from a page together, so that two shards seldom share a cache line
	reserved int32  // its length
}

const (
	instancesPerList = 32
	listsPerBucket   = 128
	reserveBytes     = 512
)

// listNumber returns the free list of the instance with that number in its shard, modulo listsPerBucket.
func listNumber(inShard uint32) uint32 { return inShard / instancesPerList }

func (h *Heap) listOf(key Key) uint32 { return listNumber(key.Instance >> (h.shardBits & 31)) }

// bucketOf returns the shard's bucket for a class, or nil.
func (s *shard) bucketOf(class int32) *bucket {
	if i := uint(class); i < uint(len(s.buckets)) {
		return s.buckets[i]
	}
	return nil
}

// makeBucket is bucketOf, but makes one if there is none.
func (s *shard) makeBucket(class int32) *bucket {
	for int(class) >= len(s.buckets) {
		s.buckets = append(s.buckets, nil)
	}
	if s.buckets[class] == nil {
		s.buckets[class] = new(bucket)
	}
	return s.buckets[class]
}

// pop takes the first block off one of a bucket's lists, or returns zero.
func (h *Heap) pop(from *bucket, list uint32) (b Handle, data unsafe.Pointer) {
	if b = from.lists[list%listsPerBucket]; b != 0 {
		data = h.Pointer(b)
		from.lists[list%listsPerBucket] = headerOf(data).next
		from.listed--
	}
	return b, data
}

// push puts a block first on one of the lists.
func (to *bucket) push(list uint32, b Handle, header *header) {
	first := &to.lists[list%listsPerBucket]
	header.next, header.chain, *first = *first, isFree, b
	to.listed++
}

// takeFree returns a block for a key, or zero if the heap is full. It tries the key's free list, the bucket's
// reserve, its other lists and then the pages. The block is not in the index.
func (h *Heap) takeFree(s *shard, class Class, key Key) (Handle, unsafe.Pointer) {
	s.mutex.Lock()
	own := s.makeBucket(class.id)
	b, data := h.pop(own, h.listOf(key))
	if b == 0 {
		b, data = h.popReserve(s, own, class, key)
	}
	// Each list would otherwise grow to its own peak, and a steady crowd would take new pages for a long time.
	for list := h.listOf(key); b == 0 && own.listed > max(own.handedOut/16, int32(listNumber(s.lastInstance)+1)); list++ {
		b, data = h.pop(own, list)
	}
	wanted := max(reserveBytes/class.stride(), int(own.handedOut)/4, 1) // so a large shard has whole pages
	s.mutex.Unlock()
	if b != 0 {
		return b, data
	}

	h.mutex.Lock()
	defer h.mutex.Unlock()
	first, n := h.takeFromPages(class, wanted)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if own.reserve, own.reserved = first, int32(n); n > 0 {
		h.addShardPage(first, class, key)
	}
	return h.popReserve(s, own, class, key)
}

// popReserve takes the first block of a bucket's reserve, or returns zero. The shard is locked.
func (h *Heap) popReserve(s *shard, from *bucket, class Class, key Key) (Handle, unsafe.Pointer) {
	if from.reserve == 0 {
		return 0, nil
	}
	b, data := from.reserve, h.Pointer(from.reserve)
	from.reserve, from.reserved = headerOf(data).next, from.reserved-1
	from.handedOut++
	s.blocks++
	h.countOut(class.stride())
	h.fitIndex(s, key)
	return b, data
}

// transfer moves a live block from the counts of one key's shard to those of another's.
func (h *Heap) transfer(class int32, from, to Key) {
	if old, next := h.shardOf(from), h.shardOf(to); old != next {
		old.buckets[class].handedOut--
		next.makeBucket(class).handedOut++
		old.blocks--
		next.blocks++
		h.fitIndex(next, to)
	}
}

// A tally is how the blocks of a class are used, in all shards.
type tally struct {
	live      int
	inBuckets int // free ones, listed or reserved
}

func (h *Heap) tallyOf(class Class) (t tally) {
	h.eachBucket(class, func(_ *shard, b *bucket) {
		t.live += int(b.handedOut - b.listed)
		t.inBuckets += int(b.listed + b.reserved)
	})
	return t
}

func (h *Heap) eachBucket(class Class, visit func(*shard, *bucket)) {
	h.eachShard(func(i int) {
		if b := h.shards[i].bucketOf(class.id); b != nil {
			visit(&h.shards[i], b)
		}
	})
}

// emptyBuckets gives all the free blocks of a class back to their pages.
func (h *Heap) emptyBuckets(c *classPages) {
	h.eachBucket(c.Class, func(s *shard, b *bucket) {
		h.giveBack(c, b.reserve)
		for i := 0; i < listsPerBucket && b.listed > 0; i++ {
			n := h.giveBack(c, b.lists[i])
			b.lists[i], b.listed, b.handedOut, s.blocks = 0, b.listed-n, b.handedOut-n, s.blocks-n
			h.countOut(-int(n) * c.stride())
		}
		b.reserve, b.reserved = 0, 0
	})
}
