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

	classes []Class          // by id: those that have been added
	chunks  [][]uint64       // where plain blocks are staged
	next    uint32           // the first free word of those
	typed   []unsafe.Pointer // the other staged blocks

	// For Commit: the dropped blocks, first by bucket and then, for those that are left, by class.
	spare [][]Handle
	lists []int // the indexes in spare that are in use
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
	for int(class.id) >= len(b.classes) {
		b.classes = append(b.classes, Class{})
	}
	if b.classes[class.id].id == 0 {
		b.classes[class.id] = class
	}
	b.added = append(doubled(b.added), staged{key: key, class: class.id, at: b.stage(&class)})
	b.bytes += class.Size() + entryBytes
	return b.dataOf(&b.added[len(b.added)-1])
}

// doubled returns a list with room for one more. A long one that append grew would be copied many times.
func doubled[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list)+1)
}

// Move stages another key for a live block that is not dropped. By the time of the commit, that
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
		b.bytes -= b.classes[s.class].Size() + entryBytes
	}
	b.added = b.added[:n]
}

// Drop stages the freeing of a live block.
func (b *Batch) Drop(block Handle) { b.dropped = append(doubled(b.dropped), block) }

// ClearDrops forgets the blocks that have been dropped.
func (b *Batch) ClearDrops() { b.dropped = b.dropped[:0] }

// Reset empties the batch, and keeps its memory for the next use.
func (b *Batch) Reset() {
	b.Truncate(0)
	b.ClearDrops()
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
	for _, id := range b.lists {
		for _, unused := range b.spare[id] {
			h.Free(unused)
		}
	}
	for i := range b.added {
		s := &b.added[i]
		h.fill(s.block, &b.classes[s.class], b.dataOf(s))
		h.Link(s.block, s.key)
	}
	return nil
}

// HasRoomFor reports whether [Heap.Commit] would succeed.
func (h *Heap) HasRoomFor(b *Batch) bool {
	peak := h.peakBytes
	if !h.place(b) {
		return false
	}
	h.unplace(b, peak)
	return true
}

// place finds a block for each added one, or reports that it cannot. It prefers a dropped block of
// the same shard, so that what is used together still lies together, and then one of any.
func (h *Heap) place(b *Batch) bool {
	for _, id := range b.lists {
		b.spare[id] = b.spare[id][:0]
	}
	b.lists = b.lists[:0]
	classes, shards := len(h.classes), h.Shards()
	for len(b.spare) < classes*(1+shards) {
		b.spare = append(b.spare, nil)
	}
	for _, block := range b.dropped {
		owner := h.pages[block.page()].bucket
		b.addSpare(classes+owner.class.index*shards+int(owner.shard), block)
	}
	for i := len(b.added) - 1; i >= 0; i-- { // backwards, so that blocks keep their order
		s := &b.added[i]
		s.block, s.fresh = 0, false
		if c := h.stateOf(&b.classes[s.class]); c != nil {
			s.block = b.takeSpare(classes + c.index*shards + int(h.shardOf(s.key)))
		}
	}
	for _, id := range b.lists {
		for block := b.takeSpare(id); block != 0; block = b.takeSpare(id) {
			b.addSpare((id-classes)/shards, block)
		}
	}
	peak := h.peakBytes
	for i := range b.added {
		s := &b.added[i]
		if s.block != 0 {
			continue
		}
		if c := h.stateOf(&b.classes[s.class]); c != nil && c.index < classes {
			s.block = b.takeSpare(c.index)
		}
		if s.block == 0 {
			s.block, _ = h.reserve(&b.classes[s.class], s.key)
			s.fresh = s.block != 0
		}
		if s.block == 0 {
			h.unplace(b, peak)
			return false
		}
	}
	return true
}

// unplace frees the blocks that place has reserved.
func (h *Heap) unplace(b *Batch, peak int) {
	for _, s := range b.added {
		if s.fresh {
			h.Free(s.block)
		}
	}
	h.peakBytes = peak
}

func (b *Batch) addSpare(list int, block Handle) {
	if len(b.spare[list]) == 0 {
		b.lists = append(b.lists, list)
	}
	b.spare[list] = append(b.spare[list], block)
}

// takeSpare returns zero for an empty list.
func (b *Batch) takeSpare(list int) (block Handle) {
	if last := len(b.spare[list]) - 1; last >= 0 {
		block, b.spare[list] = b.spare[list][last], b.spare[list][:last]
	}
	return block
}
