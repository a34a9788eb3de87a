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

// SaveAll writes every agent, the order of their ticks, the shared variables and the clock. It saves no
// component, not even BTAgent, and not the Config. It writes nothing unless it can save everything.
//
// Like the start of a frame, it first takes in new and changed agents, which may run hooks. It also calls any
// functions that hooks have deferred since the last frame, so save your own state after it.
func (s *BehaviorSystem) SaveAll(w io.Writer) error { return s.runner.SaveAll(w) }

// RestoreAll reads one save from SaveAll, and no further, and gives the system that state, clock included.
// Restore the entities and their components first: each saved agent needs the tree that it had, or a patched
// one. If the entities are new, pass [tree.MapEntities]. Other agents start afresh in the next frame.
//
// It runs no hook, and cancels any Async work. After an error everything is exactly as it was;
// [tree.Agent.Restore] lists the errors.
func (s *BehaviorSystem) RestoreAll(r io.Reader, options ...tree.RestoreOption) error {
	return s.runner.RestoreAll(r, options...)
}
