// Package reloader loads a tree from its files again, and moves a system's agents to it. A watcher of
// package reload and the workbench's editor both use it, so a save that both notice moves the agents once.
package reloader

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"weak"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// An Outcome is what a migration has done to the agents of one tree.
type Outcome struct {
	Agents    int
	Restarted int // how many agents had to start a branch again
	Lost      int // variables, events, memories and grafts
}

// A record is what is known of a tree that [Load] has returned.
type record struct {
	version string  // see versionOf
	outcome Outcome // of the latest migration to the tree
	isOld   bool    // whether [Migrate] has moved agents off it
}

// records has each record by a weak pointer to its tree. A watcher and the editor know nothing of each
// other, and meet only in the tree that a system runs.
var records sync.Map

func recordOf(t *tree.Tree) record {
	stored, _ := records.Load(weak.Make(t))
	r, _ := stored.(record)
	return r
}

// Load has load read a tree file. It also returns all that load looked at, whether it worked or not.
func Load(fsys fs.FS, name string, load func(fs.FS, string) (*tree.Tree, error)) (*tree.Tree, Snapshot, error) {
	files := recorder{fsys, Snapshot{}}
	t, err := load(files, name)
	if err == nil {
		records.Store(weak.Make(t), record{version: versionOf(t, files.seen)})
		runtime.AddCleanup(t, func(key weak.Pointer[tree.Tree]) { records.Delete(key) }, weak.Make(t))
	}
	return t, files.seen, err
}

// versionOf returns a checksum of a tree's ID and files. It is the same from whichever folder they were read.
func versionOf(t *tree.Tree, files Snapshot) string {
	origin, _ := edit.OriginOf(t)
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", t.Name())
	for _, name := range origin.Files {
		fmt.Fprintf(sum, "%q%x", RelativeTo(origin.File, name), files[subject{name: name}].sum)
	}
	return string(sum.Sum(nil))
}

// RelativeTo returns the path by which a tree file would include another.
func RelativeTo(file, other string) string {
	relative, _ := filepath.Rel(path.Dir(file), other) // which fails only for a path that no fs.FS has
	return filepath.ToSlash(relative)
}

// Migrate is [Follow] for the editor. It also tells any watcher of the tree that the agents leave, by [WasReloaded].
// Watchers must not tell each other: two whose trees the game has made one would take turns for ever.
func Migrate(bt *systems.BehaviorSystem, old, patched *tree.Tree) (Outcome, error) {
	current := bt.Current(old)
	outcome, err := Follow(bt, old, patched)
	if left := recordOf(current); bt.Current(old) != current && left.version != "" {
		left.isOld = true
		records.Store(weak.Make(current), left)
	}
	return outcome, err
}

// Follow moves the agents of old to patched, which must come from [Load]. If they run a tree from the same
// texts already, they stay there, and the outcome says what has taken them there from old. Call it between frames.
func Follow(bt *systems.BehaviorSystem, old, patched *tree.Tree) (Outcome, error) {
	current, next := bt.Current(old), recordOf(patched)
	running, outcome := recordOf(current), Outcome{Agents: bt.Probe().Trees()[current]}
	switch {
	case running.version == next.version && current == old:
		return outcome, nil
	case running.version == next.version:
		return running.outcome, nil
	}
	restarted := map[donburi.Entity]bool{}
	detach := bt.Attach(systems.Extension{OnLoss: func(loss tree.Loss) {
		if loss.Kind == tree.LostRun {
			restarted[loss.Entity] = true
		} else {
			outcome.Lost++
		}
	}})
	defer detach()
	err := bt.Migrate(old, patched)
	outcome.Restarted = len(restarted)
	records.Store(weak.Make(patched), record{version: next.version, outcome: outcome})
	return outcome, err
}

// WasReloaded reports whether [Migrate] has moved a system's agents off a tree that came from [Load].
func WasReloaded(bt *systems.BehaviorSystem, t *tree.Tree) bool {
	return bt.Current(t) != t && recordOf(t).isOld
}
