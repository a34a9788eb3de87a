package alloc

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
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
	pages   []page
	chains  []Handle
	buckets []bucket        // those of the plain classes by id, then the typed ones that it has served
	typed   map[int32]int32 // from the id of a typed class to its bucket
	arena   []uint64

	freePages, freeSpans pageList

	totalBytes, usedBytes, peakBytes int
}

// A bucket holds the pages of one class. Its full pages are in no list.
type bucket struct {
	class         Class
	open          pageList // partly used
	spare         pageList // empty
	emptyOpen     pageID   // an open page that may be empty: see closePage
	blocks, pages int      // live blocks, and the pages that they lie in
}

// New returns a heap whose blocks, index and page table take at most the given
// number of bytes.
func New(bytes int) (*Heap, error) {
	if bytes < MinBytes || int64(bytes) > MaxBytes {
		return nil, fmt.Errorf("alloc: a heap has %d to %d bytes, not %d", MinBytes, MaxBytes, bytes)
	}
	const handleBytes = 4
	pages := bytes/indexShare*(indexShare-1)/pageCost - 1 // page 0 is not for use
	h := &Heap{
		pages:      make([]page, pages+1),
		chains:     make([]Handle, 1<<(bits.Len(uint(bytes/indexShare/handleBytes))-1)),
		buckets:    make([]bucket, 1+len(sizes)),
		arena:      make([]uint64, pages*pageBytes/blockAlign),
		typed:      map[int32]int32{},
		totalBytes: bytes,
	}
	h.fillPool()
	return h, nil
}

// Alloc returns a zeroed block of a class, and enters it in the index under
// key, which no other block may have. Its only error is [ErrHeapFull].
func (h *Heap) Alloc(class Class, key Key) (Handle, error) {
	b, e := h.reserve(&class)
	if b == 0 {
		return 0, ErrHeapFull
	}
	h.link(b, e, key)
	return b, nil
}

// reserve returns a zeroed block that is not in the index, and its entry. The block is
// zero if there is no room.
func (h *Heap) reserve(class *Class) (Handle, *entry) {
	index := class.id
	if class.typ != nil {
		index = h.typedBucket(class.id)
	}
	bucket := &h.buckets[index]
	if bucket.open == 0 && !h.openPage(index, *class) {
		return 0, nil
	}
	id := bucket.open
	p := &h.pages[id]
	word := 0
	if p.taken[0] == math.MaxUint64 {
		word = 1
	}
	slot := uint32(word*64 + bits.TrailingZeros64(^p.taken[word]))
	p.taken[word] |= p.taken[word] + 1 // sets the lowest clear bit
	bucket.blocks++
	h.usedBytes += int(p.size) + entryBytes
	h.peakBytes = max(h.peakBytes, h.usedBytes)

	e := p.entry(slot)
	e.from = 0
	if class.typ == nil { // typed blocks are cleared when they are freed
		p.zeroPlain(slot)
	}
	if p.live == 0 {
		bucket.pages += class.pages()
	}
	p.live++
	if p.live == p.capacity {
		h.remove(&bucket.open, id)
	}
	return Handle(id)<<slotBits | Handle(slot), e
}

// typedBucket returns the index of the bucket of a typed class, which it makes on first need.
func (h *Heap) typedBucket(id int32) int32 {
	index, ok := h.typed[id]
	if !ok {
		index = int32(len(h.buckets))
		h.buckets, h.typed[id] = append(h.buckets, bucket{}), index
	}
	return index
}

// openPage gives the bucket of a class a page to allocate from, if there is one to be had.
func (h *Heap) openPage(index int32, class Class) bool {
	if class.size == 0 {
		panic("alloc: the zero Class holds nothing; get one from ClassOf")
	}
	bucket := &h.buckets[index]
	bucket.class = class
	id := h.pop(&bucket.spare)
	if id == 0 {
		if id = h.take(class); id == 0 {
			h.releaseSpares()
			id = h.take(class)
		}
		if id == 0 {
			return false
		}
		h.format(id, class)
		h.pages[id].bucket = index
	}
	h.push(&bucket.open, id)
	return true
}

// Free takes a block out of the index and gives its memory back. It panics if
// the block is not live.
func (h *Heap) Free(b Handle) {
	id := b.page()
	p := &h.pages[id]
	word, bit := &p.taken[b.slot()/64], uint64(1)<<(b.slot()%64)
	if *word&bit == 0 {
		panic("alloc: Free of a block that is not live")
	}
	*word &^= bit
	h.unlink(p.entry(b.slot()))
	bucket := &h.buckets[p.bucket]
	bucket.blocks--
	h.usedBytes -= int(p.size) + entryBytes
	if p.live == p.capacity {
		h.push(&bucket.open, id)
	}
	p.live--
	if bucket.class.typ != nil {
		h.zeroTyped(b, bucket.class.typ)
	}
	if p.live == 0 {
		h.closePage(bucket, id)
	}
}

// closePage deals with a page that has become empty. It stays open if no other is, so
// that a lone block which comes and goes moves no page. Typed pages cost a Go
// allocation, so they are kept. So is one plain page a class.
func (h *Heap) closePage(bucket *bucket, id pageID) {
	bucket.pages -= bucket.class.pages()
	if bucket.open == id && h.pages[id].next == 0 {
		bucket.emptyOpen = id
		return
	}
	if bucket.emptyOpen == id {
		bucket.emptyOpen = 0
	}
	h.remove(&bucket.open, id)
	if bucket.class.typ != nil || bucket.spare == 0 {
		h.push(&bucket.spare, id)
	} else {
		h.release(id, bucket.class)
	}
}
