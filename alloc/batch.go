package alloc

import "unsafe"

// A Batch is a set of changes that a heap makes all together or not at all: see
// [Heap.Commit]. The zero Batch is empty.
type Batch struct {
	added   []staged
	dropped []Handle
	bytes   int

	scratch []uint64   // where plain blocks are staged
	spare   [][]Handle // for Commit: the dropped blocks, by the index of their class
	classes []int      // their classes
}

type staged struct {
	class Class
	key   Key
	data  unsafe.Pointer
	block Handle
	fresh bool // whether block is new, rather than a dropped one
}

// Add stages a new block, and returns zeroed memory in which to put its contents.
// By the time of the commit, key must be free or belong to a dropped block.
func (b *Batch) Add(class Class, key Key) unsafe.Pointer {
	data := b.stage(class)
	b.added = append(b.added, staged{class: class, key: key, data: data})
	b.bytes += class.Size() + entryBytes
	return data
}

// Bytes returns how much of a heap the added blocks will use.
func (b *Batch) Bytes() int { return b.bytes }

// Len returns how many blocks have been added.
func (b *Batch) Len() int { return len(b.added) }

// Truncate forgets all but the first n added blocks.
func (b *Batch) Truncate(n int) {
	for _, s := range b.added[n:] {
		b.bytes -= s.class.Size() + entryBytes
	}
	clear(b.added[n:])
	b.added = b.added[:n]
}

// Drop stages the freeing of a live block.
func (b *Batch) Drop(block Handle) { b.dropped = append(b.dropped, block) }

// ClearDrops forgets the blocks that have been dropped.
func (b *Batch) ClearDrops() { b.dropped = b.dropped[:0] }

// Reset empties the batch, and keeps its memory for the next use.
func (b *Batch) Reset() {
	b.Truncate(0)
	b.ClearDrops()
	b.scratch = b.scratch[:0]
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
	for _, id := range b.classes {
		for _, unused := range b.spare[id] {
			h.Free(unused)
		}
	}
	for i := range b.added {
		s := &b.added[i]
		h.fill(s.block, &s.class, s.data)
		h.Link(s.block, s.key)
	}
	return nil
}

// place finds a block for each added one, or reports that it cannot.
func (h *Heap) place(b *Batch) bool {
	for _, id := range b.classes {
		b.spare[id] = b.spare[id][:0]
	}
	b.classes = b.classes[:0]
	for len(b.spare) < len(h.classes) {
		b.spare = append(b.spare, nil)
	}
	for _, block := range b.dropped {
		id := h.pages[block.page()].bucket.class.index
		if len(b.spare[id]) == 0 {
			b.classes = append(b.classes, id)
		}
		b.spare[id] = append(b.spare[id], block)
	}
	peak := h.peakBytes
	for i := len(b.added) - 1; i >= 0; i-- { // backwards, so that blocks keep their order
		s := &b.added[i]
		if c := h.stateOf(&s.class); c != nil && c.index < len(b.spare) && len(b.spare[c.index]) > 0 {
			id := c.index
			last := len(b.spare[id]) - 1
			s.block, s.fresh, b.spare[id] = b.spare[id][last], false, b.spare[id][:last]
			continue
		}
		s.block, _ = h.reserve(&s.class, s.key)
		s.fresh = true
		if s.block == 0 {
			for _, placed := range b.added[i+1:] {
				if placed.fresh {
					h.Free(placed.block)
				}
			}
			h.peakBytes = peak
			return false
		}
	}
	return true
}
