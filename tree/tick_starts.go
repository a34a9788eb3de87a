package tree

import (
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// noteStart keeps the time of the highest node that has started in this tick, of n and those above it
// in its branch: see store.StartTimes. n has just returned Running, and was is the branch from before.
func (c *Context) noteStart(n *layout.Node, was store.Branch) {
	nodes, kept := c.tree.Nodes, c.resumedAt
	if was.At != 0 && !was.Is(store.ChildWasRunning) && nodes[was.At].IsAbove(n.ID) {
		kept = was.At // a control, which has started a child, perhaps the same one again
	}
	if n.ID == kept || n.IsAbove(kept) {
		return
	}
	for n.ParentInBranch != 0 && (kept < n.ParentInBranch || kept >= nodes[n.ParentInBranch].End) {
		n = &nodes[n.ParentInBranch]
	}
	in, w := c.startColumns(), c.worker
	if int(n.StartSlot) >= in.Count {
		c.store.SetStartWithoutColumn(c.agent, c.instance(), n.StartSlot, layout.Time(c.now))
	} else if w.starts = append(w.starts, pendingStart{uint32(in.First) + uint32(n.StartSlot), uint32(c.agent.Entity.Id())}); len(w.starts) == startsAtOnce {
		w.writeStarts()
	}
}

// startColumns returns those of the current instance.
func (c *Context) startColumns() store.StartColumns {
	switch c.instanceID {
	case c.agent.Instance:
		return store.OwnColumns(c.agent)
	case c.graftColumns.Instance:
		return c.graftColumns
	}
	return store.StartColumns{Instance: c.instanceID} // a graft that is being aborted
}

// A pendingStart is a write of the present time to a column. Each misses the processor's cache, and
// many in a row take a quarter of the time that they would one by one between ticks.
type pendingStart struct{ column, entity uint32 }

const startsAtOnce = 512

// writeStarts comes when a level is left, and before the slots are read or reset.
func (w *worker) writeStarts() {
	for _, start := range w.starts {
		w.store.Starts.Columns[start.column][start.entity] = layout.Time(w.clock.now)
	}
	w.starts = w.starts[:0]
}
