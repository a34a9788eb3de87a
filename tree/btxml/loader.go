package btxml

import (
	"errors"
	"reflect"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A loader is the state of one Load or Lint, or of one file in a Diff.
type loader struct {
	name     string
	doc      *document.Document
	registry *Registry
	unknown  unknownNames
	purpose  purpose
	stage    *stage // nil except in a rehearsal

	errors   document.Errors
	reported map[document.Position]bool
	work     int
	speller  document.Speller

	warned          map[document.Position]bool
	meantAttributes map[string]string // the known attribute that each unknown one is like, or ""
	unused          []unusedVariable
	usefulWrites    map[mention]bool // those that are read in some use of their tree
	hasStandIns     bool             // whether the file uses any

	unreadable bool // whether trees may be missing because of a mistake in the XML
	incomplete bool // whether a mistake may hide where a variable is created

	trees        map[string]*document.Tree
	subtreePorts map[string][]port
	roots        map[*document.Tree]*step
	called       map[*document.Tree]bool

	missing  []*step   // the calls of trees that no file defines
	fileKeys *fileKeys // see keys
	top      *scope    // of the tree being built
	cells    []*cell   // of the tree being built

	cooldownKeys    map[string]bool    // of all the file's Cooldowns
	testedCooldowns []tree.Declaration // those that the scripts of the tree being built read

	sizes map[*document.Tree]size
	open  map[*document.Tree]bool // those being measured,
	calls []string                // and their IDs, outermost first
}

// A purpose says what a loader's trees are for.
type purpose uint8

const (
	forRunning purpose = iota
	forChecking
	forComparing
)

func newLoader(r *Registry) *loader {
	return &loader{
		registry: r, unknown: refuseUnknown{}, doc: &document.Document{}, reported: map[document.Position]bool{},
		warned: map[document.Position]bool{}, meantAttributes: map[string]string{}, usefulWrites: map[mention]bool{},
		trees: map[string]*document.Tree{}, roots: map[*document.Tree]*step{}, called: map[*document.Tree]bool{},
		sizes: map[*document.Tree]size{}, open: map[*document.Tree]bool{}, cooldownKeys: map[string]bool{},
	}
}

// report adds a mistake that each use of a subtree may find again.
func (l *loader) report(pos document.Position, format string, args ...any) {
	if !l.reported[pos] {
		l.reported[pos] = true
		l.errors.Addf(pos, format, args...)
	}
}

// compileTree expands a tree, settles its variables and builds it. The result
// counts only if no mistake has been reported.
func (l *loader) compileTree(t *document.Tree, isMain bool, options []tree.Option) *tree.Tree {
	if l.hasEnough() || !l.hasRoot(t) || !l.canExpand(t) {
		return nil
	}
	l.cells = nil
	top := &scope{loader: l, links: map[string]*link{}}
	l.top = top
	for name := range l.registry.variables {
		top.link(name)
	}
	if l.purpose != forRunning && t.ID != l.doc.Main {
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
	options = append([]tree.Option{tree.Name(t.ID), tree.Internal.WithParser(l.registry.parseInto)}, options...)
	if l.hasEnough() {
		return nil
	}
	compiled, err := tree.Compile(tree.Internal.Declaring(root.node, declarations...), options...)
	if err != nil {
		if root.blame(map[*step]bool{}); len(l.errors) == 0 {
			l.reportAt(t, err)
		}
	}
	return compiled
}

// parseInto reads a literal into a value, and reports whether it could.
func (r *Registry) parseInto(text string, into reflect.Value) bool {
	value, err := r.parse(&valueType{Type: into.Type()}, text)
	if value != nil && err == nil {
		into.Set(reflect.ValueOf(value))
	}
	return value != nil && err == nil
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
