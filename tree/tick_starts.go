package tree

import (
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// noteStart records the start time of the highest node that has started in this tick, among n and its ancestors
// in the branch: see store.StartTimes. n has just returned Running, and was is the branch as it was before.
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

// startColumns returns the columns that hold the current instance's start times.
func (c *Context) startColumns() store.StartColumns {
	switch c.instanceID {
	case c.agent.Instance:
		return store.OwnColumns(c.agent)
	case c.graftColumns.Instance:
		return c.graftColumns
	}
	return store.StartColumns{Instance: c.instanceID} // a graft that is being aborted
}

// A pendingStart is a buffered write of the present time to a column. Each write misses the processor's cache,
// and a batch of them takes a quarter of the time that they would one by one.
type pendingStart struct{ column, entity uint32 }

const startsAtOnce = 512

// writeStarts carries out the pending starts. It is called when a level is left, and before the slots are read
// or reset.
func (w *worker) writeStarts() {
	for _, start := range w.starts {
		w.store.Starts.Columns[start.column][start.entity] = layout.Time(w.clock.now)
	}
	w.starts = w.starts[:0]
}
