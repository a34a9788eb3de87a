package tree

import (
	"errors"
	"fmt"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/column"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// membership is what is needed to keep the roster in line with the world.
type membership struct {
	seeds            uint64           // the random stream that seeds each new agent's stream
	changed          []donburi.Entity // agents whose role is to be read again
	renewed          []donburi.Entity // agents that have a new component
	removals         []donburi.Entity // entities whose removal may not be over: see isBeingRemoved
	finished         []donburi.Entity // agents that were done while events still waited for them
	pendingVariables []pendingVariables

	batching    bool // see Batch
	assignments int  // how often an agent has got a tree
	departures  int  // changes whenever an agent's blocks for a tree are freed, so that makeRoom can tell
}

// pendingVariables are an agent's written variables that found no room on its new tree. They
// are tried again once the other agents have changed trees, which may free room.
type pendingVariables struct {
	entity donburi.Entity
	to     *layout.Tree
	values []store.CarriedValue
}

// noteChangedAgent records that e is a new agent, or has a new role. It runs no hook, so it may be called while
// walking the world.
func (r *Runner) noteChangedAgent(e donburi.Entity) {
	switch a := r.agents.find(e); {
	case a == nil:
		r.syncAgent(e)
	case r.hasNewComponent(a):
		r.members.renewed = append(r.members.renewed, e)
	default:
		r.members.changed = append(r.members.changed, e)
	}
}

// hasNewComponent reports whether the entity's component is another than the one with which a began.
func (r *Runner) hasNewComponent(a *store.Agent) bool {
	role := r.componentOf(a.Entity)
	return role != nil && role != a.Component
}

// renewAgents replaces the agents whose entities have a new component. The new ones count as spawned
// before the frame.
func (r *Runner) renewAgents() {
	for len(r.members.renewed) > 0 {
		e := r.members.renewed[0]
		r.members.renewed = r.members.renewed[1:]
		r.syncAgent(e)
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
	defer delete(r.observers.byEntity, e)
	if a := r.agents.find(e); a != nil {
		r.dismiss(a, true)
		r.freePending()
	}
	r.resetPlacesMentioning(e)
}

// isBeingRemoved reports whether the live entity e is in the middle of its removal. The
// world calls the game's own OnRemove callbacks then, and those may remove others.
// Remove will not be called for e again, so it must not get a new record.
func (r *Runner) isBeingRemoved(e donburi.Entity) bool { return slices.Contains(r.members.removals, e) }

func (r *Runner) roleOf(e donburi.Entity) (store.Role, bool) {
	if component := r.componentOf(e); component != nil {
		return *component, true
	}
	return store.Role{}, false
}

// componentOf returns the component that makes e an agent, or nil.
func (r *Runner) componentOf(e donburi.Entity) *store.Role {
	if a := r.agents.find(e); a != nil && !a.Is(store.Leaving) && !r.closed {
		// It is alive, or Remove would have been called.
		return r.withCurrentTree((*store.Role)(r.columns.Find(column.LocationOf(a.Entry), r.componentID)))
	}
	entry, alive := r.lookup(e)
	if !alive || r.closed {
		return nil
	}
	return r.componentIn(entry)
}

// applyRoleChanges acts on what a walk has found, and dismisses the agents that have lost their component.
// agents is the walk's count of them.
func (r *Runner) applyRoleChanges(agents int) {
	if r.agents.live() != agents {
		for a := range r.agents.all() {
			if _, isAgent := r.roleOf(a.Entity); !isAgent && !r.worker.isServing(a) {
				r.dismiss(a, true)
			}
		}
	}
	r.members.changed = append(r.members.changed, r.members.renewed...)
	changed := r.members.changed
	r.members.changed, r.members.renewed = nil, r.members.renewed[:0] // a hook may call Replace, or find the heap full and come here again
	for _, e := range changed {
		r.syncAgent(e)
	}
	r.members.changed = append(changed[:0], r.members.changed...)
	r.freePending()
	r.putPendingVariables()
}

// putPendingVariables gives agents the variables that have been waiting for room.
func (r *Runner) putPendingVariables() {
	for len(r.members.pendingVariables) > 0 {
		next := r.members.pendingVariables[0]
		r.members.pendingVariables = r.members.pendingVariables[1:]
		a := r.agents.find(next.entity)
		err := r.withRoom(a, func() error {
			if a == nil || a.Tree != next.to {
				return nil
			}
			return r.store.PutVariables(a, next.values)
		})
		if err != nil {
			r.worker.report(&AgentError{Entity: next.entity, Err: fmt.Errorf("keeping its variables: %w", err)})
		}
	}
}

// syncAgent brings the record of e in line with its role and returns it, or nil if e
// is no agent.
func (r *Runner) syncAgent(e donburi.Entity) *store.Agent {
	a := r.agents.find(e)
	if a != nil && r.worker.isServing(a) {
		return a // its change waits for the next frame
	}
	component := r.componentOf(e)
	if a != nil && component != nil && component != a.Component && !a.Is(store.Leaving) {
		r.dismiss(a, true)
		r.pacing.stop(a)
		a, component = nil, r.componentOf(e) // its hooks may have changed anything
	}
	var next store.Role
	if component != nil {
		next = *component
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
		a = r.addAgent(e)
	case a.Is(store.Leaving):
	case a.HasRole(component):
		return a
	case a.Tree != next.Tree:
		r.abortRun(a)
	}
	if a.Is(store.Leaving) { // a hook has removed it
		return nil
	}
	r.assignRole(a, next)
	return a
}

// addAgent gives an entity a record, last in the order of ticks, with no tree yet.
func (r *Runner) addAgent(e donburi.Entity) *store.Agent {
	id := r.store.NewAgentInstance(r.agentsPerShard(r.agents.live()), r.agents.live())
	a := r.agents.add(e, r.componentOf(e), r.store.ShardOf(id))
	a.Entry, a.Instance, a.Rand = r.world.Entry(e), id, splitMix(&r.members.seeds)
	return a
}

// agentsPerShard returns how many consecutive agents share a shard: enough to fill the shard's pages, unless
// workers need smaller jobs.
func (r *Runner) agentsPerShard(crowd int) int {
	const enough, fewest = 512, 4
	perShard, agents := enough, max(r.walking.agents, crowd)
	if r.config.Workers > 1 {
		perShard = min(max(agents/(jobsPerWorker*r.config.Workers), fewest), enough)
	}
	return max(perShard, agents/len(r.store.IDs))
}

// assignRole gives an agent a role. If the tree is new, the old tree's run must have been aborted.
func (r *Runner) assignRole(a *store.Agent, role store.Role) {
	if a.Tree != role.Tree {
		var values []store.CarriedValue
		if a.Tree != nil {
			values = r.store.WrittenVariables(a.Own(), role.Tree)
			r.store.FreeVariablesAndMemories(a)
			r.members.departures++
		}
		a.Tree, a.Root = role.Tree, store.Branch{}
		r.members.assignments++
		if r.store.PutVariables(a, values) != nil {
			r.members.pendingVariables = append(r.members.pendingVariables, pendingVariables{a.Entity, a.Tree, values})
		}
		r.shortage.advice.add(a.Tree, 1)
		r.store.DropUnwantedEvents(a)
		r.agentChanged(a)
	}
	r.agents.setGroup(a, role.Group)
	a.Set(store.RunsOnce, role.Once)
	r.wake(a)
	if a.Tree != nil && a.Tree.Len() == 0 {
		r.worker.report(&AgentError{Entity: a.Entity, Err: errZeroTree})
	}
}

// wake is WakeNow for an agent that may just have become done.
func (r *Runner) wake(a *store.Agent) {
	a.WakeNow()
	if a.HasEvents && a.IsDone() {
		r.members.finished = append(r.members.finished, a.Entity)
	}
}

// dropStaleEvents frees the events of agents that are done, at the start of a frame. Until then a new tree can
// still take them, just as it would from an agent that runs on.
func (r *Runner) dropStaleEvents() {
	for _, e := range r.members.finished {
		if a := r.agents.find(e); a != nil && a.IsDone() {
			r.store.DropAllEvents(a)
		}
	}
	r.members.finished = r.members.finished[:0]
}

// abortRun aborts an agent's run now.
func (r *Runner) abortRun(a *store.Agent) {
	if a.Root.At != 0 || r.worker.isServing(a) {
		r.shiftTimesByPause(a)
		r.worker.abortRun(a)
	}
}

// dismiss runs an agent's last hooks. Its record lasts until freePending.
func (r *Runner) dismiss(a *store.Agent, isRemoval bool) {
	if a.Is(store.Leaving) {
		if isRemoval { // by one of its last hooks, so the remaining hooks cannot wait
			a.Set(store.Removed, true)
			r.abortRun(a)
		}
		return
	}
	a.Set(store.Leaving, true)
	a.Set(store.Removed, isRemoval)
	r.abortRun(a)
	a.WakeNow()
	r.worker.freeLater(pendingFree{agent: a})
}

// freeAgent frees all that a dismissed agent had.
func (r *Runner) freeAgent(a *store.Agent) {
	r.store.DropAllEvents(a)
	r.pacing.stop(a)
	r.store.Release(a.Own())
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
		return r.columns.Entry(e)
	}
	return r.world.Entry(e)
}

func (r *Runner) isAlive(e donburi.Entity) (alive bool) {
	// Valid panics on an id that the world never issued, and there is no other
	// way to ask.
	defer func() { _ = recover() }()
	return r.world.Valid(e)
}
