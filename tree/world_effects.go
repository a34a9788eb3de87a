package tree

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/yohamta/donburi"
)

// What hooks leave pending: freeing memory, calling OnError, and changing the world.

// freePending frees what was kept for the sake of hooks that have since returned.
func (r *Runner) freePending() {
	pending := &r.worker.pending
	if len(pending.frees) == 0 {
		return
	}
	pending.frees = slices.DeleteFunc(pending.frees, func(f pendingFree) bool {
		switch {
		case r.worker.isServing(f.agent):
			return false
		case f.block != 0 || f.graft.Tree != nil:
			r.store.FreeSwept(f.block, f.graft)
		default:
			r.freeAgent(f.agent)
		}
		r.members.departures++
		return true
	})
}

// flushEffects does all that is pending. It must be safe to call OnError, and to remove entities.
func (r *Runner) flushEffects() {
	r.flushErrors()
	r.changeWorld(r.flushErrors)
}

// changeWorld removes the despawned entities and calls the deferred functions. It calls flush after each.
func (r *Runner) changeWorld(flush func()) {
	pending := &r.worker.pending
	for i := 0; i < len(pending.changes); i++ { // hooks may add more
		change := pending.changes[i]
		pending.changes[i] = worldChange{} // in case it calls Close, which comes here again
		switch {
		case change.do != nil:
			r.callGame(change.entity, "a deferred function", func() { change.do(r.world) })
		case r.isAlive(change.entity) && !r.isBeingRemoved(change.entity): // Close may be called from its OnRemove
			r.world.Remove(change.entity)
		}
		flush()
	}
	pending.changes, pending.any = pending.changes[:0], false
}

// callGame calls a function of the game's on behalf of an entity. It counts as a hook that belongs to no agent,
// so errors wait until it has returned, and its panic is reported as an error.
func (r *Runner) callGame(e donburi.Entity, name string, call func()) {
	c := r.worker.enter()
	defer c.leave()
	defer func() {
		if cause := recover(); cause != nil {
			r.worker.report(&AgentError{Entity: e, Err: fmt.Errorf("in %s: %w", name, panicError(cause)), Stack: debug.Stack()})
		}
	}()
	call()
}

// Close aborts and forgets every agent. Nothing ticks afterwards.
func (r *Runner) Close() {
	r.requireIdle("Close")
	if !r.closed {
		r.closed = true
		for a := range r.agents.all() {
			r.dismiss(a, false)
		}
	}
	if !r.worker.inHook() {
		r.flushErrorsIfSafe()
		if !isInsideRemoval() { // or else it might remove that entity again; the next Step or Close comes back here
			r.changeWorld(r.flushErrorsIfSafe)
		}
		r.flushErrorsIfSafe() // the errors that OnError itself has caused
		r.store.ForgetShared()
	}
}
