package tree

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// send queues an event for a target, calls assign with each new payload, and unshares what that stores.
func send(to Target, e *layout.Event, assign func(unsafe.Pointer)) {
	if e == nil {
		panic("tree: Send of the zero Event; make it with NewEvent")
	}
	fill := func(p unsafe.Pointer) {
		assign(p)
		e.Unshare(p)
	}
	h, w, isCrowd := unpack(to)
	if caller := cmp.Or(h.runner, w.runner).caller(h.origin | w.origin); caller != nil {
		fill(caller.addWithValue(effect{apply: applySend, event: e, agent: h, crowd: w, isCrowd: isCrowd}, e.ID, e.Type))
		return
	}
	if isCrowd {
		w.visitMembers(func(a *store.Agent) { w.runner.sendTo(a, e, fill) })
	} else if a := h.joined(); a != nil {
		h.runner.sendTo(a, e, fill)
	}
	if r := cmp.Or(h.runner, w.runner); r != nil {
		r.flushErrorsIfSafe()
	}
}

func (r *Runner) sendTo(a *store.Agent, e *layout.Event, fill func(unsafe.Pointer)) {
	err := r.withRoom(a, func() error {
		d, limit := r.store.DeliveryOf(a, e)
		if limit == 0 || a.IsDone() {
			return nil
		}
		r.makeUpPause(a)
		if length := a.Queued; d.KeepsLatest {
			if r.store.DropEarlier(a, e, r.worker.arrivedAt(a)); a.Queued < length {
				limit = max(limit, int(length)) // urgent events may have filled the queue since
			}
		}
		payload, err := r.store.Enqueue(a, e, limit)
		if err == nil {
			fill(payload)
			a.WakeNow()
		}
		return err
	})
	if err != nil {
		r.worker.report(&AgentError{Entity: a.Entity, Err: fmt.Errorf("missed event %q: %w", e.Name, err)})
	}
}
