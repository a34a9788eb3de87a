package alloc

import "unsafe"

// A Key identifies a block.
type Key struct{ Instance, Node uint32 }

// Hash returns the 32-bit FNV-1a hash of Instance and Node, each written as
// four little-endian bytes. It places a key in the index; only the whole key
// identifies a block, so a collision is harmless.
func (k Key) Hash() uint32 {
	const offsetBasis = 2166136261
	return fnv1a(fnv1a(offsetBasis, k.Instance), k.Node)
}

func fnv1a(h, v uint32) uint32 {
	const prime = 16777619
	h = (h ^ v&0xff) * prime
	h = (h ^ v>>8&0xff) * prime
	h = (h ^ v>>16&0xff) * prime
	return (h ^ v>>24) * prime
}

// An entry is a block's place in the index. The index is chained, and a page
// carries the entries of its own blocks: so it is never full before the heap
// is, and a removal leaves nothing behind to slow later searches.
type entry struct {
	key  Key
	next Handle
}

const entryBytes = int(unsafe.Sizeof(entry{}))

// chain returns the head of the chain that holds key.
func (h *Heap) chain(key Key) *Handle {
	hash := key.Hash()
	// FNV mixes its high bits best, so fold them down.
	return &h.chains[(hash^hash>>16)&uint32(len(h.chains)-1)]
}

// Find returns the block that has key, or the zero Handle.
func (h *Heap) Find(key Key) Handle {
	for b := *h.chain(key); b != 0; {
		e := h.entry(b)
		if e.key == key {
			return b
		}
		b = e.next
	}
	return 0
}

// Link enters a block that is not in the index under key, which no other block
// may have.
func (h *Heap) Link(b Handle, key Key) {
	head := h.chain(key)
	*h.entry(b) = entry{key, *head}
	*head = b
}

// Unlink takes a block out of the index, and does nothing if it is not there.
// The block keeps its memory until it is freed.
func (h *Heap) Unlink(b Handle) {
	e := h.entry(b)
	if e.next == unlinked {
		return
	}
	link := h.chain(e.key)
	for *link != b {
		link = &h.entry(*link).next
	}
	*link, e.next = e.next, unlinked
}

// unlinked, as an entry's next, says that its block is not in the index.
const unlinked = ^Handle(0)
