package tree

import "fmt"

// KeepRunningUntilFailure ticks child once a tick, starting it again whenever it
// has succeeded or been skipped, and fails when it fails.
func KeepRunningUntilFailure(child Node) Node {
	return decorator("KeepRunningUntilFailure", child, Hooks[struct{}]{Update: func(c *Context, _ *struct{}) Status {
		switch c.TickChild(0) {
		case Failure:
			return Failure
		case Running:
			c.WakeAt(Never)
		}
		return Running
	}}).node()
}

// RunOnce passes on the status of child until that first succeeds or fails, and
// never ticks it again. From then on it is skipped if thenSkip is true, and
// otherwise repeats the result. It remembers that for as long as the agent has
// this tree, and reads thenSkip on every tick.
func RunOnce[B BoolParam](thenSkip B, child Node) Node {
	var skips param[bool]
	s := decorator("RunOnce", child, Hooks[struct{}]{
		Update: func(c *Context, _ *struct{}) Status {
			// The memory is made first, so that a full heap cannot lose the result.
			skip, result := skips.get(c), remember[Status](c)
			switch {
			case *result == Idle:
				if skips.isConstant() {
					c.WakeAt(Never)
				}
				status := c.TickChild(0)
				if status.finished() {
					*result = status
				}
				return status
			case skip:
				return Skipped
			}
			return *result
		},
		OnTerminate: func(c *Context, _ *struct{}, _ Status) {
			if result := recall[Status](c); result != nil && *result == Idle {
				c.forget()
			}
		},
	})
	skips, s.behavior.memory = boolParam(s, thenSkip), memoryOf[Status]()
	return s.node()
}

// Precondition reads test on every tick until it is true, and from then on passes
// on the status of child. Until then its status is otherwise, which may be
// Running. Each run tests anew.
func Precondition[B BoolParam](test B, otherwise Status, child Node) Node {
	var holds param[bool]
	s := decorator("Precondition", child, Hooks[struct{}]{Update: func(c *Context, _ *struct{}) Status {
		if c.isRunning(0) || holds.get(c) {
			return c.relay(0)
		}
		return otherwise
	}})
	holds = boolParam(s, test)
	s.params = append(s.params, fmt.Sprint("else ", otherwise))
	s.require(otherwise >= Running && otherwise <= Skipped, "cannot give %v; give Running, Success, Failure or Skipped", otherwise)
	return s.node()
}
