package alloc

import (
	"math"
	"math/bits"
)

// A Key identifies a block. Package tree uses one Instance for each agent's tree or graft, and one Node for
// each block of it; any other scheme will do.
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

// A header comes before each block, and is its entry in the index. The index is chained, so it is
// never full before the heap is, and a removal leaves nothing behind to slow later searches.
type header struct {
	key   Key
	next  Handle // in its chain, or in a list of free blocks
	chain uint32 // the number of its chain in the shard, or isFree or isUnlinked
}

const (
	isFree     = math.MaxUint32
	isUnlinked = isFree - 1
)

const headerBytes = 16

// noChains is the index of every lazy shard that has no blocks yet. Nothing writes to it.
var noChains = make([]Handle, 1)

// A key's hash picks its chain from a window of a few. Windows follow each other as instances do, so a pass
// over the instances reads the index in order. They are scattered for every 32 nodes and 4,096 instances, so no
// pattern of keys crowds one place. Bits 16 and 17 of the node do not move the window, so that package tree's
// keys for a node's data and for its memory lie together.
const chainsPerInstance = 4

// A chainPart is what the instance or the node of a key adds to the number of its chain: the start of a
// window and, in the lowest bits, a pick within that.
type chainPart uint32

// partOfInstance also takes the instance's number within its shard. 0x9e3779b1 is the multiplier of Fibonacci hashing.
func partOfInstance(instance, inShard uint32) chainPart {
	return chainPart((inShard+inShard>>12*1021*0x9e3779b1>>12)*chainsPerInstance + (pickOf(instance) ^ fnvBasis%chainsPerInstance))
}

func partOfNode(node uint32) chainPart {
	return chainPart(node&^(3<<16)>>5*0x9e3779b1>>12*chainsPerInstance + pickOf(node))
}

// pickOf returns a word's share of Hash() % chainsPerInstance, in one multiplication instead of four. In the
// lowest two bits, multiplying by the prime distributes over xor, and doing so twice changes nothing.
func pickOf(word uint32) uint32 {
	word ^= word >> 16
	return (word ^ word>>8*fnvPrime) % chainsPerInstance
}

func (s *shard) chainOf(instance, node chainPart) uint32 {
	return uint32(instance^node) & uint32(len(s.chains)-1)
}

// chainOf returns the number of the chain that holds key.
func (h *Heap) chainOf(s *shard, key Key) uint32 {
	return s.chainOf(partOfInstance(key.Instance, key.Instance>>(h.shardBits&31)), partOfNode(key.Node))
}

// Find returns the block that has key, or the zero Handle.
func (h *Heap) Find(key Key) Handle {
	s := h.shardOf(key)
	b := s.chains[h.chainOf(s, key)]
	for b != 0 && h.headerOf(b).key != key {
		b = h.headerOf(b).next
	}
	return b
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
	if header.chain < isUnlinked {
		h.unlink(h.shardOf(header.key), b, header)
		header.chain = isUnlinked
	}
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
// but at least one for every two blocks, and at most four for each.
func (h *Heap) fitIndex(s *shard, key Key) {
	s.lastInstance = max(s.lastInstance, key.Instance>>h.shardBits)
	blocks := int64(max(s.blocks, 0))
	wanted := min(max(blocks/2, chainsPerInstance*min(int64(s.lastInstance), blocks), fewestChains), int64(h.maxChains))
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
