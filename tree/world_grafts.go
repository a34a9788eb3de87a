package tree

import "fmt"

// Graft puts t in the named [Graft] slot of the agent's tree or, failing that, of
// a running graft. What was running in the slot is aborted when the node is next
// ticked, even if it is the same tree. A nil t empties the slot.
func (h Agent) Graft(slot string, t *Tree) error {
	if h.isOtherAgent() && h.queueIfOnWorker(effect{apply: applyGraft, slot: slot, argument: t}) {
		return nil
	}
	a, err := h.join()
	if err != nil {
		return err
	}
	if t != nil && t.Len() == 0 {
		return h.fail(errZeroTree)
	}
	r, t := h.runner, h.runner.Current(t)
	places, err := r.store.graft(a, slot, t)
	for r.makeRoom(err) && a.entity == h.entity {
		places, err = r.store.graft(a, slot, t)
	}
	switch {
	case a.entity != h.entity:
		return h.fail(ErrNoAgent)
	case places == 0:
		return h.fail(fmt.Errorf("its tree has no Graft slot %q", slot))
	case err != nil:
		if !r.workersAreTicking() {
			r.shortage.refuse(t, places)
		}
		return h.fail(fmt.Errorf("slot %q: %w", slot, r.explain(err)))
	}
	r.shortage.advice.add(t, places)
	a.wakeNow()
	return nil
}
