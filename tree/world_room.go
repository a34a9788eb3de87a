package tree

import (
	"fmt"
	"maps"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// What happens when the heap has no room for a block.
//
// Agents that have left may still hold blocks, since the world does not announce the
// loss of a component or a new Tree. So the runner first looks at the world as the start
// of a frame does, and tries again. Only if that frees nothing is the heap really full.

// A shortage is what has been learned of a full heap since the frame began.
type shortage struct {
	searches int // how many calls of makeRoom are looking at the world, one inside the other

	// These make fruitless searches back off. Once they have visited freeVisits agents, ever more failures skip
	// the search. Otherwise a frame in which every agent fails would take quadratic time.
	visits, skips, skipsLeft int

	advice  *heapAdvice          // nil until it is needed
	refused map[*layout.Tree]int // the grafts that there was no room for
}

const (
	// maxSearches lets a hook that a search has run make a search of its own.
	maxSearches = 2
	// freeVisits is how many agents the searches of a frame may look at before some are skipped.
	freeVisits = 1 << 16
)

// withRoom calls try, and calls it again for as long as it finds the heap full and room can be made. a is the
// agent that try works on, or nil. If that agent leaves meanwhile, withRoom gives up without an error.
func (r *Runner) withRoom(a *store.Agent, try func() error) error {
	err := try()
	if err == nil {
		return nil
	}
	for r.makeRoom(err) {
		if a != nil && a.Entity == donburi.Null {
			return nil
		}
		err = try()
	}
	return r.explainNoRoom(err)
}

// makeRoom tries to free memory if err is a store.NoRoomError, and reports whether it freed any. It may run the
// OnTerminate hooks of agents that are not in a hook.
func (r *Runner) makeRoom(err error) bool {
	if _, isFull := err.(store.NoRoomError); !isFull || r.workersAreTicking() { //nolint:errorlint // the store never wraps it
		return false
	}
	s, before := &r.shortage, r.members.departures
	r.freePending()
	switch {
	case r.members.departures != before:
		return true
	case s.searches == maxSearches:
		return false
	case s.skipsLeft > 0:
		s.skipsLeft--
		return false
	}
	s.searches++
	defer func() { s.searches-- }()
	r.freeDespawnedEarly()
	r.applyRoleChanges(r.walk())
	s.advice = nil
	if r.members.departures != before || r.evictEvents() {
		return true
	}
	if s.visits += r.agents.live(); s.visits > freeVisits {
		s.skips = 8*s.skips + 7
		s.skipsLeft = s.skips
	}
	return false
}

// freeDespawnedEarly aborts the agents that are about to be despawned, and frees their blocks.
func (r *Runner) freeDespawnedEarly() {
	for _, change := range r.worker.pending.changes {
		a := r.agents.find(change.entity)
		if change.do != nil || a == nil || a.Is(store.Leaving|store.Removed) || r.worker.isServing(a) {
			continue
		}
		a.Set(store.Removed, true)
		r.abortRun(a)
		r.store.DropAllEvents(a)
		r.store.FreeVariablesAndMemories(a)
		r.members.departures++
	}
}

// evictEvents moves waiting events out of the heap, since runs need it more. It reports whether there were any.
func (r *Runner) evictEvents() (evicted bool) {
	for a := range r.agents.all() {
		evicted = !r.worker.isServing(a) && r.store.EvictEvents(a) || evicted
	}
	return evicted
}

// explainNoRoom adds advice on Config.HeapBytes to a store.NoRoomError. It returns any other error as it is.
func (r *Runner) explainNoRoom(err error) error {
	need, isFull := err.(store.NoRoomError) //nolint:errorlint // the store never wraps it
	if !isFull || r.workersAreTicking() {   // applyReport comes back to it
		return err
	}
	if r.shortage.advice == nil {
		r.shortage.advice = r.countDemand()
	}
	remedy := "raise Config.HeapBytes, as systems.HeapFor says"
	if advice := r.shortage.advice; advice.bytes > int64(r.config.heapBytes()) && r.knowsAllAgents() {
		remedy = fmt.Sprintf("set Config.HeapBytes to %d, which systems.HeapFor gives for these %d agents", advice.bytes, r.agents.live())
	}
	return fmt.Errorf("needs a block of %d bytes, but %w at %d bytes; %s", need.Size, alloc.ErrHeapFull, r.config.heapBytes(), remedy)
}

// knowsAllAgents reports whether the roster has at least as many agents as the world.
func (r *Runner) knowsAllAgents() bool {
	return r.countAgents() <= r.agents.live()
}

// heapAdvice is a heap size that is enough for the present agents. Counting them takes a pass over the roster,
// so agents that join later are added one by one.
type heapAdvice struct {
	bytes  int64
	crowds map[*layout.Tree]int
}

// add counts so many more instances of a tree. The advice and the tree may be nil.
func (h *heapAdvice) add(t *layout.Tree, n int) {
	if h == nil || t == nil {
		return
	}
	if h.crowds[t] > 0 {
		h.bytes -= int64(t.HeapFor(h.crowds[t]))
	}
	h.crowds[t] += n
	h.bytes += int64(t.HeapFor(h.crowds[t]))
}

// countDemand counts each agent's tree, and each graft once for every place in which it
// could run, whether or not it has started.
func (r *Runner) countDemand() *heapAdvice {
	crowds := map[*layout.Tree]int{}
	maps.Copy(crowds, r.shortage.refused)
	for a := range r.agents.all() {
		if r.worker.isServing(a) { // so it may have a new tree, and not have moved yet
			if role, _ := r.roleOf(a.Entity); role.Tree != a.Tree {
				crowds[role.Tree]++
			}
		}
		crowds[a.Tree]++
		for in := range r.store.InstancesOf(a) {
			for _, id := range in.Tree.Grafts {
				waiting := r.store.Grafted(in, in.Tree.Nodes[id].SlotHolder).Tree
				crowds[waiting]++
				if g := store.GraftIn(in.Tree, id, r.store.Find(in.DataKey(id))); g != nil && g.Tree != waiting {
					crowds[g.Tree]++
				}
			}
		}
	}
	advice := &heapAdvice{crowds: map[*layout.Tree]int{}}
	for t, n := range crowds {
		advice.add(t, n)
	}
	return advice
}

// refuse records a graft that did not fit in its slot. places is how many Graft nodes would run it.
func (s *shortage) refuse(t *layout.Tree, places int) {
	if s.refused == nil {
		s.refused = map[*layout.Tree]int{}
	}
	s.refused[t] += places
	s.advice.add(t, places)
}
