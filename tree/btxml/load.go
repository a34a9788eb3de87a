package btxml

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Source is a file in a file system.
type Source struct {
	FS   fs.FS
	Name string
}

// An Option is a setting for [Load].
type Option func(*settings)

type settings struct {
	main    string
	compile []tree.Option
}

// Main picks the tree to load by its ID.
func Main(id string) Option { return func(s *settings) { s.main = id } }

// With passes options, such as [tree.QueueLimit], on to [tree.Compile].
func With(options ...tree.Option) Option {
	return func(s *settings) { s.compile = append(s.compile, options...) }
}

// Load reads a file and those that it includes, and returns its main tree, named
// by its ID. That is the one picked with [Main], or else by main_tree_to_execute,
// or else the only tree that no other uses. A nil registry is a new one.
//
// The error has one line for each mistake, as "file:line:column: message".
func Load(fsys fs.FS, name string, r *Registry, options ...Option) (*tree.Tree, error) {
	var with settings
	for _, option := range options {
		if option != nil {
			option(&with)
		}
	}
	if r == nil {
		r = NewRegistry()
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	l := newLoader(Source{fsys, name}, r)
	l.resolveTrees()
	var loaded *tree.Tree
	if main := l.mainTree(with.main); main != nil {
		loaded = l.compileTree(main, with.compile)
	}
	if err := l.errors.Err(); err != nil {
		return nil, err
	}
	return loaded, nil
}

// Check reports the mistakes in every tree of a file, as [Load] does, but needs
// no Go code: its nodes are the built-in ones, and those that the given models
// or its own declare. It takes an unknown variable or event for one of the game's.
func Check(fsys fs.FS, name string, models ...Source) error {
	l := newLoaderWithoutGame(Source{fsys, name}, models, idle)
	l.checkTrees()
	return l.errors.Err()
}

// newLoaderWithoutGame returns a loader whose nodes are stand-ins, which build makes.
func newLoaderWithoutGame(file Source, models []Source, build func(string, []tree.Node) tree.Node) *loader {
	l := newLoader(file, NewRegistry())
	l.withoutGame = true
	for _, model := range models {
		doc, err := read(model)
		l.errors.Merge(err)
		l.registry.addStandIns(doc.Models, build)
	}
	l.registry.addStandIns(l.doc.Models, build)
	return l
}

// checkTrees checks a subtree where it is used, which gives its variables their types.
func (l *loader) checkTrees() {
	l.resolveTrees()
	for _, t := range l.topTrees() {
		l.compileTree(t, nil)
	}
}

// topTrees returns the main tree and those that no tree uses.
func (l *loader) topTrees() (tops []*document.Tree) {
	for _, t := range l.doc.Trees {
		if t.ID == l.doc.Main || !l.called[t] && t.Root != nil {
			tops = append(tops, t)
		}
	}
	return tops
}

func idle(name string, children []tree.Node) tree.Node {
	return tree.Sequence(append(children, placeholder)...).Named(name)
}

func read(s Source) (*document.Document, error) {
	if s.FS == nil {
		return &document.Document{}, &document.Error{Pos: document.Position{File: s.Name}, Msg: "the file system is nil"}
	}
	return document.Read(s.FS, s.Name)
}

// A loader is the state of one Load or Check, or of one file in a Diff.
type loader struct {
	name     string
	doc      *document.Document
	registry *Registry
	unknown  *unknownGame // nil except in a Diff

	errors   document.Errors
	reported map[document.Position]bool
	work     int

	withoutGame bool // whether the game's variables and events are unknown
	unreadable  bool // whether trees may be missing because of a mistake in the XML
	incomplete  bool // whether a mistake may hide where a variable is created

	trees        map[string]*document.Tree
	subtreePorts map[string][]port
	roots        map[*document.Tree]*step
	called       map[*document.Tree]bool

	cooldownKeys    map[string]bool    // of all the file's Cooldowns
	testedCooldowns []tree.Declaration // those that the scripts of the tree being built read

	sizes map[*document.Tree]size
	open  map[*document.Tree]bool // those being measured,
	calls []string                // and their IDs, outermost first
}

func newLoader(file Source, r *Registry) *loader {
	doc, err := read(file)
	l := &loader{
		name: file.Name, doc: doc, registry: r, unreadable: err != nil, incomplete: err != nil,
		reported: map[document.Position]bool{}, trees: map[string]*document.Tree{}, subtreePorts: subtreePorts(doc.Models),
		roots: map[*document.Tree]*step{}, called: map[*document.Tree]bool{},
		sizes: map[*document.Tree]size{}, open: map[*document.Tree]bool{}, cooldownKeys: map[string]bool{},
	}
	l.errors.Merge(err)
	for _, t := range doc.Trees {
		l.trees[t.ID] = t
	}
	return l
}

// report adds a mistake that each use of a subtree may find again.
func (l *loader) report(pos document.Position, format string, args ...any) {
	if !l.reported[pos] {
		l.reported[pos] = true
		l.errors.Addf(pos, format, args...)
	}
}

func (l *loader) resolveTrees() {
	for _, t := range l.doc.Trees {
		if t.Root != nil {
			l.roots[t] = l.withInto(t, l.resolve(t.Root, nil))
		}
	}
	for _, t := range l.doc.Trees {
		l.measure(t)
	}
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
		l.errors.Addf(start, "there is no tree %q%s", id, suggestOr(id, sortedKeys(l.trees), "the trees are "+listIDs(l.doc.Trees)))
		return nil
	case id != "":
		return l.trees[id]
	}
	unused := slices.DeleteFunc(slices.Clone(l.doc.Trees), func(t *document.Tree) bool {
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
	for _, t := range trees {
		ids = append(ids, fmt.Sprintf("%q", t.ID))
	}
	return fmt.Sprintf("%.1000s", strings.Join(ids, ", "))
}

// compileTree expands a tree, settles its variables and builds it. The result
// counts only if no mistake has been reported.
func (l *loader) compileTree(t *document.Tree, options []tree.Option) *tree.Tree {
	if l.hasEnough() || !l.hasRoot(t) || !l.fits(t) {
		return nil
	}
	top := &scope{loader: l, links: map[string]*link{}}
	for name := range l.registry.variables {
		top.link(name)
	}
	root, types := l.expand(l.roots[t], top), typer{loader: l}
	types.hint(root)
	if types.settle(); l.hasEnough() {
		return nil
	}
	declarations := top.declare()
	l.testedCooldowns = nil
	root.build()
	declarations = append(declarations, l.testedCooldowns...)
	options = append([]tree.Option{tree.Name(t.ID)}, options...)
	compiled, err := tree.Compile(root.node.Uses(declarations...), options...)
	if err != nil {
		if root.blame(map[*step]bool{}); len(l.errors) == 0 {
			l.reportAt(t, err)
		}
	}
	return compiled
}

// reportAt gives the tree's position to the errors of Compile that no one element causes.
func (l *loader) reportAt(t *document.Tree, err error) {
	all := []error{err}
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		all = joined.Unwrap()
	}
	for _, err := range all {
		l.errors.Addf(t.Pos, "%s", strings.TrimPrefix(err.Error(), "tree: "))
	}
}
