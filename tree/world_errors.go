package tree

import (
	"fmt"
	"runtime"
	"strings"
)

// OnError may do anything, such as remove the agent at fault. So it is called only at a
// safe point: outside any hook, outside any removal, and outside itself.

// maxLaterErrors bounds the waiting errors that OnError itself has caused. An OnError that sends an event for
// each error would otherwise multiply them in every frame.
const maxLaterErrors = 1000

// errorState is the state of the calls to OnError.
type errorState struct {
	inOnError bool    // whether OnError is running
	later     []error // the errors that OnError has caused, kept for the next frame or call from the game
	dropped   int     // how many such errors did not fit in later
}

// Report passes an error to OnError, now if that is safe, and otherwise as soon as it is.
func (r *Runner) Report(err error) {
	r.requireIdle("Report")
	r.worker.report(err)
	r.flushErrorsIfSafe()
}

// flushErrorsIfSafe is flushErrors for the end of a call from the game, which may have
// come from anywhere.
func (r *Runner) flushErrorsIfSafe() {
	r.freePending()
	if r.worker.inHook() || r.errors.inOnError || len(r.worker.pending.errors)+len(r.errors.later) == 0 || isInsideRemoval() {
		return
	}
	if !r.frame.running {
		r.resumeLaterErrors()
	}
	r.flushErrors()
}

// flushErrors tells OnError of the waiting errors. No hook or removal may be under way.
func (r *Runner) flushErrors() {
	r.freePending()
	pending, state := &r.worker.pending, &r.errors
	if state.inOnError || len(pending.errors) == 0 {
		return
	}
	due := pending.errors
	pending.errors, state.inOnError = nil, true
	defer func() { // also if OnError panics, when some are still due
		kept := min(len(pending.errors), maxLaterErrors-len(state.later))
		state.later, state.dropped = append(state.later, pending.errors[:kept]...), state.dropped+len(pending.errors)-kept
		pending.errors, state.inOnError = due, false
	}()
	for len(due) > 0 {
		err := due[0]
		due = due[1:]
		r.config.OnError(err)
	}
}

// resumeLaterErrors moves the errors that OnError has caused to the front of the pending errors.
func (r *Runner) resumeLaterErrors() {
	state := &r.errors
	if state.inOnError || len(state.later) == 0 {
		return
	}
	if state.dropped > 0 {
		state.later = append(state.later, fmt.Errorf("tree: OnError has itself caused %d more errors, which are left out", state.dropped))
	}
	r.worker.pending.errors = append(state.later, r.worker.pending.errors...)
	*state = errorState{}
}

// isInsideRemoval reports whether the caller is inside donburi's World.Remove. Only the
// stack can tell: the game's own OnRemove callbacks may come before the runner's, and
// nothing at all announces the end.
func isInsideRemoval() bool {
	var stack [64]uintptr
	for skip := 0; ; skip += len(stack) {
		n := runtime.Callers(skip, stack[:])
		for _, pc := range stack[:n] {
			if strings.HasSuffix(runtime.FuncForPC(pc-1).Name(), "/donburi.(*world).Remove") {
				return true
			}
		}
		if n < len(stack) {
			return false
		}
	}
}
