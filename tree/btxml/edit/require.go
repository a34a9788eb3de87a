package edit

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// What a file needs beyond a clean [Check], to load in the game and to pass bt check. Each of these adds
// nothing to a report that has an error, since it would only say the same again.

// RequireLoad adds the errors with which the game's own loader refuses the file.
func (r *Report) RequireLoad(fsys fs.FS, load func() error) {
	if !r.hasErrors() {
		r.Problems = append(r.Problems, problemsOf(fsys, map[string]*File{}, load())...)
	}
}

// RequireMain adds a warning if the checked file has no main tree. It is for a file that no game has loaded:
// that is no error, since the game may pick a tree with [btxml.Main].
func (r *Report) RequireMain() {
	if !r.hasErrors() && r.noMain.Message != "" {
		r.Problems = append(r.Problems, r.noMain)
	}
}

// RequireLint adds a warning for the first mistake that bt check finds in a file when it is given no model.
func (r *Report) RequireLint(fsys fs.FS, name string, folders []string) {
	if r.hasErrors() {
		return
	}
	_, err := btxml.Lint(fsys, name, btxml.Folders(folders...))
	if problems := problemsOf(fsys, map[string]*File{}, err); len(problems) > 0 {
		first := problems[0]
		first.IsWarning = true
		first.Message = fmt.Sprintf("bt check fails on %s, which includes no model that declares this: %s", name, first.Message)
		r.Problems = append(r.Problems, first)
	}
}

func (r *Report) hasErrors() bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return !p.IsWarning })
}

// whyNoMain returns why [btxml.Load] could pick no tree of a file, or "" if it can or the file is a model.
func whyNoMain(doc *document.Document, name string) string {
	own := slices.DeleteFunc(slices.Clone(doc.Trees), func(t *document.Tree) bool { return t.IsFromSibling })
	isCalled := map[string]bool{}
	for _, t := range own {
		addCalls(t.Root, isCalled)
	}
	var tops []string
	for _, t := range own {
		if t.Root != nil && !isCalled[t.ID] {
			tops = append(tops, t.ID)
		}
	}
	isModel := slices.ContainsFunc(doc.Models, func(m *document.Model) bool { return m.Pos.File == name }) ||
		slices.ContainsFunc(doc.Vocabulary, func(e document.Entry) bool { return e.Pos.File == name })
	switch {
	case len(own) == 0 && !isModel:
		return "the file has no tree for the game to load; add one"
	case len(tops) > 1 && doc.Main == "":
		return fmt.Sprintf("the main tree could be any of %.200s; choose one, or the game must", strings.Join(tops, ", "))
	}
	return ""
}

// addCalls notes the trees that a branch calls. The branch may be nil.
func addCalls(e *document.Element, isCalled map[string]bool) {
	if e == nil {
		return
	}
	if id, _ := e.Attr("ID"); e.Kind == document.SubTree {
		isCalled[id.Value] = true
	}
	for _, child := range e.Children {
		addCalls(child, isCalled)
	}
}
