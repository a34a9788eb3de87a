package tree

import "github.com/yohamta/donburi"

// What hooks leave pending is dealt with in three stages, each of which includes the
// one before: freeing memory, calling OnError, and removing entities.

// despawn is Context.Despawn.
func (r *Runner) despawn(e donburi.Entity) {
	if a := r.agents.find(e); a != nil {
		r.worker.interrupt(a)
	}
	r.worker.despawnLater(e)
}

// freePending frees what hooks may have been using, if none is running.
func (r *Runner) freePending() {
	if r.worker.inHook() {
		return
	}
	pending := &r.worker.pending
	for _, block := range pending.frees {
		r.store.heap.Free(block)
	}
	for _, a := range pending.agents {
		r.forget(a)
	}
	for _, graft := range pending.grafts {
		r.store.release(graft)
	}
	pending.frees, pending.agents, pending.grafts = pending.frees[:0], pending.agents[:0], pending.grafts[:0]
}

// flushErrors also tells OnError of the waiting errors, if no hook is running.
func (r *Runner) flushErrors() {
	r.freePending()
	pending := &r.worker.pending
	for !r.worker.inHook() && len(pending.errors) > 0 {
		err := pending.errors[0]
		pending.errors = pending.errors[1:]
		r.config.OnError(err)
	}
}

// flushEffects also removes the despawned entities. It must be safe to do so.
func (r *Runner) flushEffects() {
	r.flushErrors()
	pending := &r.worker.pending
	for i := 0; i < len(pending.despawns); i++ { //nolint:intrange // hooks may despawn more
		if e := pending.despawns[i]; r.isAlive(e) && !r.isBeingRemoved(e) { // Close may be called from its OnRemove
			r.world.Remove(e)
			r.flushErrors()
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
		r.flushEffects()
		r.store.forgetShared()
	}
}
