package tree

import (
	"maps"
	"slices"
	"weak"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// replacements record which trees Replace has replaced in one world, and by what.
type replacements struct {
	bySerial     map[uint64]replacement // by the serial of the old tree
	predecessors map[uint64][]uint64    // by the serial of a current tree: the trees that it may have replaced
	sweepAt      int                    // the size of bySerial at which entries for garbage-collected trees are dropped
}

// A replacement says which tree has taken the place of an old tree. It does not keep the old tree alive.
type replacement struct {
	old      weak.Pointer[layout.Tree]
	current  *layout.Tree
	wasNamed bool // whether Replace was given old itself, and not a predecessor of it
}

// add records that t replaces outgoing. old is the tree that the caller named: outgoing, or a predecessor of
// it.
func (all *replacements) add(old, outgoing, t *layout.Tree) {
	if all.bySerial == nil {
		all.bySerial, all.predecessors = map[uint64]replacement{}, map[uint64][]uint64{}
	}
	serials := all.predecessors[t.Serial]
	serials = append(serials, outgoing.Serial)
	for _, serial := range all.predecessors[outgoing.Serial] {
		switch earlier := all.bySerial[serial]; {
		case earlier.current != outgoing:
		case earlier.old.Value() == nil:
			delete(all.bySerial, serial)
		default:
			earlier.current = t
			all.bySerial[serial], serials = earlier, append(serials, serial)
		}
	}
	all.bySerial[outgoing.Serial] = replacement{weak.Make(outgoing), t, false}
	all.bySerial[old.Serial] = replacement{weak.Make(old), t, true}
	all.predecessors[t.Serial] = serials
	delete(all.bySerial, t.Serial)
	delete(all.predecessors, outgoing.Serial)
	if len(all.bySerial) >= all.sweepAt {
		maps.DeleteFunc(all.bySerial, func(_ uint64, r replacement) bool { return r.old.Value() == nil })
		maps.DeleteFunc(all.predecessors, func(_ uint64, serials []uint64) bool {
			return !slices.ContainsFunc(serials, func(serial uint64) bool { return all.bySerial[serial].current != nil })
		})
		all.sweepAt = len(all.bySerial) + len(all.bySerial)/4
	}
}

// Replace makes t take the place of old in every component and graft, now and from now on.
// Neither tree may be nil.
func (r *Runner) Replace(old, t *Tree) {
	r.requireIdle("Replace")
	r.replace(&old.shape, &t.shape)
}

func (r *Runner) replace(old, t *layout.Tree) {
	outgoing, t := r.resolveReplacement(old, t)
	if outgoing != t {
		r.replaced.add(old, outgoing, t)
		r.replaceInAgents(outgoing, t)
		r.forgetReplacedTrees(outgoing)
		r.moveUsers(outgoing, t)
	}
	if old != t {
		r.moveUsers(old, t)
	}
}

// resolveReplacement returns the trees that the arguments of Replace stand for. A tree that has been replaced
// is stale, and stands for its successor. A stale t comes back only if the call plainly undoes its replacement.
func (r *Runner) resolveReplacement(old, t *layout.Tree) (outgoing, incoming *layout.Tree) {
	outgoing = r.current(old)
	stale, isStale := r.replaced.bySerial[t.Serial]
	if undoes := stale.current == old || t == old || !stale.wasNamed && stale.current == outgoing; isStale && !undoes {
		return outgoing, stale.current
	}
	return outgoing, t
}

func (r *Runner) replaceInAgents(old, t *layout.Tree) {
	for _, a := range r.usersOf(old).agents {
		if a.Tree == old { // even if its role names old again by the next frame
			r.members.changed = append(r.members.changed, a.Entity)
		}
		if a.Tree == nil || len(a.Tree.Grafts) == 0 {
			continue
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
	r.users.stamp, r.shortage.advice = r.usersStamp(), nil
}

// Current returns the tree that has taken the place of t, or else t.
func (r *Runner) Current(t *Tree) *Tree { return treeOf(r.current(shapeOf(t))) }

func (r *Runner) current(t *layout.Tree) *layout.Tree {
	if t != nil && len(r.replaced.bySerial) > 0 {
		if current := r.replaced.bySerial[t.Serial].current; current != nil {
			return current
		}
	}
	return t
}
