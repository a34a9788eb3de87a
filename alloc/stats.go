package alloc

import "reflect"

// Stats says how much of a heap is in use.
type Stats struct {
	Blocks     int // live blocks
	UsedBytes  int // taken by the live blocks and their index entries
	PeakBytes  int // no less than the most that UsedBytes has been
	TotalBytes int // the size that the heap was made with

	// UsedPages of the heap's TotalPages are needed for the live blocks. This is the measure
	// of how full it is, since a page serves one class at a time.
	UsedPages, TotalPages int
}

// Stats returns the heap's totals.
func (h *Heap) Stats() Stats {
	s := Stats{PeakBytes: int(h.peakBytes.Load()), TotalBytes: h.totalBytes, TotalPages: h.pool.totalPages}
	for _, c := range h.pool.classes {
		use := h.statsOf(c.Class)
		s.Blocks, s.UsedBytes, s.UsedPages = s.Blocks+use.Blocks, s.UsedBytes+use.UsedBytes, s.UsedPages+use.UsedPages
	}
	return s
}

// countOut adds to outBytes, the size of the blocks that are live or on a free list. Blocks count from when they
// leave a reserve until they are swept, so taking and freeing count nothing, and the peak is an upper bound.
func (h *Heap) countOut(bytes int) {
	out := h.outBytes.Add(int64(bytes))
	for peak := h.peakBytes.Load(); out > peak && !h.peakBytes.CompareAndSwap(peak, out); {
		peak = h.peakBytes.Load()
	}
}

// ClassStats says how much of a heap one class uses.
type ClassStats struct {
	Size      int          // of one block, in bytes
	Type      reflect.Type // of the blocks of a typed class, or else nil
	Blocks    int          // live blocks
	UsedBytes int          // taken by them and their index entries
	UsedPages int          // that they need
}

// Classes returns the use of every class that the heap has served: the plain
// ones by size, then the typed ones.
func (h *Heap) Classes() []ClassStats {
	var all []ClassStats
	for _, c := range h.pool.classes {
		all = append(all, h.statsOf(c.Class))
	}
	return all
}

func (h *Heap) statsOf(c Class) ClassStats {
	live := h.tallyOf(c).live
	s := ClassStats{Size: c.Size(), Blocks: live, UsedBytes: live * c.stride(), UsedPages: int(c.pagesFor(int64(live)))}
	if c.typed != nil {
		s.Type = c.typed.typ
	}
	return s
}
