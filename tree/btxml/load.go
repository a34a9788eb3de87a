package btxml

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/loadargs"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Source names a file in a file system.
type Source struct {
	FS   fs.FS
	Name string
}

// An Option is a setting for [Load], [Lint] or [Diff]. Each option says which of them it is for; the
// others ignore it.
type Option func(*settings)

type settings struct {
	main    string
	compile []tree.Option
	folders []string
	models  []Source

	onWarning func(Warning)
}

func settingsOf(options []Option) (s settings) {
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	if s.onWarning == nil {
		s.onWarning = logWarning
	}
	return s
}

// Main makes [Load] return the tree with that ID, in place of the file's main tree.
func Main(id string) Option { return func(s *settings) { s.main = id } }

// With makes [Load] pass options, such as [tree.QueueLimit], on to [tree.Compile].
func With(options ...tree.Option) Option {
	return func(s *settings) { s.compile = append(s.compile, options...) }
}

// Folders makes [Load], [Lint] and [Diff] look for subtrees in further folders, though not in the
// folders inside them. Like the path of an include, each path is relative to the file, as in "shared" or
// "../shared", and must stay inside the file system.
func Folders(paths ...string) Option {
	return func(s *settings) { s.folders = append(s.folders, paths...) }
}

// Load reads a file and its includes, and returns the main tree, which is named by its ID. The main tree
// is the one picked with [Main], or else by the file's main_tree_to_execute, or else the only tree that
// no other uses. A nil registry has only the built-in nodes.
//
// If a SubTree calls a tree that those files lack, Load looks for it in the other .xml and .btproj files
// beside the loaded file, beside the calling file, and in any [Folders]. It skips hidden files and the
// editor's backup copies. It is an error if two files define the tree.
//
// The error has one line for each mistake in the files, as "file:line:column: message". Broken XML gives
// one error for its file. The types of variables are checked only in the main tree and its subtrees;
// [Lint] checks the other trees too. If r has mistakes in registration, Load returns those and reads
// nothing.
//
// Warnings are logged, unless [OnWarning] takes them.
func Load(fsys fs.FS, name string, r *Registry, options ...Option) (*tree.Tree, error) {
	with := settingsOf(options)
	if r == nil {
		r = NewRegistry()
	}
	if err := r.registrationError(); err != nil {
		return nil, err
	}
	l := newLoaderFor(r, Source{fsys, name}, with)
	same := []Option{Main(with.main), With(slices.Clone(with.compile)...), Folders(with.folders...), OnWarning(dropWarning)}
	args := loadargs.Args[*Registry, Option]{File: path.Clean(name), Registry: r, Options: same}
	return l.load(with, []tree.Option{tree.Internal.WithOrigin(loadargs.Origin[*Registry, Option]{Args: args, Folders: with.folders, Files: l.doc.Files})})
}

// newLoaderFor returns a loader that has read a file. If r has stand-ins with a Vocabulary, the loader
// works on a copy of r that includes that Vocabulary.
func newLoaderFor(r *Registry, file Source, with settings) *loader {
	l := newLoader(r)
	if len(r.standIns) > 0 {
		l.registry = r.clone()
		l.addStandInVocabulary()
	}
	l.readFile(file, document.Search{Folders: with.folders, Main: with.main})
	return l
}

// load compiles the main tree of the file that has been read.
func (l *loader) load(with settings, more []tree.Option) (*tree.Tree, error) {
	l.resolveTrees()
	var loaded *tree.Tree
	main := l.mainTree(with.main)
	if l.reportMissingTrees(main); main != nil {
		loaded = l.compileTree(main, true, slices.Concat(with.compile, more))
	}
	for _, w := range l.finishWarnings() {
		with.onWarning(w)
	}
	if err := l.errors.Err(); err != nil {
		return nil, err
	}
	return loaded, nil
}

// documentGame tells package document which nodes r has.
func (r *Registry) documentGame() document.Game {
	return document.Game{
		IsNode:    func(name string) bool { return r.nodes[name] != nil },
		IsOwnNode: func(name string) bool { return r.nodes[name] != r.builtIn[name] },
	}
}

// readModel reads a model file, for a game that has the nodes of r.
func (r *Registry) readModel(s Source) (*document.Document, error) {
	return document.ReadFor(s.FS, s.Name, r.documentGame())
}

func (l *loader) readFile(file Source, search document.Search) {
	search.Game = l.registry.documentGame()
	doc, err := document.ReadWithSiblings(file.FS, file.Name, search)
	l.fileName, l.doc, l.subtreePorts, l.unreadable, l.incomplete = file.Name, doc, subtreePorts(doc.Models), err != nil, err != nil
	l.errors.Merge(err)
	for _, t := range doc.Trees {
		l.trees[t.ID] = t
	}
}

// ownTrees returns the trees of the file and its includes.
func (l *loader) ownTrees() []*document.Tree {
	return slices.DeleteFunc(slices.Clone(l.doc.Trees), func(t *document.Tree) bool { return t.IsFromSibling })
}

// resolveTrees resolves the elements of every tree, measures the trees and reports recursion.
func (l *loader) resolveTrees() {
	resolve := func(trees []*document.Tree) {
		for _, t := range trees {
			if t.Root != nil {
				l.roots[t] = l.withInto(t, l.resolve(t.Root, nil))
				l.warnOfRepeatedIDs(l.roots[t], map[string]document.Position{})
			}
		}
	}
	own := l.ownTrees()
	resolve(own)
	calledByOwn := maps.Clone(l.called)
	resolve(l.doc.Trees[len(own):])
	l.called = calledByOwn // calls from siblings must not decide which tree is the main one
	for _, t := range l.doc.Trees {
		l.measure(t)
	}
}

// reportMissingTrees reports each call of a tree that no file defines. A call that the main tree cannot
// reach gets only a warning. If main is nil, every such call is an error.
func (l *loader) reportMissingTrees(main *document.Tree) {
	isUsed := map[*resolvedElement]bool{}
	var visit func(*resolvedElement)
	visit = func(elem *resolvedElement) {
		if elem != nil && !isUsed[elem] {
			isUsed[elem] = true
			for _, child := range elem.resolvedChildren {
				visit(child)
			}
			visit(l.roots[elem.callee])
		}
	}
	if len(l.missingCalls) > 0 {
		visit(l.roots[main])
	}
	for _, elem := range l.missingCalls {
		if l.unreadable || l.shouldStop() {
			break
		}
		id, _ := elem.Attr("ID")
		if l.doc.Nearby.Has(id.Value) && !isUsed[elem] {
			continue // it was not needed, and so not fetched
		}
		advice := l.adviseOnTree(id.Value)
		if main == nil || isUsed[elem] {
			l.incomplete = true
			l.errors.Addf(id.ValuePos, "there is no tree %q%s", id.Value, advice)
		} else {
			l.warn(id.ValuePos, "there is no tree %q, though the main tree does not need it%s", id.Value, advice)
		}
	}
}

func (l *loader) adviseOnTree(id string) string {
	known := append(l.speller.Candidates(maps.Keys(l.trees)), l.speller.Candidates(l.doc.Nearby.IDs)...)
	known = slices.DeleteFunc(known, func(other string) bool { return other == id })
	return cmp.Or(document.Suggest(id, known), "; add it to a file of this folder, or include its file")
}

// hasRoot returns whether a tree has a node, and reports an error if not. Call it only for a tree that
// is used: an unused tree may be empty.
func (l *loader) hasRoot(t *document.Tree) bool {
	if t.Root == nil && !l.unreadable {
		l.report(t.Pos, "tree %q is empty; give it a node", t.ID)
	}
	return t.Root != nil
}

// mainTree returns the tree that Load should compile, or nil after an error. id is from the option Main,
// or "".
func (l *loader) mainTree(id string) *document.Tree {
	start := document.Position{File: l.fileName, Line: 1, Column: 1}
	switch {
	case id == "" && l.doc.Main != "":
		return l.trees[l.doc.Main]
	case l.trees[id] == nil && l.unreadable:
		return nil
	case id != "" && l.trees[id] == nil:
		l.errors.Addf(start, "there is no tree %q%s", id, l.suggestOr(id, maps.Keys(l.trees), "the trees are "+listIDs(l.doc.Trees)))
		return nil
	case id != "":
		return l.trees[id]
	}
	unused := slices.DeleteFunc(l.ownTrees(), func(t *document.Tree) bool {
		return l.called[t] || t.Root == nil && len(l.roots) > 0
	})
	switch {
	case len(unused) == 1:
		return unused[0]
	case len(unused) > 1:
		l.errors.Addf(start, "the main tree could be any of %s; name one with main_tree_to_execute, or with the option btxml.Main", listIDs(unused))
	case len(l.errors) == 0: // with errors, the trees may all be in a cycle, which has been reported
		l.errors.Addf(start, "the file has no tree; add a <BehaviorTree>")
	}
	return nil
}

func listIDs(trees []*document.Tree) string {
	var ids []string
	for _, t := range trees[:min(len(trees), 500)] {
		ids = append(ids, fmt.Sprintf("%.1000q", t.ID))
	}
	return fmt.Sprintf("%.1000s", strings.Join(ids, ", "))
}
