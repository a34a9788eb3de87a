package store

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A pool remembers which keys of a few long lists are full, so that many agents can search those lists
// in a time that grows little with their length.

const (
	// LongList is the length from which a list of keys is remembered.
	LongList   = 64
	knownLists = 4
)

// A KeyList is keys to search, in order.
type KeyList[K comparable] struct {
	Keys []K

	// Version promises that two lists with the same address and Version have the same keys. Zero promises
	// nothing, so each search compares the list with a copy.
	Version uint64
}

// Unchanging is the Version of a constant.
const Unchanging = math.MaxUint64

// A knownList identifies a list whose full keys a pool remembers, in WorldPool.full.
type knownList[K comparable] struct {
	start   []K // a copy of the list, up to the last key that has been full
	places  int // the pool's number of places when the copy was made
	address *K  // of the list that last matched start
	version uint64
}

func (l *knownList[K]) isStartOf(list KeyList[K], p *layout.Pool) bool {
	n := len(l.start)
	return n > 0 && n <= len(list.Keys) && l.places == p.Places &&
		(list.Version != 0 && list.Version == l.version && &list.Keys[0] == l.address || bytes.Equal(bytesOf(l.start), bytesOf(list.Keys[:n])))
}

// FirstFree returns the index of the first usable key in a list that has a free place, or -1. Unless mayWrite
// is set, it only reads the table, and so does not use or update the remembered lists.
func FirstFree[K comparable](t *ClaimTable, p *layout.Pool, list KeyList[K], isUsable func(K) bool, mayWrite bool) int {
	pool := t.Pools.Get(p.ID)
	if pool == nil {
		return slices.IndexFunc(list.Keys, func(key K) bool { return p.Places > 0 && isUsable(key) })
	}
	keys, known := pool.keys.(*typedKeys[K]), -1
	if mayWrite = mayWrite && len(list.Keys) >= LongList; mayWrite {
		known = keys.recognize(list, p)
	}
	for i := 0; ; i++ {
		if known >= 0 {
			i = pool.full[known].nextUnknown(i)
		}
		if i >= len(list.Keys) {
			return -1
		}
		q := keys.queues[list.Keys[i]]
		if q.HasRoomIn(p) && isUsable(list.Keys[i]) {
			return i
		}
		if mayWrite && q != nil && !q.HasRoomIn(p) {
			if known < 0 {
				known = keys.replaceOldest(pool, p)
			}
			l := &keys.lists[known]
			l.start = append(l.start, list.Keys[min(len(l.start), i+1):i+1]...)
			q.setFullBit(known, i)
		}
	}
}

// recognize returns the index of a list among the known lists, or -1.
func (k *typedKeys[K]) recognize(list KeyList[K], p *layout.Pool) int {
	for i := range k.lists {
		if l := &k.lists[i]; l.isStartOf(list, p) {
			l.address, l.version = &list.Keys[0], list.Version
			return i
		}
	}
	return -1
}

// replaceOldest forgets the oldest known list, and returns its index for reuse.
func (k *typedKeys[K]) replaceOldest(pool *WorldPool, p *layout.Pool) int {
	i, l := k.oldest, &k.lists[k.oldest]
	clear(l.start)
	*l, pool.full[i], k.oldest = knownList[K]{start: l.start[:0], places: p.Places}, pool.full[i][:0], (i+1)%knownLists
	return i
}

// fullKeys has a bit for each key of a list. A set bit means that the key has no free place; a clear bit means
// nothing.
type fullKeys []uint64

// nextUnknown returns the first index, at or after from, whose key is not known to be full.
func (f fullKeys) nextUnknown(from int) int {
	for ; from/64 < len(f); from += 64 - from%64 {
		if unknown := ^f[from/64] >> (from % 64); unknown != 0 {
			return from + bits.TrailingZeros64(unknown)
		}
	}
	return from
}

// setFullBit marks the key as full in one known list. A key that is in the list twice has only one bit set at a
// time.
func (q *ClaimQueue) setFullBit(list, place int) {
	q.clearFullBit(list)
	full := &q.Pool.full[list]
	for place/64 >= len(*full) {
		*full = append(*full, 0)
	}
	(*full)[place/64] |= 1 << (place % 64)
	q.indexInList[list] = int32(place + 1)
}

// clearFullBit undoes setFullBit. If the list has been replaced since, it clears another key's bit, which only
// costs a second look at that key.
func (q *ClaimQueue) clearFullBit(list int) {
	if place, full := int(q.indexInList[list])-1, q.Pool.full[list]; place >= 0 && place/64 < len(full) {
		full[place/64] &^= 1 << (place % 64)
	}
	q.indexInList[list] = 0
}

// bytesOf returns the memory of some keys. Keys with the same bytes are equal, if they equal themselves.
func bytesOf[K comparable](keys []K) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(keys))), len(keys)*int(unsafe.Sizeof(*new(K))))
}
