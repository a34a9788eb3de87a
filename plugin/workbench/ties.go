package workbench

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/plugin/internal/reloader"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// Which file of the folder each of the game's trees came from. The game may have loaded a tree from a
// folder above or below, or from an embedded copy, so its name says only how the file's path ends.

// A tie binds a loaded tree to its file. It holds whatever becomes of the file or of the tree's ID.
type tie struct {
	tree   *tree.Tree
	origin edit.Origin
	file   string // "" until the folder has had a file with the tree's ID
}

// A loadedTree is one that a system has run, and that came from a file of the folder.
type loadedTree struct {
	tie
	system  *system
	folders []string // the further ones, as paths in the workbench's folder
}

// findLoadedTrees brings each system's ties up to date, unless it has stalled. A tree keeps its tie when
// its last agent has gone, since the next may be spawned with it.
func (w *Workbench) findLoadedTrees() {
	files, _ := w.folder.list()
	w.eachSystem(func(s *system) { _ = s.call(func() error { s.tieTrees(files); return nil }) })
}

func (s *system) tieTrees(files []fileSummary) {
	var ties []tie
	add := func(earlier tie) {
		t := s.bt.Current(earlier.tree)
		origin, isLoaded := edit.OriginOf(t)
		if !isLoaded || slices.ContainsFunc(ties, func(other tie) bool { return other.tree == t }) {
			return
		}
		file := earlier.file
		if isReload := origin.File == earlier.origin.File || origin.File == file; file == "" || !isReload {
			file = fileWithID(files, origin.File, t.Name())
		}
		ties = append(ties, tie{t, origin, file})
	}
	for _, earlier := range s.knownTies() {
		add(earlier)
	}
	for t := range s.probe.Trees() {
		add(tie{tree: t})
	}
	s.ties.Store(&ties)
}

func (s *system) knownTies() []tie {
	if ties := s.ties.Load(); ties != nil {
		return *ties
	}
	return nil
}

// loadedTreesUsing returns the trees that are made from a file, or would be by a listing.
func (w *Workbench) loadedTreesUsing(files []fileSummary, name string) []loadedTree {
	return slices.DeleteFunc(w.loadedTrees(files), func(u loadedTree) bool {
		isNamed := func(part string) bool { return u.beside(reloader.RelativeTo(u.origin.File, part)) == name }
		return !slices.ContainsFunc(u.origin.Files, isNamed) && !slices.Contains(withSubtrees(files, u.file, u.folders), name)
	})
}

func (w *Workbench) loadedTrees(files []fileSummary) (all []loadedTree) {
	isTaken := map[string]bool{}
	for _, s := range w.attached() {
		for _, t := range s.knownTies() {
			if t.file == "" {
				t.file = fileWithID(files, t.origin.File, t.tree.Name())
			}
			all, isTaken[t.file] = append(all, loadedTree{tie: t, system: s}), true
		}
	}
	for i := range all {
		u := &all[i]
		if u.file == "" {
			u.file = w.folder.onlyFileAt(files, u.origin.File, isTaken)
		}
		for _, folder := range u.origin.Folders {
			u.folders = append(u.folders, u.beside(strings.ReplaceAll(folder, `\`, "/")))
		}
	}
	return slices.DeleteFunc(all, func(u loadedTree) bool { return u.file == "" })
}

// beside takes a path from the tree's file, and returns it as a path in the folder.
func (t tie) beside(relative string) string { return path.Join(path.Dir(t.file), relative) }

// fileWithID returns the file that has a tree's ID and the most of the path it was loaded as, or "".
func fileWithID(files []fileSummary, loadedAs, id string) (best string) {
	hasTree := func(name string) bool {
		trees := summaryOf(files, name).Trees
		return slices.Contains(trees, id) || slices.Contains(trees, "")
	}
	distance := func(name string) int { return max(len(name)-len(loadedAs), len(loadedAs)-len(name)) }
	for _, file := range files {
		isSame := endsIn(file.Name, loadedAs) || endsIn(loadedAs, file.Name)
		if isSame && slices.ContainsFunc(withIncludes(files, file.Name), hasTree) && (best == "" || distance(file.Name) < distance(best)) {
			best = file.Name
		}
	}
	return best
}

// onlyFileAt serves a tree whose file was broken, or had another ID, from the start. It returns the file whose
// path on disk ends in all of loadedAs. It returns "" if there are several, or the file is another tree's.
func (f *folder) onlyFileAt(files []fileSummary, loadedAs string, isTaken map[string]bool) (only string) {
	for _, file := range files {
		if isTaken[file.Name] || !endsIn(path.Join(filepath.ToSlash(f.root.path), file.Name), loadedAs) {
			continue
		}
		if only != "" {
			return ""
		}
		only = file.Name
	}
	return only
}

func endsIn(name, end string) bool { return strings.HasSuffix("/"+name, "/"+end) }
