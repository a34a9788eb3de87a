package tree

import (
	"maps"
	"math/bits"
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
	visited []uint32              // a stack of the members that the visitGroup calls under way are going through
}

// A memberList is a circular list of one group's members. An agent that changes group is added at the end, and
// the list is sorted again on demand. An agent that has left may stay in it until that is noticed: see
// listedPlaceOf.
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
	members := slices.DeleteFunc(g.visited[from:], func(place uint32) bool { return r.unlistIfVacant(group, place) })
	for _, place := range members {
		if a := r.at(place); a.Group == group && a.Tree != nil && !a.Is(store.Leaving) {
			visit(a)
		}
	}
	g.visited = g.visited[:from]
}

// hasMembers reports whether any agent is in a group.
func (r *roster) hasMembers(group uint32) bool {
	r.groups.update(r)
	for {
		if list, exists := r.groups.lists[group]; !exists || !r.unlistIfVacant(group, list.first) {
			return exists
		}
	}
}

// unlistIfVacant takes a place off its group's list if its agent has left, and reports whether so.
func (r *roster) unlistIfVacant(group, place uint32) bool {
	isVacant := r.at(place).Entity == donburi.Null
	if isVacant {
		r.groups.remove(group, place)
	}
	return isVacant
}

// listedPlaceOf returns an agent's place, and whether the group index has it. It cannot find an agent that is
// leaving once another has its entity's id, as after a Reset.
func (r *roster) listedPlaceOf(a *store.Agent) (place uint32, isListed bool) {
	if len(r.groups.links) == 0 {
		return 0, false
	}
	place = r.placeOf(a)
	return place, place < uint32(len(r.groups.links)) && r.at(place) == a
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

// forgetSpentCooldowns frees the cooldowns of groups without members, once they have run out. The more groups
// there are, the less often it looks, so that a frame pays for a few hundred on average; but it looks at least
// every 256 frames.
func (r *Runner) forgetSpentCooldowns() {
	const perFrame, longestWait = 256, 256
	for _, v := range r.store.Shared.Values {
		before := len(v.Groups)
		period := min(1<<bits.Len(uint(before/perFrame)), longestWait) // a power of two, so a growing one skips no sweep for long
		if v.Sharing != layout.PerGroup || !isCooldown(v.Variable) || r.clock.frame%uint64(period) != 0 {
			continue
		}
		for group, ready := range v.Groups {
			if *(*Time)(ready) <= r.clock.now && !r.agents.hasMembers(group) { // invariant: a cooldown is a Time
				r.store.ForgetValue(v, group)
			}
		}
		if before > perFrame && len(v.Groups) < before/4 { // a map never shrinks, and nor does the time to go through it
			v.Groups = maps.Collect(maps.All(v.Groups))
		}
	}
}
