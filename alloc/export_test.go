package alloc

import "fmt"

// The package's layout, for tests that work out what a heap should report.
const (
	EntryBytes = headerBytes
	SpanPages  = spanPages

	LocatableNodes = 1 << nodeBits
)

var Sizes = sizes

// Capacity returns how many blocks of the class fit in its page or span.
func (c Class) Capacity() int { return c.capacity() }

// Chains returns the number of entries in the index and in its longest chain.
func (h *Heap) Chains() (entries, longest int) {
	for i := range h.shards {
		for _, head := range h.shards[i].chains {
			n := 0
			for b := head; b != 0; b = h.headerOf(b).next {
				n++
			}
			entries, longest = entries+n, max(longest, n)
		}
	}
	return entries, longest
}

// Chain returns the number of the chain that holds a key.
func (h *Heap) Chain(key Key) uint32 { return h.chainOf(h.shardOf(key), key) }

// PlaceInWindow returns what the index takes from a key's hash.
func (k Key) PlaceInWindow() uint32 {
	return uint32(partOfInstance(k.Instance, 0)^partOfNode(k.Node)) % chainsPerInstance
}

// HeldPages returns how many pages classes hold, whether or not those have live blocks.
func (h *Heap) HeldPages() int { return h.pool.heldPages }

// CheckShardPages returns an error unless each page of small blocks is on one shard's list, and nothing else is.
func (h *Heap) CheckShardPages() error {
	listed := map[pageID]bool{}
	for shard, pages := range h.shardPages {
		for _, p := range pages {
			if listed[p.id] || p.memory != h.pool.entries[p.id].memory || int(h.pool.pages[p.id].shard) != shard+1 {
				return fmt.Errorf("shard %d lists page %d, which is released or another's", shard, p.id)
			}
			listed[p.id] = true
		}
	}
	want := 0
	for _, c := range h.pool.classes {
		if c.stride() <= maxPreloadStride {
			want += c.held
		}
	}
	if len(listed) != want {
		return fmt.Errorf("the shards list %d pages, want %d", len(listed), want)
	}
	return nil
}
