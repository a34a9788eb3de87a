package alloc

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"sync"
	"sync/atomic"
)

// The limits on the size of a heap, in bytes.
const (
	MinBytes       = 8 << 10
	MaxBytes int64 = 16 << 30
)

// indexShare says that one part in so many of a heap is set aside for the index.
const indexShare = 8

// ErrHeapFull says that a heap has no room for a block.
var ErrHeapFull = errors.New("the heap is full")

// A Handle names a live block, and reaches it without a search. The zero
// Handle names none.
type Handle uint32

const slotBits = 7

func (b Handle) page() pageID { return pageID(b >> slotBits) }
func (b Handle) slot() uint32 { return uint32(b) & (1<<slotBits - 1) }

// A Heap is a fixed amount of memory, handed out in blocks.
type Heap struct {
	pages  []page
	chains []Handle // each shard's in turn

	shardMask            uint32
	shardBits, chainBits uint8 // how many of each there are, and in a shard, as powers of two
	concurrent           bool

	plain [1 + len(sizes)]atomic.Pointer[classState] // by id
	typed atomic.Pointer[map[int32]*classState]      // likewise

	totalBytes, usedBytes, peakBytes int

	pool                 sync.Mutex // guards the rest, and the spare pages of classes
	classes              []*classState
	arena                []uint64
	freePages, freeSpans pageList
}

// New returns a heap whose blocks, index and page table take at most the given
// number of bytes.
func New(bytes int) (*Heap, error) {
	if bytes < MinBytes || int64(bytes) > MaxBytes {
		return nil, fmt.Errorf("alloc: a heap has %d to %d bytes, not %d", MinBytes, MaxBytes, bytes)
	}
	const handleBytes = 4
	pages := bytes/indexShare*(indexShare-1)/pageCost - 1 // page 0 is not for use
	chainBits := bits.Len(uint(bytes/indexShare/handleBytes)) - 1
	h := &Heap{
		pages:      make([]page, pages+1),
		chains:     make([]Handle, 1<<chainBits),
		chainBits:  uint8(chainBits),
		arena:      make([]uint64, pages*pageBytes/blockAlign),
		totalBytes: bytes,
	}
	h.typed.Store(&map[int32]*classState{})
	h.fillPool()
	return h, nil
}

// Alloc returns a zeroed block of a class, and enters it in the index under
// key, which no other block may have. Its only error is [ErrHeapFull].
func (h *Heap) Alloc(class Class, key Key) (Handle, error) {
	b, e := h.reserve(&class, key)
	if b == 0 {
		return 0, ErrHeapFull
	}
	h.link(b, e, key)
	return b, nil
}

// reserve returns a zeroed block for a key, and its entry, but leaves it out of the index.
// The block is zero if there is no room.
func (h *Heap) reserve(class *Class, key Key) (Handle, *entry) {
	c := h.stateOf(class)
	if c == nil {
		c = h.addClass(class)
	}
	own := &c.buckets[h.shardOf(key)]
	if !h.concurrent && own.open != 0 {
		return h.take(own)
	}
	if b, e := h.reserveIn(own); b != 0 {
		return b, e
	}
	return h.reserveElsewhere(own)
}

// reserveIn is reserve from the pages that one bucket has.
func (h *Heap) reserveIn(from *bucket) (b Handle, e *entry) {
	if h.concurrent {
		from.Lock()
	}
	if from.open != 0 {
		b, e = h.take(from)
	}
	if h.concurrent {
		from.Unlock()
	}
	return b, e
}

// take takes a block from the first open page of a bucket.
func (h *Heap) take(from *bucket) (Handle, *entry) {
	id := from.open
	p := &h.pages[id]
	word := 0
	if p.taken[0] == math.MaxUint64 {
		word = 1
	}
	slot := uint32(word*64 + bits.TrailingZeros64(^p.taken[word]))
	p.taken[word] |= p.taken[word] + 1 // sets the lowest clear bit
	from.blocks++
	if !h.concurrent {
		h.usedBytes += int(p.size) + entryBytes
		h.peakBytes = max(h.peakBytes, h.usedBytes)
	}

	e := p.entry(slot)
	e.from = 0
	if !p.typed { // typed blocks are cleared when they are freed
		p.zeroPlain(slot)
	}
	if p.live == 0 {
		from.used++
	}
	p.live++
	if p.live == p.capacity {
		h.remove(&from.open, id)
	}
	return Handle(id)<<slotBits | Handle(slot), e
}

// Free takes a block out of the index and gives its memory back. It panics if
// the block is not live.
func (h *Heap) Free(b Handle) {
	id := b.page()
	p := &h.pages[id]
	owner := p.bucket
	if h.concurrent {
		owner.Lock()
	}
	word, bit := &p.taken[b.slot()/64], uint64(1)<<(b.slot()%64)
	if *word&bit == 0 {
		panic("alloc: Free of a block that is not live")
	}
	*word &^= bit
	h.unlink(p.entry(b.slot()))
	if p.typed {
		h.zeroTyped(b, owner.class.typ)
	}
	if p.live == p.capacity {
		h.push(&owner.open, id)
	}
	owner.blocks--
	p.live--
	if p.live == 0 {
		owner.used--
	}
	if h.concurrent {
		owner.Unlock() // an empty page stays open until its room is needed
		return
	}
	h.usedBytes -= int(p.size) + entryBytes
	if p.live == 0 {
		h.closePage(owner, id)
	}
}

// closePage deals with a page that has become empty. It stays open if no other is, so
// that a lone block which comes and goes moves no page. Typed pages cost a Go
// allocation, so they are kept. So is one plain page a class.
func (h *Heap) closePage(b *bucket, id pageID) {
	if b.open == id && h.pages[id].next == 0 {
		return
	}
	h.removePage(id)
	if c := b.class; c.typ != nil || c.spare == 0 {
		h.push(&c.spare, id)
	} else {
		h.release(id, c.Class)
	}
}
