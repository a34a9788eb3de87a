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

// chunkWords is the size of a batch's chunks, which hold the largest block.
const chunkWords = 4096

// stage sets aside zeroed memory outside any heap for one block of a class, and says where.
func (b *Batch) stage(class *Class) (at uint32) {
	if class.typ != nil {
		b.typed = append(b.typed, reflect.New(class.typ).UnsafePointer())
		return uint32(len(b.typed) - 1)
	}
	words := uint32(class.size / blockAlign)
	if at = b.next; at%chunkWords+words > chunkWords {
		at += chunkWords - at%chunkWords
	}
	if int(at/chunkWords) == len(b.chunks) {
		b.chunks = append(b.chunks, make([]uint64, chunkWords))
	}
	b.next = at + words
	clear(b.chunks[at/chunkWords][at%chunkWords:][:words])
	return at
}

func (b *Batch) dataOf(s *staged) unsafe.Pointer {
	if b.classes[s.class].typ != nil {
		return b.typed[s.at]
	}
	return unsafe.Pointer(&b.chunks[s.at/chunkWords][s.at%chunkWords])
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
