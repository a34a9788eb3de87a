package btxml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A step is an element whose names and literals have been looked up. There is
// one for each element, however often its tree is used.
type step struct {
	*document.Element
	kind   *kind // nil for a SubTree or an unknown node
	label  string
	id     string // its stable id, if any
	args   []*arg // its ports, by name
	guards []*arg // its pre- and post-conditions, in the order of guardKinds
	steps  []*step
	faulty bool // whether it has a mistake, which has been reported

	outcomes    outcomes
	transitions []transition // of a State or a StateMachine

	callee    *document.Tree // of a SubTree
	autoremap bool
}

func (st *step) arg(name string) *arg {
	if i, ok := slices.BinarySearchFunc(st.args, name, func(a *arg, name string) int { return strings.Compare(a.Name, name) }); ok {
		return st.args[i]
	}
	return nil
}

// pieces returns the args that addPiece made, in written order.
func (st *step) pieces() []*arg {
	pieces := slices.DeleteFunc(slices.Clone(st.args), func(a *arg) bool { return !a.isPiece })
	slices.SortFunc(pieces, func(a, b *arg) int {
		return cmp.Or(a.ValuePos.Line-b.ValuePos.Line, a.ValuePos.Column-b.ValuePos.Column)
	})
	return pieces
}

func (st *step) sortArgs() {
	slices.SortFunc(st.args, func(a, b *arg) int { return strings.Compare(a.Name, b.Name) })
}

// word returns a setting that is a name, or "" if it is left out.
func (st *step) word(name string) string {
	if a := st.arg(name); a != nil {
		return strings.TrimSpace(a.Value)
	}
	return ""
}

func (l *loader) fault(st *step, pos document.Position, format string, args ...any) {
	st.faulty = true
	l.errors.Addf(pos, format, args...)
}

// resolve returns the step of an element that stands in parent, which may be nil.
func (l *loader) resolve(el *document.Element, parent *step) *step {
	if el.IsVersion3 && el.Kind != document.SubTree && l.kindOf(el) == nil && l.trees[el.Name] != nil && len(el.Children) == 0 {
		el = el.AsSubTree()
	}
	st := &step{Element: el, outcomes: anyOutcome}
	if !l.spend(stepWork) {
		st.faulty = true
		return st
	}
	if el.Kind != document.SubTree {
		l.resolveKind(st, parent)
	}
	for _, attr := range el.Attrs {
		switch {
		case l.hasEnough():
		case attr.Name == "name":
			st.label = strings.TrimSpace(attr.Value)
		case strings.HasPrefix(attr.Name, "_") && !l.isPrivateKey(el, attr):
			l.resolveSpecial(st, attr)
		case attr.Name != "ID":
			l.resolvePort(st, attr)
		}
	}
	if el.Kind == document.SubTree {
		l.resolveSubTree(st)
	} else if st.kind != nil {
		l.applyDefaults(st, st.kind.ports)
	}
	st.sortArgs()
	if st.kind != nil && st.kind.resolve != nil {
		st.kind.resolve(l, st)
		st.sortArgs()
	}
	slices.SortFunc(st.guards, func(a, b *arg) int { return guardIndex(a.Name) - guardIndex(b.Name) })
	for _, child := range el.Children {
		st.steps = append(st.steps, l.resolve(child, st))
	}
	l.checkAsyncSequences(st)
	st.outcomes = l.checkReach(st)
	return st
}

// isPrivateKey reports whether an attribute is version 3's remapping of a key that begins with an underscore.
func (l *loader) isPrivateKey(el *document.Element, attr document.Attr) bool {
	return el.HasBareKeys && guardIndex(attr.Name) < 0 && attr.Name != "_id" && attr.Name != "_autoremap" && l.keys().mentioned[attr.Name]
}

// kindOf returns what an element's name means, or nil. Where a game has its own node under a name
// that version 4 took later, the element's ports decide, and else the game.
func (l *loader) kindOf(el *document.Element) *kind {
	k, builtIn := l.registry.kinds[el.Name], l.registry.builtIn[el.Name]
	if builtIn == nil || builtIn == k || builtIn.origin != standardNode || builtIn.isCommonName {
		return k
	}
	if el.IsRenamed || l.fits(builtIn, el) && (k.origin == standIn || !l.fits(k, el)) {
		return builtIn
	}
	return k
}

// hasOnlyForeignPorts reports whether an element is named like a built-in node, and has only other ports.
func (l *loader) hasOnlyForeignPorts(k *kind, el *document.Element) bool {
	isPort := func(a document.Attr) bool { return document.Nearest(a.Name, namesOf(k.ports)) != "" }
	return k.isCommonName && len(el.Attrs) < 20 && !l.fits(k, el) && !slices.ContainsFunc(el.Attrs, isPort) &&
		slices.ContainsFunc(el.Attrs, func(a document.Attr) bool { return a.Name != "name" && a.Name[0] != '_' })
}

func (l *loader) resolveKind(st, parent *step) {
	k := l.unknown.kindOf(l, st.Element, l.kindOf(st.Element))
	switch {
	case k == nil && l.hasEnough():
		st.faulty = true
		return
	case k == nil:
		l.fault(st, st.Pos, "there is no node %q%s", st.Name, l.adviseOnNode(st.Name))
		return
	case !l.hasEnough() && l.hasOnlyForeignPorts(k, st.Element):
		l.fault(st, st.Pos, "there is no node %q with these ports; if it is the game's, %s, or else see bt nodes %[1]s", st.Name, l.howToAddNode())
		return
	}
	st.kind, l.hasStandIns = k, l.hasStandIns || k.origin == standIn
	if n := len(st.Children); n < k.fewest || n > k.most {
		l.fault(st, st.Pos, "%s takes %s, and has %d", k.name, childCount(k), n)
	}
	if k.parent != "" && (parent == nil || parent.Name != k.parent && parent.kind != nil) {
		l.fault(st, st.Pos, "%s belongs directly inside a %s; move it there", k.name, k.parent)
	} else if k.parent != "" && parent.kind != nil && parent.kind.origin != gameNode {
		l.fault(st, st.Pos, "%s belongs to the built-in %s, which another node has replaced; rename that one", k.name, k.parent)
	}
}

func childCount(k *kind) string {
	switch {
	case k.most == 0:
		return "no children"
	case k.most == 1:
		return "one child"
	case k.most == many:
		return fmt.Sprintf("%d or more children", k.fewest)
	case k.fewest == k.most:
		return fmt.Sprintf("%d children", k.most)
	}
	return fmt.Sprintf("%d or %d children", k.fewest, k.most)
}

// checkAsyncSequences refuses two children that would interrupt each other for ever.
func (l *loader) checkAsyncSequences(st *step) {
	seen := false
	for _, child := range st.steps {
		if st.Name == "ReactiveSequence" && child.Name == "AsyncSequence" {
			if seen {
				l.fault(st, child.Pos, "a ReactiveSequence can have only one AsyncSequence; make this one a Sequence")
			}
			seen = true
		}
	}
}

func (l *loader) resolveSubTree(st *step) {
	id, _ := st.Attr("ID")
	if st.callee = l.trees[id.Value]; st.callee == nil {
		st.callee = l.unknown.standInTree(l, id.Value, st.Pos)
	}
	if st.callee == nil {
		st.faulty, l.missing = true, append(l.missing, st)
		return
	}
	l.called[st.callee] = true
	if !st.autoremap {
		l.applyDefaults(st, l.subtreePorts[id.Value])
	}
}

// resolveSpecial takes an attribute that begins with an underscore.
func (l *loader) resolveSpecial(st *step, attr document.Attr) {
	i := guardIndex(attr.Name)
	switch {
	case isBlank(attr.Value):
	case i >= 0:
		if a := (&arg{Attr: attr, port: port{name: attr.Name, form: guardKinds[i].form()}}); l.readArg(st, a) {
			st.guards = append(st.guards, a)
		}
	case attr.Name == "_id":
		st.id = strings.TrimSpace(attr.Value)
	case attr.Name == "_autoremap":
		on, err := l.parse(boolType, attr.Value)
		if st.autoremap = on == true; err != nil {
			l.fault(st, attr.ValuePos, "_autoremap: %v", err)
		}
	default:
		l.resolveUnknown(st, attr)
	}
}

// resolveUnknown takes such an attribute for an editor's, unless both its name and its value look
// like those of a known one.
func (l *loader) resolveUnknown(st *step, attr document.Attr) {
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
		l.misnamed(st, attr, "there is no attribute", fmt.Sprintf("; did you mean %q?", meant))
	case !isKnown:
		l.warn(attr.Pos, "the attribute %s means nothing here, and is ignored wherever it stands; remove it unless an editor needs it", attr.Name)
	}
}
