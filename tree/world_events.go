package tree

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A fillFunc puts the payload of an event that is being sent at an address.
type fillFunc func(unsafe.Pointer)

// send queues an event for a target.
func send(to Target, e *layout.Event, fill fillFunc) {
	if e == nil {
		panic("tree: Send of the zero Event; make it with NewEvent")
	}
	h, w, isCrowd := splitTarget(to)
	r := cmp.Or(h.runner, w.runner)
	switch caller := r.callingWorker(h.origin | w.origin); {
	case r == nil:
		return
	case caller != nil:
		caller.send(addressOfTarget(h, w, isCrowd), e, fill)
		return
	case !isCrowd && r.worker.inHook() && r.worker.contexts[0].isServing(h.entity):
		r.sendTo(&r.worker, r.worker.contexts[0].agent, e, fill)
	case isCrowd:
		w.visitMembers(func(a *store.Agent) { r.sendTo(&r.worker, a, e, fill) })
	default:
		if a := h.syncedRecord(); a != nil {
			r.sendTo(&r.worker, a, e, fill)
		}
	}
	if r.worker.pending.any || len(r.errors.later) > 0 {
		r.flushErrorsIfSafe()
	}
}

// send is for a worker's hook. Its own agent gets the event at once, and all others at the end of the frame.
func (w *poolWorker) send(to targetAddress, e *layout.Event, fill fillFunc) {
	self := w.serving()
	isToSelf := to.includes(self) && !w.contexts[0].is(ended) // or else it may be about to be reset
	later := effect{apply: applySend, to: to, event: e}
	if isToSelf {
		w.runner.sendTo(&w.worker, self, e, fill)
		later.to.entity = self.Entity // which a crowd leaves out
	}
	if !isToSelf || to.kind != oneAgent {
		payload := w.addWithValue(later, e.ID, e.Type)
		fill(payload)
		e.Unshare(payload)
	}
}

func applySend(r *Runner, e *effect) {
	fill := func(to unsafe.Pointer) { e.event.Assign(to, e.value) }
	if h, w := e.to.handles(r); e.to.kind != oneAgent {
		w.visitMembers(func(a *store.Agent) {
			if a.Entity != e.to.entity {
				r.sendTo(&r.worker, a, e.event, fill)
			}
		})
	} else if a := h.syncedRecord(); a != nil {
		r.sendTo(&r.worker, a, e.event, fill)
	}
}

// sendTo queues an event for one agent, if that listens to it. Any error goes to the worker.
func (r *Runner) sendTo(w *worker, a *store.Agent, e *layout.Event, fill fillFunc) {
	payload := r.store.EnqueueByRoute(&w.route, a, e)
	if payload == nil {
		var err error
		if payload, err = r.enqueue(w, a, e); err != nil {
			w.report(&AgentError{Entity: a.Entity, Err: fmt.Errorf("missed event %q: %w", e.Name, err)})
		}
		if payload == nil {
			return
		}
	}
	if fill(payload); e.MayShare {
		e.Unshare(payload)
	}
	a.Wake()
}

// enqueue returns where to put the payload, or nil if the agent does not get the event.
func (r *Runner) enqueue(w *worker, a *store.Agent, e *layout.Event) (unsafe.Pointer, error) {
	if a.IsDone() {
		return nil, nil
	}
	d, limit := r.store.DeliveryOf(a, e)
	if limit == 0 {
		return nil, r.store.CheckPayloadType(a, e)
	}
	// Its arrival writes a variable. Without room for that, refuse it now rather than abort the agent then.
	if a.Variables <= store.NoVariables && a.Tree.Events.Get(e.ID) != nil {
		if err := r.withRoom(a, func() error { return r.store.MakeOwnVariables(a) }); err != nil || a.IsDone() {
			return nil, err
		}
	}
	if a.Is(store.Paused) {
		r.shiftTimesByPause(a)
	}
	if d.Add(e.Delivery); d.IsUrgent {
		limit *= 2
	}
	if length := r.store.QueueLength(a); length > 0 {
		if d.KeepsLatest && r.store.DropEarlier(a, e, w.eventsInTick(a)) {
			d.IsUrgent = true
		}
		if length >= limit && r.store.QueueLength(a) == length {
			return nil, fmt.Errorf("%w at %d events; compile its tree with a higher QueueLimit", ErrQueueFull, limit)
		}
	}
	payload := r.store.Enqueue(a, e, d.IsUrgent)
	if !d.KeepsLatest && len(a.Tree.Grafts) == 0 {
		w.route = r.store.RouteTo(a, e, d.IsUrgent)
	}
	return payload, nil
}
