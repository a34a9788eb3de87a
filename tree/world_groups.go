package tree

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A groupIndex lists the members of each group, by their places in the roster. It is made on
// first need, so a world that never reaches for a group pays nothing.
type groupIndex struct {
	lists map[uint32]memberList
	next  []uint32 // by place: that of the next member, or zero. It covers the agents listed so far.
}

type memberList struct{ first, last uint32 }

// reset forgets the lists, when agents have moved to other places or groups.
func (g *groupIndex) reset() { g.next = g.next[:0] }

// update adds the agents that have joined since it was last called.
func (g *groupIndex) update(agents *roster) {
	if g.lists == nil {
		g.lists = map[uint32]memberList{}
	}
	if len(g.next) == 0 {
		clear(g.lists)
	}
	for place := uint32(len(g.next)); place < agents.places; place++ {
		g.next = append(g.next, 0)
		a := agents.at(place)
		if a.Entity == donburi.Null {
			continue
		}
		list, exists := g.lists[a.Group]
		if exists {
			g.next[list.last] = place
		} else {
			list.first = place
		}
		g.lists[a.Group] = memberList{list.first, place}
	}
}

// visitGroup calls visit for each agent of a group, in the order of ticks.
func (r *roster) visitGroup(group uint32, visit func(*store.Agent)) {
	r.groups.update(r)
	list, exists := r.groups.lists[group]
	for place := list.first; exists; exists = place != 0 {
		if a := r.at(place); a.Entity != donburi.Null && a.Group == group {
			visit(a)
		}
		r.groups.update(r) // visit may have run hooks
		place = r.groups.next[place]
	}
}

// setGroup moves an agent to a group.
func (r *roster) setGroup(a *store.Agent, group uint32) {
	if a.Group != group && r.placeOf(a) < uint32(len(r.groups.next)) {
		r.groups.reset()
	}
	a.Group = group
}
