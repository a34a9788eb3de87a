package alloc_test

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"
	"unsafe"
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
	const rounding = 48 << 10 // Go hands out large slices in pages of its own, and each class has its free lists
	before := liveBytes()
	h := must(alloc.New(size))
	for _, k := range kinds { // the plain ones come first
		freeAll(h, fill(t, h, k.Class))
		limit := size + rounding
		if k.typed {
			limit = 2*size + size/16
		}
		if got := liveBytes() - before; got > limit {
			t.Errorf("after blocks of %d bytes the heap takes %d, want at most %d", k.Size(), got, limit)
		}
	}
	runtime.KeepAlive(h)
}

func TestALazyHeapTakesOnlyWhatItUses(t *testing.T) {
	before := liveBytes()
	h := must(alloc.NewLazy(1<<30, 0))
	if got := liveBytes() - before; got > 32<<10 {
		t.Errorf("an empty heap takes %d bytes", got)
	}
	// One class after another comes and goes, as the variables of a tree that is edited again and again do.
	const blocks, size = 2000, 64
	for round := range 100 {
		typ := reflect.StructOf([]reflect.StructField{{Name: fmt.Sprint("P", round), Type: reflect.TypeFor[[size / unsafe.Sizeof(h)]*int]()}})
		class := must(alloc.ClassOf(typ))
		for i := range blocks {
			must(h.Alloc(class, alloc.Key{Instance: uint32(i * h.Shards())}))
		}
		for i := range blocks {
			h.Free(h.Find(alloc.Key{Instance: uint32(i * h.Shards())}))
		}
	}
	if got := liveBytes() - before; got > 16*blocks*size {
		t.Errorf("the heap takes %d bytes, and has never held more than %d", got, blocks*size)
	}
	runtime.KeepAlive(h)
}
