package alloc_test

import (
	"encoding/binary"
	"hash/fnv"
	"testing"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/alloc"
)

func TestHashIsFNV1a(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k, want := rapid.Make[alloc.Key]().Draw(t, "key"), fnv.New32a()
		want.Write(must(binary.Append(nil, binary.LittleEndian, k)))
		if k.Hash() != want.Sum32() {
			t.Fatalf("Hash = %#x, want %#x", k.Hash(), want.Sum32())
		}
		if got := k.PlaceInWindow(); got != want.Sum32()%4 {
			t.Fatalf("the index takes %d from the hash %#x", got, want.Sum32())
		}
	})
}

// collisions searches for n pairs of keys whose whole hashes are equal, and that share a chain.
func collisions(h *alloc.Heap, n int) (pairs [][2]alloc.Key) {
	random, seen := seeded(1), map[uint32]alloc.Key{}
	for len(pairs) < n {
		k := alloc.Key{Instance: random.Uint32(), Node: random.Uint32N(1 << 16)}
		if other, ok := seen[k.Hash()]; ok && other != k && h.Chain(other) == h.Chain(k) {
			pairs = append(pairs, [2]alloc.Key{k, other})
		}
		seen[k.Hash()] = k
	}
	return pairs
}

func TestCollisionsAreHarmless(t *testing.T) {
	h, class := must(alloc.New(alloc.MinBytes)), plain(8).Class
	for _, pair := range collisions(h, 4) {
		var want [2]alloc.Handle
		check := func() {
			t.Helper()
			if got := [2]alloc.Handle{h.Find(pair[0]), h.Find(pair[1])}; got != want {
				t.Fatalf("%v find %v, want %v", pair, got, want)
			}
		}
		for _, order := range [][2]int{{0, 1}, {1, 0}} {
			for i, k := range pair {
				want[i] = must(h.Alloc(class, k))
				check()
			}
			for _, i := range order {
				h.Free(want[i])
				want[i] = 0
				check()
			}
		}
	}
}

// A full heap of the smallest blocks is the index's heaviest load. The keys are
// as regular as a crowd's, and each is replaced many times over.
func TestChainsStayShortUnderChurn(t *testing.T) {
	const longestAllowed = 32 // an instance whose nodes all have blocks puts 8 in each chain
	for name, keyOf := range map[string]func(n uint32) alloc.Key{
		"many agents": func(n uint32) alloc.Key { return alloc.Key{Instance: n, Node: 3} },
		"many nodes":  func(n uint32) alloc.Key { return alloc.Key{Instance: 3, Node: n} },
		"far apart":   func(n uint32) alloc.Key { return alloc.Key{Instance: n << 10, Node: 3} },
		"both":        func(n uint32) alloc.Key { return alloc.Key{Instance: n / 16, Node: n % 16} },
	} {
		h, class, random := must(alloc.New(256<<10)), plain(8).Class, seeded(1)
		blocks, next := fill(t, h, class), uint32(1<<20)
		for round := range 20 {
			for _, i := range random.Perm(len(blocks)) {
				h.Free(blocks[i])
				blocks[i] = must(h.Alloc(class, keyOf(next)))
				next++
			}
			if entries, longest := h.Chains(); entries != len(blocks) || longest > longestAllowed {
				t.Fatalf("%s, round %d: %d entries for %d blocks, and a chain of %d", name, round, entries, len(blocks), longest)
			}
		}
	}
}
