package alloc_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/alloc"
)

func TestNewRefusesSizesOutOfRange(t *testing.T) {
	for _, size := range []int{-1, 0, alloc.MinBytes - 1} {
		if _, err := alloc.New(size); err == nil || !strings.Contains(err.Error(), fmt.Sprint("not ", size)) {
			t.Errorf("New(%d): %v, want an error that names the size", size, err)
		}
	}
}

func TestEverySizeHasAClassThatHoldsIt(t *testing.T) {
	for _, size := range alloc.Sizes {
		if got := plain(size).Size(); got != size {
			t.Errorf("%d bytes get a block of %d", size, got)
		}
		if size < alloc.MaxSize && plain(size+1).Size() <= size {
			t.Errorf("%d bytes get a block of %d", size+1, plain(size+1).Size())
		}
	}
	if _, err := alloc.ClassOf(reflect.TypeFor[[alloc.MaxSize + 1]byte]()); err == nil {
		t.Error("a type over MaxSize has a class")
	}
}

func TestOnlyTypesWithPointersHaveTheirOwnClass(t *testing.T) {
	type nested struct{ in [2]struct{ p *int } }
	for _, value := range []any{"", []int{}, map[int]int{}, make(chan int), func() {}, new(int), [1]error{}, nested{}.in, nested{}} {
		typ := reflect.TypeOf(value)
		if class := must(alloc.ClassOf(typ)); class == plain(int(typ.Size())).Class || class != must(alloc.ClassOf(typ)) {
			t.Errorf("%v has no lasting class of its own", typ)
		}
	}
	for _, value := range []any{struct{}{}, 1.5, uintptr(0), [0]*int{}, struct{ X, Y [3]int32 }{}} {
		if typ := reflect.TypeOf(value); must(alloc.ClassOf(typ)) != plain(int(typ.Size())).Class {
			t.Errorf("%v does not share the class of its size", typ)
		}
	}
}

func TestEmptyPagesServeEveryOtherClass(t *testing.T) {
	const size = 64 << 10
	for _, after := range kinds {
		want := len(fill(t, must(alloc.New(size)), after.Class))
		h := must(alloc.New(size))
		for _, before := range kinds {
			freeAll(h, fill(t, h, before.Class))
			blocks := fill(t, h, after.Class)
			if len(blocks) != want || want == 0 {
				t.Errorf("after blocks of %d bytes, %d of %d fit; a new heap holds %d", before.Size(), len(blocks), after.Size(), want)
			}
			freeAll(h, blocks)
		}
	}
}

func TestMisusePanics(t *testing.T) {
	for name, misuse := range map[string]func(*alloc.Heap, alloc.Handle){
		"second Free":               func(h *alloc.Heap, b alloc.Handle) { h.Free(b); h.Free(b) },
		"second Free, after Unlink": func(h *alloc.Heap, b alloc.Handle) { h.Free(b); h.Unlink(b); h.Free(b) },
		"zero Handle":               func(h *alloc.Heap, _ alloc.Handle) { h.Free(0) },
		"zero Class":                func(h *alloc.Heap, _ alloc.Handle) { must(h.Alloc(alloc.Class{}, key(2))) },
	} {
		t.Run(name, func(t *testing.T) {
			h := must(alloc.New(alloc.MinBytes))
			b := must(h.Alloc(plain(8).Class, key(1)))
			defer func() {
				if text, _ := recover().(string); !strings.HasPrefix(text, "alloc: ") {
					t.Errorf("panic = %q, want one that explains", text)
				}
			}()
			misuse(h, b)
		})
	}
}

func TestSteadyUseMakesNoGoAllocation(t *testing.T) {
	h := must(alloc.New(1 << 20))
	allocs := testing.AllocsPerRun(10, func() {
		for i, k := range kinds {
			must(h.Alloc(k.Class, key(i)))
		}
		for i := range kinds {
			h.Free(h.Find(key(i)))
		}
	})
	if allocs != 0 {
		t.Errorf("%v Go allocations a round, want none", allocs)
	}
}

// The time should not grow with the pages, since every agent of a crowd may be refused in every frame.
func BenchmarkRefusal(b *testing.B) {
	for _, size := range []int{1 << 20, 16 << 20} {
		b.Run(fmt.Sprint(size>>20, "MiB"), func(b *testing.B) {
			h, class := must(alloc.New(size)), plain(8).Class
			next := key(len(fill(b, h, class)))
			for b.Loop() {
				if _, err := h.Alloc(class, next); err == nil {
					b.Fatal("the full heap had room")
				}
			}
		})
	}
}
