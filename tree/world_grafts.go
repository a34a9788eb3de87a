package tree

// Replace makes t take the place of old wherever that is grafted, now and from
// now on. The runner's owner does the same for roles, with [Runner.Current].
// Neither tree may be nil.
func (r *Runner) Replace(old, t *Tree) {
	old = r.Current(old)
	if old == t {
		return
	}
	for earlier, current := range r.replaced {
		if current == old {
			r.replaced[earlier] = t
		}
	}
	r.replaced[old] = t
	delete(r.replaced, t)
	for a := range r.agents.all() {
		if a.tree == old { // even if its role names old again by the next frame
			r.changed = append(r.changed, a.entity)
		}
		for in := range r.instancesOf(a) {
			for _, id := range in.tree.grafts {
				if r.grafted(in, id).tree == old {
					*(*grafting)(r.find(in.memoryKey(id))) = r.newGrafting(t)
					a.rouse()
				}
			}
		}
	}
}

// Current returns the tree that has taken the place of t, or else t.
func (r *Runner) Current(t *Tree) *Tree {
	if current := r.replaced[t]; current != nil {
		return current
	}
	return t
}
