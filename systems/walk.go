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
	for ; s.archetypesSeen < len(storage.Archetypes); s.archetypesSeen++ {
		if storage.Archetypes[s.archetypesSeen].Layout().HasComponent(components.BTAgent) {
			s.archetypes = append(s.archetypes, s.archetypesSeen)
		}
	}
	runner, column := s.runner, storage.Components.Storage(components.BTAgent)
	for _, archetype := range s.archetypes {
		entities := storage.Archetypes[archetype].Entities()
		// donburi does not export its index types, so they are inferred.
		table, row := indexes(column.Component, archetype)
		for _, e := range entities {
			// Invariant: the BTAgent column holds BTAgentData.
			if data := (*components.BTAgentData)(column.Component(table, row)); !runner.Know(e, tree.Role(*data)) {
				runner.Notice(e)
			}
			row++
		}
		agents += len(entities)
	}
	return agents
}

// indexes returns the arguments with which get reads an archetype's first row.
func indexes[Table, Row ~int](_ func(Table, Row) unsafe.Pointer, archetype int) (Table, Row) {
	return Table(archetype), 0
}

// roleOf returns the role of an agent, whose Tree it first brings up to date.
func (s *BehaviorSystem) roleOf(entry *donburi.Entry) (tree.Role, bool) {
	if !entry.HasComponent(components.BTAgent) {
		return tree.Role{}, false
	}
	data := components.BTAgent.Get(entry)
	data.Tree = s.runner.Current(data.Tree)
	return tree.Role(*data), true
}
