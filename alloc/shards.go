package alloc

import (
	"maps"
	"math/bits"
	"sync"
)

// A heap can be cut into shards, each with a part of the index and pages of its own. Blocks
// that are used together then lie together, and goroutines can each work in a shard.
//
// All pages come from the one pool. A shard takes a new one only while its class has few
// free blocks in the whole heap, and otherwise borrows a block from another shard. So a
// class that is spread thinly over many shards takes little more room than in one.

const (
	maxShards      = 4096
	chainsPerShard = 4096 // unless more shards are asked for
	fewestChains   = 64
	loansPerLook   = 64 // blocks to borrow from one shard before looking at all again
	slackShare     = 8  // a class may hold one free block for so many live ones, and still take a page
	shardNodeBits  = 18 // see Heap.Shards
)

// NewSharded is [New] for a heap with one shard for every 128 to 256 KiB, and at least
// so many if it is large enough for that.
func NewSharded(bytes, atLeast int) (*Heap, error) {
	h, err := New(bytes)
	if err != nil {
		return nil, err
	}
	wanted := min(max(len(h.chains)/chainsPerShard, atLeast, 1), len(h.chains)/fewestChains, maxShards)
	h.shardBits = uint8(bits.Len(uint(wanted - 1)))
	h.shardMask = 1<<h.shardBits - 1
	h.chainBits -= h.shardBits
	return h, nil
}

// Shards returns how many shards the heap has, which is a power of two. A key belongs to
// the one whose number is its Instance modulo that, so long as its Node is under 262,144.
// Keys with higher Nodes are spread over them all.
func (h *Heap) Shards() int { return int(h.shardMask) + 1 }

func (h *Heap) shardOf(key Key) uint32 { return (key.Instance + key.Node>>shardNodeBits) & h.shardMask }

// SetConcurrent says whether several goroutines are about to use the heap. While they do,
// each shard's keys must be used by one of them at a time, they may call only Alloc, Free,
// Find, Link, Unlink, Pointer and Preload, and PeakBytes is not kept up.
func (h *Heap) SetConcurrent(on bool) {
	h.concurrent = on
	if on {
		return
	}
	h.usedBytes = 0
	for _, c := range h.classes {
		blocks, _, _ := c.totals()
		h.usedBytes += blocks * (c.Size() + entryBytes)
	}
	h.peakBytes = max(h.peakBytes, h.usedBytes)
}

// A classState is what a heap has of one class.
type classState struct {
	Class
	index   int      // in Heap.classes
	buckets []bucket // by shard
	spare   pageList // empty pages that are in no bucket
}

// A bucket holds the pages of one class in one shard. It
// fills a cache line, so that goroutines in neighboring shards do not slow each other.
type bucket struct {
	sync.Mutex // taken only while the heap is concurrent

	class  *classState
	shard  uint32
	open   pageList // those with room, empty ones too
	newest pageID   // of all that it holds
	blocks int32    // live
	used   int32    // pages or spans with live blocks
	held   int32    // those and the empty ones

	// These belong to whoever uses the shard, and need no lock.
	lender *bucket
	loans  int32 // how many more blocks to ask it for

	_ [12]byte
}

func (c *classState) totals() (blocks, used, held int) {
	for i := range c.buckets {
		b := &c.buckets[i]
		blocks, used, held = blocks+int(b.blocks), used+int(b.used), held+int(b.held)
	}
	return blocks, used, held
}

// stateOf returns the state of a class, or nil if the heap has not served it yet.
func (h *Heap) stateOf(class *Class) *classState {
	if class.typ == nil {
		return h.plain[class.id].Load()
	}
	return (*h.typed.Load())[class.id]
}

// addClass returns the state of a class, which it makes unless another goroutine just has.
func (h *Heap) addClass(class *Class) *classState {
	if class.size == 0 {
		panic("alloc: the zero Class holds nothing; get one from ClassOf")
	}
	h.pool.Lock()
	defer h.pool.Unlock()
	if c := h.stateOf(class); c != nil {
		return c
	}
	c := &classState{Class: *class, index: len(h.classes), buckets: make([]bucket, h.Shards())}
	for i := range c.buckets {
		c.buckets[i].class, c.buckets[i].shard = c, uint32(i)
	}
	h.classes = append(h.classes, c)
	if class.typ == nil {
		h.plain[class.id].Store(c)
	} else {
		typed := maps.Clone(*h.typed.Load()) // others may be reading it
		typed[class.id] = c
		h.typed.Store(&typed)
	}
	return c
}

// reserveElsewhere is reserve for a shard whose own bucket has no room.
func (h *Heap) reserveElsewhere(own *bucket) (Handle, *entry) {
	if own.loans > 0 {
		own.loans--
		if b, e := h.reserveIn(own.lender); b != 0 {
			return b, e
		}
	}
	// Only the holder of the pool takes more than one lock, so there is no deadlock.
	h.pool.Lock()
	defer h.pool.Unlock()
	c := own.class
	if h.concurrent {
		for i := range c.buckets {
			c.buckets[i].Lock()
		}
		defer c.unlockBuckets()
	}
	from := own
	if own.open == 0 { // unless a borrower has just given a block back
		blocks, _, held := c.totals()
		free := held*c.capacity() - blocks
		if free > blocks/slackShare || !h.openPage(own) {
			if free == 0 {
				return 0, nil
			}
			from = c.roomiest()
			own.lender, own.loans = from, loansPerLook
		}
	}
	return h.take(from)
}

func (c *classState) unlockBuckets() {
	for i := range c.buckets {
		c.buckets[i].Unlock()
	}
}

func (c *classState) roomiest() (best *bucket) {
	most, capacity := 0, c.capacity()
	for i := range c.buckets {
		if b := &c.buckets[i]; int(b.held)*capacity-int(b.blocks) > most {
			best, most = b, int(b.held)*capacity-int(b.blocks)
		}
	}
	return best
}

// openPage gives a bucket another page, if there is one to be had.
func (h *Heap) openPage(b *bucket) bool {
	c := b.class
	id := h.pop(&c.spare)
	if id == 0 {
		if id = h.takePage(c.Class); id == 0 {
			h.releaseEmpty(c)
			id = h.takePage(c.Class)
		}
		if id == 0 {
			return false
		}
		h.format(id, c.Class)
	}
	h.addPage(b, id)
	return true
}

// releaseEmpty returns to the pool the empty pages that are kept by any class but one.
func (h *Heap) releaseEmpty(except *classState) {
	for _, c := range h.classes {
		if c == except {
			continue
		}
		for c.spare != 0 {
			h.release(h.pop(&c.spare), c.Class)
		}
		for i := range c.buckets {
			h.releaseEmptyIn(&c.buckets[i])
		}
	}
}

func (h *Heap) releaseEmptyIn(b *bucket) {
	if h.concurrent {
		b.Lock()
		defer b.Unlock()
	}
	for id := b.open; b.held > b.used; {
		next := h.pages[id].next
		if h.pages[id].live == 0 {
			h.removePage(id)
			h.release(id, b.class.Class)
		}
		id = next
	}
}
