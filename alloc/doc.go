// Package alloc is a bucket allocator over one fixed heap, with an index that
// finds each block by its [Key].
//
// A [Heap] has a fixed size, and a block never moves. An eighth of the size, at most, is the
// index; the rest is cut into pages, each of which holds blocks of one [Class]. Allocating pops
// a free list and freeing pushes, so both take constant time, as finding does. When room is
// short, the free lists are swept, and empty pages return to a common pool.
//
// The garbage collector does not look inside a byte heap, so a type that holds
// Go pointers has a class of its own, with typed pages. Each is made on first
// need and takes the place of one page of the pool. With typed pages the real
// memory is at most about twice the heap's size.
//
// [New], [ClassOf], [BytesFor] and a Heap's Alloc, Find, Pointer, Free and Stats are for anyone. The rest
// is there for package tree, carries no promise, and may change in any release.
//
// A Heap belongs to one goroutine, unless it is cut into shards: see [Heap.SetConcurrent]. A Class
// may be shared freely.
package alloc
