package btxml

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/loadargs"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
	"github.com/kaiware-bt/kaiware/tree/internal/fileonly"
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

	onWarning func(Warning)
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
	l := newLoader(r)
	l.readFile(Source{fsys, name})
	l.resolveTrees()
	var loaded *tree.Tree
	main := l.mainTree(with.main)
	if l.reportMissingTrees(main); main != nil {
		same := []Option{Main(with.main), With(slices.Clone(with.compile)...)}
		from := loadargs.Args[*Registry, Option]{File: path.Clean(name), Registry: r, Options: same}
		loaded = l.compileTree(main, true, append(with.compile, withOrigin(from)))
	}
	if with.onWarning != nil {
		for _, w := range l.finishWarnings() {
			with.onWarning(w)
		}
	}
	if err := l.errors.Err(); err != nil {
		return nil, err
	}
	return loaded, nil
}

// read reads a file for a game that has the nodes of r.
func (r *Registry) read(s Source) (*document.Document, error) {
	if s.FS == nil {
		return &document.Document{}, &document.Error{Pos: document.Position{File: s.Name}, Msg: "the file system is nil"}
	}
	return document.ReadFor(s.FS, s.Name, func(name string) bool { return r.kinds[name] != r.builtIn[name] })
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
	speller  document.Speller

	warned          map[document.Position]bool
	meantAttributes map[string]string // the known attribute that each unknown one is like, or ""
	unused          []unusedVariable
	usefulWrites    map[mention]bool // those that are read in some use of their tree
	hasStandIns     bool             // whether the file uses any

	isReread      bool // whether earlier releases read the file in another way: see fileonly.Reread
	isWithoutCode bool // whether its trees are only checked or compared, and never run
	withoutGame   bool // whether the game's variables and events are unknown
	unreadable    bool // whether trees may be missing because of a mistake in the XML
	incomplete    bool // whether a mistake may hide where a variable is created

	trees        map[string]*document.Tree
	subtreePorts map[string][]port
	roots        map[*document.Tree]*step
	called       map[*document.Tree]bool

	missing  []*step   // the uses of trees that there are not
	fileKeys *fileKeys // see keys
	cells    []*cell   // of the tree being built

	cooldownKeys    map[string]bool    // of all the file's Cooldowns
	testedCooldowns []tree.Declaration // those that the scripts of the tree being built read

	sizes map[*document.Tree]size
	open  map[*document.Tree]bool // those being measured,
	calls []string                // and their IDs, outermost first
}

func newLoader(r *Registry) *loader {
	return &loader{
		registry: r, doc: &document.Document{}, reported: map[document.Position]bool{},
		warned: map[document.Position]bool{}, meantAttributes: map[string]string{}, usefulWrites: map[mention]bool{},
		trees: map[string]*document.Tree{}, roots: map[*document.Tree]*step{}, called: map[*document.Tree]bool{},
		sizes: map[*document.Tree]size{}, open: map[*document.Tree]bool{}, cooldownKeys: map[string]bool{},
	}
}

func (l *loader) readFile(file Source) {
	doc, err := l.registry.read(file)
	l.name, l.doc, l.subtreePorts, l.unreadable, l.incomplete = file.Name, doc, subtreePorts(doc.Models), err != nil, err != nil
	l.errors.Merge(err)
	for _, t := range doc.Trees {
		l.trees[t.ID], l.isReread = t, l.isReread || t.IsReread
	}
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

// reportMissingTrees reports the uses of trees that there are not. Outside the main tree and its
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
		advice := l.suggestOr(id.Value, maps.Keys(l.trees), "add it, or include its file")
		if main == nil || isUsed[st] {
			l.incomplete = true
			l.errors.Addf(id.ValuePos, "there is no tree %q%s", id.Value, advice)
		} else {
			l.warn(id.ValuePos, "there is no tree %q, though the main tree does not need it%s", id.Value, advice)
		}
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
		l.errors.Addf(start, "there is no tree %q%s", id, l.suggestOr(id, maps.Keys(l.trees), "the trees are "+listIDs(l.doc.Trees)))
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
	for _, t := range trees[:min(len(trees), 500)] {
		ids = append(ids, fmt.Sprintf("%.1000q", t.ID))
	}
	return fmt.Sprintf("%.1000s", strings.Join(ids, ", "))
}

// compileTree expands a tree, settles its variables and builds it. The result
// counts only if no mistake has been reported.
func (l *loader) compileTree(t *document.Tree, isMain bool, options []tree.Option) *tree.Tree {
	if l.hasEnough() || !l.hasRoot(t) || !l.canExpand(t) {
		return nil
	}
	l.cells = nil
	top := &scope{loader: l, links: map[string]*link{}}
	for name := range l.registry.variables {
		top.link(name)
	}
	if l.isWithoutCode && t.ID != l.doc.Main {
		for _, p := range l.subtreePorts[t.ID] { // a caller would give it these
			link := top.link(p.name)
			link.exists, link.isExempt = true, true
		}
	}
	root, types := l.expand(l.roots[t], top), typer{loader: l}
	types.hint(root)
	if types.settle(); l.hasEnough() {
		return nil
	}
	l.noteUnused(isMain)
	declarations := top.declare()
	l.testedCooldowns = nil
	root.build()
	declarations = append(declarations, l.testedCooldowns...)
	options = append([]tree.Option{tree.Name(t.ID)}, options...)
	if l.hasEnough() {
		return nil
	}
	if l.isReread {
		options = append(options, reread(l.registry.convertSaved))
	}
	compiled, err := tree.Compile(root.node.Uses(declarations...), options...)
	if err != nil {
		if root.blame(map[*step]bool{}); len(l.errors) == 0 {
			l.reportAt(t, err)
		}
	}
	return compiled
}

var reread = fileonly.Reread.(func(fileonly.Converter) tree.Option)

// convertSaved is the fileonly.Converter for a variable to which an earlier release gave another type.
func (r *Registry) convertSaved(saved any, to reflect.Type) (any, bool) {
	value, err := r.parse(&valueType{Type: to}, fmt.Sprint(saved))
	return value, saved != nil && value != nil && err == nil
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
