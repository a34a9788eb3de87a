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

// A Source is a file in a file system.
type Source struct {
	FS   fs.FS
	Name string
}

// An Option is a setting for [Load], [Lint] or [Diff]. Each says which it is for.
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

// Main picks the tree that [Load] returns, by its ID.
func Main(id string) Option { return func(s *settings) { s.main = id } }

// With has [Load] pass options, such as [tree.QueueLimit], on to [tree.Compile].
func With(options ...tree.Option) Option {
	return func(s *settings) { s.compile = append(s.compile, options...) }
}

// Folders has [Load], [Lint] and [Diff] look for subtrees in further folders, though not in the folders
// inside them. Like the path of an include, each is relative to the file: "shared", or "../shared".
func Folders(paths ...string) Option {
	return func(s *settings) { s.folders = append(s.folders, paths...) }
}

// Load reads a file and those that it includes, and returns its main tree, named
// by its ID. That is the one picked with [Main], or else by main_tree_to_execute,
// or else the only tree that no other uses. A nil registry is a new one.
//
// A tree that a SubTree calls and those files lack is sought in the other tree files of
// the folder, and of any [Folders]. It is an error if two define it.
//
// The error has one line for each mistake, as "file:line:column: message".
// Warnings are logged, unless [OnWarning] takes them.
func Load(fsys fs.FS, name string, r *Registry, options ...Option) (*tree.Tree, error) {
	with := settingsOf(options)
	if r == nil {
		r = NewRegistry()
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	l := newLoaderFor(r, Source{fsys, name}, with)
	same := []Option{Main(with.main), With(slices.Clone(with.compile)...), Folders(with.folders...), OnWarning(dropWarning)}
	args := loadargs.Args[*Registry, Option]{File: path.Clean(name), Registry: r, Options: same}
	return l.load(with, []tree.Option{tree.Internal.WithOrigin(loadargs.Origin[*Registry, Option]{Args: args, Folders: with.folders, Files: l.doc.Files})})
}

// newLoaderFor returns a loader that has read a file for a game, with whatever the game's stand-ins add.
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

// game tells package document of the nodes of r.
func (r *Registry) game() document.Game {
	return document.Game{
		IsNode:    func(name string) bool { return r.kinds[name] != nil },
		IsOwnNode: func(name string) bool { return r.kinds[name] != r.builtIn[name] },
	}
}

// read reads a model for a game that has the nodes of r.
func (r *Registry) read(s Source) (*document.Document, error) {
	return document.ReadFor(s.FS, s.Name, r.game())
}

func (l *loader) readFile(file Source, search document.Search) {
	search.Game = l.registry.game()
	doc, err := document.ReadWithSiblings(file.FS, file.Name, search)
	l.name, l.doc, l.subtreePorts, l.unreadable, l.incomplete = file.Name, doc, subtreePorts(doc.Models), err != nil, err != nil
	l.errors.Merge(err)
	for _, t := range doc.Trees {
		l.trees[t.ID] = t
	}
}

// ownTrees returns the trees of the file and its includes.
func (l *loader) ownTrees() []*document.Tree {
	return slices.DeleteFunc(slices.Clone(l.doc.Trees), func(t *document.Tree) bool { return t.IsFromSibling })
}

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
	l.called = calledByOwn // so that no sibling has a say in which tree is the main one
	for _, t := range l.doc.Trees {
		l.measure(t)
	}
}

// reportMissingTrees reports the calls of trees that no file defines. Outside the main tree and its
// subtrees they do no harm, but without a main tree all count.
func (l *loader) reportMissingTrees(main *document.Tree) {
	isUsed := map[*step]bool{}
	var visit func(*step)
	visit = func(st *step) {
		if st != nil && !isUsed[st] {
			isUsed[st] = true
			for _, child := range st.steps {
				visit(child)
			}
			visit(l.roots[st.callee])
		}
	}
	if len(l.missing) > 0 {
		visit(l.roots[main])
	}
	for _, st := range l.missing {
		if l.unreadable || l.hasEnough() {
			break
		}
		id, _ := st.Attr("ID")
		if l.doc.Nearby.Has(id.Value) && !isUsed[st] {
			continue // it was not needed, and so not fetched
		}
		advice := l.adviseOnTree(id.Value)
		if main == nil || isUsed[st] {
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

// hasRoot reports an empty tree, which is a mistake once it is used.
func (l *loader) hasRoot(t *document.Tree) bool {
	if t.Root == nil && !l.unreadable {
		l.report(t.Pos, "tree %q is empty; give it a node", t.ID)
	}
	return t.Root != nil
}

func (l *loader) mainTree(id string) *document.Tree {
	start := document.Position{File: l.name, Line: 1, Column: 1}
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
	case len(l.errors) == 0: // or else all are in a cycle, which has been reported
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
