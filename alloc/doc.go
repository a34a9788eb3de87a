// Package alloc is a bucket allocator over one fixed heap, with an index that
// finds each block by its [Key].
//
// A [Heap] takes all its memory when it is made and never grows. An eighth of
// it, at most, is the index; the rest is cut into pages. A page holds blocks of
// one [Class], and returns to a common pool once it is empty. Allocating,
// finding and freeing a block take constant time.
//
// The garbage collector does not look inside a byte heap, so a type that holds
// Go pointers has a class of its own, with typed pages. Each is made on first
// need and takes the place of one page of the pool. It is kept when empty, and
// dropped only when another class needs the room. With typed pages the real
// memory stays under twice the heap's size.
//
// [New], [ClassOf], [BytesFor] and a Heap's Alloc, Find, Pointer, Free and Stats are for anyone. The rest
// is there for package tree, carries no promise, and may change in any release.
//
// A Heap belongs to one goroutine, unless it is cut into shards: see [NewSharded] and
// [Heap.SetConcurrent]. A Class may be shared freely.
package alloc
