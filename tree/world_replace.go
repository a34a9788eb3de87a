package tree

import "weak"

// replacements are those of one world, by the serial of the old tree. That is not kept alive.
type replacements map[uint64]replacement

// A replacement says what has taken the place of a tree.
type replacement struct {
	old     weak.Pointer[Tree]
	current *Tree
	named   bool // whether Replace was given old itself, and not one that old had replaced
}

// Replace makes t take the place of old wherever that is grafted, now and from
// now on. The runner's owner does the same for roles, with [Runner.Current].
// Neither tree may be nil.
func (r *Runner) Replace(old, t *Tree) {
	r.requireIdle("Replace")
	outgoing, t := r.resolveReplacement(old, t)
	if outgoing == t {
		return
	}
	for serial, earlier := range r.replaced {
		switch {
		case earlier.old.Value() == nil:
			delete(r.replaced, serial)
		case earlier.current == outgoing:
			earlier.current = t
			r.replaced[serial] = earlier
		}
	}
	r.replaced[outgoing.serial] = replacement{weak.Make(outgoing), t, false}
	r.replaced[old.serial] = replacement{weak.Make(old), t, true}
	delete(r.replaced, t.serial)
	r.replaceInAgents(outgoing, t)
	r.worker.tracer.treeReplaced(func(t *Tree) bool { return r.Current(t) != t })
}

// resolveReplacement returns the trees that the arguments of Replace stand for. One that has been
// replaced is stale, and stands for its successor. It comes back only if the call is plainly an undoing.
func (r *Runner) resolveReplacement(old, t *Tree) (outgoing, incoming *Tree) {
	outgoing = r.Current(old)
	stale, isStale := r.replaced[t.serial]
	if undoes := stale.current == old || t == old || !stale.named && stale.current == outgoing; isStale && !undoes {
		return outgoing, stale.current
	}
	return outgoing, t
}

func (r *Runner) replaceInAgents(old, t *Tree) {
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
	r.shortage.advice = nil
}

// Current returns the tree that has taken the place of t, or else t.
func (r *Runner) Current(t *Tree) *Tree {
	if t != nil && len(r.replaced) > 0 {
		if current := r.replaced[t.serial].current; current != nil {
			return current
		}
	}
	return t
}
