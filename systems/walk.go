package systems

import (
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
		for row := s.firstUnknown(&storage, archetype, 0); row < len(entities); row = s.firstUnknown(&storage, archetype, row+1) {
			s.runner.Notice(entities[row])
		}
		agents += len(entities)
	}
	return agents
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

// firstUnknown returns the first row of an archetype, from a row on, whose agent the
// runner does not know as it is. Its loop makes no call, and so keeps all in registers.
func (s *BehaviorSystem) firstUnknown(storage *donburi.StorageAccessor, archetype, from int) int {
	runner, column, entities := s.runner, storage.Components.Storage(components.BTAgent), storage.Archetypes[archetype].Entities()
	// donburi does not export its index types, so they are inferred.
	table, row := indexes(column.Component, archetype, from)
	for ; uint(row) < uint(len(entities)); row++ {
		// Invariant: the BTAgent column holds BTAgentData.
		if data := (*components.BTAgentData)(column.Component(table, row)); !runner.Know(entities[row], tree.Role(*data)) {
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
func (s *BehaviorSystem) roleOf(entry *donburi.Entry) (tree.Role, bool) {
	if !entry.HasComponent(components.BTAgent) {
		return tree.Role{}, false
	}
	data := components.BTAgent.Get(entry)
	if current := s.runner.Current(data.Tree); current != data.Tree {
		data.Tree = current
	}
	return tree.Role(*data), true
}
