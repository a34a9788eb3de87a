package tree

import "unsafe"

// A few built-in nodes remember something between runs. That is a block of its
// own, which exists only while there is something to remember. Invariant: the M
// of a node is the same in each of these calls.

// recall returns what the current node remembers, or nil.
func recall[M any](c *Context) *M { return (*M)(c.findMemory(false)) }

// remember is recall, but makes a zeroed memory if there is none.
func remember[M any](c *Context) *M { return (*M)(c.findMemory(true)) }

func (c *Context) findMemory(makes bool) unsafe.Pointer {
	place := c.program[c.node].memory
	_, memory := c.blocks.Lookup(c.instanceID, place)
	if memory == nil && makes {
		_, memory = c.blocks.Take(c.instanceID, place)
	}
	return memory
}

func (c *Context) forget() { c.blocks.Free(c.instanceID, c.program[c.node].memory) }

// freeRunMemory frees the memory of a node that is ending, if that lasts for one run.
func (c *Context) freeRunMemory(s *site) {
	if s.behavior.Memory.LastsOneRun {
		c.blocks.Free(c.instanceID, s.memory)
	}
}
