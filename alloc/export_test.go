package alloc

// The package's layout, for tests that work out what a heap should report.
const (
	EntryBytes = entryBytes
	SpanPages  = spanPages
)

var Sizes = sizes

// Capacity returns how many blocks of the class fit in its page or span.
func (c Class) Capacity() int { return c.capacity() }

// Chains returns the number of entries in the index and in its longest chain.
func (h *Heap) Chains() (entries, longest int) {
	for _, head := range h.chains {
		n := 0
		for b := head; b != 0; b = h.entry(b).next {
			n++
		}
		entries, longest = entries+n, max(longest, n)
	}
	return entries, longest
}

// Chain returns the number of the chain that holds a key.
func (h *Heap) Chain(key Key) uint32 { return h.chain(key) }

// BucketPages returns how many pages Preload would find in their buckets, and how many those hold.
func (h *Heap) BucketPages() (listed, held int) {
	for _, c := range h.classes {
		for i := range c.buckets {
			b := &c.buckets[i]
			for id := b.newest; id != 0 && h.pages[id].bucket == b; id = h.pages[id].older {
				listed++
			}
			held += int(b.held)
		}
	}
	return listed, held
}
