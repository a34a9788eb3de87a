package tree

import (
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// graftSpec describes a node that runs whatever tree is in the named slot.
func graftSpec(slot string) *spec {
	s := stateful("Graft", Hooks[store.GraftRun]{Update: (*Context).tickGraft}, 0)
	s.behavior.GraftSlot, s.behavior.Memory = slot, memoryOf[store.Grafting]()
	s.behavior.beforeTerminate = func(c *Context, data unsafe.Pointer, _ Status) {
		c.closeGraft((*store.GraftRun)(data)) // invariant: this is the node's own data
	}
	return s
}

// tickGraft is the Update of a Graft node. It runs the tree in the node's slot as
// an instance of its own.
func (c *Context) tickGraft(g *store.GraftRun) Status {
	holder := c.tree.Nodes[c.node].SlotHolder
	if next := c.grafted(holder); next.Serial != g.Serial {
		c.closeGraft(g)
		if next.Tree != nil {
			g.Instance, g.Serial = store.Instance{Tree: next.Tree, ID: c.store.NewInstance(c.instanceID)}, next.Serial
		}
	}
	if g.Tree == nil {
		return Failure
	}
	c.WakeAt(Never)
	host, caller, columns := c.instance(), c.position, c.graftColumns
	if c.store.KeepsStarts() {
		c.graftColumns = c.startColumns().ForGraft(g.Instance, c.tree.Nodes[c.node].StartSlot)
	}
	wasHeld := c.waits.graftIsUnderWait
	c.waits.graftIsUnderWait = c.is(controlWaits) && c.isUnderWaitingControl(c.node)
	c.enterInstance(g.Instance)
	c.position = position{node: layout.RootID}
	if len(c.arrived) > 0 && g.StoredIn != c.worker.clock.frame {
		g.StoredIn = c.worker.clock.frame
		c.storeEvents()
	}
	status := c.tickChild(childBranch{layout.RootID, &g.Root})
	c.enterInstance(host)
	c.position, c.graftColumns, c.waits.graftIsUnderWait = caller, columns, wasHeld
	if status != Running && c.grafted(holder).Serial == g.Serial {
		c.store.Free(host.MemoryKey(holder))
		if c.tree.Nodes[holder].SlotNodeCount > 1 { // another of them may be running, and must notice
			c.agent.WakeNow()
		}
	}
	return status
}

// grafted returns what is in a slot of the current instance, or zero if it is empty. holder is the slot's
// SlotHolder.
func (c *Context) grafted(holder layout.NodeID) store.Grafting {
	if _, memory := c.blocks.Lookup(c.instanceID, c.program[holder].memory); memory != nil {
		return *(*store.Grafting)(memory) // invariant: see graftSpec
	}
	return store.Grafting{}
}

// isGrafted reports whether there is a tree in the named slot.
func (c *Context) isGrafted(slot string) bool {
	holder, ok := c.tree.GraftSlots[slot]
	if !ok {
		c.Fail(fmt.Errorf("the tree has no Graft slot %q", slot))
	}
	return c.grafted(holder).Tree != nil
}

// closeGraft aborts what is running in a graft, and ends its instance.
func (c *Context) closeGraft(g *store.GraftRun) {
	if g.Tree == nil {
		return
	}
	host, caller := c.instance(), c.position
	c.enterInstance(g.Instance)
	c.position = position{} // the host's position means nothing in this tree
	if g.Root.At != 0 {
		c.abort(&g.Root, 0)
	}
	c.store.Release(c.instance())
	c.store.ForgetStarts(c.agent, c.instance())
	*g = store.GraftRun{}
	c.enterInstance(host)
	c.position = caller
}

// sweepGraft is closeGraft for a sweep.
func (c *Context) sweepGraft(g *store.GraftRun) {
	host := c.instance()
	c.enterInstance(g.Instance)
	c.sweepInstance()
	if g.Tree != nil { // unless a nested sweep has been here
		c.worker.freeLater(pendingFree{agent: c.agent, graft: g.Instance})
		c.store.ForgetStarts(c.agent, g.Instance)
	}
	*g = store.GraftRun{}
	c.enterInstance(host)
}
