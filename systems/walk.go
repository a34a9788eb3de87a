package systems

import (
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

// walk shows the runner every entity that holds a BTAgent, and counts them.
//
// It reads the world's storage itself. A query would cost several times as much
// for each entity, and a component's own is shared between worlds.
func (s *BehaviorSystem) walk() (agents int) {
	storage := s.world.StorageAccessor()
	for _, archetype := range s.agentArchetypes(&storage) {
		entities := storage.Archetypes[archetype].Entities()
		if s.config.Workers > 1 && len(entities) >= 2*rowsPerGoroutine {
			for _, part := range s.skipKnownInParallel(archetype, len(entities)) {
				s.noticeUnknown(&storage, part)
			}
		} else {
			s.noticeUnknown(&storage, rows{archetype, 0, len(entities)})
		}
		agents += len(entities)
	}
	return agents
}

// rows are some of the entities of an archetype.
type rows struct{ archetype, from, to int }

func (s *BehaviorSystem) noticeUnknown(storage *donburi.StorageAccessor, r rows) {
	for r.from = s.firstUnknown(storage, r); r.from < r.to; r.from = s.firstUnknown(storage, r) {
		s.runner.Notice(storage.Archetypes[r.archetype].Entities()[r.from])
		r.from++
	}
}

// rowsPerGoroutine take about as long to look at as a goroutine takes to wake.
const rowsPerGoroutine = 16 << 10

// A parallelWalk shares the look at a large archetype among goroutines.
type parallelWalk struct {
	parts   []rows
	skips   []func() // one for each part; kept, so that a go statement allocates nothing
	pending sync.WaitGroup
}

// skipKnownInParallel cuts an archetype into parts, and returns each from its first unknown agent on.
func (s *BehaviorSystem) skipKnownInParallel(archetype, count int) []rows {
	w, n := &s.parallelWalk, min(s.config.Workers, tree.MaxWorkers, count/rowsPerGoroutine)
	for i := len(w.parts); i < n; i++ {
		w.parts, w.skips = append(w.parts, rows{}), append(w.skips, func() {
			defer w.pending.Done()
			storage := s.world.StorageAccessor()
			w.parts[i].from = s.firstUnknown(&storage, w.parts[i])
		})
	}
	w.pending.Add(n)
	for i, size := n-1, (count+n-1)/n; i >= 0; i-- {
		w.parts[i] = rows{archetype, i * size, min((i+1)*size, count)}
		if i > 0 {
			go w.skips[i]()
		}
	}
	w.skips[0]()
	w.pending.Wait()
	return w.parts[:n]
}

// count is walk without the runner, and takes no longer for many agents than for few.
func (s *BehaviorSystem) count() (agents int) {
	storage := s.world.StorageAccessor()
	for _, archetype := range s.agentArchetypes(&storage) {
		agents += storage.Archetypes[archetype].Count()
	}
	return agents
}

// agentArchetypes returns the indexes of the archetypes that have a BTAgent.
func (s *BehaviorSystem) agentArchetypes(storage *donburi.StorageAccessor) []int {
	for ; s.archetypesSeen < len(storage.Archetypes); s.archetypesSeen++ {
		if storage.Archetypes[s.archetypesSeen].Layout().HasComponent(components.BTAgent) {
			s.archetypes = append(s.archetypes, s.archetypesSeen)
		}
	}
	return s.archetypes
}

// firstUnknown returns the first of some rows whose agent the runner does not know as it is, or
// else their end. It only reads. Its loop makes no call, and so keeps all in registers.
func (s *BehaviorSystem) firstUnknown(storage *donburi.StorageAccessor, r rows) int {
	runner, column, entities := s.runner, storage.Components.Storage(components.BTAgent), storage.Archetypes[r.archetype].Entities()[:r.to]
	// donburi does not export its index types, so they are inferred.
	table, row := indexes(column.Component, r.archetype, r.from)
	for ; uint(row) < uint(len(entities)); row++ {
		// Invariant: the BTAgent column holds BTAgentData.
		if data := (*components.BTAgentData)(column.Component(table, row)); !runner.Know(entities[row], (*tree.Role)(data)) {
			break
		}
	}
	return int(row)
}

// indexes returns the arguments with which get reads a row of an archetype.
func indexes[Table, Row ~int](_ func(Table, Row) unsafe.Pointer, archetype, row int) (Table, Row) {
	return Table(archetype), Row(row)
}

// roleOf returns the role of an agent, whose Tree it first brings up to date.
func (s *BehaviorSystem) roleOf(entry *donburi.Entry) *tree.Role {
	if !entry.HasComponent(components.BTAgent) {
		return nil
	}
	data := components.BTAgent.Get(entry)
	if current := s.runner.Current(data.Tree); current != data.Tree {
		data.Tree = current
	}
	return (*tree.Role)(data)
}
