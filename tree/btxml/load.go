package btxml

import (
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

// An Option is a setting for [Load].
type Option func(*settings)

type settings struct {
	main    string
	compile []tree.Option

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
// Warnings are logged, unless [OnWarning] takes them.
func Load(fsys fs.FS, name string, r *Registry, options ...Option) (*tree.Tree, error) {
	with := settingsOf(options)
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
		same := []Option{Main(with.main), With(slices.Clone(with.compile)...), OnWarning(dropWarning)}
		from := loadargs.Args[*Registry, Option]{File: path.Clean(name), Registry: r, Options: same}
		loaded = l.compileTree(main, true, append(with.compile, withOrigin(from)))
	}
	for _, w := range l.finishWarnings() {
		with.onWarning(w)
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

func (l *loader) readFile(file Source) {
	doc, err := l.registry.read(file)
	l.name, l.doc, l.subtreePorts, l.unreadable, l.incomplete = file.Name, doc, subtreePorts(doc.Models), err != nil, err != nil
	l.errors.Merge(err)
	for _, t := range doc.Trees {
		l.trees[t.ID], l.isReread = t, l.isReread || t.IsReread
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
