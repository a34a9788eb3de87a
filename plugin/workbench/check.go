package workbench

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

type checkRequest struct {
	Name   string
	Drafts map[string]string // by the name of the file
}

// A checker checks a file as one game would load it.
type checker struct {
	fsys    fs.FS
	files   []fileSummary
	folders []string       // the further ones
	game    []btxml.Source // its model, if it is running
	users   []loadedTree   // the game's trees that need the file

	own, caller string // the files by way of which all its trees are checked, and those that are called
}

// checkFile checks a file as the game would load it: by way of the file that includes it or calls its
// trees, and with the game's registry. A file with no problem loads in the game, and passes bt check.
func (w *Workbench) checkFile(request checkRequest) (edit.Report, error) {
	c, err := w.checkerFor(request)
	if err != nil {
		return edit.Report{}, err
	}
	report := c.check(c.own)
	if c.caller != c.own {
		report.AddCaller(c.check(c.caller))
	}
	c.requireLoad(&report)
	for _, name := range slices.Compact([]string{request.Name, c.own, c.caller}) {
		report.RequireLint(c.fsys, name, fromFile(name, c.folders))
	}
	report.Names = append(report.Names, c.otherTrees(request.Name, report.Names)...)
	return report, nil
}

func (w *Workbench) checkerFor(request checkRequest) (checker, error) {
	files, err := w.folder.list()
	if err = errors.Join(err, checkFileName(request.Name)); err != nil {
		return checker{}, err
	}
	files = listingWith(files, request.Drafts)
	c := checker{fsys: withDrafts{w.folder.root.FS(), request.Drafts}, files: files, folders: w.options.SubtreeFolders}
	users := w.loadedTreesUsing(files, request.Name)
	if len(users) == 0 {
		c.own = topIncluder(files, request.Name)
		c.caller = topUser(files, c.own, c.folders)
		return c, nil
	}
	includer := slices.IndexFunc(users, func(u loadedTree) bool { return slices.Contains(withIncludes(files, u.file), request.Name) })
	user := users[max(includer, 0)]
	if c.own, c.caller = request.Name, user.file; includer >= 0 {
		c.own = user.file
	}
	c.folders, c.users = user.folders, users
	c.game, err = modelOf(user.origin.Registry, c.fsys)
	return c, err
}

// modelOf returns a game's model, as a file that is added to fsys.
func modelOf(r *btxml.Registry, fsys fs.FS) ([]btxml.Source, error) {
	const name = "the game's model"
	var model strings.Builder
	err := r.WriteModel(&model)
	return []btxml.Source{{FS: withDrafts{fsys, map[string]string{name: model.String()}}, Name: name}}, err
}

func (c checker) check(top string) edit.Report {
	return edit.Check(c.fsys, top, fromFile(top, c.folders), c.modelsFor(top)...)
}

// requireLoad asks the game's own loader. Without a game, a file that no other calls needs a main tree.
func (c checker) requireLoad(report *edit.Report) {
	if len(c.users) == 0 && c.caller == c.own {
		report.RequireMain()
	}
	isLoaded := map[*tree.Tree]bool{} // since systems may share a tree
	for _, u := range c.users {
		if !isLoaded[u.tree] {
			isLoaded[u.tree] = true
			report.RequireLoad(c.fsys, func() error {
				_, err := u.origin.Load(c.fsys, u.file)
				return err
			})
		}
	}
}

// optionsFor returns the options with which to load a file as it is checked.
func (c checker) optionsFor(top string) []btxml.Option {
	return []btxml.Option{btxml.Folders(fromFile(top, c.folders)...), btxml.Models(c.modelsFor(top)...)}
}

// modelsFor returns the game's model. Without a game, a file that includes no model gets all in the folder.
func (c checker) modelsFor(top string) (models []btxml.Source) {
	if c.game != nil || slices.ContainsFunc(withIncludes(c.files, top), func(name string) bool { return summaryOf(c.files, name).hasModel }) {
		return c.game
	}
	for _, file := range c.files {
		if isModel(file) {
			models = append(models, btxml.Source{FS: c.fsys, Name: file.Name})
		}
	}
	return models
}

// isModel reports whether a file declares nodes for other files.
func isModel(file fileSummary) bool {
	return file.hasModel && edit.IsSearched(file.Name) && (len(file.Trees) == 0 || strings.HasSuffix(file.Name, ".btproj"))
}

// otherTrees returns those that a file could call in its siblings, and that are not known yet.
func (c checker) otherTrees(name string, known []edit.Name) (others []edit.Name) {
	isKnown := map[string]bool{"": true}
	for _, n := range known {
		isKnown[n.Name] = isKnown[n.Name] || n.Kind == edit.TreeKind
	}
	for _, file := range c.files {
		for _, id := range file.Trees {
			if !isKnown[id] && isSibling(file.Name, name, c.folders) {
				isKnown[id], others = true, append(others, edit.Name{Kind: edit.TreeKind, Name: id, Type: file.Name})
			}
		}
	}
	return others
}
