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
	// maxWork is the most steps of work in one Load or Lint. A step is about one mention of a variable.
	maxWork = 4_000_000
	// nodeWork and bindingWork are the steps that a node, and a variable in one scope, count for.
	nodeWork, bindingWork = 10, 10
	// entryWork is the steps for reading an entry of a Vocabulary and making its stand-in.
	entryWork = 3 * bindingWork
	// The steps for reading an element, for reading an attribute, and for parsing and compiling one token of
	// a script.
	elementWork, argWork, tokenWork, compileWork = 4, 14, 6, 2
)

// A treeSize measures a tree with its subtrees expanded. The sums stop just past their limits, so that
// they cannot overflow.
type treeSize struct {
	nodes, depth, text int
}

// measure returns the size of a tree without expanding it, and reports recursion.
func (l *loader) measure(t *document.Tree) treeSize {
	if known, ok := l.sizes[t]; ok || t.Root == nil {
		return known
	}
	l.isBeingMeasured[t], l.measuredIDs = true, append(l.measuredIDs, t.ID)
	l.sizes[t] = l.measureElement(l.roots[t])
	l.isBeingMeasured[t], l.measuredIDs = false, l.measuredIDs[:len(l.measuredIDs)-1]
	return l.sizes[t]
}

func (l *loader) measureElement(elem *resolvedElement) (total treeSize) {
	add := func(part treeSize) {
		total.nodes = min(total.nodes+part.nodes, layout.MaxNodes+1)
		total.text = min(total.text+part.text, maxText+1)
		total.depth = max(total.depth, part.depth)
	}
	for _, child := range elem.resolvedChildren {
		add(l.measureElement(child))
	}
	if l.isBeingMeasured[elem.callee] {
		l.reportRecursion(elem)
	} else if elem.callee != nil {
		add(l.measure(elem.callee))
	}
	own := treeSize{nodes: 1 + min(len(elem.guards), 1), text: len(elem.label)}
	if elem.callee != nil {
		own.text += len(elem.callee.ID)
	}
	for _, a := range slices.Concat(elem.args, elem.guards) {
		own.text += len(a.Name) + len(a.Value)
	}
	add(own)
	total.depth += own.nodes
	return total
}

// reportRecursion reports a SubTree that calls a tree which contains it. It also removes the call, so
// that the rest can still be checked.
func (l *loader) reportRecursion(elem *resolvedElement) {
	if !l.shouldStop() {
		cycle := l.measuredIDs[slices.Index(l.measuredIDs, elem.callee.ID):]
		l.reportFault(elem, elem.Pos, "tree %q contains itself: %.300s -> %s; remove one of these uses, and loop with Repeat",
			elem.callee.ID, strings.Join(cycle, " -> "), elem.callee.ID)
	}
	elem.callee, elem.faulty, l.incomplete = nil, true, true
}

// canExpand returns whether a tree stays within the limits once its subtrees are expanded, and reports
// an error if not.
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

// spend counts steps of work, and returns whether the total is within maxWork. The first time that it is
// not, spend reports an error.
func (l *loader) spend(steps int) bool {
	if l.work <= maxWork {
		if l.work += steps; l.work > maxWork {
			l.errors.Addf(document.Position{File: l.fileName, Line: 1, Column: 1},
				"the nodes and variables of its trees take more than the limit of %d steps to check; split the file, or use fewer variables", maxWork)
		}
	}
	return l.work <= maxWork
}

// shouldStop reports whether the loader has passed its limit of work or of errors, and should look for
// no more mistakes.
func (l *loader) shouldStop() bool { return l.work > maxWork || len(l.errors) > document.MaxErrors }
