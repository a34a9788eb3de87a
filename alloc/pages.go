package alloc

import "unsafe"

// The arena is a row of spans. A span serves a large class whole, or is split
// into pages for the small ones, and is joined again once they are all free.
const (
	pageBytes = 2048 + 64 // the extra leaves room for entries
	spanPages = 8
	pageCost  = pageBytes + int(unsafe.Sizeof(page{}))
)

// A pageID counts pages from 1. A span goes by the id of its first page.
type pageID uint32

// A page describes one page of the arena, or one span. It fills a cache line, since
// goroutines may own neighboring pages.
type page struct {
	blocks, entries unsafe.Pointer
	taken           [2]uint64 // a bit for each live block
	prev, next      pageID    // its neighbors in whichever list holds it
	bucket          *bucket
	size            uint16
	live, capacity  uint8
	lent            uint8 // in a split span's first page: how many of its pages are in use
	typed           bool
	older, newer    pageID // its neighbors among all the pages of its bucket
}

// A pageList is the id of the first page of a doubly linked list.
type pageList = pageID

func (h *Heap) push(list *pageList, id pageID) {
	h.pages[id].prev, h.pages[id].next = 0, *list
	if *list != 0 {
		h.pages[*list].prev = id
	}
	*list = id
}

func (h *Heap) remove(list *pageList, id pageID) {
	p := &h.pages[id]
	if p.next != 0 {
		h.pages[p.next].prev = p.prev
	}
	if p.prev == 0 {
		*list = p.next
	} else {
		h.pages[p.prev].next = p.next
	}
}

// pop returns the zero id for an empty list.
func (h *Heap) pop(list *pageList) pageID {
	id := *list
	if id != 0 {
		h.remove(list, id)
	}
	return id
}

// addPage gives a bucket an empty page.
func (h *Heap) addPage(b *bucket, id pageID) {
	p := &h.pages[id]
	p.bucket, p.older, p.newer = b, b.newest, 0
	h.pages[b.newest].newer, b.newest = id, id
	h.push(&b.open, id)
	b.held++
}

// removePage takes an empty page from its bucket.
func (h *Heap) removePage(id pageID) {
	p := &h.pages[id]
	b := p.bucket
	h.pages[p.older].newer = p.newer // page 0 is not for use, so it may take this
	if p.newer == 0 {
		b.newest = p.older
	} else {
		h.pages[p.newer].older = p.older
	}
	h.remove(&b.open, id)
	b.held--
}

func spanOf(id pageID) pageID { return (id-1)/spanPages*spanPages + 1 }

// fillPool puts every page in the pool. Those past the last whole span stay
// split for good.
func (h *Heap) fillPool() {
	n := pageID(len(h.pages) - 1)
	for id := n; id > 0; id-- {
		switch {
		case id > n/spanPages*spanPages:
			h.push(&h.freePages, id)
			h.pages[spanOf(id)].lent = 1
		case id == spanOf(id):
			h.push(&h.freeSpans, id)
		}
	}
}

// takePage returns a page or a span from the pool, or zero if there is none.
func (h *Heap) takePage(class Class) pageID {
	if class.large() {
		return h.pop(&h.freeSpans)
	}
	if h.freePages == 0 {
		span := h.pop(&h.freeSpans)
		if span == 0 {
			return 0
		}
		for id := span + spanPages - 1; id >= span; id-- {
			h.push(&h.freePages, id)
		}
	}
	id := h.pop(&h.freePages)
	h.pages[spanOf(id)].lent++
	return id
}

// release returns an empty page or span to the pool.
func (h *Heap) release(id pageID, class Class) {
	h.pages[id].blocks = nil
	if class.large() {
		h.push(&h.freeSpans, id)
		return
	}
	h.push(&h.freePages, id)
	span := spanOf(id)
	h.pages[span].lent--
	if h.pages[span].lent == 0 {
		for id := span; id < span+spanPages; id++ {
			h.remove(&h.freePages, id)
		}
		h.push(&h.freeSpans, span)
	}
}
