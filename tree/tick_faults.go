package tree

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// A run can end in the middle of a hook: by a fault, or because the hook removed or
// aborted its own agent. The engine then panics its way out of the tick, and
// Context.leave ends what was running.

// runEnded is the value of that panic. It spares every node, users' composites too, a check after each child.
type runEnded struct{}

// Fail aborts the agent's run and reports err to Config.OnError, with the
// entity and the current node. It does not return. It is for faults, which must
// not steer the tree as a Failure does.
func (c *Context) Fail(err error) {
	if err == nil {
		err = errors.New("called Fail with a nil error")
	}
	c.fail(err, nil)
}

// fail is Fail with the stack of a panic.
func (c *Context) fail(err error, stack []byte) {
	c.report(err, stack)
	c.mode |= ended
	panic(runEnded{})
}

func (c *Context) failStatus(s Status) {
	c.Fail(fmt.Errorf("returned the invalid status %v; return Running, Success, Failure or Skipped", s))
}

func (c *Context) report(err error, stack []byte) {
	if c.is(traced) {
		c.tellFault(err)
	}
	c.worker.report(&AgentError{c.agent.Entity, c.tree.Path(c.node), refTo(c.tree, c.node), err, stack})
}

// stopIfEnded ends the tick if the agent has been removed or aborted. Call it after every call of a user's
// code.
func (c *Context) stopIfEnded() {
	if c.is(ended) {
		panic(runEnded{})
	}
}

// handlePanic takes the result of a recover. Any panic ends the run, and any but runEnded is reported.
func (c *Context) handlePanic(cause any) {
	switch cause := cause.(type) {
	case nil:
		return
	case runEnded:
	default:
		stack := debug.Stack()
		c.report(withHint(panicError(cause), stack), stack)
	}
	c.mode |= ended
}

// callAndRecover calls a hook and stops its panic.
func (c *Context) callAndRecover(hook func()) {
	defer func() { c.handlePanic(recover()) }()
	hook()
}

// endOnPanic, when deferred, reports a panic and ends the run there and then. A
// user's node further up might recover it, and go on with a child half run.
func (c *Context) endOnPanic() {
	if cause := recover(); cause != nil {
		c.handlePanic(cause)
		panic(runEnded{})
	}
}
