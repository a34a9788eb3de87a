package tree

// A few built-in nodes remember something between runs. That is a block of its
// own, which exists only while there is something to remember. Invariant: the M
// of a node is the same in each of these calls.

import (
	"reflect"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A memory is the type of what a node remembers, if it does.
type memory struct {
	typ   reflect.Type
	class alloc.Class
}

func memoryOf[M any]() memory {
	class, _ := alloc.ClassOf(reflect.TypeFor[M]()) // they are all small
	return memory{reflect.TypeFor[M](), class}
}

// recall returns what the current node remembers, or nil.
func recall[M any](c *Context) *M { return (*M)(c.runner.find(c.memoryKey(c.node))) }

// remember is recall, but makes a zeroed memory if there is none.
func remember[M any](c *Context) *M {
	if m := recall[M](c); m != nil {
		return m
	}
	return (*M)(c.runner.heap.Pointer(c.allocate(c.tree.info[c.node].behavior.memory.class, c.memoryKey(c.node))))
}

func (c *Context) forget() { c.runner.free(c.memoryKey(c.node)) }
