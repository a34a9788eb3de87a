package tree

import (
	"cmp"
	"fmt"
	"unsafe"
)

// send queues an event for a target, calls assign with each new payload, and unshares what that stores.
func send(to Target, e *event, assign func(unsafe.Pointer)) {
	if e == nil {
		panic("tree: Send of the zero Event; make it with NewEvent")
	}
	fill := func(p unsafe.Pointer) {
		assign(p)
		e.unshare(p)
	}
	h, w, isCrowd := unpack(to)
	if caller := cmp.Or(h.runner, w.runner).caller(h.origin | w.origin); caller != nil {
		fill(caller.addWithValue(effect{apply: applySend, event: e, agent: h, crowd: w, isCrowd: isCrowd}, e.id, e.typ))
		return
	}
	if isCrowd {
		w.visitMembers(func(a *agent) { w.runner.sendTo(a, e, fill) })
	} else if a := h.joined(); a != nil {
		h.runner.sendTo(a, e, fill)
	}
	if r := cmp.Or(h.runner, w.runner); r != nil {
		r.flushErrorsIfSafe()
	}
}

func (r *Runner) sendTo(a *agent, e *event, fill func(unsafe.Pointer)) {
	err := r.withRoom(a, func() error {
		d, limit := r.store.deliveryOf(a, e)
		if limit == 0 || a.isDone() {
			return nil
		}
		r.makeUpPause(a)
		if length := a.queued; d.keepsLatest {
			if r.store.dropEarlier(a, e, r.worker.arrivedAt(a)); a.queued < length {
				limit = max(limit, int(length)) // urgent events may have filled the queue since
			}
		}
		payload, err := r.store.enqueue(a, e, limit)
		if err == nil {
			fill(payload)
			a.wakeNow()
		}
		return err
	})
	if err != nil {
		r.worker.report(&AgentError{Entity: a.entity, Err: fmt.Errorf("missed event %q: %w", e.name, err)})
	}
}
