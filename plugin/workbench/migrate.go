package workbench

import (
	"slices"
	"sync"

	"github.com/kaiware-bt/kaiware/plugin/internal/reloader"
	"github.com/kaiware-bt/kaiware/tree"
)

// Taking a saved file to the agents that run it.

// A migration is what a save has done to the agents of one tree.
type migration struct {
	System    string `json:"system"`
	Tree      string `json:"tree"`
	Agents    int    `json:"agents"`
	Restarted int    `json:"restarted"`       // how many of those had to start a branch again
	Lost      int    `json:"lost"`            // variables, events, memories and grafts
	Error     string `json:"error,omitempty"` // why they keep the old tree
}

// migrateAgents gives the agents of some trees what their files now make.
func (w *Workbench) migrateAgents(users []loadedTree) []migration {
	migrations := make([]migration, len(users))
	patched := map[*tree.Tree]*tree.Tree{} // so that systems go on sharing a tree
	for i, u := range users {
		migrations[i] = migration{System: u.system.name, Tree: u.tree.Name()}
		if patched[u.tree] == nil {
			var err error
			if patched[u.tree], _, err = reloader.Load(w.folder.root.FS(), u.file, u.origin.Load); err != nil {
				migrations[i].Error = abridge(err.Error())
			}
		}
	}
	w.eachSystem(func(s *system) {
		for i, u := range users {
			if m := &migrations[i]; u.system == s && m.Error == "" {
				s.migrate(u.tree, patched[u.tree], m)
			}
		}
	})
	return slices.Concat(migrations, w.unansweredMigrations())
}

// unansweredMigrations stands for the systems that have been stalled whenever they were asked for their trees.
func (w *Workbench) unansweredMigrations() (migrations []migration) {
	for _, s := range w.attached() {
		if s.ties.Load() == nil {
			migrations = append(migrations, migration{System: s.name, Tree: "trees", Error: "it has not called Update or Step; save again when it runs"})
		}
	}
	return migrations
}

func (s *system) migrate(old, patched *tree.Tree, m *migration) {
	err := s.call(func() error {
		outcome, err := reloader.Migrate(s.bt, old, patched)
		m.Tree, m.Agents, m.Restarted, m.Lost = s.bt.Current(old).Name(), outcome.Agents, outcome.Restarted, outcome.Lost
		return err
	})
	if err != nil {
		m.Error = abridge(err.Error())
	}
}

// eachSystem calls do for all systems at once, so that those which are slow to answer do not add up.
func (w *Workbench) eachSystem(do func(*system)) {
	var calls sync.WaitGroup
	for _, s := range w.attached() {
		calls.Go(func() { do(s) })
	}
	calls.Wait()
}

func (w *Workbench) attached() []*system {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.systems)
}
