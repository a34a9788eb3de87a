package tree

import (
	"maps"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// observers are all who observe the agents of one world.
type observers struct {
	byEntity map[donburi.Entity][]observer
	ofAll    []observer

	game *probeSettings // of the Probe that the system gives

	outcomeCounters int           // see CountOutcomes
	ageKeepers      int           // see KeepAges
	surveyed        []RunningNode // spare room for Survey
}

// addObserver makes o an observer of the agent of an entity or, for Null, of all. An OnStart is
// told of a step last, since it may end the run.
func (r *Runner) addObserver(e donburi.Entity, o observer) {
	list := r.observersOf(e)
	if _, isLast := o.(*startListener); isLast {
		r.setObservers(e, append(list, o))
	} else {
		r.setObservers(e, slices.Insert(list, 0, o))
	}
}

func (r *Runner) removeObserver(e donburi.Entity, o observer) {
	r.setObservers(e, slices.DeleteFunc(r.observersOf(e), func(other observer) bool { return other == o }))
}

func (r *Runner) observersOf(e donburi.Entity) []observer {
	if e == donburi.Null {
		return r.observers.ofAll
	}
	return r.observers.byEntity[e]
}

func (r *Runner) setObservers(e donburi.Entity, list []observer) {
	switch o := &r.observers; {
	case e == donburi.Null:
		o.ofAll, r.worker.tracesAll = list, len(list) > 0
		r.worker.notePending() // so that a row of turns ends, and the next begins afresh
	case len(list) > 0:
		o.byEntity[e] = list
	default:
		delete(o.byEntity, e)
	}
	if a := r.agents.find(e); a != nil {
		a.Set(store.Watched, len(list) > 0)
	}
}

// agentChanged follows an agent's joining, new tree, restore or migration.
func (r *Runner) agentChanged(a *store.Agent) {
	if r.store.KeepsStarts() {
		r.worker.writeStarts()
		r.store.ResetStarts(a, layout.Time(r.clock.now))
	}
	var list []observer
	if len(r.observers.byEntity) > 0 {
		list = r.observers.byEntity[a.Entity]
	}
	a.Set(store.Watched, len(list) > 0)
	for _, o := range list {
		if w, isWatch := o.(*watch); isWatch {
			w.follow(a)
		}
	}
}

// forgetReplacedTrees follows the replacement of a tree, so that a game which reloads often stays flat.
func (r *Runner) forgetReplacedTrees(latest *layout.Tree) {
	r.eachWorker(func(w *worker) { w.counts.forget(latest) })
	for _, list := range slices.AppendSeq([][]observer{r.observers.ofAll}, maps.Values(r.observers.byEntity)) {
		for _, o := range list {
			switch o := o.(type) {
			case *profile:
				maps.DeleteFunc(o.costs, func(t *Tree, _ []Cost) bool { return r.Current(t) != t })
			case *watch:
				maps.DeleteFunc(o.nodes, func(n NodeRef, t *nodeTrace) bool { return t.status != Running && r.Current(n.tree) != n.tree })
			}
		}
	}
}
