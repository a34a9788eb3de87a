package store

import (
	"iter"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A GraftRun is the runtime data of a Graft node: the tree that it is running.
type GraftRun struct {
	Instance
	Root     Branch
	Serial   uint64 // of the Grafting that it is running
	StoredIn uint64 // the last frame whose events were stored in its variables
}

// A Grafting is what is in a slot. It is the memory of the first Graft node with
// the slot's name.
type Grafting struct {
	Tree   *layout.Tree
	Serial uint64 // differs each time a tree is put in a slot, even the same tree
}

// NewGrafting returns a Grafting that differs from all earlier ones.
func (st *Store) NewGrafting(t *layout.Tree) Grafting {
	return st.GraftingWith(t, st.graftings.Add(1))
}

// Graftings returns how many times NewGrafting has been called.
func (st *Store) Graftings() uint64 { return st.graftings.Load() }

// GraftingWith returns a Grafting with a given serial, for a slot of this store. The tree may be nil.
func (st *Store) GraftingWith(t *layout.Tree, serial uint64) Grafting {
	if t != nil && t.MayClaim {
		st.graftsClaim.Store(true)
	}
	return Grafting{t, serial}
}

// GraftsMayClaim reports whether any agent has had a graft that can claim a place.
func (st *Store) GraftsMayClaim() bool { return st.graftsClaim.Load() }

// RetriesClaims reports whether an agent has a claim that a reactive flow starts again while a later child runs.
func (st *Store) RetriesClaims(a *Agent) bool {
	return a.Tree.RetriesClaims || st.GraftsMayClaim() && st.graftsRetryClaims(a.Own(), false)
}

func (st *Store) graftsRetryClaims(host Instance, isRetried bool) bool {
	for _, id := range host.Tree.Grafts {
		n := &host.Tree.Nodes[id]
		if t := st.Grafted(host, n.SlotHolder).Tree; t != nil && (t.RetriesClaims || t.MayClaim && (isRetried || n.IsRetried)) {
			return true
		}
		if g := GraftIn(host.Tree, id, st.Find(host.DataKey(id))); g != nil && st.graftsRetryClaims(g.Instance, isRetried || n.IsRetried) {
			return true
		}
	}
	return false
}

// GraftIn returns a node's block as the run of a graft. It returns nil unless the node is a Graft that is
// running a tree.
func GraftIn(t *layout.Tree, id layout.NodeID, block unsafe.Pointer) *GraftRun {
	if block == nil || !t.IsGraft(id) || (*GraftRun)(block).Tree == nil {
		return nil
	}
	return (*GraftRun)(block)
}

// Grafted returns what is in a slot, or zero if it is empty. holder is the slot's SlotHolder.
func (st *Store) Grafted(in Instance, holder layout.NodeID) Grafting {
	if g := (*Grafting)(st.Find(in.MemoryKey(holder))); g != nil {
		return *g
	}
	return Grafting{}
}

// Graft puts t, which may be nil, in the agent's first slot with the given name. It returns how many Graft
// nodes name that slot, or zero if there is no such slot.
func (st *Store) Graft(a *Agent, slot string, t *layout.Tree) (places int, err error) {
	for in := range st.InstancesOf(a) {
		holder, ok := in.Tree.GraftSlots[slot]
		if !ok {
			continue
		}
		st.Free(in.MemoryKey(holder))
		if t != nil {
			var p unsafe.Pointer
			if p, err = st.allocate(in.Tree.Nodes[holder].Data.Memory.Class, in.MemoryKey(holder)); err == nil {
				*(*Grafting)(p) = st.NewGrafting(t)
			}
		}
		return int(in.Tree.Nodes[holder].SlotNodeCount), err
	}
	return 0, nil
}

// InstancesOf yields the instance of an agent's tree, then of its running grafts.
func (st *Store) InstancesOf(a *Agent) iter.Seq[Instance] {
	return func(yield func(Instance) bool) {
		if a.Tree != nil {
			st.yieldInstances(a.Own(), yield)
		}
	}
}

// HasInstance reports whether an instance is one of an agent's.
func (st *Store) HasInstance(a *Agent, in Instance) bool {
	return a.Tree != nil && !st.yieldInstances(a.Own(), func(other Instance) bool { return other != in })
}

// AppendGrafts appends the trees that an instance runs or has in slots, at any depth. Some may come twice.
func (st *Store) AppendGrafts(trees []*layout.Tree, in Instance) []*layout.Tree {
	for _, id := range in.Tree.Grafts {
		if t := st.Grafted(in, id).Tree; t != nil {
			trees = append(trees, t)
		}
		if g := GraftIn(in.Tree, id, st.Find(in.DataKey(id))); g != nil {
			trees = st.AppendGrafts(append(trees, g.Tree), g.Instance)
		}
	}
	return trees
}

func (st *Store) yieldInstances(in Instance, yield func(Instance) bool) bool {
	if !yield(in) {
		return false
	}
	for _, id := range in.Tree.Grafts {
		g := GraftIn(in.Tree, id, st.Find(in.DataKey(id)))
		if g != nil && !st.yieldInstances(g.Instance, yield) {
			return false
		}
	}
	return true
}
