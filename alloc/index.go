package alloc

import (
	"math"
	"math/bits"
	"unsafe"
)

// A Key identifies a block.
type Key struct{ Instance, Node uint32 }

// Hash returns the 32-bit FNV-1a hash of Instance and Node, each written as
// four little-endian bytes. It places a key in the index; only the whole key
// identifies a block, so a collision is harmless.
func (k Key) Hash() uint32 {
	hash := uint32(fnvBasis)
	for _, word := range [...]uint32{k.Instance, k.Node} {
		for shift := 0; shift < 32; shift += 8 {
			hash = (hash ^ word>>shift&0xff) * fnvPrime
		}
	}
	return hash
}

const fnvBasis, fnvPrime = 2166136261, 16777619

// placeInWindow returns Hash() % chainsPerInstance in one multiplication instead of eight. In the
// lowest two bits, multiplying by the prime distributes over xor, and doing so twice changes nothing.
func (k Key) placeInWindow() uint32 {
	folded := k.Instance ^ k.Node
	folded ^= folded >> 16
	return (fnvBasis ^ folded ^ folded>>8*fnvPrime) % chainsPerInstance
}

// A header comes before each block, and is its entry in the index. The index is chained, so it is
// never full before the heap is, and a removal leaves nothing behind to slow later searches.
type header struct {
	key   Key
	next  Handle // in its chain, or in a list of free blocks
	chain uint32 // its number in the shard, or one of these:
}

const (
	isFree     = math.MaxUint32
	isUnlinked = isFree - 1
)

const headerBytes = 16

// noChains are those of a shard that has no blocks yet.
var noChains = make([]Handle, 1)

// chainsPerInstance is the size of the window from which a key's hash picks its chain.
const chainsPerInstance = 4

// chainOf returns the number of the chain that holds key.
//
// Windows follow each other as instances do, so a pass over the instances reads the index in order.
// They are scattered for every 32 nodes and 4,096 instances, so no pattern of keys crowds one place. Bits 16
// and 17 of the node are left out of that, for keys that belong together.
func (h *Heap) chainOf(s *shard, key Key) uint32 {
	instance := key.Instance >> (h.shardBits & 31)
	window := instance + (key.Node&^(3<<16)>>5+instance>>12*1021)*0x9e3779b1>>12
	return (window*chainsPerInstance + key.placeInWindow()) & uint32(len(s.chains)-1)
}

// Find returns the block that has key, or the zero Handle.
func (h *Heap) Find(key Key) Handle {
	b, _ := h.Lookup(key)
	return b
}

// Lookup is [Heap.Find] that also returns the block's address, or nil.
func (h *Heap) Lookup(key Key) (Handle, unsafe.Pointer) {
	s := h.shardOf(key)
	for b := s.chains[h.chainOf(s, key)]; b != 0; {
		data := h.Pointer(b)
		if headerOf(data).key == key {
			return b, data
		}
		b = headerOf(data).next
	}
	return 0, nil
}

// Link enters a block that is not in the index under key, which no other block
// may have.
func (h *Heap) Link(b Handle, key Key) {
	s, header := h.shardOf(key), h.headerOf(b)
	h.transfer(h.entryOf(b).class, header.key, key)
	s.link(b, header, key, h.chainOf(s, key))
}

func (s *shard) link(b Handle, to *header, key Key, chain uint32) {
	*to, s.chains[chain] = header{key, s.chains[chain], chain}, b
}

// Unlink takes a block out of the index, and does nothing if it is not there.
// The block keeps its memory until it is freed.
func (h *Heap) Unlink(b Handle) {
	header := h.headerOf(b)
	h.unlink(h.shardOf(header.key), b, header)
	header.chain = isUnlinked
}

func (h *Heap) unlink(s *shard, b Handle, header *header) {
	if header.chain < isUnlinked {
		from := &s.chains[header.chain]
		for *from != b {
			from = &headerOf(h.Pointer(*from)).next
		}
		*from = header.next
	}
}

// fitIndex gives a shard that is getting a block for key enough chains: a window for each instance,
// but from one to four for each block.
func (h *Heap) fitIndex(s *shard, key Key) {
	s.lastInstance = max(s.lastInstance, key.Instance>>h.shardBits)
	blocks := int64(max(s.blocks, 0))
	wanted := min(max(blocks, chainsPerInstance*min(int64(s.lastInstance), blocks), fewestChains), int64(h.maxChains))
	if wanted <= int64(len(s.chains)) {
		return
	}
	old := s.chains
	s.chains = make([]Handle, 1<<bits.Len64(uint64(wanted-1)))
	for _, b := range old {
		for b != 0 {
			header := h.headerOf(b)
			next := header.next
			s.link(b, header, header.key, h.chainOf(s, header.key))
			b = next
		}
	}
}
