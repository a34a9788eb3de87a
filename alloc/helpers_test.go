package alloc_test

import (
	"errors"
	"flag"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/alloc"
)

// TestMain seeds the property tests. The command line overrides it.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A kind is a type of block. A typed one has eight bytes of nil pointers first, then plain bytes.
type kind struct {
	alloc.Class
	typed bool
}

func plain(size int) kind {
	return kind{Class: must(alloc.ClassOf(reflect.ArrayOf(size, reflect.TypeFor[byte]())))}
}

func typed(size int) kind {
	fields := []reflect.StructField{{Name: "P", Type: reflect.TypeFor[[64 / bits.UintSize]*int]()}}
	if size > 8 {
		fields = append(fields, reflect.StructField{Name: "Rest", Type: reflect.ArrayOf(size-8, reflect.TypeFor[byte]())})
	}
	return kind{must(alloc.ClassOf(reflect.StructOf(fields))), true}
}

// kinds has every plain class, and typed ones on both sides of each boundary.
var kinds = func() (all []kind) {
	for _, size := range alloc.Sizes {
		all = append(all, plain(size))
	}
	for _, size := range []int{8, 40, 1144, 2288, 2296, alloc.MaxSize} {
		all = append(all, typed(size))
	}
	return all
}()

func key(n int) alloc.Key { return alloc.Key{Instance: uint32(n), Node: 1} }

// fill allocates blocks of a class until the heap is full.
func fill(t rapid.TB, h *alloc.Heap, class alloc.Class) (blocks []alloc.Handle) {
	t.Helper()
	for first := h.Stats().Blocks; ; {
		b, err := h.Alloc(class, key(first+len(blocks)))
		if err != nil {
			if !errors.Is(err, alloc.ErrHeapFull) || b != 0 {
				t.Fatalf("Alloc = %v, %v, want 0, ErrHeapFull", b, err)
			}
			return blocks
		}
		blocks = append(blocks, b)
	}
}

func freeAll(h *alloc.Heap, blocks []alloc.Handle) {
	for _, b := range blocks {
		h.Free(b)
	}
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
