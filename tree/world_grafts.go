package tree

import "fmt"

// Graft puts t in the named [Graft] slot of the agent's tree or, failing that, of a running graft. What was
// running in the slot is aborted when the node is next ticked, even if it is the same tree. A nil t empties the
// slot. It returns an error if there is no such slot, t is a zero Tree, or the heap is full.
func (h Agent) Graft(slot string, t *Tree) error {
	if h.isOtherAgent() && h.queueIfOnWorker(effect{apply: applyGraft, argument: deferredGraft{slot, t}}) {
		return nil
	}
	a, err := h.join()
	if err != nil {
		return err
	}
	if t != nil && t.Len() == 0 {
		return h.fail(errZeroTree)
	}
	r, guest := h.runner, h.runner.current(shapeOf(t))
	places, err := r.store.Graft(a, slot, guest)
	for r.makeRoom(err) && a.Entity == h.entity {
		places, err = r.store.Graft(a, slot, guest)
	}
	switch {
	case a.Entity != h.entity:
		return h.fail(ErrNoAgent)
	case places == 0:
		return h.fail(fmt.Errorf("its tree has no Graft slot %q", slot))
	case err != nil:
		if !r.workersAreTicking() {
			r.shortage.refuse(guest, places)
		}
		return h.fail(fmt.Errorf("slot %q: %w", slot, r.explainNoRoom(err)))
	}
	r.shortage.advice.add(guest, places)
	a.WakeNow()
	return nil
}

// A deferredGraft is the arguments of a Graft that waits for the end of the frame.
type deferredGraft struct {
	slot string
	tree *Tree
}
