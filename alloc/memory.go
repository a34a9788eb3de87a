package alloc

import (
	"reflect"
	"sync/atomic"
	"unsafe"
)

// Apart from Preload, this file holds all of the package's pointer arithmetic. Its invariant: a Handle is the id of
// a page that the table has, and the offset from that page's memory of a block, which comes just
// after its header.

const (
	wordBytes  = 8 // the strictest alignment of any Go type, and the unit of offsets
	offsetBits = 9
)

func (b Handle) page() pageID { return pageID(b >> offsetBits) }

// A pageEntry is what it takes to use the blocks of one page. It changes only while none is live.
type pageEntry struct {
	memory unsafe.Pointer
	typed  *typedClass
	class  int32
}

// entryOf loads the table atomically, since another goroutine may be growing it.
func (h *Heap) entryOf(b Handle) *pageEntry {
	return (*pageEntry)(unsafe.Add(atomic.LoadPointer(&h.table), uintptr(b>>offsetBits)*unsafe.Sizeof(pageEntry{})))
}

func (e *pageEntry) address(b Handle) unsafe.Pointer {
	return unsafe.Add(e.memory, uintptr(b%(1<<offsetBits))*wordBytes)
}

// Pointer returns the address of a live block, aligned for any type. It stays
// the same until the block is freed. Convert it only to a pointer to a type of
// the class that the block was allocated with.
func (h *Heap) Pointer(b Handle) unsafe.Pointer { return h.entryOf(b).address(b) }

func headerOf(block unsafe.Pointer) *header { return (*header)(unsafe.Add(block, -headerBytes)) }

func (h *Heap) headerOf(b Handle) *header { return headerOf(h.Pointer(b)) }

// noPage is the entry of page 0, by which the zero Handle is a block that is not live.
var noPage = pageEntry{memory: unsafe.Pointer(&(&struct {
	header
	block uint64
}{header: header{chain: isFree}}).block)}

// growTable makes room for so many page ids.
func (h *Heap) growTable(ids int) {
	p := &h.pool
	if ids <= len(p.entries) {
		return
	}
	more := min(max(ids, 2*len(p.entries)), 1+p.totalPages) - len(p.entries)
	p.entries, p.pages = append(p.entries, make([]pageEntry, more)...), append(p.pages, make([]page, more)...)
	if len(p.entries) == more {
		p.entries[0] = noPage
	}
	atomic.StorePointer(&h.table, unsafe.Pointer(&p.entries[0]))
}

// format lays a page or a span out for a class, and returns the list of its blocks.
func (h *Heap) format(id pageID, class Class) (first Handle) {
	memory, bytes := h.memoryFor(id, class), class.capacity()*class.stride()
	for at := 0; at < bytes; at += pageBytes {
		h.pool.entries[int(id)+at/pageBytes] = pageEntry{unsafe.Add(memory, at), class.typed, class.id}
	}
	for at := bytes - class.stride(); at >= 0; at -= class.stride() {
		*(*header)(unsafe.Add(memory, at)) = header{next: first, chain: isFree}
		first = Handle(int(id)+at/pageBytes)<<offsetBits + Handle((at%pageBytes+headerBytes)/wordBytes)
	}
	return first
}

// memoryFor returns the memory of a page or a span. A typed one is where the collector can see its pointers.
func (h *Heap) memoryFor(id pageID, class Class) unsafe.Pointer {
	switch {
	case class.typed != nil:
		return reflect.New(class.typed.page()).UnsafePointer()
	case h.pool.arena == nil:
		return unsafe.Pointer(&make([]uint64, class.pages()*pageBytes/wordBytes)[0])
	}
	return unsafe.Pointer(&h.pool.arena[int(id-1)*pageBytes/wordBytes])
}

// pageOf returns the type of a typed page.
func pageOf(class Class) reflect.Type {
	fields := []reflect.StructField{{Name: "Header", Type: reflect.TypeFor[header]()}, {Name: "Block", Type: class.typed.typ}}
	if padding := class.Size() - int(class.typed.typ.Size()); padding > 0 {
		fields = append(fields, reflect.StructField{Name: "Padding", Type: reflect.ArrayOf(padding, reflect.TypeFor[byte]())})
	}
	return reflect.ArrayOf(class.capacity(), reflect.StructOf(fields))
}

// zero clears a block that holds no pointer, or only nil ones. Most are a word or two, which needs no call.
func zero(block unsafe.Pointer, size int32) {
	*(*uint64)(block), *(*uint64)(unsafe.Add(block, size-wordBytes)) = 0, 0
	if size > 2*wordBytes {
		clear(unsafe.Slice((*byte)(block), size))
	}
}

// clearPointers lets go of all that a block of the class points to.
func (t *typedClass) clearPointers(block unsafe.Pointer) {
	for _, offset := range t.pointers {
		*(*unsafe.Pointer)(unsafe.Add(block, offset)) = nil
	}
}

// copyBlock copies the contents of one block of a class to another.
func copyBlock(to, from unsafe.Pointer, class Class) {
	switch {
	case class.typed != nil:
		reflect.NewAt(class.typed.typ, to).Elem().Set(reflect.NewAt(class.typed.typ, from).Elem())
	case class.size == wordBytes:
		*(*uint64)(to) = *(*uint64)(from)
	default:
		copy(unsafe.Slice((*byte)(to), class.size), unsafe.Slice((*byte)(from), class.size))
	}
}

// chunkWords is the size of a batch's chunks, which hold the largest block.
const chunkWords = 4096

// stage sets aside zeroed memory outside any heap for a block of a class, and returns it.
func (b *Batch) stage(s *staged, class Class) unsafe.Pointer {
	if class.typed != nil {
		s.at, b.typed = uint32(len(b.typed)), append(b.typed, reflect.New(class.typed.typ).UnsafePointer())
		return b.typed[s.at]
	}
	at, words := b.next, uint32(class.size)/wordBytes
	if at%chunkWords+words > chunkWords {
		at += chunkWords - at%chunkWords
	}
	if int(at/chunkWords) == len(b.chunks) {
		b.chunks = append(b.chunks, new([chunkWords]uint64))
	}
	s.at, b.next = at, at+words
	data := unsafe.Pointer(&b.chunks[at/chunkWords][at%chunkWords])
	zero(data, class.size)
	return data
}

func (b *Batch) dataOf(s *staged) unsafe.Pointer {
	if b.classes[s.class].typed != nil {
		return b.typed[s.at]
	}
	return unsafe.Pointer(&b.chunks[s.at/chunkWords][s.at%chunkWords])
}
