package systems

import (
	"io"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// Save returns all of an agent's state: see [tree.Agent.AppendSave]. Like all
// saving and restoring, it is for between frames.
func (s *BehaviorSystem) Save(entry *donburi.Entry) ([]byte, error) {
	return s.Agent(entry).AppendSave(nil)
}

// Restore gives an agent the state from a Save, so that it does tick for tick what
// the saved one would have done: see [tree.Agent.Restore].
func (s *BehaviorSystem) Restore(entry *donburi.Entry, data []byte, options ...tree.RestoreOption) error {
	return s.Agent(entry).Restore(data, options...)
}

// SaveAll writes the state of the whole system: see [tree.Runner.SaveAll].
func (s *BehaviorSystem) SaveAll(w io.Writer) error { return s.runner.SaveAll(w) }

// RestoreAll reads what SaveAll wrote: see [tree.Runner.RestoreAll]. Restore the
// entities and their components first.
func (s *BehaviorSystem) RestoreAll(r io.Reader, options ...tree.RestoreOption) error {
	return s.runner.RestoreAll(r, options...)
}
