package tree

import "fmt"

// knownTrees are the trees that a world remembers, whether or not an agent has them.
type knownTrees struct {
	replaced    map[*Tree]*Tree // what has taken the place of each
	savedGrafts []*Tree
}

// Replace makes t take the place of old wherever that is grafted, now and from
// now on. The runner's owner does the same for roles, with [Runner.Current].
// Neither tree may be nil.
func (r *Runner) Replace(old, t *Tree) {
	old = r.Current(old)
	if old == t {
		return
	}
	for earlier, current := range r.trees.replaced {
		if current == old {
			r.trees.replaced[earlier] = t
		}
	}
	r.trees.replaced[old] = t
	delete(r.trees.replaced, t)
	for a := range r.agents.all() {
		if a.tree == old { // even if its role names old again by the next frame
			r.members.changed = append(r.members.changed, a.entity)
		}
		for in := range r.store.instancesOf(a) {
			for _, id := range in.tree.grafts {
				if r.store.grafted(in, id).tree == old {
					*(*grafting)(r.store.find(in.memoryKey(id))) = r.store.newGrafting(t)
					a.wakeNow()
				}
			}
		}
	}
}

// Current returns the tree that has taken the place of t, or else t.
func (r *Runner) Current(t *Tree) *Tree {
	if current := r.trees.replaced[t]; current != nil {
		return current
	}
	return t
}

// Graft puts t in the named [Graft] slot of the agent's tree or, failing that, of
// a running graft. What was running in the slot is aborted when the node is next
// ticked, even if it is the same tree. A nil t empties the slot.
func (h Agent) Graft(slot string, t *Tree) error {
	a, err := h.join()
	if err != nil {
		return err
	}
	if t != nil && t.Len() == 0 {
		return h.fail(errZeroTree)
	}
	r := h.runner
	for in := range r.store.instancesOf(a) {
		holder, ok := in.tree.graftSlots[slot]
		if !ok {
			continue
		}
		key := in.memoryKey(holder)
		r.store.free(key)
		if t != nil {
			p, err := r.store.allocate(in.tree.info[holder].behavior.memory.class, key)
			if err != nil {
				return h.fail(fmt.Errorf("slot %q: %w", slot, err))
			}
			*(*grafting)(p) = r.store.newGrafting(r.Current(t))
		}
		a.wakeNow()
		return nil
	}
	return h.fail(fmt.Errorf("its tree has no Graft slot %q", slot))
}
