package alloc_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/kaiware-bt/kaiware/alloc"
)

func TestTakeTriesAgainAfterOnFull(t *testing.T) {
	h, class := must(alloc.NewSharded(64<<10, 4)), plain(8).Class
	blocks, calls := fill(t, h, class), 0
	l, place := h.Locator(), alloc.PlaceOf(class, 2)
	l.OnFull = func(wanted alloc.Class) {
		if calls++; wanted != class {
			t.Fatalf("OnFull was told of %d bytes", wanted.Size())
		}
		if calls == 2 {
			h.Free(blocks[0]) // in another shard
		}
	}
	if b, _ := l.Take(1, &place); calls != 2 || b != blocks[0] || h.Find(alloc.Key{Instance: 1, Node: 2}) != b {
		t.Errorf("Take gave %v after %d calls of OnFull, want %v after 2", b, calls, blocks[0])
	}
}

func TestALocatorLetsGoOfWhatAFreedBlockPointsTo(t *testing.T) {
	h, place := must(alloc.New(alloc.MinBytes)), alloc.PlaceOf(holderClass, 1)
	l := h.Locator()
	hold := func(instance uint32) weak.Pointer[referent] {
		_, data := l.Take(instance, &place)
		(*holder)(data).to = new(referent)
		return weak.Make((*holder)(data).to)
	}
	freed, unlinked := hold(1), hold(2)
	l.Free(1, &place)
	b, data := l.Unlink(2, &place)
	if runtime.GC(); freed.Value() != nil || unlinked.Value() == nil {
		t.Errorf("the freed block holds %v, and the unlinked one %v; want only the second", freed.Value(), unlinked.Value())
	}
	l.FreeUnlinked(&place, b, data)
	if runtime.GC(); unlinked.Value() != nil {
		t.Error("FreeUnlinked has kept a pointer")
	}
	runtime.KeepAlive(h)
}
