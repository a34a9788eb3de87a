package btxml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A resolvedElement is an element whose node has been looked up, and whose ports have been parsed. There
// is one for each element, however often its tree is used: compare expandedNode.
type resolvedElement struct {
	*document.Element
	def              *nodeDefinition // nil for a SubTree or an unknown node
	label            string          // the name attribute
	stableID         string          // the _id attribute
	args             []*portArgument // sorted by name
	guards           []*portArgument // the pre- and post-conditions, in the order of guardKinds
	resolvedChildren []*resolvedElement
	faulty           bool // whether it has a mistake, which has been reported

	outcomes    outcomes
	transitions []transition // of a State or a StateMachine

	callee    *document.Tree // of a SubTree
	autoremap bool
}

// arg returns the argument of the named port, or nil if the port is left out and has no default.
func (elem *resolvedElement) arg(name string) *portArgument {
	if i, ok := slices.BinarySearchFunc(elem.args, name, func(a *portArgument, name string) int { return strings.Compare(a.Name, name) }); ok {
		return elem.args[i]
	}
	return nil
}

// pieces returns the args that addPiece made, in written order.
func (elem *resolvedElement) pieces() []*portArgument {
	pieces := slices.DeleteFunc(slices.Clone(elem.args), func(a *portArgument) bool { return !a.isPiece })
	slices.SortFunc(pieces, func(a, b *portArgument) int {
		return cmp.Or(a.ValuePos.Line-b.ValuePos.Line, a.ValuePos.Column-b.ValuePos.Column)
	})
	return pieces
}

func (elem *resolvedElement) sortArgs() {
	slices.SortFunc(elem.args, func(a, b *portArgument) int { return strings.Compare(a.Name, b.Name) })
}

// settingText returns the text of a port without surrounding spaces, or "" if the port is left out.
func (elem *resolvedElement) settingText(name string) string {
	if a := elem.arg(name); a != nil {
		return strings.TrimSpace(a.Value)
	}
	return ""
}

// reportFault reports a mistake in an element, and marks the element as faulty.
func (l *loader) reportFault(elem *resolvedElement, pos document.Position, format string, args ...any) {
	elem.faulty = true
	l.errors.Addf(pos, format, args...)
}

// resolve resolves an element and all that is inside it. parent is nil at the top of a tree.
func (l *loader) resolve(el *document.Element, parent *resolvedElement) *resolvedElement {
	if el.IsVersion3 && el.Kind != document.SubTree && l.definitionOf(el) == nil && l.trees[el.Name] != nil && len(el.Children) == 0 {
		el = el.AsSubTree()
	}
	elem := &resolvedElement{Element: el, outcomes: anyOutcome}
	if !l.spend(elementWork) {
		elem.faulty = true
		return elem
	}
	if el.Kind != document.SubTree {
		l.resolveDefinition(elem, parent)
	}
	for _, attr := range el.Attrs {
		switch {
		case l.shouldStop():
		case attr.Name == "name":
			elem.label = strings.TrimSpace(attr.Value)
		case strings.HasPrefix(attr.Name, "_") && !l.isPrivateKey(el, attr):
			l.resolveUnderscoreAttr(elem, attr)
		case attr.Name != "ID":
			l.resolvePort(elem, attr)
		}
	}
	if el.Kind == document.SubTree {
		l.resolveSubTree(elem)
	} else if elem.def != nil {
		l.applyDefaults(elem, elem.def.ports)
	}
	elem.sortArgs()
	if elem.def != nil && elem.def.resolve != nil {
		elem.def.resolve(l, elem)
		elem.sortArgs()
	}
	slices.SortFunc(elem.guards, func(a, b *portArgument) int { return guardIndex(a.Name) - guardIndex(b.Name) })
	for _, child := range el.Children {
		elem.resolvedChildren = append(elem.resolvedChildren, l.resolve(child, elem))
	}
	l.checkAsyncSequences(elem)
	elem.outcomes = l.checkReach(elem)
	return elem
}

// isPrivateKey reports whether an attribute is version 3's remapping of a key that begins with an underscore.
func (l *loader) isPrivateKey(el *document.Element, attr document.Attr) bool {
	return el.HasBareKeys && guardIndex(attr.Name) < 0 && attr.Name != "_id" && attr.Name != "_autoremap" && l.keys().mentioned[attr.Name]
}

// definitionOf returns the node that an element's name means, or nil. A game may have its own node under
// a name that version 4 took later. The element then means whichever of the two it fits. If it fits
// both, a registered node wins, and a stand-in loses.
func (l *loader) definitionOf(el *document.Element) *nodeDefinition {
	def, builtIn := l.registry.nodes[el.Name], l.registry.builtIn[el.Name]
	if builtIn == nil || builtIn == def || builtIn.origin != standardNode || builtIn.isCommonName {
		return def
	}
	if el.IsRenamed || l.fits(builtIn, el) && (def.origin == standInNode || !l.fits(def, el)) {
		return builtIn
	}
	return def
}

// hasOnlyUnknownPorts reports whether an element has the common name of a built-in node, and ports that
// are all unlike that node's. It then probably means a node of the game's that is not registered.
func (l *loader) hasOnlyUnknownPorts(def *nodeDefinition, el *document.Element) bool {
	isPort := func(a document.Attr) bool { return document.Nearest(a.Name, namesOf(def.ports)) != "" }
	return def.isCommonName && len(el.Attrs) < 20 && !l.fits(def, el) && !slices.ContainsFunc(el.Attrs, isPort) &&
		slices.ContainsFunc(el.Attrs, func(a document.Attr) bool { return a.Name != "name" && a.Name[0] != '_' })
}

func (l *loader) resolveDefinition(elem, parent *resolvedElement) {
	def := l.unknown.definitionOf(l, elem.Element, l.definitionOf(elem.Element))
	switch {
	case def == nil && l.shouldStop():
		elem.faulty = true
		return
	case def == nil:
		l.reportFault(elem, elem.Pos, "there is no node %q%s", elem.Name, l.adviseOnNode(elem.Name))
		return
	case !l.shouldStop() && l.hasOnlyUnknownPorts(def, elem.Element):
		l.reportFault(elem, elem.Pos, "there is no node %q with these ports; if it is the game's, %s, or else see bt nodes %[1]s", elem.Name, l.howToAddNode())
		return
	}
	elem.def, l.hasStandIns = def, l.hasStandIns || def.origin == standInNode
	if n := len(elem.Children); n < def.minChildren || n > def.maxChildren {
		l.reportFault(elem, elem.Pos, "%s takes %s, and has %d", def.name, childCount(def), n)
	}
	if def.parent != "" && (parent == nil || parent.Name != def.parent && parent.def != nil) {
		l.reportFault(elem, elem.Pos, "%s belongs directly inside a %s; move it there", def.name, def.parent)
	} else if def.parent != "" && parent.def != nil && parent.def.origin != kaiwareNode {
		l.reportFault(elem, elem.Pos, "%s belongs to the built-in %s, which another node has replaced; rename that one", def.name, def.parent)
	}
}

func childCount(def *nodeDefinition) string {
	switch {
	case def.maxChildren == 0:
		return "no children"
	case def.maxChildren == 1:
		return "one child"
	case def.maxChildren == unlimited:
		return fmt.Sprintf("%d or more children", def.minChildren)
	case def.minChildren == def.maxChildren:
		return fmt.Sprintf("%d children", def.maxChildren)
	}
	return fmt.Sprintf("%d or %d children", def.minChildren, def.maxChildren)
}

// checkAsyncSequences refuses two AsyncSequences in one ReactiveSequence, which would interrupt each
// other for ever.
func (l *loader) checkAsyncSequences(elem *resolvedElement) {
	seen := false
	for _, child := range elem.resolvedChildren {
		if elem.Name == "ReactiveSequence" && child.Name == "AsyncSequence" {
			if seen {
				l.reportFault(elem, child.Pos, "a ReactiveSequence can have only one AsyncSequence; make this one a Sequence")
			}
			seen = true
		}
	}
}

func (l *loader) resolveSubTree(elem *resolvedElement) {
	id, _ := elem.Attr("ID")
	if elem.callee = l.trees[id.Value]; elem.callee == nil {
		elem.callee = l.unknown.standInTree(l, id.Value, elem.Pos)
	}
	if elem.callee == nil {
		elem.faulty, l.missingCalls = true, append(l.missingCalls, elem)
		return
	}
	l.called[elem.callee] = true
	if !elem.autoremap {
		l.applyDefaults(elem, l.subtreePorts[id.Value])
	}
}

// resolveUnderscoreAttr resolves an attribute that begins with an underscore: a guard, _id or
// _autoremap.
func (l *loader) resolveUnderscoreAttr(elem *resolvedElement, attr document.Attr) {
	i := guardIndex(attr.Name)
	switch {
	case isBlank(attr.Value):
	case i >= 0:
		if a := (&portArgument{Attr: attr, port: port{name: attr.Name, form: guardKinds[i].form()}}); l.readArg(elem, a) {
			elem.guards = append(elem.guards, a)
		}
	case attr.Name == "_id":
		elem.stableID = strings.TrimSpace(attr.Value)
	case attr.Name == "_autoremap":
		on, err := l.parse(boolType, attr.Value)
		if elem.autoremap = on == true; err != nil {
			l.reportFault(elem, attr.ValuePos, "_autoremap: %v", err)
		}
	default:
		l.resolveUnknownAttr(elem, attr)
	}
}

// resolveUnknownAttr handles an unknown attribute that begins with an underscore. It is an error if the
// attribute looks like a misspelt guard or _autoremap. Otherwise it is taken for an editor's, with one
// warning for each name.
func (l *loader) resolveUnknownAttr(elem *resolvedElement, attr document.Attr) {
	meant, isKnown := l.meantAttributes[attr.Name]
	if !isKnown && l.spend(20*nodeWork) {
		names := []string{"_autoremap"}
		for _, g := range guardKinds {
			names = append(names, g.name)
		}
		meant = cmp.Or(otherSpellings[strings.ToLower(attr.Name)], document.Nearest(attr.Name, names))
		l.meantAttributes[attr.Name] = meant
	}
	switch {
	case meant != "" && (meant != "_post" || strings.EqualFold(attr.Name, meant) || strings.Contains(attr.Value, "=")):
		l.reportUnknownAttr(elem, attr, "there is no attribute", fmt.Sprintf("; did you mean %q?", meant))
	case !isKnown:
		l.warn(attr.Pos, "the attribute %s means nothing here, and is ignored wherever it stands; remove it unless an editor needs it", attr.Name)
	}
}
