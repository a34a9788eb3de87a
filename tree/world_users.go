package tree

import (
	"cmp"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A usersIndex says who has each tree, so that replacing many trees in a row takes one pass over the agents.
type usersIndex struct {
	byTree map[*layout.Tree]*treeUsers
	stamp  usersStamp
}

// treeUsers are the agents and components that had a tree when the index was made, or have got it
// from a replacement since.
type treeUsers struct {
	agents     []*store.Agent // in the order of ticks; includes agents that have the tree as a graft
	components []*store.Role
}

// A usersStamp changes with anything that may give a tree a new user, except a write to a component. Such a
// component gets its current tree when it is next looked at: see withCurrentTree.
type usersStamp struct {
	entities, assignments int
	graftings             uint64
}

func (r *Runner) usersStamp() usersStamp {
	return usersStamp{r.countAgents(), r.members.assignments, r.store.Graftings()}
}

// usersOf returns the users of a tree. It makes the index anew if that is out of date.
func (r *Runner) usersOf(t *layout.Tree) *treeUsers {
	if stamp := r.usersStamp(); r.users == nil || r.users.stamp != stamp {
		r.users = &usersIndex{map[*layout.Tree]*treeUsers{}, stamp}
		r.fillUsersIndex()
	}
	return r.users.of(t)
}

func (x *usersIndex) of(t *layout.Tree) *treeUsers {
	if x.byTree[t] == nil {
		x.byTree[t] = new(treeUsers)
	}
	return x.byTree[t]
}

func (r *Runner) fillUsersIndex() {
	var latest *layout.Tree
	users := r.users.of(latest)
	of := func(t *layout.Tree) *treeUsers {
		if t != latest {
			latest, users = t, r.users.of(t)
		}
		return users
	}
	var trees []*layout.Tree
	for a := range r.agents.all() {
		if trees = append(trees[:0], a.Tree); a.Tree != nil && len(a.Tree.Grafts) > 0 {
			trees = r.store.AppendGrafts(trees, a.Own())
		}
		for _, t := range trees {
			if users := of(t); len(users.agents) == 0 || users.agents[len(users.agents)-1] != a {
				users.agents = append(users.agents, a)
			}
		}
	}
	r.eachArchetype(func(all rows) {
		for _, p := range all.components {
			users := of((*store.Role)(p).Tree)
			users.components = append(users.components, (*store.Role)(p))
		}
	})
}

// moveUsers puts t in the components that have old, and merges the two trees' entries in the index.
func (r *Runner) moveUsers(old, t *layout.Tree) {
	from, to := r.usersOf(old), r.users.of(t)
	for _, component := range from.components {
		if component.Tree == old {
			component.Tree = t
		}
	}
	if len(to.agents)+len(to.components) == 0 {
		*to = *from
	} else if len(from.agents)+len(from.components) > 0 {
		to.components, to.agents = append(to.components, from.components...), append(to.agents, from.agents...)
		to.agents = slices.DeleteFunc(to.agents, func(a *store.Agent) bool { return a.Entity == donburi.Null })
		slices.SortFunc(to.agents, func(a, b *store.Agent) int { return cmp.Compare(r.agents.placeOf(a), r.agents.placeOf(b)) })
		to.agents = slices.Compact(to.agents)
	}
	delete(r.users.byTree, old)
}
