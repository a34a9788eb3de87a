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
	if v < 1<<8 { // a zero byte only multiplies by the prime
		return (h ^ v) * (prime * prime * prime * prime % (1 << 32))
	}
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
	// from is what leads here: the block before, or firstIn plus the number of the
	// chain. It spares a removal the hash and the search. Zero means not linked.
	from Handle
}

const (
	entryBytes = int(unsafe.Sizeof(entry{}))

	firstIn Handle = 1 << 31 // above every block of the largest heap
)

// chain returns the number of the chain that holds key. The key's hash picks one from a
// window of 16. Windows follow each other as instances do, so a pass over the instances
// reads the index in order, which the processor can fetch ahead. They are scattered for
// every 16 nodes and 1,024 instances, so no pattern of keys crowds one place.
func (h *Heap) chain(key Key) uint32 {
	hash := key.Hash()
	hash ^= hash >> 16                             // FNV mixes its high bits best
	instance := key.Instance >> (h.shardBits & 31) // within its shard
	scatter := (uint64(instance>>10)<<28 | uint64(key.Node>>4)) * 0x9e3779b97f4a7c15
	return h.shardOf(key)<<(h.chainBits&31) | (uint32(scatter>>36)+instance*4+hash%16)&(1<<(h.chainBits&31)-1)
}

// Find returns the block that has key, or the zero Handle.
func (h *Heap) Find(key Key) Handle {
	for b := h.chains[h.chain(key)]; b != 0; {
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
func (h *Heap) Link(b Handle, key Key) { h.link(b, h.entry(b), key) }

func (h *Heap) link(b Handle, e *entry, key Key) {
	chain := h.chain(key)
	next := h.chains[chain]
	*e, h.chains[chain] = entry{key, next, firstIn + Handle(chain)}, b
	if next != 0 {
		h.entry(next).from = b
	}
}

// Unlink takes a block out of the index, and does nothing if it is not there.
// The block keeps its memory until it is freed.
func (h *Heap) Unlink(b Handle) { h.unlink(h.entry(b)) }

func (h *Heap) unlink(e *entry) {
	switch {
	case e.from >= firstIn:
		h.chains[e.from-firstIn] = e.next
	case e.from != 0:
		h.entry(e.from).next = e.next
	default:
		return
	}
	if e.next != 0 {
		h.entry(e.next).from = e.from
	}
	e.from = 0
}
