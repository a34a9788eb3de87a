package alloc

// This file holds all of the package's pointer arithmetic. Its invariant: a
// page in use has room for its class's capacity of entries at page.entries,
// and of blocks at page.blocks, and a live Handle's slot is below that capacity.

import (
	"reflect"
	"unsafe"
)

// blockAlign is the strictest alignment of any Go type.
const blockAlign = 8

// Pointer returns the address of a live block, aligned for any type. It stays
// the same until the block is freed. Convert it only to a pointer to a type of
// the class that the block was allocated with.
func (h *Heap) Pointer(b Handle) unsafe.Pointer {
	p := &h.pages[b.page()]
	return unsafe.Add(p.blocks, b.slot()*uint32(p.size))
}

func (h *Heap) entry(b Handle) *entry { return h.pages[b.page()].entry(b.slot()) }

func (p *page) entry(slot uint32) *entry {
	return (*entry)(unsafe.Add(p.entries, slot*uint32(entryBytes)))
}

// format lays page id out for blocks of a class: the entries, then the blocks.
// A typed page keeps its blocks where the collector can see them.
func (h *Heap) format(id pageID, class Class) {
	p, n := &h.pages[id], class.capacity()
	p.entries = unsafe.Pointer(&h.arena[int(id-1)*pageBytes/blockAlign])
	if class.typ == nil {
		p.blocks = unsafe.Add(p.entries, n*entryBytes)
	} else {
		p.blocks = reflect.MakeSlice(reflect.SliceOf(class.typ), n, n).UnsafePointer()
	}
	p.typed, p.size, p.capacity = class.typ != nil, uint16(class.size), uint8(n)
	p.taken = [2]uint64{}
}

// zeroPlain clears a block that holds no pointers. Most are one word, which needs no call.
func (p *page) zeroPlain(slot uint32) {
	block := unsafe.Add(p.blocks, slot*uint32(p.size))
	if p.size == blockAlign {
		*(*uint64)(block) = 0
	} else {
		clear(unsafe.Slice((*byte)(block), p.size))
	}
}

// zeroTyped clears a block of a typed class.
func (h *Heap) zeroTyped(b Handle, typ reflect.Type) {
	reflect.NewAt(typ, h.Pointer(b)).Elem().SetZero()
}

// fill copies a block's contents from memory that stage gave for its class.
func (h *Heap) fill(b Handle, class *Class, from unsafe.Pointer) {
	if to := h.Pointer(b); class.typ != nil {
		reflect.NewAt(class.typ, to).Elem().Set(reflect.NewAt(class.typ, from).Elem())
	} else {
		copy(unsafe.Slice((*byte)(to), class.size), unsafe.Slice((*byte)(from), class.size))
	}
}

// stage returns zeroed memory outside any heap for one block of a class.
func (b *Batch) stage(class Class) unsafe.Pointer {
	if class.typ != nil {
		return reflect.New(class.typ).UnsafePointer()
	}
	words := class.Size() / blockAlign
	if len(b.scratch)+words > cap(b.scratch) { // earlier blocks stay where they are
		b.scratch = make([]uint64, 0, 2*cap(b.scratch)+words)
	}
	at := len(b.scratch)
	b.scratch = b.scratch[:at+words]
	clear(b.scratch[at:])
	return unsafe.Pointer(&b.scratch[at])
}

// readLines reads a byte of each cache line. Invariant: so many bytes at p lie in the arena or the
// index. Another shard may be writing to a block that it has borrowed, so the sum means nothing:
// it only keeps the compiler from leaving the reads out.
//
//go:norace
//go:noinline
func readLines(p unsafe.Pointer, bytes int) (sum byte) { //nolint:unparam // see above
	const cacheLineBytes = 64
	for offset := 0; offset < bytes; offset += cacheLineBytes {
		sum += *(*byte)(unsafe.Add(p, offset))
	}
	return sum
}
