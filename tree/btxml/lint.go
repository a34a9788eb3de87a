package btxml

import (
	"io/fs"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Models gives [Lint] and [Diff] files whose TreeNodesModel declares the game's nodes. A model from
// [Registry.WriteModel] also has the game's variables, events, functions and types.
func Models(files ...Source) Option {
	return func(s *settings) { s.models = append(s.models, files...) }
}

// Lint checks every tree of a file as [Load] would, but needs no Go code. It returns the warnings, and
// an error with one line for each mistake. The nodes that it knows are the built-in ones, and those that
// the file or the [Models] declare.
//
// With a model from [Registry.WriteModel], Lint misses only a wrong literal of a type that the game
// parses itself, and a value that one of the game's nodes refuses. Without such a model, it assumes that
// any unknown variable, event, pool, cooldown or function is the game's.
func Lint(fsys fs.FS, name string, options ...Option) ([]Warning, error) {
	l := newLoaderWithoutCode(Source{fsys, name}, settingsOf(options), forChecking, newIdleStandIn)
	l.checkTrees()
	return l.finishWarnings(), l.errors.Err()
}

// newLoaderWithoutCode returns a loader that has read a file and the models in with. The nodes that they
// declare become stand-ins, which build makes.
func newLoaderWithoutCode(file Source, with settings, purpose loadPurpose, build func(string, []tree.Node) tree.Node) *loader {
	l := newLoader(NewRegistry())
	l.purpose = purpose
	var docs []*document.Document
	var vocabulary []document.Entry
	for _, model := range with.models {
		doc, err := l.registry.readModel(model)
		l.errors.Merge(err)
		docs, vocabulary = append(docs, doc), append(vocabulary, doc.Vocabulary...)
		l.registry.addStandIns(doc.Models, build) // before readFile, since the game's nodes may decide the file's version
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

// checkTrees compiles every tree, to find its mistakes. A subtree is checked only through its callers,
// since they give its variables their types.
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
	l.incomplete = l.incomplete || len(l.missingCalls) > 0 || l.doc.Main != "" || len(l.ownTrees()) < len(l.doc.Trees)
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

func newIdleStandIn(name string, children []tree.Node) tree.Node {
	return tree.Sequence(append(children, placeholder)...).Named(name)
}
