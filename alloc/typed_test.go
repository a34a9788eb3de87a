package alloc_test

import (
	"reflect"
	"runtime"
	"testing"
	"weak"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A referent is too large for Go to pack with its neighbors.
type referent [8]int

type holder struct{ to *referent }

var holderClass = must(alloc.ClassOf(reflect.TypeFor[holder]()))

func TestTypedBlocksKeepReferentsAliveUntilFreed(t *testing.T) {
	h := must(alloc.New(64 << 10))
	blocks := fill(t, h, holderClass)
	referents := make([]weak.Pointer[referent], len(blocks))
	for i, b := range blocks {
		r := &referent{i}
		(*holder)(h.Pointer(b)).to, referents[i] = r, weak.Make(r)
	}
	for i := 0; i < len(blocks); i += 2 {
		h.Free(blocks[i])
	}
	runtime.GC()
	for i, r := range referents {
		if live := i%2 == 1; live != (r.Value() != nil) || live && (*holder)(h.Pointer(blocks[i])).to[0] != i {
			t.Fatalf("block %d, live %v, has the referent %v", i, live, r.Value())
		}
	}
	for _, b := range fill(t, h, holderClass) {
		if (*holder)(h.Pointer(b)).to != nil {
			t.Fatalf("the reused block %v holds a pointer", b)
		}
	}
}

func TestEmptyTypedPagesAreDroppedOnlyUnderPressure(t *testing.T) {
	h := must(alloc.New(64 << 10))
	b := must(h.Alloc(holderClass, key(1)))
	page := weak.Make((*holder)(h.Pointer(b)))
	h.Free(b)

	h.Free(must(h.Alloc(plain(8).Class, key(1))))
	if runtime.GC(); page.Value() == nil {
		t.Error("the page was dropped with room to spare")
	}
	fill(t, h, plain(8).Class)
	if runtime.GC(); page.Value() != nil {
		t.Error("the page was kept in a full heap")
	}
	runtime.KeepAlive(h)
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestRealMemory(t *testing.T) {
	const size = 2 << 20
	const rounding = 32 << 10 // Go hands out large slices in pages of its own
	before := liveBytes()
	h := must(alloc.New(size))
	for _, k := range kinds { // the plain ones come first
		freeAll(h, fill(t, h, k.Class))
		limit := size + rounding
		if k.typed {
			limit = 2 * size
		}
		if got := liveBytes() - before; got > limit {
			t.Errorf("after blocks of %d bytes the heap takes %d, want at most %d", k.Size(), got, limit)
		}
	}
	runtime.KeepAlive(h)
}
