package btxml

import (
	"io/fs"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Models tells [Lint] and [Diff] of the game's nodes. A model from [Registry.WriteModel] also has the
// game's variables, events and types.
func Models(files ...Source) Option {
	return func(s *settings) { s.models = append(s.models, files...) }
}

// Lint returns the warnings and mistakes in every tree of a file, as [Load] finds them, but needs
// no Go code: its nodes are the built-in ones, and those that the file or the [Models] declare.
// Unless a model lists the game's variables and events, Lint takes any that it does not know for the game's.
func Lint(fsys fs.FS, name string, options ...Option) ([]Warning, error) {
	l := newLoaderWithoutCode(Source{fsys, name}, settingsOf(options), forChecking, idle)
	l.checkTrees()
	return l.finishWarnings(), l.errors.Err()
}

// newLoaderWithoutCode returns a loader whose nodes are stand-ins, which build makes.
func newLoaderWithoutCode(file Source, with settings, purpose purpose, build func(string, []tree.Node) tree.Node) *loader {
	l := newLoader(NewRegistry())
	l.purpose = purpose
	var docs []*document.Document
	var vocabulary []document.Entry
	for _, model := range with.models {
		doc, err := l.registry.read(model)
		l.errors.Merge(err)
		docs, vocabulary = append(docs, doc), append(vocabulary, doc.Vocabulary...)
		l.registry.addStandIns(doc.Models, build) // which may decide the file's version
	}
	l.readFile(file, document.Search{Folders: with.folders, IsForAllTrees: true})
	vocabulary = append(vocabulary, l.doc.Vocabulary...)
	if len(vocabulary) == 0 || purpose == forComparing {
		l.unknown = guessVocabulary{}
	} else {
		l.registry = NewRegistry()
		l.addVocabulary(vocabulary)
	}
	for _, doc := range append(docs, l.doc) {
		l.registry.addStandIns(doc.Models, build)
	}
	return l
}

// checkTrees checks a subtree where it is used, which gives its variables their types.
func (l *loader) checkTrees() {
	l.resolveTrees()
	main := l.defaultTree()
	l.reportMissingTrees(main)
	if len(l.doc.Trees) > 0 && len(l.roots) == 0 {
		l.hasRoot(l.doc.Trees[0])
	}
	if main != nil {
		l.compileTree(main, true, nil)
	}
	// Beside a main tree, the others may be subtrees for other files, which give them their variables.
	l.incomplete = l.incomplete || len(l.missing) > 0 || l.doc.Main != "" || len(l.ownTrees()) < len(l.doc.Trees)
	for _, t := range slices.DeleteFunc(l.topTrees(), func(t *document.Tree) bool { return t == main }) {
		l.compileTree(t, false, nil)
	}
}

// topTrees returns the main tree and those that no tree uses.
func (l *loader) topTrees() (tops []*document.Tree) {
	for _, t := range l.ownTrees() {
		if t.ID == l.doc.Main || !l.called[t] && t.Root != nil {
			tops = append(tops, t)
		}
	}
	return tops
}

func idle(name string, children []tree.Node) tree.Node {
	return tree.Sequence(append(children, placeholder)...).Named(name)
}
