package tree

import (
	"errors"
	"fmt"
	"unsafe"
)

// A graftRun is the runtime data of a Graft node.
type graftRun struct {
	instance
	root   branch
	serial uint64 // of its grafting
}

// A grafting is what is in a slot. It is the memory of the first Graft node with
// the slot's name.
type grafting struct {
	tree   *Tree
	serial uint64 // tells it from an earlier one of the same tree
}

func (r *Runner) newGrafting(t *Tree) grafting {
	r.graftings++
	return grafting{t, r.graftings}
}

// Graft is a slot in which the game runs another tree on one agent: see
// [Agent.Graft]. It fails while the slot is empty. Otherwise it passes on the
// status of the tree in the slot, and empties the slot when that ends. If it is
// aborted, the tree stays in the slot and starts afresh the next time.
//
// The grafted tree shares the variables that the agent's own tree declares too.
// Its others last for one run.
func Graft(slot string) Node {
	s := stateful("Graft", Hooks[graftRun]{Update: func(c *Context, g *graftRun) Status {
		r, holder := c.runner, c.tree.graftSlots[slot]
		if next := r.grafted(c.instance, holder); next.serial != g.serial {
			c.closeGraft(g, false)
			if next.tree != nil {
				g.instance, g.serial = instance{next.tree, r.newInstance()}, next.serial
			}
		}
		if g.tree == nil {
			return Failure
		}
		c.WakeAt(Never)
		host, caller := c.instance, c.position
		c.instance, c.position = g.instance, position{node: rootID}
		c.announce()
		status := c.run(rootID, &g.root)
		c.instance, c.position = host, caller
		if status != Running && r.grafted(host, holder).serial == g.serial {
			r.free(host.memoryKey(holder))
		}
		return status
	}}, 0)
	s.params, s.behavior.graftSlot, s.behavior.memory = []string{slot}, slot, memoryOf[grafting]()
	s.require(slot != "", "its slot needs a name")
	s.behavior.unwind = func(c *Context, g unsafe.Pointer, _ Status) { c.closeGraft((*graftRun)(g), false) }
	return s.node()
}

// Grafted returns a test of whether a tree is in the named slot, for the [Case]
// that holds the [Graft].
func Grafted(slot string) func(*Context) bool {
	return func(c *Context) bool {
		holder, ok := c.tree.graftSlots[slot]
		if !ok {
			c.Fail(fmt.Errorf("the tree has no Graft slot %q", slot))
		}
		return c.runner.grafted(c.instance, holder).tree != nil
	}
}

func (t *Tree) isGraft(id nodeID) bool { return t.info[id].behavior.graftSlot != "" }

// slotHolder returns the node whose memory is the slot of a Graft node.
func (t *Tree) slotHolder(id nodeID) nodeID { return t.graftSlots[t.info[id].behavior.graftSlot] }

// graftIn returns a node's block as the run of a graft, or nil if it is none.
func (t *Tree) graftIn(id nodeID, block unsafe.Pointer) *graftRun {
	if block == nil || !t.isGraft(id) || (*graftRun)(block).tree == nil {
		return nil
	}
	return (*graftRun)(block)
}

// grafted returns what is in the slot that a Graft node holds: zero if nothing.
func (r *Runner) grafted(in instance, holder nodeID) grafting {
	if g := (*grafting)(r.find(in.memoryKey(holder))); g != nil {
		return *g
	}
	return grafting{}
}

// closeGraft aborts what is running in a graft, and ends its instance.
func (c *Context) closeGraft(g *graftRun, sweeping bool) {
	if g.tree == nil {
		return
	}
	r, host, caller, guest := c.runner, c.instance, c.position, g.instance
	c.instance = guest
	switch {
	case sweeping:
		c.sweepInstance()
		if g.tree != nil { // unless a nested sweep has been here
			r.dropped, r.untidy = append(r.dropped, guest), true
		}
	case g.root.at != 0:
		c.position = position{} // the host's means nothing in this tree
		c.abort(&g.root, 0)
		fallthrough
	default:
		r.release(guest)
	}
	*g = graftRun{}
	c.instance, c.position = host, caller
}

// Graft puts t in the named [Graft] slot of the agent's tree or, failing that, of
// a running graft. What was running in the slot is aborted when the node is next
// ticked, even if it is the same tree. A nil t empties the slot.
func (h Agent) Graft(slot string, t *Tree) error {
	a, err := h.join()
	if err != nil {
		return err
	}
	if t != nil && t.Len() == 0 {
		return h.fail(errZeroTree)
	}
	r := h.runner
	for in := range r.instancesOf(a) {
		holder, ok := in.tree.graftSlots[slot]
		if !ok {
			continue
		}
		key := in.memoryKey(holder)
		r.free(key)
		if t != nil {
			p, err := r.allocate(in.tree.info[holder].behavior.memory.class, key)
			if err != nil {
				return h.fail(fmt.Errorf("slot %q: %w", slot, err))
			}
			*(*grafting)(p) = r.newGrafting(r.Current(t))
		}
		a.rouse()
		return nil
	}
	return h.fail(fmt.Errorf("its tree has no Graft slot %q", slot))
}

var errZeroTree = errors.New("the Tree is a zero Tree; get one from Compile")
