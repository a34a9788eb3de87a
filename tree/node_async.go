package tree

import (
	"context"
	"fmt"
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

type asyncResult[Out any] struct {
	out Out
	err error
}

// Async is a leaf that does slow work, such as finding a path, off the frame. It is running until the work is
// done. An abort cancels the work's context and drops whatever comes of it. Otherwise a panic in the work is
// reported like one in a hook. Nothing waits for canceled work to return, not even Close.
//
// At most Config.AsyncLimit calls of Work run at once, and the others wait in order. The node allocates, and
// the tick on which its result comes depends on real time, unless Config.AsyncFrames is set. A save does not
// hold work: a restored node starts again from Prepare.
func Async[In, Out any](name string, hooks AsyncHooks[In, Out]) Node {
	s := stateful(name, Hooks[asyncRun]{
		Update: func(c *Context, run *asyncRun) Status {
			if run.job == nil {
				run.job = hooks.start(c)
				return Running
			}
			done := run.job
			if !c.runner.hasResult(done) {
				return Running
			}
			run.stop()
			return hooks.finish(c, done)
		},
		OnTerminate: func(_ *Context, run *asyncRun, _ Status) { run.stop() },
	}, 0)
	s.behavior.Discard = func(data unsafe.Pointer) func() {
		run := *(*asyncRun)(data) // invariant: this is the node's own data
		return run.stop
	}
	setDetail(s, func(*asyncRun) (string, Time) { return "waits for its work", 0 })
	s.require(hooks.Work != nil, "its Work hook is nil")
	return s.node()
}

func (run *asyncRun) stop() {
	if run.job != nil {
		run.job.stop()
		run.job = nil
	}
}

func (hooks AsyncHooks[In, Out]) start(c *Context) *job {
	var in In
	if hooks.Prepare != nil {
		in = hooks.Prepare(c)
		c.stopIfEnded()
	}
	return c.runner.jobs.add(func(ctx context.Context) any {
		out, err := hooks.Work(ctx, in)
		return asyncResult[Out]{out, err}
	}, c.runner.clock.frame+uint64(c.runner.config.AsyncFrames))
}

// finish takes the result of a job, which may have been started by the node that this one has replaced in a patch.
func (hooks AsyncHooks[In, Out]) finish(c *Context, j *job) Status {
	result, fits := j.result.(asyncResult[Out])
	switch {
	case j.crash != nil:
		c.fail(fmt.Errorf("in Work: %w", j.crash), j.stack)
	case !fits:
		return Running // which starts the work again
	case hooks.Finish != nil:
		return hooks.Finish(c, result.out, result.err)
	}
	return successIf(result.err == nil)
}
