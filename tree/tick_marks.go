package tree

import (
	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// mark gives a flow its mark, unless it has one: see afterSkip.
func (c *Context) mark(id layout.NodeID) {
	if c.agent.Marks == 0 || c.heap.Find(c.dataKey(id)) == 0 {
		c.node = id
		place := alloc.PlaceOf(layout.MarkClass, c.dataKey(id).Node)
		c.blocks.Take(c.instanceID, &place)
		c.agent.Marks++
		c.useCarefulProgram()
	}
}

// unmark takes a flow's mark away, and reports whether it had one.
func (c *Context) unmark(id layout.NodeID) bool {
	if c.agent.Marks == 0 {
		return false
	}
	block := c.heap.Find(c.dataKey(id))
	if block != 0 {
		c.heap.Free(block)
		c.agent.Marks--
	}
	return block != 0
}

// useCarefulProgram makes the rest of the tick run in the careful program, unless it is traced.
func (c *Context) useCarefulProgram() {
	c.mode |= careful
	c.enterInstance(c.instance())
}
