package tree

import (
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A groupIndex lists the members of each group, by their places in the roster. It is made on
// first need, so a world that never reaches for a group pays nothing.
type groupIndex struct {
	lists   map[uint32]memberList // only of groups that have members
	links   []memberLink          // by place; it covers the agents that have been listed
	visited []uint32              // the places of the visits that are under way
}

// A memberList is a ring. An agent that changes group joins it last, and it is sorted again on demand.
type memberList struct {
	first      uint32
	isUnsorted bool
}

type memberLink struct{ previous, next uint32 }

// reset forgets the lists, when agents have moved to other places.
func (g *groupIndex) reset() {
	clear(g.lists)
	g.links = g.links[:0]
}

// update adds the agents that have joined since it was last called.
func (g *groupIndex) update(agents *roster) {
	for place := uint32(len(g.links)); place < agents.places; place++ {
		g.links = append(g.links, memberLink{})
		if a := agents.at(place); a.Entity != donburi.Null {
			g.add(a.Group, place)
		}
	}
}

func (g *groupIndex) add(group, place uint32) {
	list, exists := g.lists[group]
	if !exists {
		if g.lists == nil {
			g.lists = map[uint32]memberList{}
		}
		g.lists[group], g.links[place] = memberList{first: place}, memberLink{place, place}
		return
	}
	last := g.links[list.first].previous
	g.links[place], g.links[last].next, g.links[list.first].previous = memberLink{last, list.first}, place, place
	if place < last {
		g.lists[group] = memberList{list.first, true}
	}
}

func (g *groupIndex) remove(group, place uint32) {
	link := g.links[place]
	g.links[link.previous].next, g.links[link.next].previous = link.next, link.previous
	if list := g.lists[group]; link.next == place {
		delete(g.lists, group)
	} else if list.first == place {
		g.lists[group] = memberList{link.next, list.isUnsorted}
	}
}

// appendMembers appends the places of a group's members, in order.
func (g *groupIndex) appendMembers(places []uint32, group uint32) []uint32 {
	list, exists := g.lists[group]
	from := len(places)
	for place := list.first; exists; exists = place != list.first {
		places, place = append(places, place), g.links[place].next
	}
	if members := places[from:]; list.isUnsorted {
		slices.Sort(members)
		delete(g.lists, group)
		for _, place := range members {
			g.add(group, place)
		}
	}
	return places
}

// visitGroup calls visit for each agent of a group, in the order of ticks. visit may run hooks.
func (r *roster) visitGroup(group uint32, visit func(*store.Agent)) {
	g := &r.groups
	g.update(r)
	from := len(g.visited)
	g.visited = g.appendMembers(g.visited, group)
	for _, place := range g.visited[from:] {
		if a := r.at(place); a.Group == group && a.Tree != nil && !a.Is(store.Leaving) {
			visit(a)
		}
	}
	g.visited = g.visited[:from]
}

// hasMembers reports whether any agent is in a group.
func (r *roster) hasMembers(group uint32) bool {
	r.groups.update(r)
	_, exists := r.groups.lists[group]
	return exists
}

// listedPlaceOf returns an agent's place, and whether the group index has it.
func (r *roster) listedPlaceOf(a *store.Agent) (place uint32, isListed bool) {
	if len(r.groups.links) == 0 {
		return 0, false
	}
	if place = r.placeOf(a); r.at(place) != a { // it is leaving, and another has its entity's id
		for place = 0; r.at(place) != a; {
			place++
		}
	}
	return place, place < uint32(len(r.groups.links))
}

// setGroup moves an agent to a group.
func (r *roster) setGroup(a *store.Agent, group uint32) {
	if a.Group == group {
		return
	}
	if place, isListed := r.listedPlaceOf(a); isListed {
		r.groups.remove(a.Group, place)
		r.groups.add(group, place)
	}
	a.Group = group
}

// forgetSpentCooldowns frees the cooldowns of groups without members, once they have run out. It looks at
// them only so often that a frame pays for a few hundred.
func (r *Runner) forgetSpentCooldowns() {
	const perFrame = 256
	for _, v := range r.store.Shared.Values {
		if v.Sharing != layout.PerGroup || !isCooldown(v.Variable) || r.clock.frame%uint64(1+len(v.Groups)/perFrame) != 0 {
			continue
		}
		for group, ready := range v.Groups {
			if *(*Time)(ready) <= r.clock.now && !r.agents.hasMembers(group) { // invariant: a cooldown is a Time
				r.store.ForgetValue(v, group)
			}
		}
	}
}
