package btxml

import (
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

const (
	// maxText is the most bytes of attribute values in a tree, with its subtrees expanded.
	maxText = 8 << 20
	// maxWork bounds one Load or Lint. A step is about one mention of a variable.
	maxWork = 4_000_000
	// The steps that a node, and a variable in one scope, count for.
	nodeWork, linkWork = 10, 10
	// entryWork is for an entry of a Vocabulary, which is read and then made.
	entryWork = 3 * linkWork
	// Those for reading an element and an attribute, and for reading and compiling a word or sign of a script.
	stepWork, argWork, tokenWork, compileWork = 4, 14, 6, 2
)

// A size is that of a tree with its subtrees expanded. Each figure stops just
// past its limit, so none overflows.
type size struct {
	nodes, depth, text int
}

// measure returns the size of a tree without expanding it, and reports recursion.
func (l *loader) measure(t *document.Tree) size {
	if known, ok := l.sizes[t]; ok || t.Root == nil {
		return known
	}
	l.open[t], l.calls = true, append(l.calls, t.ID)
	l.sizes[t] = l.measureStep(l.roots[t])
	l.open[t], l.calls = false, l.calls[:len(l.calls)-1]
	return l.sizes[t]
}

func (l *loader) measureStep(st *step) (total size) {
	add := func(part size) {
		total.nodes = min(total.nodes+part.nodes, layout.MaxNodes+1)
		total.text = min(total.text+part.text, maxText+1)
		total.depth = max(total.depth, part.depth)
	}
	for _, child := range st.steps {
		add(l.measureStep(child))
	}
	if l.open[st.callee] {
		l.reportRecursion(st)
	} else if st.callee != nil {
		add(l.measure(st.callee))
	}
	own := size{nodes: 1 + min(len(st.guards), 1), text: len(st.label)}
	if st.callee != nil {
		own.text += len(st.callee.ID)
	}
	for _, a := range slices.Concat(st.args, st.guards) {
		own.text += len(a.Name) + len(a.Value)
	}
	add(own)
	total.depth += own.nodes
	return total
}

// reportRecursion also cuts the call, so that the rest can still be checked.
func (l *loader) reportRecursion(st *step) {
	if !l.hasEnough() {
		cycle := l.calls[slices.Index(l.calls, st.callee.ID):]
		l.fault(st, st.Pos, "tree %q contains itself: %.300s -> %s; remove one of these uses, and loop with Repeat",
			st.callee.ID, strings.Join(cycle, " -> "), st.callee.ID)
	}
	st.callee, st.faulty, l.incomplete = nil, true, true
}

// canExpand reports whether a tree is small enough for that.
func (l *loader) canExpand(t *document.Tree) bool {
	const past = "with its subtrees expanded, tree %q is past the limit of %d %s"
	switch size := l.measure(t); {
	case size.nodes > layout.MaxNodes:
		l.errors.Addf(t.Pos, past, t.ID, layout.MaxNodes, "nodes; use large subtrees in fewer places")
	case size.depth > layout.MaxDepth:
		l.errors.Addf(t.Pos, past, t.ID, layout.MaxDepth, "levels; nest it less deeply")
	case size.text > maxText:
		l.errors.Addf(t.Pos, past, t.ID, maxText, "bytes of ports and scripts; use large subtrees in fewer places")
	default:
		return l.spend(size.nodes*nodeWork + size.text/8)
	}
	return false
}

// spend counts work, and reports whether the limit allows it.
func (l *loader) spend(steps int) bool {
	if l.work <= maxWork {
		if l.work += steps; l.work > maxWork {
			l.errors.Addf(document.Position{File: l.name, Line: 1, Column: 1},
				"the nodes and variables of its trees take more than the limit of %d steps to check; split the file, or use fewer variables", maxWork)
		}
	}
	return l.work <= maxWork
}

// hasEnough reports whether it is of no use to look for more mistakes.
func (l *loader) hasEnough() bool { return l.work > maxWork || len(l.errors) > document.MaxErrors }
