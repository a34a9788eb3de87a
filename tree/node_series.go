package tree

import "unsafe"

// A series is the runtime data of a sequence or fallback that is more than a flow.
type series struct{ child, skipped uint16 }

// advance ticks the first n children as a sequence does if goOn is Success, and
// as a fallback does if it is Failure. If it pauses, it leaves the child after
// an instant one to the next tick. It calls moved, if not nil, after each child.
func (s *series) advance(c *Context, n int, goOn Status, pauses bool, moved func(*Context, uint16)) Status {
	for int(s.child) < n {
		instant := !c.isRunning(int(s.child))
		status := c.TickChild(int(s.child))
		switch status {
		case Skipped:
			s.skipped++
		case goOn:
		default:
			c.WakeAt(Never)
			return status
		}
		s.child++
		if moved != nil {
			moved(c, s.child)
		}
		if pauses && instant && status == goOn && int(s.child) < n {
			return Running
		}
	}
	if int(s.skipped) == n {
		return Skipped
	}
	return goOn
}

func pausing(name string, goOn Status, children []Node) *spec {
	s := selector(name, Hooks[series]{Update: func(c *Context, s *series) Status {
		return s.advance(c, c.Children(), goOn, true, nil)
	}})
	s.adopt(children)
	return s
}

// AsyncSequence is a [Sequence] that leaves the next child to the next tick
// whenever one succeeds in the tick it began. That gives a reactive parent a
// chance to interrupt between any two. It has nothing to do with [Async].
func AsyncSequence(children ...Node) Node {
	s := pausing("AsyncSequence", Success, children)
	s.pauses = true
	return s.node()
}

// AsyncFallback is a [Fallback] that pauses as an [AsyncSequence] does, whenever
// a child fails in the tick it began.
func AsyncFallback(children ...Node) Node { return pausing("AsyncFallback", Failure, children).node() }

// SequenceWithMemory is an [AsyncSequence] that remembers its place when it fails
// or is aborted, and begins its next run there. Only passing the last child
// rewinds it.
func SequenceWithMemory(children ...Node) Node {
	s := selector("SequenceWithMemory", Hooks[series]{
		OnInitialize: func(c *Context, s *series) { s.child = *remember[uint16](c) },
		Update: func(c *Context, s *series) Status {
			return s.advance(c, c.Children(), Success, true, func(c *Context, next uint16) {
				*remember[uint16](c) = next % uint16(c.Children())
			})
		},
		OnTerminate: func(c *Context, _ *series, _ Status) {
			if place := recall[uint16](c); place != nil && *place == 0 {
				c.forget()
			}
		},
	})
	s.adopt(children)
	s.behavior.memory = memoryOf[uint16]()
	return s.node()
}

// TryCatch runs all its children but the last as a [Sequence]. If one fails, it
// runs the last, the catch, from the same tick on, and then fails whatever the
// catch gave.
//
// If it is aborted before the catch has begun, it reads catchOnHalt, and if that
// is true ticks the catch once. It does not when the agent has been removed, has
// aborted itself, or has met a panic or a full heap.
func TryCatch[B BoolParam](catchOnHalt B, children ...Node) Node {
	catch := len(children) - 1
	s := selector("TryCatch", Hooks[series]{Update: func(c *Context, s *series) Status {
		if int(s.child) < catch {
			if status := s.advance(c, catch, Success, false, nil); status != Failure {
				return status
			}
			s.child = uint16(catch)
		}
		if c.relay(catch) == Running {
			return Running
		}
		return Failure
	}})
	s.adopt(children)
	s.require(len(children) != 1, "needs at least two children, has one")
	catches := boolParam(s, catchOnHalt)
	s.behavior.beforeTerminate = func(c *Context, data unsafe.Pointer, how Status) {
		current := int((*series)(data).child) // invariant: this is the node's own data
		if how != Aborted || c.isRemoved() || current >= catch || !catches.get(c) {
			return
		}
		c.AbortChild(current)
		if !c.isRemoved() { // by an OnTerminate of that child
			c.TickChild(catch)
		}
	}
	return s.node()
}
