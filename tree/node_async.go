package tree

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"unsafe"
)

// AsyncHooks are the parts of an [Async] leaf.
type AsyncHooks[In, Out any] struct {
	// Prepare runs on the tick, and copies out of the world what Work needs. It
	// may be nil.
	Prepare func(c *Context) In

	// Work runs on a goroutine of its own, so it must not touch the world. It
	// should return soon after ctx is canceled.
	Work func(ctx context.Context, in In) (Out, error)

	// Finish runs on the first tick after Work has returned, and gives the
	// leaf's status; Running starts the work again. Nil means Success, or Failure
	// if Work returned an error.
	Finish func(c *Context, out Out, err error) Status
}

// An asyncRun is the runtime data of an Async leaf.
type asyncRun struct {
	job *job `bt:"-"` // so a restored node starts its work again
}

// A job is one call of Work. Its results may be read once done is closed.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	finish func(*Context) Status
}

// Async is a leaf that does slow work, such as finding a path, off the frame. It
// is running until the work is done. An abort cancels the work's context and
// drops whatever comes of it. Otherwise a panic in the work is reported like one
// in a hook. Nothing waits for canceled work to return, not even Close.
//
// It is the one built-in node that allocates, and that depends on real time.
func Async[In, Out any](name string, hooks AsyncHooks[In, Out]) Node {
	s := stateful(name, Hooks[asyncRun]{
		Update: func(c *Context, run *asyncRun) Status {
			if run.job == nil {
				run.job = hooks.start(c)
				return Running
			}
			select {
			case <-run.job.done:
				finish := run.job.finish
				run.stop()
				return finish(c)
			default:
				return Running
			}
		},
		OnTerminate: func(_ *Context, run *asyncRun, _ Status) { run.stop() },
	}, 0)
	s.behavior.Discard = func(data unsafe.Pointer) func() {
		run := *(*asyncRun)(data) // invariant: this is the node's own data
		return run.stop
	}
	detailData(s, func(*asyncRun) (string, Time) { return "waits for its work", 0 })
	s.require(hooks.Work != nil, "its Work hook is nil")
	return s.node()
}

func (run *asyncRun) stop() {
	if run.job != nil {
		run.job.cancel()
		run.job = nil
	}
}

func (hooks AsyncHooks[In, Out]) start(c *Context) *job {
	var in In
	if hooks.Prepare != nil {
		in = hooks.Prepare(c)
		c.stopIfEnded()
	}
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(j.done)
		defer func() {
			if j.finish == nil {
				j.finish = crashed(recover(), debug.Stack())
			}
		}()
		out, err := hooks.Work(ctx, in)
		j.finish = func(c *Context) Status {
			if hooks.Finish == nil {
				return successIf(err == nil)
			}
			return hooks.Finish(c, out, err)
		}
	}()
	return j
}

// crashed returns the finish of work that did not return.
func crashed(value any, stack []byte) func(*Context) Status {
	err := errors.New("its goroutine exited")
	if value != nil {
		err = panicError(value)
	}
	return func(c *Context) Status {
		c.fail(fmt.Errorf("in Work: %w", err), stack)
		return Failure // never reached
	}
}
