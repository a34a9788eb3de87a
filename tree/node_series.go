package tree

import (
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A series is the runtime data of a sequence or fallback that cannot be a flow, such as AsyncSequence.
type series struct{ child, skipped uint16 }

// advance counts the result of the current child, out of n children. goOn is Success for a sequence, and
// Failure for a fallback. It returns the result of the whole series, or Idle if the next child is to run.
func (s *series) advance(result, goOn Status, n int) Status {
	switch result {
	case Skipped:
		s.skipped++
	case goOn:
	default:
		return result
	}
	s.child++
	switch {
	case int(s.child) < n:
		return Idle
	case int(s.skipped) == n:
		return Skipped
	}
	return goOn
}

// migrate moves the series to its child in a patched tree. Of the count of skips, it keeps only whether every
// child so far has been skipped.
func (s *series) migrate(change layout.ChildChange) bool {
	child := change.Current(int(s.child))
	if child >= 0 && child != int(s.child) {
		allSkipped := s.child > 0 && s.skipped == s.child
		if *s = (series{child: uint16(child)}); allSkipped {
			s.skipped = s.child
		}
	}
	return child >= 0
}

// runsInOrder records that the node's data is a series over its first children, so that migrations can fit it.
func runsInOrder(s *spec, children int) {
	s.behavior.InOrder = uint16(children)
	migrateData(s, (*series).migrate)
}

// yieldingSteps returns the steps of a series that, when a child ends in the tick it began, leaves the next
// child to the next tick.
func yieldingSteps(goOn Status, children int) control {
	return control{
		start: func(c *Context) move {
			newData[series](c)
			return toChild(0)
		},
		resume: func(c *Context) move { return toChild(int(dataOf[series](c).child)) },
		childEnded: func(c *Context, _ int, result Status, instant bool) move {
			s := dataOf[series](c)
			switch status := s.advance(result, goOn, children); {
			case status != Idle:
				return returning(status)
			case instant && result == goOn:
				return returning(Running)
			}
			return toChild(int(s.child))
		},
	}
}

func asyncSeries(name string, goOn Status, children []Node) *spec {
	s := controlSpec(name, yieldingSteps(goOn, len(children)))
	keepData[series](s, nil)
	runsInOrder(s, len(children))
	s.setChildren(children)
	return s
}

// AsyncSequence is a [Sequence] that leaves the next child to the next tick
// whenever one succeeds in the tick it began. That gives a reactive parent a
// chance to interrupt between any two. It has nothing to do with [Async].
func AsyncSequence(children ...Node) Node {
	s := asyncSeries("AsyncSequence", Success, children)
	s.isAsyncSequence = true
	return s.node()
}

// AsyncFallback is a [Fallback] that pauses as an [AsyncSequence] does, whenever
// a child fails in the tick it began.
func AsyncFallback(children ...Node) Node {
	return asyncSeries("AsyncFallback", Failure, children).node()
}

// SequenceWithMemory is an [AsyncSequence] that remembers its place when it fails
// or is aborted, and begins its next run there. Only passing the last child
// rewinds it.
func SequenceWithMemory(children ...Node) Node {
	n := len(children)
	steps := yieldingSteps(Success, n)
	s := controlSpec("SequenceWithMemory", control{
		start: func(c *Context) move {
			s := newData[series](c)
			s.child = *remember[uint16](c)
			return toChild(int(s.child))
		},
		resume: steps.resume,
		childEnded: func(c *Context, child int, result Status, instant bool) move {
			if result != Failure {
				*remember[uint16](c) = uint16((child + 1) % n)
			}
			return steps.childEnded(c, child, result, instant)
		},
	})
	keepData(s, func(c *Context, _ *series, _ Status) {
		if place := recall[uint16](c); place != nil && *place == 0 {
			c.forget()
		}
	})
	s.setChildren(children)
	runsInOrder(s, n)
	s.behavior.Memory = memoryOf[uint16]()
	s.behavior.Memory.Migrate = func(memory unsafe.Pointer, change layout.ChildChange) {
		place := (*uint16)(memory) // invariant: this is the node's own memory
		*place = uint16(max(change.Current(int(*place)), 0))
	}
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
	// It is no control, since it must see an abort before its children do.
	s := stateful("TryCatch", Hooks[series]{Update: func(c *Context, s *series) Status {
		for int(s.child) < catch {
			switch status := s.advance(c.tickAndWait(c.child(int(s.child))), Success, catch); status {
			case Idle:
			case Failure:
				s.child = uint16(catch)
			default:
				return status
			}
		}
		if c.tickAndWait(c.child(catch)) == Running {
			return Running
		}
		return Failure
	}}, 1)
	s.setChildren(children)
	s.require(len(children) != 1, "needs at least two children, has one")
	runsInOrder(s, catch)
	catches := boolParam(s, catchOnHalt)
	s.behavior.beforeTerminate = func(c *Context, data unsafe.Pointer, how Status) {
		current := int((*series)(data).child) // invariant: this is the node's own data
		if how != Aborted || c.isRemoved() || current >= catch || !catches.get(c) {
			return
		}
		c.abortChild(c.child(current))
		if !c.isRemoved() { // by an OnTerminate of that child
			c.tickChild(c.child(catch))
		}
	}
	return s.node()
}
