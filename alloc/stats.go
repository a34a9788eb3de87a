package alloc

import (
	"cmp"
	"reflect"
	"slices"
)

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
	for _, c := range h.classes {
		blocks, used, _ := c.totals()
		s.Blocks += blocks
		s.UsedPages += used * c.pages()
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
	for _, c := range slices.SortedFunc(slices.Values(h.classes), func(a, b *classState) int { return cmp.Compare(a.id, b.id) }) {
		blocks, used, _ := c.totals()
		all = append(all, ClassStats{c.Size(), c.typ, blocks, blocks * (c.Size() + entryBytes), used * c.pages()})
	}
	return all
}
