package tree

import (
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// What a traced tick tells of its tests, and of the values that they read.

// askAbout is ask, but in a traced tick it also reports the answer under the question q.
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
		id = c.tree.Nodes[id].Children[q.child]
	}
	c.forgetReads()
	answer := test(c)
	if c.stopIfEnded(); c.observed.hasDetail {
		c.tell(TraceStep{Kind: TestAnswered, Node: refTo(c.tree, id), Name: q.name, Value: answer, Reads: c.takeReads()})
	}
	return answer
}

// Reading returns value. If the agent is traced, it first records the value, under a name, as read by the
// current test or node. Variables and the sensors of tree files are recorded without it. Use it to let a
// debugger show why a condition that is written in Go gave its answer.
func Reading[T any](c *Context, name string, value T) T {
	if c.is(traced) {
		readTraced(c, name, value)
	}
	return value
}

func readTraced[T any](c *Context, name string, value T) {
	if c.observed.hasDetail {
		c.noteRead(name, value)
	}
}

// readVariable is Reading for the variable of a slot, whose value is at p.
func (c *Context) readVariable(s *layout.Slot, p unsafe.Pointer) {
	switch {
	case !c.observed.hasDetail:
	case s.Sharing != layout.EventStamp:
		c.noteRead(s.Name, s.ValueAt(p).Interface())
	case *(*Time)(p) == 0: // invariant: a stamp is a Time
		c.noteRead("last "+s.Name, Never)
	default:
		c.noteRead("last "+s.Name, Time((*layout.Time)(p).Exact()))
	}
}
