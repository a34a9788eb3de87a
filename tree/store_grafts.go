package tree

import (
	"iter"
	"unsafe"
)

// A graftRun is the runtime data of a Graft node: the tree that it is running.
type graftRun struct {
	instance
	root     branch
	serial   uint64 // of its grafting
	storedIn uint64 // the last frame whose events have set its variables
}

// A grafting is what is in a slot. It is the memory of the first Graft node with
// the slot's name.
type grafting struct {
	tree   *Tree
	serial uint64 // tells it from an earlier one of the same tree
}

func (st *store) newGrafting(t *Tree) grafting {
	return grafting{t, st.graftings.Add(1)}
}

// graftIn returns a node's block as the run of a graft, or nil if it is none.
func (t *Tree) graftIn(id nodeID, block unsafe.Pointer) *graftRun {
	if block == nil || !t.isGraft(id) || (*graftRun)(block).tree == nil {
		return nil
	}
	return (*graftRun)(block)
}

// grafted returns what is in the slot that a Graft node holds: zero if nothing.
func (st *store) grafted(in instance, holder nodeID) grafting {
	if g := (*grafting)(st.find(in.memoryKey(holder))); g != nil {
		return *g
	}
	return grafting{}
}

// graft puts t, which may be nil, in the first slot of an agent that has the name. It
// returns in how many places of its tree that slot stands, or zero if there is none.
func (st *store) graft(a *agent, slot string, t *Tree) (places int, err error) {
	for in := range st.instancesOf(a) {
		holder, ok := in.tree.graftSlots[slot]
		if !ok {
			continue
		}
		st.free(in.memoryKey(holder))
		if t != nil {
			var p unsafe.Pointer
			if p, err = st.allocate(in.tree.info[holder].behavior.memory.class, in.memoryKey(holder)); err == nil {
				*(*grafting)(p) = st.newGrafting(t)
			}
		}
		return int(in.tree.info[holder].slotPlaces), err
	}
	return 0, nil
}

// instancesOf yields the instance of an agent's tree, then of its running grafts.
func (st *store) instancesOf(a *agent) iter.Seq[instance] {
	return func(yield func(instance) bool) {
		if a.tree != nil {
			st.yieldInstances(a.own(), yield)
		}
	}
}

func (st *store) yieldInstances(in instance, yield func(instance) bool) bool {
	if !yield(in) {
		return false
	}
	for _, id := range in.tree.grafts {
		g := in.tree.graftIn(id, st.find(in.dataKey(id)))
		if g != nil && !st.yieldInstances(g.instance, yield) {
			return false
		}
	}
	return true
}
