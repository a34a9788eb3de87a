package tree

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// ErrNoAgent says that a handle reaches nobody: its entity is gone or is no
// agent, or the system is closed.
var ErrNoAgent = errors.New("there is no such agent")

var errTickInTerminate = errors.New("cannot tick a child in OnTerminate")

// An AgentError is something that went wrong for one agent.
type AgentError struct {
	Entity donburi.Entity
	Path   string // of the node, if one is to blame
	Err    error
	Stack  []byte // of a panic, or else nil
}

// Error names the entity, the node and the cause, followed by any stack.
func (e *AgentError) Error() string {
	text := fmt.Sprintf("tree: %v: ", e.Entity)
	if e.Path != "" {
		text += e.Path + ": "
	}
	text += e.Err.Error()
	if e.Stack != nil {
		text += "\n" + string(e.Stack)
	}
	return text
}

// Unwrap returns the cause.
func (e *AgentError) Unwrap() error { return e.Err }

// Fail aborts the agent's run and reports err to Config.OnError, with the
// entity and the current node. It does not return. It is for faults, which must
// not steer the tree as a Failure does.
func (c *Context) Fail(err error) {
	if err == nil {
		err = errors.New("called Fail with a nil error")
	}
	c.report(err, nil)
	c.mode |= ended
	panic(unwind{})
}

func panicError(value any) error {
	if err, ok := value.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %v", value)
}

// withHint explains the commonest panic in a hook, since all that donburi says of
// a missing component is that an index is out of range.
func withHint(err error, stack []byte) error {
	if bytes.Contains(stack, []byte("/donburi.(*Entry).Component(")) {
		return fmt.Errorf("%w; does the entity have that component?", err)
	}
	return err
}

func (c *Context) failStatus(s Status) {
	c.Fail(fmt.Errorf("returned the invalid status %v; return Running, Success, Failure or Skipped", s))
}

func (c *Context) report(err error, stack []byte) {
	c.runner.report(&AgentError{c.agent.entity, c.tree.path(c.node), err, stack})
}

// report queues an error, so that OnError is never called inside a hook.
func (r *Runner) report(err error) {
	r.errors, r.untidy = append(r.errors, err), true
}

// heapFull explains that there was no room for a block.
func (r *Runner) heapFull(class alloc.Class) error {
	if r.advice.frame != r.frame || r.advice.bytes == 0 {
		r.advice.frame, r.advice.bytes = r.frame, r.heapForAll()
	}
	remedy := "raise Config.HeapBytes, as systems.HeapFor says"
	if r.advice.bytes > r.config.HeapBytes {
		remedy = fmt.Sprintf("set Config.HeapBytes to %d, which systems.HeapFor gives for these %d agents", r.advice.bytes, r.agents.live())
	}
	return fmt.Errorf("needs a block of %d bytes, but %w at %d bytes; %s", class.Size(), alloc.ErrHeapFull, r.config.HeapBytes, remedy)
}

// heapForAll returns a heap size that is enough for the present agents.
func (r *Runner) heapForAll() (size int) {
	for t, agents := range r.Probe().Trees() {
		size += t.HeapFor(agents)
	}
	return size
}
