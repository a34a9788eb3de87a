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
