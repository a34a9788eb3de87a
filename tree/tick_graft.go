package tree

import (
	"fmt"
	"unsafe"
)

// graftSpec describes a node that runs whatever tree is in the named slot.
func graftSpec(slot string) *spec {
	s := stateful("Graft", Hooks[graftRun]{Update: (*Context).tickGraft}, 0)
	s.behavior.graftSlot, s.behavior.memory = slot, memoryOf[grafting]()
	s.behavior.beforeTerminate = func(c *Context, data unsafe.Pointer, _ Status) {
		c.closeGraft((*graftRun)(data)) // invariant: this is the node's own data
	}
	return s
}

// tickGraft is the Update of a Graft node. It runs the tree in the node's slot as
// an instance of its own.
func (c *Context) tickGraft(g *graftRun) Status {
	holder := c.tree.info[c.node].slotHolder
	if next := c.store.grafted(c.instance, holder); next.serial != g.serial {
		c.closeGraft(g)
		if next.tree != nil {
			g.instance, g.serial = instance{next.tree, c.store.newInstance(c.id)}, next.serial
		}
	}
	if g.tree == nil {
		return Failure
	}
	c.WakeAt(Never)
	host, caller, resumedAt, columns := c.instance, c.position, c.resumedAt, c.graftColumns
	if c.store.keepsStarts() {
		c.graftColumns = c.startColumns().forGraft(g.instance, c.tree.nodes[c.node].startSlot)
	}
	c.instance, c.position = g.instance, position{node: rootID}
	if c.arrived > 0 && g.storedIn != c.worker.clock.frame {
		g.storedIn = c.worker.clock.frame
		c.storeEvents()
	}
	status := c.run(rootID, &g.root)
	c.instance, c.position, c.resumedAt, c.graftColumns = host, caller, resumedAt, columns
	if status != Running && c.store.grafted(host, holder).serial == g.serial {
		c.store.free(host.memoryKey(holder))
		if c.tree.info[holder].slotPlaces > 1 { // another of them may be running, and must notice
			c.agent.wakeNow()
		}
	}
	return status
}

// isGrafted reports whether there is a tree in the named slot.
func (c *Context) isGrafted(slot string) bool {
	holder, ok := c.tree.graftSlots[slot]
	if !ok {
		c.Fail(fmt.Errorf("the tree has no Graft slot %q", slot))
	}
	return c.store.grafted(c.instance, holder).tree != nil
}

// closeGraft aborts what is running in a graft, and ends its instance.
func (c *Context) closeGraft(g *graftRun) {
	if g.tree == nil {
		return
	}
	host, caller := c.instance, c.position
	c.instance, c.position = g.instance, position{} // the host's means nothing in this tree
	if g.root.at != 0 {
		c.abort(&g.root, 0)
	}
	c.store.release(c.instance)
	c.store.forgetStarts(c.agent, c.instance)
	*g = graftRun{}
	c.instance, c.position = host, caller
}

// sweepGraft is closeGraft for a sweep.
func (c *Context) sweepGraft(g *graftRun) {
	host := c.instance
	c.instance = g.instance
	c.sweepInstance()
	if g.tree != nil { // unless a nested sweep has been here
		c.worker.freeLater(pendingFree{agent: c.agent, graft: g.instance})
		c.store.forgetStarts(c.agent, g.instance)
	}
	*g = graftRun{}
	c.instance = host
}
