package tree

import (
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// ForgetHandles empties the cache of every running branch of the agent, so that
// its next tick has only the index to go by.
func (h Agent) ForgetHandles() {
	a := h.record()
	if a == nil {
		return
	}
	a.Root.Block, a.Variables = 0, 0
	for in := range h.runner.store.InstancesOf(a) {
		for _, id := range in.Tree.WithData {
			block := h.runner.store.Find(in.DataKey(id))
			if block == nil {
				continue
			}
			branches := store.BranchesIn(in.Tree.Nodes[id].Data, block)
			for i := range branches {
				branches[i].Block = 0
			}
			if g := store.GraftIn(in.Tree, id, block); g != nil {
				g.Root.Block = 0
			}
		}
	}
}

// BlockBytes returns what HeapFor allows one agent between ticks and during one,
// before it rounds up to pages.
func (t *Tree) BlockBytes() (held, peak int) {
	between, during := t.shape.DemandOf(layout.RootID)
	return bytesOf(between), bytesOf(during)
}

// LastingBytes is like BlockBytes, for what one agent holds outside runs.
func (t *Tree) LastingBytes() int {
	each, _ := t.shape.LastingDemand()
	return bytesOf(each)
}

func bytesOf(d layout.Demand) (total int) {
	const entryBytes = 16
	for class, n := range d {
		total += n * (class.Size() + entryBytes)
	}
	return total
}
