package alloc

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The limits on the size of a heap, in bytes.
const (
	MinBytes       = 8 << 10
	MaxBytes int64 = 16 << 30
)

// ErrHeapFull says that a heap has no room for a block.
var ErrHeapFull = errors.New("the heap is full")

// A Handle names a live block, and reaches it without a search. The zero
// Handle names none.
type Handle uint32

// A Heap is a fixed amount of memory, handed out in blocks.
type Heap struct {
	table      unsafe.Pointer // to a pageEntry for each page: see memory.go
	shards     []shard
	shardPages [][]shardPage // by shard
	shardMask  uint32
	shardBits  uint8

	isConcurrent bool
	locksShards  bool // whether free lists are used under the shard's mutex, so that a goroutine can sweep the others'

	totalBytes int
	maxChains  int // of one shard

	_                   [64]byte     // keeps what follows, which changes, off the cache lines that every goroutine reads
	outBytes, peakBytes atomic.Int64 // see countOut

	mutex sync.Mutex // guards the pool; its holder may lock a shard, but not the other way round
	pool  pool
}

// A shard has a part of the index, and free lists of its own. Blocks that are used together then
// lie together, and goroutines can each work in a shard. It fills a cache line.
type shard struct {
	chains  []Handle  // a power of two of them
	buckets []*bucket // by the id of the class; nil until that is used
	mutex   sync.Mutex

	// From these, fitIndex works out how many chains the shard should have.
	blocks       int32  // live, or on its free lists
	lastInstance uint32 // the highest that has had a block, counted within the shard
}

const (
	indexShare = 8 // one part in so many of a heap is set aside for the index

	chainsPerShard = 4096 // unless more shards are asked for
	fewestChains   = 64
	maxShards      = 1024
	lazyShards     = 256

	nodeBits = 18 // a key's Node changes its shard only if it has more bits than these
)

// New returns a heap whose blocks, index and page table take at most the given number of bytes. It takes that
// memory at once. It returns an error unless bytes is from [MinBytes] to [MaxBytes].
func New(bytes int) (*Heap, error) { return newHeap(bytes, false, func(int) int { return 1 }) }

// NewSharded is [New] for a heap with one shard for every 128 to 256 KiB, and atLeast
// shards if it is large enough for that.
func NewSharded(bytes, atLeast int) (*Heap, error) {
	return newHeap(bytes, false, func(chains int) int { return max(chains/chainsPerShard, atLeast) })
}

// NewLazy is [NewSharded] for a heap that takes from Go only the pages and the index that it comes to use.
func NewLazy(bytes, atLeast int) (*Heap, error) {
	return newHeap(bytes, true, func(int) int { return max(lazyShards, atLeast) })
}

func newHeap(bytes int, isLazy bool, wantedShards func(chains int) int) (*Heap, error) {
	if bytes < MinBytes || int64(bytes) > MaxBytes {
		return nil, fmt.Errorf("alloc: a heap has %d to %d bytes, not %d", MinBytes, MaxBytes, bytes)
	}
	chains := 1 << (bits.Len(uint(bytes/indexShare/int(unsafe.Sizeof(Handle(0))))) - 1)
	shardBits := bits.Len(uint(min(max(wantedShards(chains), 1), chains/fewestChains, maxShards) - 1))
	h := &Heap{
		shards: make([]shard, 1<<shardBits), shardPages: make([][]shardPage, 1<<shardBits),
		shardMask: 1<<shardBits - 1, shardBits: uint8(shardBits),
		totalBytes: bytes, maxChains: chains >> shardBits,
	}
	h.pool.totalPages = bytes / indexShare * (indexShare - 1) / pageCost
	for i := range h.shards {
		if h.shards[i].chains = noChains; !isLazy {
			h.shards[i].chains = make([]Handle, h.maxChains)
		}
	}
	if h.growTable(1); !isLazy {
		h.pool.arena = make([]uint64, h.pool.totalPages*pageBytes/wordBytes)
		h.growTable(1 + h.pool.totalPages)
	}
	return h, nil
}

// Shards returns how many shards the heap has, which is a power of two. A key belongs to
// shard number Instance % Shards(), so long as its Node is under 262,144.
// Keys with higher Nodes are spread over them all.
func (h *Heap) Shards() int { return len(h.shards) }

func (h *Heap) shardNumber(key Key) uint32 { return (key.Instance + key.Node>>nodeBits) & h.shardMask }

func (h *Heap) shardOf(key Key) *shard { return &h.shards[h.shardNumber(key)] }

// eachShard calls visit with the number of each shard, and holds that shard's lock if locksShards is set.
func (h *Heap) eachShard(visit func(int)) {
	for i := range h.shards {
		if h.locksShards {
			h.shards[i].mutex.Lock()
		}
		if visit(i); h.locksShards {
			h.shards[i].mutex.Unlock()
		}
	}
}

// SetConcurrent says whether several goroutines are about to use the heap. While they do, each
// shard's keys must be used by one of them at a time, and they may call only the methods that
// are about one block.
func (h *Heap) SetConcurrent(on bool) {
	p := &h.pool
	h.isConcurrent = on
	h.locksShards = on && (p.arena != nil || p.heldPages > p.totalPages/2) // a lazy heap that is half empty has no need to sweep
	if !on {
		h.sweepIfWasteful()
	}
}

// Alloc returns a zeroed block of a class, and enters it in the index under
// key, which no other block may have. Its only error is [ErrHeapFull].
func (h *Heap) Alloc(class Class, key Key) (Handle, error) {
	l, p := Locator{heap: h, locks: h.locksShards}, PlaceOf(class, key.Node)
	l.moveTo(key)
	if b, _ := l.Take(key.Instance, &p); b != 0 {
		return b, nil
	}
	return 0, ErrHeapFull
}

// Free takes a block out of the index and gives its memory back. It panics if
// the block is not live.
func (h *Heap) Free(b Handle) {
	page := h.entryOf(b)
	data := page.address(b)
	header := headerOf(data)
	s := h.shardOf(header.key)
	if header.chain == isFree {
		panic("alloc: Free of a block that is not live")
	}
	h.unlink(s, b, header)
	if page.typed != nil {
		page.typed.clearPointers(data)
	}
	if h.locksShards {
		s.mutex.Lock()
	}
	if s.buckets[page.class].push(h.listOf(header.key), b, header); h.locksShards {
		s.mutex.Unlock()
	}
}
