package alloc_test

import (
	"errors"
	"maps"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/alloc"
)

// tail returns the last byte of a block, or a spare one if that is a pointer's.
func (k kind) tail(p unsafe.Pointer) *byte {
	if k.typed && k.Size() == 8 {
		return new(byte)
	}
	return (*byte)(unsafe.Add(p, k.Size()-1))
}

type stagedBlock struct {
	kind kind
	tail byte
}

// drawBatch fills a batch, and returns what a heap will hold once it takes that.
func drawBatch(t *rapid.T, b *alloc.Batch, h *alloc.Heap, live map[int]stagedBlock, palette []kind) map[int]stagedBlock {
	next := maps.Clone(live)
	for _, n := range slices.Sorted(maps.Keys(live)) {
		if rapid.Bool().Draw(t, "drop") {
			b.Drop(h.Find(key(n)))
			delete(next, n)
		}
	}
	for _, n := range rapid.SliceOfN(rapid.IntRange(1, 60), 0, 40).Draw(t, "keys") {
		if _, taken := next[n]; taken {
			continue
		}
		k := rapid.SampledFrom(palette).Draw(t, "kind")
		p := b.Add(k.Class, key(n))
		if *k.tail(p) != 0 {
			t.Fatal("a staged block is not zeroed")
		}
		*k.tail(p) = byte(n)
		next[n] = stagedBlock{k, *k.tail(p)}
	}
	return next
}

func TestCommitIsAllOrNothing(t *testing.T) {
	var commits, refusals int
	rapid.Check(t, func(t *rapid.T) {
		h, live, b := must(alloc.New(1<<17)), map[int]stagedBlock{}, new(alloc.Batch)
		palette := rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 5).Draw(t, "palette")
		for range 8 {
			b.Reset()
			before, next := h.Stats(), drawBatch(t, b, h, live, palette)
			switch err := h.Commit(b); {
			case err == nil:
				live, commits = next, commits+1
			case errors.Is(err, alloc.ErrHeapFull) && h.Stats() == before:
				refusals++
			default:
				t.Fatalf("Commit gave %v, and took the heap from %+v to %+v", err, before, h.Stats())
			}
			for n := range 61 {
				want, isLive := live[n]
				if block := h.Find(key(n)); (block != 0) != isLive || isLive && *want.kind.tail(h.Pointer(block)) != want.tail {
					t.Fatalf("key %d has the block %v, want %v", n, block, want)
				}
			}
			if got := h.Stats().Blocks; got != len(live) {
				t.Fatalf("%d blocks, want %d", got, len(live))
			}
		}
	})
	if commits == 0 || refusals == 0 {
		t.Errorf("%d commits and %d refusals; want some of each", commits, refusals)
	}
}

func TestCommitReusesDroppedBlocksOfAFullHeap(t *testing.T) {
	h, class, b := must(alloc.New(alloc.MinBytes)), typed(40).Class, new(alloc.Batch)
	for i, block := range fill(t, h, class) {
		b.Drop(block)
		*(**int)(b.Add(class, key(i))) = &i
	}
	if err := h.Commit(b); err != nil || h.Stats().UsedBytes != b.Bytes() {
		t.Fatalf("Commit gave %v and %+v, for %d bytes", err, h.Stats(), b.Bytes())
	}
	for i := range b.Len() {
		if got := **(**int)(h.Pointer(h.Find(key(i)))); got != i {
			t.Fatalf("block %d points to %d", i, got)
		}
	}
}

func TestABatchForgetsWhatIsTakenBack(t *testing.T) {
	h, class, b := must(alloc.New(alloc.MinBytes)), plain(16).Class, new(alloc.Batch)
	must(h.Alloc(class, key(1)))
	b.Add(class, key(2))
	b.Add(class, key(3))
	b.Truncate(1)
	if b.Len() != 1 || b.Bytes() != 16+alloc.EntryBytes {
		t.Errorf("%d blocks of %d bytes", b.Len(), b.Bytes())
	}
	if err := h.Commit(b); err != nil || h.Find(key(1)) == 0 || h.Find(key(2)) == 0 || h.Find(key(3)) != 0 {
		t.Errorf("Commit gave %v and %+v", err, h.Stats())
	}
}

func TestRefillLeavesOnlyTheBatch(t *testing.T) {
	var refills, doubts int
	rapid.Check(t, func(t *rapid.T) {
		h, b := must(alloc.NewSharded(1<<17, 4)), new(alloc.Batch)
		palette := rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 5).Draw(t, "palette")
		for range 8 {
			b.Reset()
			next := drawBatch(t, b, h, map[int]stagedBlock{}, palette)
			if !h.IsSureToHold(b) {
				doubts++
				continue
			}
			h.Refill(b)
			refills++
			for n := range 61 {
				want, isLive := next[n]
				if block := h.Find(key(n)); (block != 0) != isLive || isLive && *want.kind.tail(h.Pointer(block)) != want.tail {
					t.Fatalf("key %d has the block %v, want %v", n, block, want)
				}
			}
			if got := h.Stats().Blocks; got != len(next) {
				t.Fatalf("%d blocks, want %d", got, len(next))
			}
		}
	})
	if refills == 0 || doubts == 0 {
		t.Errorf("%d refills and %d doubts; want some of each", refills, doubts)
	}
}
