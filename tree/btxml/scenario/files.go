package scenario

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Files are the scenario files that were asked for, and the tree files around them.
type Files struct {
	Scenarios []string

	fsys    fs.FS
	dir     string
	isWhole bool // whether all of dir was asked for
}

// Find returns one scenario file, or all those in a folder and under it. It fails if there is none.
func Find(fsys fs.FS, name string) (Files, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return Files{}, fmt.Errorf("there is no folder or file %s", name)
	case !info.IsDir() && !isScenarioFile(name):
		return Files{}, fmt.Errorf("cannot test %s; give a folder, or a file whose name ends in %s", name, Extension)
	case !info.IsDir():
		return Files{Scenarios: []string{name}, fsys: fsys, dir: path.Dir(name)}, nil
	}
	f := Files{fsys: fsys, dir: name, isWhole: true}
	if f.Scenarios, err = f.list(isScenarioFile); err == nil && len(f.Scenarios) == 0 {
		err = fmt.Errorf("no file in %s/ has a name that ends in %s", name, Extension)
	}
	return f, err
}

func isScenarioFile(name string) bool { return strings.EqualFold(path.Ext(name), Extension) }

// list returns the wanted files in the folder and under it. It passes over what is hidden.
func (f Files) list(isWanted func(name string) bool) (names []string, err error) {
	err = fs.WalkDir(f.fsys, f.dir, func(name string, entry fs.DirEntry, err error) error {
		switch isHidden := name != f.dir && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && !entry.IsDir() && isWanted(name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// documents yields what can be read of each XML file. Not all need be tree files.
func (f Files) documents(yield func(string, *document.Document) bool) {
	names, _ := f.list(document.IsSearched) // what cannot be read has no model and no tree
	for _, name := range names {
		if doc, _ := document.Read(f.fsys, name); !yield(name, doc) {
			return
		}
	}
}

// Models returns the files that describe the game, and are no tree files. If the folder has none, it returns the
// ones in the nearest folder above that has any, and goes no higher than top, which is empty for the root.
func (f Files) Models(top string) (models []btxml.Source) {
	add := func(name string, doc *document.Document) {
		if HasModel(doc) && (len(doc.Trees) == 0 || path.Ext(name) == ".btproj") {
			models = append(models, btxml.Source{FS: f.fsys, Name: name})
		}
	}
	for name, doc := range f.documents {
		add(name, doc)
	}
	for dir := f.dir; models == nil && dir != "." && (top == "" || strings.HasPrefix(dir, top+"/")); {
		dir = path.Dir(dir)
		entries, _ := fs.ReadDir(f.fsys, dir) // what cannot be read has no model
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); !entry.IsDir() && document.IsSearched(name) {
				doc, _ := document.Read(f.fsys, name)
				add(name, doc)
			}
		}
	}
	return models
}

// AddUntestedTrees counts the trees of a whole folder that no scenario has loaded, so that they lower the coverage.
func (f Files) AddUntestedTrees(to *Coverage) {
	if f.isWhole {
		for _, doc := range f.documents {
			to.addUnloadedTrees(doc)
		}
	}
}

// HasModel reports whether a file, or one that it includes, describes the game.
func HasModel(doc *document.Document) bool { return len(doc.Models)+len(doc.Vocabulary) > 0 }
