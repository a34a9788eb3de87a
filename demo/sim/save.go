package sim

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// A snapshot is the whole meadow. The game saves its own components, and
// kaiware all that goes on in the trees.
type snapshot struct {
	State    state
	Entities []donburi.Entity
	Bodies   []Body
	Trees    []byte
}

// Save returns the meadow as it is now, for Load.
func (m *Meadow) Save() ([]byte, error) {
	var trees, file bytes.Buffer
	if err := m.BT.SaveAll(&trees); err != nil {
		return nil, err
	}
	s := snapshot{State: m.state, Trees: trees.Bytes()}
	for entity, b := range m.Animals() {
		s.Entities, s.Bodies = append(s.Entities, entity), append(s.Bodies, *b)
	}
	if err := gob.NewEncoder(&file).Encode(s); err != nil {
		return nil, err
	}
	return binary.BigEndian.AppendUint32(file.Bytes(), crc32.ChecksumIEEE(file.Bytes())), nil
}

// Load goes back to a Save, from which the meadow runs on just as it did then.
// After an error it is as it was. Either way, the animals may be new entities.
func (m *Meadow) Load(save []byte) error {
	backup, err := m.Save()
	if err != nil {
		return err
	}
	if err := m.restore(save); err != nil {
		return errors.Join(err, m.restore(backup))
	}
	return nil
}

func (m *Meadow) restore(save []byte) error {
	end := len(save) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(save[:end]) != binary.BigEndian.Uint32(save[end:]) {
		return tree.ErrDamagedSave
	}
	var s snapshot
	if err := gob.NewDecoder(bytes.NewReader(save)).Decode(&s); err != nil {
		return err
	}

	m.Remove(MaxAgents)
	m.state = s.State
	successors := map[donburi.Entity]donburi.Entity{}
	for i, old := range s.Entities {
		successors[old] = m.spawn(s.Bodies[i])
	}
	m.fillGrid()
	return m.BT.RestoreAll(bytes.NewReader(s.Trees),
		tree.MapEntities(func(old donburi.Entity) donburi.Entity { return successors[old] }), // a wolf's prey too
		tree.Migrate(), // for an animal whose tree has been edited since
	)
}
