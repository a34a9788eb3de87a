package tree

import "unsafe"

// What a traced tick tells of its tests, and of the values that they read.

// askAbout is ask for a test that a trace shows.
func (c *Context) askAbout(q question, test func(*Context) bool) bool {
	if c.is(traced) {
		return askTraced(c, q, test)
	}
	holds := test(c)
	c.stopIfEnded()
	return holds
}

func askTraced[T bool | float64](c *Context, q question, test func(*Context) T) T {
	id := c.node
	if q.child != ownTest {
		id = c.tree.nodes[id].children[q.child]
	}
	wanted := c.worker.tracer.wantsReads(c)
	if wanted {
		c.worker.tracer.beginTest(c)
	}
	answer := test(c)
	if c.stopIfEnded(); wanted {
		c.worker.tracer.answered(c, id, q.name, answer)
	}
	return answer
}

// Reading returns value. If the agent is traced, it first adds the value, under a name, to those that
// the current test or node has read. Variables and the sensors of tree files are added by themselves.
// Use it to let a debugger show why a condition that is written in Go gave its answer.
func Reading[T any](c *Context, name string, value T) T {
	if c.is(traced) {
		readTraced(c, name, value)
	}
	return value
}

func readTraced[T any](c *Context, name string, value T) {
	if c.worker.tracer.wantsReads(c) {
		c.worker.tracer.read(c, name, value)
	}
}

// readVariable is Reading for the variable of a slot, whose value is at p.
func (c *Context) readVariable(s *slot, p unsafe.Pointer) {
	switch {
	case !c.worker.tracer.wantsReads(c):
	case s.sharing != eventStamp:
		c.worker.tracer.read(c, s.name, s.valueAt(p).Interface())
	case *(*Time)(p) == 0: // invariant: a stamp is a Time
		c.worker.tracer.read(c, "last "+s.name, Never)
	default:
		c.worker.tracer.read(c, "last "+s.name, (*Time)(p).exact())
	}
}
