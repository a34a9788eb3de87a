package alloc

import (
	"slices"
	"unsafe"
)

// A Batch is a set of changes that a heap makes all together or not at all: see
// [Heap.Commit]. The zero Batch is empty.
type Batch struct {
	added   []staged
	dropped []Handle
	moved   []movedBlock
	bytes   int

	classes []Class               // by id: the classes of the added blocks
	counts  []int                 // by id: how many of them there are
	chunks  []*[chunkWords]uint64 // where plain blocks are staged
	next    uint32                // the first free word of the chunks
	typed   []unsafe.Pointer      // the staged blocks that hold pointers

	spare [][]Handle // for Commit: the dropped blocks that are not yet reused, by the id of their class
}

// A staged block has no pointer, so that the collector need not look through a large batch.
type staged struct {
	key   Key
	class int32
	at    uint32 // a word of the chunks, or an index in typed
	block Handle
	fresh bool // whether block is new, rather than a dropped one
}

type movedBlock struct {
	block Handle
	key   Key
}

// Add stages a new block, and returns zeroed memory in which to put its contents.
// By the time of the commit, key must be free or belong to a dropped block.
func (b *Batch) Add(class Class, key Key) unsafe.Pointer {
	if int(class.id) >= len(b.counts) || b.counts[class.id] == 0 {
		b.noteClass(class)
	}
	b.counts[class.id]++
	b.bytes += class.stride()
	b.added = doubled(b.added)[:len(b.added)+1]
	s := &b.added[len(b.added)-1] // filled in place, since to copy one that has just been written stalls the processor
	s.key, s.class = key, class.id
	return b.stage(s, class)
}

func (b *Batch) noteClass(class Class) {
	for int(class.id) >= len(b.classes) {
		b.classes, b.counts = append(b.classes, Class{}), append(b.counts, 0)
	}
	b.classes[class.id] = class
}

// doubled returns a list with room for one more. A long one that append grew would be copied many times.
func doubled[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list)+1)
}

// Move stages another key for a live block that is not dropped. By the time of the commit, the key
// must be free or belong to a block that is dropped or moved.
func (b *Batch) Move(block Handle, key Key) {
	b.moved = append(doubled(b.moved), movedBlock{block, key})
}

// Bytes returns how much of a heap the added blocks will use.
func (b *Batch) Bytes() int { return b.bytes }

// Len returns how many blocks have been added.
func (b *Batch) Len() int { return len(b.added) }

// Truncate forgets all but the first n added blocks.
func (b *Batch) Truncate(n int) {
	for _, s := range b.added[n:] {
		b.bytes -= b.classes[s.class].stride()
		b.counts[s.class]--
	}
	b.added = b.added[:n]
}

// Drop stages the freeing of a live block.
func (b *Batch) Drop(block Handle) { b.dropped = append(doubled(b.dropped), block) }

// Reset empties the batch, and keeps its memory for the next use.
func (b *Batch) Reset() {
	clear(b.counts)
	b.added, b.dropped, b.bytes = b.added[:0], b.dropped[:0], 0
	clear(b.typed)
	b.typed, b.next, b.moved = b.typed[:0], 0, b.moved[:0]
}

// Commit frees a batch's dropped blocks and allocates its added ones, which take
// the place of dropped ones of their class. If there is no room for the rest, it
// returns [ErrHeapFull] and the heap is as it was.
func (h *Heap) Commit(b *Batch) error {
	if !h.place(b) {
		return ErrHeapFull
	}
	for _, block := range b.dropped {
		h.Unlink(block)
	}
	for _, m := range b.moved { // the index may hold a key twice meanwhile, since nothing is looked up
		h.Unlink(m.block)
		h.Link(m.block, m.key)
	}
	for _, unused := range b.spare {
		for _, block := range unused {
			h.Free(block)
		}
	}
	for i := range b.added {
		s := &b.added[i]
		copyBlock(h.Pointer(s.block), b.dataOf(s), b.classes[s.class])
		h.Link(s.block, s.key)
	}
	return nil
}

// HasRoomFor reports whether [Heap.Commit] would succeed.
func (h *Heap) HasRoomFor(b *Batch) bool {
	peak := h.peakBytes.Load()
	if !h.place(b) {
		return false
	}
	h.unplace(b.added, peak)
	return true
}

// place finds a block for each added one, or reports that it cannot. Dropped blocks are reused
// in their order, so what is used together still lies together.
func (h *Heap) place(b *Batch) bool {
	for id := range b.spare {
		b.spare[id] = b.spare[id][:0]
	}
	for _, block := range slices.Backward(b.dropped) {
		id := int(h.entryOf(block).class)
		for id >= len(b.spare) {
			b.spare = append(b.spare, nil)
		}
		b.spare[id] = append(b.spare[id], block)
	}
	peak := h.peakBytes.Load()
	for i := range b.added {
		s := &b.added[i]
		if s.fresh = int(s.class) >= len(b.spare) || len(b.spare[s.class]) == 0; !s.fresh {
			spare := b.spare[s.class]
			s.block, b.spare[s.class] = spare[len(spare)-1], spare[:len(spare)-1]
			continue
		}
		if s.block, _ = h.takeFree(h.shardOf(s.key), b.classes[s.class], s.key); s.block == 0 {
			h.unplace(b.added[:i], peak)
			return false
		}
		*h.headerOf(s.block) = header{key: s.key, chain: isUnlinked}
	}
	return true
}

// unplace frees the blocks that place has reserved.
func (h *Heap) unplace(placed []staged, peak int64) {
	for _, s := range placed {
		if s.fresh {
			h.Free(s.block)
		}
	}
	h.sweep()
	h.peakBytes.Store(peak)
}
