package tree

import (
	"slices"

	"github.com/yohamta/donburi"
)

// What hooks leave pending: freeing memory, calling OnError, and removing entities.

// despawn is Context.Despawn.
func (r *Runner) despawn(e donburi.Entity) {
	if a := r.agents.find(e); a != nil {
		r.worker.interrupt(a)
	}
	r.worker.despawnLater(e)
}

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
		case f.block != 0:
			r.store.heap.Free(f.block)
		case f.graft.tree != nil:
			r.store.release(f.graft)
		default:
			r.forget(f.agent)
		}
		r.members.departures++
		return true
	})
}

// flushEffects does all that is pending. It must be safe to call OnError, and to remove entities.
func (r *Runner) flushEffects() {
	r.flushErrors()
	r.removeDespawned(r.flushErrors)
}

// removeDespawned removes the despawned entities, and calls flush after each.
func (r *Runner) removeDespawned(flush func()) {
	pending := &r.worker.pending
	for i := 0; i < len(pending.despawns); i++ { //nolint:intrange // hooks may despawn more
		if e := pending.despawns[i]; r.isAlive(e) && !r.isBeingRemoved(e) { // Close may be called from its OnRemove
			r.world.Remove(e)
			flush()
		}
	}
	pending.despawns, pending.any = pending.despawns[:0], false
}

// Close aborts and forgets every agent. Nothing ticks afterwards.
func (r *Runner) Close() {
	if !r.closed {
		r.closed = true
		for a := range r.agents.all() {
			r.dismiss(a, false)
		}
	}
	if !r.worker.inHook() {
		r.flushErrorsIfSafe()
		r.removeDespawned(r.flushErrorsIfSafe)
		r.flushErrorsIfSafe() // those that OnError has caused
		r.store.forgetShared()
	}
}
