package alloc

import "reflect"

// Stats says how much of a heap is in use.
type Stats struct {
	Blocks     int // live blocks
	UsedBytes  int // taken by the live blocks and their index entries
	PeakBytes  int // the most that UsedBytes has been
	TotalBytes int // the size that the heap was made with

	// UsedPages of the heap's TotalPages hold live blocks. This is the measure
	// of how full it is, since a page serves one class at a time.
	UsedPages, TotalPages int
}

// Stats returns the heap's totals.
func (h *Heap) Stats() Stats {
	s := Stats{
		UsedBytes:  h.usedBytes,
		PeakBytes:  h.peakBytes,
		TotalBytes: h.totalBytes,
		TotalPages: len(h.pages) - 1,
	}
	for i := range h.buckets {
		s.Blocks += h.buckets[i].blocks
		s.UsedPages += h.buckets[i].pages
	}
	return s
}

// ClassStats says how much of a heap one class uses.
type ClassStats struct {
	Size      int          // of one block, in bytes
	Type      reflect.Type // of the blocks of a typed class, or else nil
	Blocks    int          // live blocks
	UsedBytes int          // taken by them and their index entries
	UsedPages int          // that they lie in
}

// Classes returns the use of every class that the heap has served: the plain
// ones by size, then the typed ones.
func (h *Heap) Classes() []ClassStats {
	var all []ClassStats
	for _, b := range h.buckets {
		if size := b.class.Size(); size > 0 {
			all = append(all, ClassStats{size, b.class.typ, b.blocks, b.blocks * (size + entryBytes), b.pages})
		}
	}
	return all
}
