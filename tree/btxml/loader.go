package btxml

import (
	"errors"
	"reflect"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A loader is the state of one Load, Lint or Rehearse, or of one file in a Diff. It works in four
// passes:
//
//  1. resolve looks up the names and parses the ports of each element, once: resolve.go.
//  2. expand makes an expandedNode for each use of an element, with a scope for each use of a subtree:
//     build.go.
//  3. A typeInferrer settles the type of each variable: infer.go.
//  4. build makes the tree.Nodes, for tree.Compile: build.go.
type loader struct {
	fileName string
	doc      *document.Document
	registry *Registry
	unknown  unknownNames
	purpose  loadPurpose
	stage    *stage // nil except in a rehearsal

	errors   document.Errors
	reported map[document.Position]bool // the positions that report has used
	work     int                        // see spend
	speller  document.Speller

	warned          map[document.Position]bool
	meantAttributes map[string]string // by unknown attribute: the known one that it resembles, or ""
	unused          []unusedVariable
	usefulWrites    map[mention]bool // the writes that are read in at least one use of their tree
	hasStandIns     bool             // whether the file uses any node of the origin standInNode

	unreadable bool // whether trees may be missing because of a mistake in the XML
	incomplete bool // whether a mistake may hide where a variable is created

	trees        map[string]*document.Tree
	subtreePorts map[string][]port // by tree ID: the ports that models declare
	roots        map[*document.Tree]*resolvedElement
	called       map[*document.Tree]bool // the trees that a SubTree calls

	missingCalls []*resolvedElement // the calls of trees that no file defines
	fileKeys     *fileKeys          // see keys
	top          *scope             // the outermost scope of the tree being built
	variables    []*fileVariable    // of the tree being built, in all its scopes

	cooldownKeys    map[string]bool    // of all the file's Cooldowns
	testedCooldowns []tree.Declaration // the timers that scripts test with ready, in the tree being built

	sizes           map[*document.Tree]treeSize
	isBeingMeasured map[*document.Tree]bool // to find recursion
	measuredIDs     []string                // of the trees being measured, outermost first
}

// A loadPurpose says what a loader's trees are for.
type loadPurpose uint8

const (
	forRunning   loadPurpose = iota // Load and Rehearse
	forChecking                     // Lint
	forComparing                    // Diff
)

func newLoader(r *Registry) *loader {
	return &loader{
		registry: r, unknown: refuseUnknown{}, doc: &document.Document{}, reported: map[document.Position]bool{},
		warned: map[document.Position]bool{}, meantAttributes: map[string]string{}, usefulWrites: map[mention]bool{},
		trees: map[string]*document.Tree{}, roots: map[*document.Tree]*resolvedElement{}, called: map[*document.Tree]bool{},
		sizes: map[*document.Tree]treeSize{}, isBeingMeasured: map[*document.Tree]bool{}, cooldownKeys: map[string]bool{},
	}
}

// report adds a mistake, unless it has added one at that position already. Each use of a subtree may
// find the same mistake again.
func (l *loader) report(pos document.Position, format string, args ...any) {
	if !l.reported[pos] {
		l.reported[pos] = true
		l.errors.Addf(pos, format, args...)
	}
}

// compileTree expands a tree, settles the types of its variables and compiles it. The result is valid
// only if no mistake has been reported.
func (l *loader) compileTree(t *document.Tree, isMain bool, options []tree.Option) *tree.Tree {
	if l.shouldStop() || !l.hasRoot(t) || !l.canExpand(t) {
		return nil
	}
	l.variables = nil
	top := &scope{loader: l, bindings: map[string]*binding{}}
	l.top = top
	for name := range l.registry.variables {
		top.bind(name)
	}
	if l.purpose != forRunning && t.ID != l.doc.Main {
		for _, p := range l.subtreePorts[t.ID] { // a caller would give it these
			link := top.bind(p.name)
			link.exists, link.mayLookUnused = true, true
		}
	}
	root, types := l.expand(l.roots[t], top), typeInferrer{loader: l}
	types.gather(root)
	if types.settle(); l.shouldStop() {
		return nil
	}
	l.noteUnused(isMain)
	declarations := top.declare()
	l.testedCooldowns = nil
	root.build()
	declarations = append(declarations, l.testedCooldowns...)
	options = append([]tree.Option{tree.Name(t.ID), tree.Internal.WithParser(l.registry.parseInto)}, options...)
	if l.shouldStop() {
		return nil
	}
	compiled, err := tree.Compile(tree.Internal.Declaring(root.node, declarations...), options...)
	if err != nil {
		if root.locateCompileErrors(map[*resolvedElement]bool{}); len(l.errors) == 0 {
			l.reportCompileErrors(t, err)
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

// reportCompileErrors reports errors of tree.Compile that no single element causes, at the position of
// the tree.
func (l *loader) reportCompileErrors(t *document.Tree, err error) {
	all := []error{err}
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		all = joined.Unwrap()
	}
	for _, err := range all {
		l.errors.Addf(t.Pos, "%s", strings.TrimPrefix(err.Error(), "tree: "))
	}
}
