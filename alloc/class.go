package alloc

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
)

// MaxSize is the size of the largest block: 16 KiB and a little for a header.
const MaxSize = 16<<10 + 256

// sizes are the block sizes of the classes that hold no pointers. The larger
// ones are chosen to fill a page or a span.
var sizes = [...]int{
	8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 336, 512, 688, 1024, 2048,
	2800, 4096, 5616, 8192, MaxSize,
}

// A Class is a kind of block. Types without pointers share the class of their
// size; every other type has its own. Classes are comparable.
type Class struct {
	id   int32 // from 1, so that the zero Class never finds an open page
	size int32
	typ  reflect.Type // nil unless the blocks hold pointers
}

// typedIDs numbers the types with pointers, so that a heap finds a class's
// pages by a number.
var typedIDs = struct {
	sync.Mutex
	of map[reflect.Type]int32
}{of: map[reflect.Type]int32{}}

// ClassOf returns the class whose blocks hold a t, which is at most [MaxSize]
// bytes. Call it once and keep the result.
func ClassOf(t reflect.Type) (Class, error) {
	if t.Size() > MaxSize {
		return Class{}, fmt.Errorf("alloc: %v takes %d bytes, and a block holds at most %d", t, t.Size(), MaxSize)
	}
	if !holdsPointers(t) {
		i, _ := slices.BinarySearch(sizes[:], int(t.Size()))
		return Class{id: int32(1 + i), size: int32(sizes[i])}, nil
	}
	typedIDs.Lock()
	defer typedIDs.Unlock()
	id, ok := typedIDs.of[t]
	if !ok {
		id = int32(1 + len(sizes) + len(typedIDs.of))
		typedIDs.of[t] = id
	}
	return Class{id: id, size: int32(t.Size()), typ: t}, nil
}

func holdsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && holdsPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if holdsPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Map,
		reflect.Pointer, reflect.Slice, reflect.String, reflect.UnsafePointer:
		return true
	default:
		return false
	}
}

// Size returns the size of the class's blocks, in bytes.
func (c Class) Size() int { return int(c.size) }

// HoldsPointers reports whether the class is that of one type with pointers.
func (c Class) HoldsPointers() bool { return c.typ != nil }

// large reports whether the class takes a span at a time rather than a page.
func (c Class) large() bool { return c.size > 2048 }

// pages returns how many pages the class takes at a time.
func (c Class) pages() int {
	if c.large() {
		return spanPages
	}
	return 1
}

// capacity returns how many blocks the class gets from them.
func (c Class) capacity() int {
	return c.pages() * pageBytes / (int(c.size) + entryBytes)
}

// BytesFor returns a heap size that always has room for the given number of
// blocks of each class, in whatever order they come and go, and in
// whichever shards. The results for
// two demands add up to a size that serves both at once. If it is more than
// an int holds, the result is the greatest int.
func BytesFor(blocks map[Class]int) int {
	const mostBlocks = 1 << 40 // far more than any heap holds, and too few to overflow
	var small, large int64
	for class, n := range blocks {
		n := int64(n)
		if n > mostBlocks {
			return math.MaxInt
		}
		pages := ceilDiv(n+n/slackShare, int64(class.capacity())) * int64(class.pages())
		if class.large() {
			large += pages
		} else {
			small += pages
		}
	}
	if large > 0 {
		// A span that lends one page is lost to the large classes.
		small += spanPages
	}
	if small+large > mostBlocks {
		return math.MaxInt
	}
	bytes := ceilDiv((small+large+1)*int64(pageCost), indexShare-1) * indexShare
	return int(min(max(bytes, MinBytes), math.MaxInt))
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }
