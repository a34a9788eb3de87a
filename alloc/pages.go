package alloc

import (
	"slices"
	"unsafe"
)

// A heap is a row of spans. A span serves a large class whole, or is split into pages
// for the small ones, and is joined again once they are all free.
const (
	pageBytes = 2304 // this and a span's size are both sizes that Go allocates without waste
	spanPages = 8
	pageCost  = pageBytes + int(unsafe.Sizeof(page{})+unsafe.Sizeof(pageEntry{}))
)

// Free blocks in other shards' buckets take a sweep to reach. So a class takes another page instead, while it has at most
// one such block for every classSlack live ones. Beyond that, all classes together may take one in heapSlack of
// the heap's pages, which are called extra. [BytesFor] allows for both.
const (
	classSlack = 8
	heapSlack  = 16
)

// A pageID counts pages from 1. A span goes by the id of its first page.
type pageID uint32

func spanOf(id pageID) pageID { return (id-1)/spanPages*spanPages + 1 }

// A page is what the pool knows of one page, or one span.
type page struct {
	free  Handle // its blocks that no bucket has
	count uint8  // the length of that list
	lent  uint8  // in a split span's first page: how many of its pages classes hold

	shard uint16 // one more than the number of the shard that has it as a shardPage, or zero
}

// A pool has the pages of a heap.
type pool struct {
	entries []pageEntry // by id, as are pages
	pages   []page
	arena   []uint64 // nil in a lazy heap
	classes []*classPages

	freePages, freeSpans []pageID

	totalPages int
	usedIDs    int // how many ids have been in use
	heldPages  int // how many pages classes hold
	extraPages int // how many of the held pages are extra: see heapSlack

	peakPages int // the most that the live blocks have been seen to need
	nextCheck int // the heldPages at which sweepIfWasteful next counts the live blocks
}

// classPages are the pages of one class.
type classPages struct {
	Class
	open  []pageID // the pages with free blocks that no bucket has
	held  int      // how many pages the class holds
	extra int      // how many of the held pages are extra: see heapSlack

	mayHaveEmptyPage bool // whether a page has got all its blocks back since the last sweep
}

func (p *pool) pagesOf(class Class) *classPages {
	if class.size == 0 {
		panic("alloc: the zero Class holds nothing; get one from ClassOf")
	}
	i, found := slices.BinarySearchFunc(p.classes, class.id, func(c *classPages, id int32) int { return int(c.id - id) })
	if !found {
		p.classes = slices.Insert(p.classes, i, &classPages{Class: class})
	}
	return p.classes[i]
}

// takeFromPages returns a list of at most so many free blocks, and their number. It is empty if the heap is full.
func (h *Heap) takeFromPages(class Class, wanted int) (first Handle, n int) {
	c := h.pool.pagesOf(class)
	if len(c.open) == 0 {
		h.findRoom(c)
	}
	if len(c.open) == 0 {
		return 0, 0
	}
	p := &h.pool.pages[c.open[len(c.open)-1]]
	first, n = p.free, min(wanted, int(p.count))
	last := h.headerOf(first)
	for range n - 1 {
		last = h.headerOf(last.next)
	}
	p.free, last.next = last.next, 0
	if p.count -= uint8(n); p.count == 0 {
		c.open = c.open[:len(c.open)-1]
	}
	return first, n
}

// findRoom gives a class an open page, if that can be done.
func (h *Heap) findRoom(c *classPages) {
	p := &h.pool
	if h.isConcurrent && !h.locksShards { // the other shards cannot be looked at
		h.addPage(c)
		return
	}
	if h.sweepIfWasteful(); len(c.open) > 0 {
		return
	}
	switch t := h.tallyOf(c.Class); {
	case t.inBuckets <= t.live/classSlack && h.addPage(c):
	case p.extraPages+c.pages() <= p.totalPages/heapSlack && h.addPage(c):
		c.extra, p.extraPages = c.extra+c.pages(), p.extraPages+c.pages()
	case t.inBuckets > 0:
		h.emptyBuckets(c)
	}
	if len(c.open) == 0 {
		if h.sweep(); len(c.open) == 0 {
			h.addPage(c)
		}
	}
}

// sweepIfWasteful keeps a lazy heap from holding many times the pages that it has ever needed, as
// it would when one class after another comes and goes.
func (h *Heap) sweepIfWasteful() {
	p := &h.pool
	if p.arena != nil || p.heldPages < p.nextCheck {
		return
	}
	needed := 0
	for _, c := range p.classes {
		needed += int(c.pagesFor(int64(h.tallyOf(c.Class).live)))
	}
	p.peakPages = max(p.peakPages, needed)
	if p.heldPages >= 8*p.peakPages+64 {
		h.sweep()
	}
	p.nextCheck = p.heldPages + p.heldPages/8 + 1
}

// sweep empties every bucket, and returns the empty pages to the pool. A full heap sweeps for each block
// that it refuses, so sweep looks through no list of pages unless a page has become empty.
func (h *Heap) sweep() {
	held := h.pool.heldPages
	for _, c := range h.pool.classes {
		if c.held > 0 {
			h.emptyBuckets(c)
		}
		if c.mayHaveEmptyPage {
			h.releaseEmptyPages(c)
		}
	}
	if h.pool.heldPages < held {
		h.pool.joinSpans()
	}
}

func (h *Heap) releaseEmptyPages(c *classPages) {
	c.open = slices.DeleteFunc(c.open, func(id pageID) bool {
		isEmpty := int(h.pool.pages[id].count) == c.capacity()
		if isEmpty {
			h.removeShardPage(id)
			h.pool.release(c, id)
		}
		return isEmpty
	})
	if c.mayHaveEmptyPage = false; c.held == 0 {
		c.open = nil
	}
}

// giveBack returns a list of free blocks to their pages, and counts them.
func (h *Heap) giveBack(c *classPages, list Handle) (n int32) {
	for ; list != 0; n++ {
		b, header, id := list, h.headerOf(list), list.page()
		if c.pages() > 1 {
			id = spanOf(id)
		}
		p := &h.pool.pages[id]
		list, header.next, p.free = header.next, p.free, b
		if p.count++; p.count == 1 {
			c.open = append(c.open, id)
		}
		c.mayHaveEmptyPage = c.mayHaveEmptyPage || int(p.count) == c.capacity()
	}
	return n
}

// addPage gives a class a page or a span from the pool, and reports whether there was one.
func (h *Heap) addPage(c *classPages) bool {
	p := &h.pool
	var id pageID
	if c.pages() > 1 {
		id = h.takeSpan(spanPages)
	} else {
		id = h.takePage()
	}
	if id == 0 {
		return false
	}
	c.open, c.held, p.heldPages = append(c.open, id), c.held+c.pages(), p.heldPages+c.pages()
	p.pages[id].free, p.pages[id].count = h.format(id, c.Class), uint8(c.capacity())
	return true
}

func (h *Heap) takePage() pageID {
	p := &h.pool
	if len(p.freePages) == 0 {
		span := h.takeSpan(1)
		for id := min(span+spanPages-1, pageID(p.totalPages)); span != 0 && id >= span; id-- {
			p.freePages = append(p.freePages, id)
		}
	}
	id := popID(&p.freePages)
	if id != 0 {
		p.pages[spanOf(id)].lent++
	}
	return id
}

// takeSpan returns a free span that has at least so many pages, or zero. Only the last is short.
func (h *Heap) takeSpan(pages int) pageID {
	p := &h.pool
	if len(p.freeSpans) > 0 || p.usedIDs+pages > p.totalPages {
		return popID(&p.freeSpans)
	}
	id := pageID(p.usedIDs + 1)
	p.usedIDs = min(p.usedIDs+spanPages, p.totalPages)
	h.growTable(1 + p.usedIDs)
	return id
}

func popID(list *[]pageID) (id pageID) {
	if last := len(*list) - 1; last >= 0 {
		id, *list = (*list)[last], (*list)[:last]
	}
	return id
}

// release takes an empty page or span from a class.
func (p *pool) release(c *classPages, id pageID) {
	clear(p.entries[id:][:c.pages()])
	repaid := min(c.extra, c.pages())
	c.held, c.extra = c.held-c.pages(), c.extra-repaid
	p.heldPages, p.extraPages = p.heldPages-c.pages(), p.extraPages-repaid
	if c.pages() > 1 {
		p.freeSpans = append(p.freeSpans, id)
	} else {
		p.freePages = append(p.freePages, id)
		p.pages[spanOf(id)].lent--
	}
}

// joinSpans turns each split span whose pages are all free into a free span. A short last span stays split.
func (p *pool) joinSpans() {
	p.freePages = slices.DeleteFunc(p.freePages, func(id pageID) bool {
		span := spanOf(id)
		isJoined := p.pages[span].lent == 0 && int(span)+spanPages-1 <= p.totalPages
		if isJoined && id == span {
			p.freeSpans = append(p.freeSpans, span)
		}
		return isJoined
	})
}
