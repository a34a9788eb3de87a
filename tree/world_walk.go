package tree

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/column"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// donburi gives no sign when a component is added, removed or changed. So each frame begins with a walk
// over the world's storage, which compares every agent's component with its record.

// A worldWalk is what the walk keeps from one frame to the next.
type worldWalk struct {
	archetypes     []int // the indexes of the archetypes that have the agent component
	archetypesSeen int

	// These describe the latest walk: how many agents it found, and how many runs of records lay in the same
	// order as their rows.
	agents int
	runs   atomic.Int64

	// A large archetype is cut into parts, which goroutines share.
	parts   []rows
	skips   []func() // the goroutine of each part; kept, so that a go statement allocates nothing
	pending sync.WaitGroup
}

// rows are some of the entities of an archetype, with their components.
type rows struct {
	entities   []donburi.Entity
	components []unsafe.Pointer // invariant: each is a *store.Role
}

func (r rows) slice(from, to int) rows { return rows{r.entities[from:to], r.components[from:to]} }

// eachArchetype calls visit with the rows of each archetype that has agents.
func (r *Runner) eachArchetype(visit func(rows)) {
	w, all := &r.walking, r.world.Archetypes()
	for ; w.archetypesSeen < len(all); w.archetypesSeen++ {
		if all[w.archetypesSeen].Layout().HasComponent(r.config.Component) {
			w.archetypes = append(w.archetypes, w.archetypesSeen)
		}
	}
	for _, i := range w.archetypes {
		if entities := all[i].Entities(); len(entities) > 0 {
			visit(rows{entities, r.columns.Rows(r.componentID, i)})
		}
	}
}

// countAgents returns how many entities are agents, and takes no longer for many than for few.
func (r *Runner) countAgents() (agents int) {
	r.eachArchetype(func(all rows) { agents += len(all.entities) })
	return agents
}

// walk notices every entity that is a new agent or has a new role, and counts the agents. It runs no hook.
func (r *Runner) walk() (agents int) {
	r.walking.agents = r.countAgents()
	r.walking.runs.Store(0)
	r.eachArchetype(func(all rows) {
		if r.config.Workers < 2 || len(all.entities) < 2*rowsPerGoroutine {
			r.noteChangedRows(all)
			return
		}
		for _, part := range r.skipUnchangedInParallel(all) {
			r.noteChangedRows(part)
		}
	})
	return r.walking.agents
}

// isScattered reports whether a pass over the roster jumps about in more of donburi's memory than the cache holds.
func (w *worldWalk) isScattered() bool { return w.runs.Load() > int64(max(w.agents/4, 10_000)) }

func (r *Runner) noteChangedRows(rest rows) {
	for rest = r.skipUnchanged(rest); len(rest.entities) > 0; rest = r.skipUnchanged(rest.slice(1, len(rest.entities))) {
		r.noteChangedAgent(rest.entities[0])
	}
}

// skipUnchanged drops the leading rows whose agents match their records, and returns the rest. Several
// goroutines may call it.
func (r *Runner) skipUnchanged(all rows) rows {
	row, entities, components := 0, all.entities, all.components[:len(all.entities)]
	runs := int64(0)
	for ; row < len(entities); runs++ {
		// Records mostly follow each other as rows do, so only the first of such a run is looked up.
		n := countUpToDate(r.agents.recordsFrom(entities[row]), entities[row:], components[row:])
		if row += n; n == 0 {
			break
		}
	}
	if runs > 0 {
		r.walking.runs.Add(runs)
	}
	return all.slice(row, len(entities))
}

// countUpToDate returns how many leading records belong to the entities at the same indexes, and match their
// components.
//
//go:noinline // or its loop would be short of registers
func countUpToDate(records []store.Agent, entities []donburi.Entity, components []unsafe.Pointer) int {
	n := min(len(records), len(entities))
	entities, components = entities[:n], components[:n]
	for i, rest := 0, rowOf(records); i < len(entities); i, rest = i+1, rest.rest() {
		if a := rest.first(); a.Entity != entities[i] || !a.HasRole((*store.Role)(components[i])) {
			return i
		}
	}
	return n
}

// rowsPerGoroutine take about as long to look at as a goroutine takes to wake.
const rowsPerGoroutine = 16 << 10

// skipUnchangedInParallel cuts an archetype into parts, calls skipUnchanged on each from a goroutine, and
// returns what is left of them.
func (r *Runner) skipUnchangedInParallel(all rows) []rows {
	w, count := &r.walking, len(all.entities)
	n := min(r.config.Workers, count/rowsPerGoroutine)
	for i := len(w.parts); i < n; i++ {
		w.parts, w.skips = append(w.parts, rows{}), append(w.skips, func() {
			defer w.pending.Done()
			w.parts[i] = r.skipUnchanged(w.parts[i])
		})
	}
	w.pending.Add(n)
	for i, size := n-1, (count+n-1)/n; i >= 0; i-- {
		w.parts[i] = all.slice(i*size, min((i+1)*size, count))
		if i > 0 {
			go w.skips[i]()
		}
	}
	w.skips[0]()
	w.pending.Wait()
	return w.parts[:n]
}

// isUpToDateWith reports whether an agent is still as its component says, and nothing waits to be freed.
func (r *Runner) isUpToDateWith(a *store.Agent) bool {
	if a.Is(store.Leaving) || r.closed || len(r.worker.pending.frees)+len(r.members.pendingVariables) > 0 || r.current(a.Tree) != a.Tree {
		return false
	}
	component := r.columns.Find(column.LocationOf(a.Entry), r.componentID)
	return component != nil && a.HasRole((*store.Role)(component))
}

// componentIn returns the component that makes an entry an agent, or nil. It first brings its tree up to date.
func (r *Runner) componentIn(entry *donburi.Entry) *store.Role {
	if !entry.HasComponent(r.config.Component) {
		return nil
	}
	return r.withCurrentTree((*store.Role)(r.columns.Get(column.LocationOf(entry), r.componentID)))
}

// withCurrentTree updates a component whose tree has been replaced, and returns the component. It may be nil.
func (r *Runner) withCurrentTree(component *store.Role) *store.Role {
	if component == nil {
		return nil
	}
	if current := r.current(component.Tree); current != component.Tree {
		component.Tree = current
	}
	return component
}
