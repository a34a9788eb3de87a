package workbench

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// Taking a saved file to the agents that run it.

// A loadedTree is one that a system has run, and that came from a file of the folder.
type loadedTree struct {
	system  *system
	tree    *tree.Tree
	origin  edit.Origin
	file    string
	folders []string // the further ones, as paths in the workbench's folder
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

// findLoadedTrees brings each system's fileTrees up to date, unless it has stalled. A tree stays
// there when its last agent has gone, since the next may be spawned with it.
func (w *Workbench) findLoadedTrees() {
	w.eachSystem(func(s *system) {
		_ = s.call(func() error {
			var found []*tree.Tree
			for _, t := range slices.AppendSeq(slices.Clone(s.loadedTrees()), maps.Keys(s.probe.Trees())) {
				if _, isLoaded := edit.OriginOf(s.bt.Current(t)); isLoaded && !slices.Contains(found, s.bt.Current(t)) {
					found = append(found, s.bt.Current(t))
				}
			}
			s.fileTrees.Store(&found)
			return nil
		})
	})
}

func (s *system) loadedTrees() []*tree.Tree {
	if trees := s.fileTrees.Load(); trees != nil {
		return *trees
	}
	return nil
}

// loadedTreesUsing returns those whose file is the named one, includes it, or calls its trees.
func (w *Workbench) loadedTreesUsing(files []fileSummary, name string) (users []loadedTree) {
	for _, s := range w.attached() {
		for _, t := range s.loadedTrees() {
			origin, _ := edit.OriginOf(t)
			u := loadedTree{system: s, tree: t, origin: origin, file: fileOf(files, origin.File, t.Name())}
			for _, folder := range origin.Folders {
				u.folders = append(u.folders, path.Join(path.Dir(u.file), strings.ReplaceAll(folder, `\`, "/")))
			}
			if u.file != "" && slices.Contains(withSubtrees(files, u.file, u.folders), name) {
				users = append(users, u)
			}
		}
	}
	return users
}

// fileOf returns the file of the folder that a tree was loaded from, or "". The game may have loaded it
// from a folder above or below, or from an embedded copy. So it is the file that has the tree's ID, and
// the most of its path.
func fileOf(files []fileSummary, loadedAs, id string) (best string) {
	for _, file := range files {
		isSame := strings.HasSuffix("/"+loadedAs, "/"+file.Name) || strings.HasSuffix(file.Name, "/"+loadedAs)
		hasTree := func(name string) bool {
			trees := summaryOf(files, name).Trees
			return slices.Contains(trees, id) || slices.Contains(trees, "")
		}
		distance := func(name string) int { return max(len(name)-len(loadedAs), len(loadedAs)-len(name)) }
		if isSame && slices.ContainsFunc(withIncludes(files, file.Name), hasTree) && (best == "" || distance(file.Name) < distance(best)) {
			best = file.Name
		}
	}
	return best
}

// A migration is what a save has done to the agents of one tree.
type migration struct {
	System    string `json:"system"`
	Tree      string `json:"tree"`
	Agents    int    `json:"agents"`
	Restarted int    `json:"restarted"`       // how many of those had to start a branch again
	Lost      int    `json:"lost"`            // variables, events, memories and grafts
	Error     string `json:"error,omitempty"` // why they keep the old tree
}

// migrateAgents gives the agents the trees that a file will make once it has a text.
func (w *Workbench) migrateAgents(name, text string) []migration {
	w.findLoadedTrees()
	files, _ := w.folder.list()
	users := w.loadedTreesUsing(withText(files, name, text), name)
	migrations, fsys := make([]migration, len(users)), withDrafts{w.folder.root.FS(), map[string]string{name: text}}
	patched := map[*tree.Tree]*tree.Tree{} // so that systems go on sharing a tree
	for i, u := range users {
		migrations[i] = migration{System: u.system.name, Tree: u.tree.Name()}
		if patched[u.tree] == nil {
			var err error
			if patched[u.tree], err = u.origin.Load(fsys, u.file); err != nil {
				migrations[i].Error = abridge(err.Error())
			}
		}
	}
	w.eachSystem(func(s *system) {
		for i, u := range users {
			if m := &migrations[i]; u.system == s && m.Error == "" {
				if err := s.call(func() error { return s.migrate(u.tree, patched[u.tree], m) }); err != nil {
					m.Error = abridge(err.Error())
				}
			}
		}
	})
	return migrations
}

func (s *system) migrate(old, patched *tree.Tree, counts *migration) error {
	restarted := map[donburi.Entity]bool{}
	detach := s.bt.Attach(systems.Extension{OnLoss: func(loss tree.Loss) {
		if loss.Kind == tree.LostRun {
			restarted[loss.Entity] = true
		} else {
			counts.Lost++
		}
	}})
	defer detach()
	counts.Agents = s.probe.Trees()[s.bt.Current(old)]
	err := s.bt.Migrate(old, patched)
	counts.Restarted = len(restarted)
	return err
}
