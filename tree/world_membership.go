package tree

import (
	"slices"

	"github.com/yohamta/donburi"
)

// Know reports whether the runner has e as an agent in just that role.
func (r *Runner) Know(e donburi.Entity, role Role) bool {
	id := uint(e.Id())
	if id >= uint(len(r.agents.byID)) {
		return false
	}
	a := r.agents.in(r.agents.byID[id])
	return a.entity == e && a.tree == role.Tree && a.group == role.Group && (a.flags&runsOnce != 0) == role.Once
}

// Notice tells the runner that e is a new agent, or has a new role. It runs no
// hook, so it may be called while walking the world.
func (r *Runner) Notice(e donburi.Entity) {
	if r.agents.find(e) != nil {
		r.changed = append(r.changed, e)
	} else {
		r.sync(e)
	}
}

// Remove aborts and forgets e, if it is an agent. Its hooks run at once. Their
// errors wait, since an OnError that removed e again would destroy another entity.
func (r *Runner) Remove(e donburi.Entity) {
	last := len(r.removals)
	for last > 0 && !r.isAlive(r.removals[last-1]) {
		last--
	}
	r.removals = append(r.removals[:last], e)
	defer delete(r.watches, e)
	if a := r.agents.find(e); a != nil {
		r.dismiss(a, true)
		r.reclaim()
	}
}

// isGoing reports whether the live entity e is in the middle of its removal. The
// world calls the game's own OnRemove callbacks then, and those may remove others.
// Remove will not be called for e again, so it must not get a new record.
func (r *Runner) isGoing(e donburi.Entity) bool { return slices.Contains(r.removals, e) }

func (r *Runner) roleOf(e donburi.Entity) (Role, bool) {
	if a := r.agents.find(e); a != nil && !a.is(leaving) && !r.closed {
		return r.config.RoleOf(a.entry) // it is alive, or Remove would have been called
	}
	entry, alive := r.lookup(e)
	if !alive || r.closed {
		return Role{}, false
	}
	return r.config.RoleOf(entry)
}

// sync brings the record of e in line with its role and returns it, or nil if e
// is no agent.
func (r *Runner) sync(e donburi.Entity) *agent {
	a := r.agents.find(e)
	if a != nil && r.isInHook(a) {
		return a // its change waits for the next frame
	}
	role, isAgent := r.roleOf(e)
	switch {
	case !isAgent:
		if a != nil {
			r.dismiss(a, true)
		}
		return nil
	case a == nil && r.isGoing(e):
		return nil
	case a == nil:
		a = r.admit(e)
	case a.is(leaving):
	case r.Know(e, role):
		return a
	case a.tree != role.Tree:
		r.halt(a)
	}
	if a.is(leaving) { // a hook has removed it
		return nil
	}
	r.assign(a, role)
	return a
}

func (r *Runner) admit(e donburi.Entity) *agent {
	a := r.agents.add(e)
	a.entry, a.instance, a.rand = r.world.Entry(e), r.newInstance(), splitMix(&r.seeds)
	return a
}

// assign gives an agent a role. If the tree is new, the old one has been halted.
func (r *Runner) assign(a *agent, role Role) {
	if a.tree != role.Tree {
		r.carryVariables(a, role.Tree)
		a.tree, a.root = role.Tree, branch{}
		r.filterMail(a)
		r.rewatch(a)
	}
	a.group = role.Group
	a.set(runsOnce, role.Once)
	a.rouse()
	if a.tree != nil && a.tree.Len() == 0 {
		r.report(&AgentError{Entity: a.entity, Err: errZeroTree})
	}
}

// dismiss runs an agent's last hooks. Its record lasts until tidy.
func (r *Runner) dismiss(a *agent, isRemoval bool) {
	if a.is(leaving) {
		if isRemoval { // by one of those hooks, so the rest cannot wait
			a.set(removed, true)
			r.halt(a)
		}
		return
	}
	a.set(leaving, true)
	a.set(removed, isRemoval)
	r.halt(a)
	a.rouse()
	r.departed, r.untidy = append(r.departed, a), true
}

// forget frees all that a dismissed agent had.
func (r *Runner) forget(a *agent) {
	r.dropMail(a, a.mail)
	r.leaveRota(a)
	r.release(a.own())
	r.agents.vacate(a)
}
