package tree

import (
	"errors"
	"fmt"
	"slices"

	"github.com/yohamta/donburi"
)

// membership is what is needed to keep the roster in line with the world.
type membership struct {
	seeds    uint64           // the stream that seeds the agents' own
	changed  []donburi.Entity // agents whose role is to be read again
	renewed  []donburi.Entity // agents that have a new component
	removals []donburi.Entity // entities whose removal may not be over: see isBeingRemoved
	finished []donburi.Entity // agents that were done while events still waited for them
	carries  []carry

	batching   bool // see Batch
	departures int  // changes whenever what an agent had for a tree is freed
}

// A carry is the variables of an agent that found no room on its new tree. They wait
// for the other agents that are moving, which may be leaving that tree.
type carry struct {
	entity donburi.Entity
	to     *Tree
	values []carriedValue
}

// Know reports whether the runner has e as an agent in just that role.
func (r *Runner) Know(e donburi.Entity, role *Role) bool {
	id := uint(e.Id())
	if id >= uint(len(r.agents.byID)) {
		return false
	}
	a := r.agents.in(r.agents.byID[id])
	return a.entity == e && r.agents.roles[id] == role && a.tree == role.Tree && a.group == role.Group && (a.flags&runsOnce != 0) == role.Once
}

// Notice tells the runner that e is a new agent, or has a new role. It runs no
// hook, so it may be called while walking the world.
func (r *Runner) Notice(e donburi.Entity) {
	switch a := r.agents.find(e); {
	case a == nil:
		r.sync(e)
	case r.hasNewComponent(a):
		r.members.renewed = append(r.members.renewed, e)
	default:
		r.members.changed = append(r.members.changed, e)
	}
}

// hasNewComponent reports whether the entity's component is another than the one with which a began.
func (r *Runner) hasNewComponent(a *agent) bool {
	role := r.componentOf(a.entity)
	return role != nil && role != r.agents.roles[a.entity.Id()]
}

// renewAgents replaces the agents whose entities have a new component. The new ones count as spawned
// before the frame.
func (r *Runner) renewAgents() {
	for len(r.members.renewed) > 0 {
		e := r.members.renewed[0]
		r.members.renewed = r.members.renewed[1:]
		r.sync(e)
		r.frame.end = r.agents.places
	}
}

// Remove aborts and forgets e, if it is an agent. Its hooks run at once. Their
// errors wait, since an OnError that removed e again would destroy another entity.
func (r *Runner) Remove(e donburi.Entity) {
	if r.workersAreTicking() {
		panic(errors.New("with Config.Workers, a hook must not remove an entity; use c.Despawn"))
	}
	if r.worker.inHook() && r.isBeingRemoved(e) {
		// donburi would go on to remove e twice, and the second time take another entity.
		// Only a panic can stop that. It ends at the hook that is making this call.
		panic(fmt.Errorf("%v is being removed already, so the hook ends here; remove with c.Despawn, which may be repeated", e))
	}
	last := len(r.members.removals)
	for last > 0 && !r.isAlive(r.members.removals[last-1]) {
		last--
	}
	r.members.removals = append(r.members.removals[:last], e)
	defer r.worker.tracer.entityRemoved(e)
	if a := r.agents.find(e); a != nil {
		r.dismiss(a, true)
		r.freePending()
	}
}

// isBeingRemoved reports whether the live entity e is in the middle of its removal. The
// world calls the game's own OnRemove callbacks then, and those may remove others.
// Remove will not be called for e again, so it must not get a new record.
func (r *Runner) isBeingRemoved(e donburi.Entity) bool { return slices.Contains(r.members.removals, e) }

func (r *Runner) roleOf(e donburi.Entity) (Role, bool) {
	if role := r.componentOf(e); role != nil {
		return *role, true
	}
	return Role{}, false
}

// componentOf returns the component that makes e an agent, or nil.
func (r *Runner) componentOf(e donburi.Entity) *Role {
	if a := r.agents.find(e); a != nil && !a.is(leaving) && !r.closed {
		return r.config.RoleOf(a.entry) // it is alive, or Remove would have been called
	}
	entry, alive := r.lookup(e)
	if !alive || r.closed {
		return nil
	}
	return r.config.RoleOf(entry)
}

// catchUp acts on the changes of role since the last frame.
func (r *Runner) catchUp(agents int) {
	if r.agents.live() != agents {
		for a := range r.agents.all() {
			if _, isAgent := r.roleOf(a.entity); !isAgent && !r.worker.isServing(a) {
				r.dismiss(a, true)
			}
		}
	}
	r.members.changed = append(r.members.changed, r.members.renewed...)
	changed := r.members.changed
	r.members.changed, r.members.renewed = nil, r.members.renewed[:0] // a hook may call Replace, or find the heap full and come here again
	for _, e := range changed {
		r.sync(e)
	}
	r.members.changed = append(changed[:0], r.members.changed...)
	r.freePending()
	r.finishCarries()
}

// finishCarries gives agents the variables that have been waiting for room.
func (r *Runner) finishCarries() {
	for len(r.members.carries) > 0 {
		next := r.members.carries[0]
		r.members.carries = r.members.carries[1:]
		a := r.agents.find(next.entity)
		err := r.withRoom(a, func() error {
			if a == nil || a.tree != next.to {
				return nil
			}
			return r.store.putVariables(a, next.values)
		})
		if err != nil {
			r.worker.report(&AgentError{Entity: next.entity, Err: fmt.Errorf("keeping its variables: %w", err)})
		}
	}
}

// sync brings the record of e in line with its role and returns it, or nil if e
// is no agent.
func (r *Runner) sync(e donburi.Entity) *agent {
	a := r.agents.find(e)
	if a != nil && r.worker.isServing(a) {
		return a // its change waits for the next frame
	}
	component := r.componentOf(e)
	if a != nil && component != nil && component != r.agents.roles[e.Id()] && !a.is(leaving) {
		r.dismiss(a, true)
		r.pacing.stop(a)
		a, component = nil, r.componentOf(e) // its hooks may have changed anything
	}
	var role Role
	if component != nil {
		role = *component
	}
	switch {
	case component == nil:
		if a != nil {
			r.dismiss(a, true)
		}
		return nil
	case a == nil && r.isBeingRemoved(e):
		return nil
	case a == nil:
		a = r.admit(e)
	case a.is(leaving):
	case r.Know(e, component):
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
	id := r.newAgentInstance()
	a := r.agents.add(e, r.componentOf(e), r.store.shardOf(id))
	a.entry, a.instance, a.rand = r.world.Entry(e), id, splitMix(&r.members.seeds)
	return a
}

// newAgentInstance returns the instance id of an agent that is about to join. A shard gets
// enough agents in a row to fill its pages, unless workers need smaller jobs.
func (r *Runner) newAgentInstance() uint32 {
	const enough, fewest = 512, 4
	perShard := enough
	if r.config.Workers > 1 {
		perShard = min(max(r.world.Len()/(jobsPerWorker*r.config.Workers), fewest), enough)
	}
	return r.store.newAgentInstance(max(perShard, r.world.Len()/len(r.store.ids)))
}

// assign gives an agent a role. If the tree is new, the old one has been halted.
func (r *Runner) assign(a *agent, role Role) {
	if a.tree != role.Tree {
		var values []carriedValue
		if a.tree != nil {
			values = r.store.writtenVariables(a.own(), role.Tree)
			r.store.freeVariablesAndMemories(a)
			r.members.departures++
		}
		a.tree, a.root = role.Tree, branch{}
		if r.store.putVariables(a, values) != nil {
			r.members.carries = append(r.members.carries, carry{a.entity, a.tree, values})
		}
		r.shortage.advice.add(a.tree, 1)
		r.store.dropUnwantedEvents(a)
		r.worker.tracer.agentChanged(a)
	}
	r.agents.setGroup(a, role.Group)
	a.set(runsOnce, role.Once)
	r.wake(a)
	if a.tree != nil && a.tree.Len() == 0 {
		r.worker.report(&AgentError{Entity: a.entity, Err: errZeroTree})
	}
}

// wake is agent.wakeNow for an agent that may just have become done.
func (r *Runner) wake(a *agent) {
	a.wakeNow()
	if a.queued > 0 && a.isDone() {
		r.members.finished = append(r.members.finished, a.entity)
	}
}

// dropStaleEvents frees the events of agents that are done. Until the next frame begins,
// a new tree can still take them, just as it would from an agent that runs on.
func (r *Runner) dropStaleEvents() {
	for _, e := range r.members.finished {
		if a := r.agents.find(e); a != nil && a.isDone() {
			r.store.dropEvents(a, a.queued)
		}
	}
	r.members.finished = r.members.finished[:0]
}

// halt aborts an agent's run now.
func (r *Runner) halt(a *agent) {
	if a.root.at != 0 || r.worker.isServing(a) {
		r.makeUpPause(a)
		r.worker.halt(a)
	}
}

// dismiss runs an agent's last hooks. Its record lasts until freePending.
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
	a.wakeNow()
	r.worker.freeLater(pendingFree{agent: a})
}

// forget frees all that a dismissed agent had.
func (r *Runner) forget(a *agent) {
	r.store.dropEvents(a, a.queued)
	r.pacing.stop(a)
	r.store.release(a.own())
	r.agents.vacate(a)
}

// lookup is Context.Lookup.
func (r *Runner) lookup(e donburi.Entity) (*donburi.Entry, bool) {
	if !r.isAlive(e) {
		return nil, false
	}
	return r.entryOf(e), true
}

// entryOf returns the entry of a live entity.
func (r *Runner) entryOf(e donburi.Entity) *donburi.Entry {
	if r.workersAreTicking() {
		return r.entries.Get(e)
	}
	return r.world.Entry(e)
}

func (r *Runner) isAlive(e donburi.Entity) (alive bool) {
	// Valid panics on an id that the world never issued, and there is no other
	// way to ask.
	defer func() { _ = recover() }()
	return r.world.Valid(e)
}
