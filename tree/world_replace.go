package tree

import (
	"weak"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// replacements are those of one world, by the serial of the old tree. That is not kept alive.
type replacements map[uint64]replacement

// A replacement says what has taken the place of a tree.
type replacement struct {
	old     weak.Pointer[layout.Tree]
	current *layout.Tree
	named   bool // whether Replace was given old itself, and not one that old had replaced
}

// Replace makes t take the place of old in every component and graft, now and from now on.
// Neither tree may be nil.
func (r *Runner) Replace(old, t *Tree) {
	r.requireIdle("Replace")
	r.replace(&old.shape, &t.shape)
}

func (r *Runner) replace(old, t *layout.Tree) {
	defer r.updateTrees()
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
	r.replaced[outgoing.Serial] = replacement{weak.Make(outgoing), t, false}
	r.replaced[old.Serial] = replacement{weak.Make(old), t, true}
	delete(r.replaced, t.Serial)
	r.replaceInAgents(outgoing, t)
	r.forgetReplacedTrees()
}

// resolveReplacement returns the trees that the arguments of Replace stand for. One that has been
// replaced is stale, and stands for its successor. It comes back only if the call is plainly an undoing.
func (r *Runner) resolveReplacement(old, t *layout.Tree) (outgoing, incoming *layout.Tree) {
	outgoing = r.current(old)
	stale, isStale := r.replaced[t.Serial]
	if undoes := stale.current == old || t == old || !stale.named && stale.current == outgoing; isStale && !undoes {
		return outgoing, stale.current
	}
	return outgoing, t
}

func (r *Runner) replaceInAgents(old, t *layout.Tree) {
	for a := range r.agents.all() {
		if a.Tree == old { // even if its role names old again by the next frame
			r.members.changed = append(r.members.changed, a.Entity)
		}
		for in := range r.store.InstancesOf(a) {
			for _, id := range in.Tree.Grafts {
				if r.store.Grafted(in, id).Tree == old {
					*(*store.Grafting)(r.store.Find(in.MemoryKey(id))) = r.store.NewGrafting(t)
					a.WakeNow()
				}
			}
		}
	}
	r.shortage.advice = nil
}

// Current returns the tree that has taken the place of t, or else t.
func (r *Runner) Current(t *Tree) *Tree { return treeOf(r.current(shapeOf(t))) }

func (r *Runner) current(t *layout.Tree) *layout.Tree {
	if t != nil && len(r.replaced) > 0 {
		if current := r.replaced[t.Serial].current; current != nil {
			return current
		}
	}
	return t
}
