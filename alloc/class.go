package alloc

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
)

// MaxSize is the size of the largest block.
const MaxSize = spanPages*pageBytes - headerBytes

// sizes are the block sizes of the classes that hold no pointers. The larger
// ones are chosen to fill a page or a span.
var sizes = [...]int{
	8, 16, 24, 32, 48, 64, 96, 128, 192, 272, 368, 560, 752, 1136, 2288,
	3056, 4592, 6128, 9200, MaxSize,
}

// A Class is a kind of block. Types without pointers share the class of their
// size; every other type has its own. Classes are comparable.
type Class struct {
	id    int32 // from 1, so that the zero Class never finds a free block
	size  int32
	typed *typedClass // nil unless the blocks hold pointers
}

// A typedClass is what a class knows of its type with pointers.
type typedClass struct {
	typ      reflect.Type
	pointers []uintptr // the offsets of its pointers
	page     func() reflect.Type
}

var typedClasses = struct {
	sync.Mutex
	of map[reflect.Type]Class
}{of: map[reflect.Type]Class{}}

// ClassOf returns the class whose blocks hold a t, or an error if a t takes more than [MaxSize] bytes. Call it
// once and keep the result.
func ClassOf(t reflect.Type) (Class, error) {
	if t.Size() > MaxSize {
		return Class{}, fmt.Errorf("alloc: %v takes %d bytes, and a block holds at most %d", t, t.Size(), MaxSize)
	}
	pointers := appendPointers(nil, t, 0)
	if len(pointers) == 0 {
		i, _ := slices.BinarySearch(sizes[:], int(t.Size()))
		return Class{id: int32(1 + i), size: int32(sizes[i])}, nil
	}
	typedClasses.Lock()
	defer typedClasses.Unlock()
	class, ok := typedClasses.of[t]
	if !ok {
		size := ceilDiv(int64(t.Size()), wordBytes) * wordBytes
		class = Class{int32(1 + len(sizes) + len(typedClasses.of)), int32(size), &typedClass{typ: t, pointers: pointers}}
		class.typed.page = sync.OnceValue(func() reflect.Type { return pageOf(class) })
		typedClasses.of[t] = class
	}
	return class, nil
}

// appendPointers appends the offsets of the pointers in a t that lies at an offset.
func appendPointers(offsets []uintptr, t reflect.Type, at uintptr) []uintptr {
	switch t.Kind() {
	case reflect.Array:
		inElement := appendPointers(nil, t.Elem(), 0)
		for i := 0; i < t.Len() && len(inElement) > 0; i++ {
			for _, offset := range inElement {
				offsets = append(offsets, at+uintptr(i)*t.Elem().Size()+offset)
			}
		}
	case reflect.Struct:
		for i := range t.NumField() {
			offsets = appendPointers(offsets, t.Field(i).Type, at+t.Field(i).Offset)
		}
	case reflect.Interface: // its first word, the type, is never collected
		offsets = append(offsets, at+t.Size()/2)
	case reflect.Chan, reflect.Func, reflect.Map, reflect.Pointer, reflect.Slice, reflect.String, reflect.UnsafePointer:
		offsets = append(offsets, at)
	}
	return offsets
}

// Size returns the size of the class's blocks, in bytes.
func (c Class) Size() int { return int(c.size) }

// HoldsPointers reports whether the class's blocks can hold Go pointers. Such a class serves only one type.
func (c Class) HoldsPointers() bool { return c.typed != nil }

// stride returns the bytes that a block takes with its header.
func (c Class) stride() int { return int(c.size) + headerBytes }

// pages returns how many pages the class takes at a time: one, or a span.
func (c Class) pages() int {
	if c.stride() > pageBytes {
		return spanPages
	}
	return 1
}

// capacity returns how many blocks fit in the class's page or span.
func (c Class) capacity() int { return c.pages() * pageBytes / c.stride() }

// pagesFor returns how many pages so many blocks fill.
func (c Class) pagesFor(blocks int64) int64 {
	return ceilDiv(blocks, int64(c.capacity())) * int64(c.pages())
}

// BytesFor returns a heap size that always has room for the given number of
// blocks of each class, in whatever order they come and go, and in
// whichever shards. The results for
// two demands add up to a size that serves both at once. If it is more than
// an int holds, the result is the greatest int.
func BytesFor(blocks map[Class]int) int {
	pages := map[Class]int64{}
	for class, n := range blocks {
		if int64(n) > mostBlocks {
			return math.MaxInt
		}
		pages[class] = class.pagesWithSlack(n)
	}
	return int(min(max(bytesForPages(pages), MinBytes), math.MaxInt))
}

const mostBlocks = 1 << 40 // far more than any heap holds, and too few to overflow

// pagesWithSlack returns how many pages a class may hold while it has so many blocks: see classSlack.
func (c Class) pagesWithSlack(blocks int) int64 {
	return c.pagesFor(int64(blocks) + int64(blocks/classSlack))
}

// bytesForPages returns the size of a heap in which each class can have so many pages.
func bytesForPages(byClass map[Class]int64) int64 {
	var pages, unjoinable int64
	for class, n := range byClass {
		if pages += n; n > 0 && class.pages() > 1 {
			unjoinable = spanPages // a span that lends one page is lost to the large classes
		}
	}
	if pages > mostBlocks {
		return math.MaxInt64
	}
	pages = ceilDiv((pages+unjoinable)*heapSlack, heapSlack-1)
	return ceilDiv(pages*int64(pageCost), indexShare-1) * indexShare
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }
