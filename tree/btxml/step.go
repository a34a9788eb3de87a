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
	st := &step{Element: el}
	if el.Kind != document.SubTree {
		l.resolveKind(st, parent)
	}
	for _, attr := range el.Attrs {
		switch {
		case l.hasEnough():
		case attr.Name == "name":
			st.label = strings.TrimSpace(attr.Value)
		case strings.HasPrefix(attr.Name, "_"):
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
	l.checkPauses(st)
	return st
}

func (l *loader) resolveKind(st, parent *step) {
	k := l.registry.kinds[st.Name]
	if l.unknown != nil && (k == nil || k.isCommonName && !k.fits(st.Element)) {
		k = l.unknown.kindOf(st.Element)
	}
	if st.kind = k; k == nil {
		if st.faulty = true; !l.hasEnough() {
			l.fault(st, st.Pos, "there is no node %q%s", st.Name, l.adviseOnNode(st.Name))
		}
		return
	}
	if n := len(st.Children); n < k.fewest || n > k.most {
		l.fault(st, st.Pos, "%s takes %s, and has %d", k.name, childCount(k), n)
	}
	if k.parent != "" && (parent == nil || parent.Name != k.parent && parent.kind != nil) {
		l.fault(st, st.Pos, "%s belongs directly inside a %s; move it there", k.name, k.parent)
	} else if k.parent != "" && parent.kind != nil && parent.kind.origin != gameNode {
		l.fault(st, st.Pos, "%s belongs to the built-in %s, which another node has replaced; rename that one", k.name, k.parent)
	}
}

// lacking are the nodes of BehaviorTree.CPP that kaiware does without.
var lacking = []string{
	"UnsetBlackboard", "WasEntryUpdated", "SkipUnlessUpdated", "WaitValueUpdate",
	"LoopInt", "LoopBool", "LoopDouble", "LoopString", "ManualSelector",
}

func (l *loader) adviseOnNode(name string) string {
	switch {
	case slices.Contains(lacking, name):
		return "; kaiware lacks this node of BehaviorTree.CPP, so do without it or register your own"
	case l.doc.Tree(name) != nil:
		return fmt.Sprintf("; to use that tree, write <SubTree ID=%q/>", name)
	case l.withoutGame:
		return suggestOr(name, sortedKeys(l.registry.kinds), "declare it in a TreeNodesModel")
	}
	return suggestOr(name, sortedKeys(l.registry.kinds), "register it")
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

// checkPauses refuses two children that would interrupt each other for ever.
func (l *loader) checkPauses(st *step) {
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
	if l.trees[id.Value] == nil && l.unknown != nil {
		l.addMissingTree(id.Value, st.Pos)
	}
	if st.callee = l.trees[id.Value]; st.callee == nil {
		st.faulty, l.incomplete = true, true
		if !l.unreadable && !l.hasEnough() {
			l.fault(st, id.ValuePos, "there is no tree %q%s", id.Value, suggestOr(id.Value, sortedKeys(l.trees), "add it, or include its file"))
		}
		return
	}
	l.called[st.callee] = true
	if !st.autoremap {
		l.applyDefaults(st, l.subtreePorts[id.Value])
	}
}

// resolveSpecial takes an attribute that begins with an underscore. Editors add
// their own, so an unknown one is a mistake only if it looks like a known one.
func (l *loader) resolveSpecial(st *step, attr document.Attr) {
	i := guardIndex(attr.Name)
	switch {
	case isBlank(attr.Value):
	case i >= 0:
		if a := l.newArg(st, port{name: attr.Name, form: guardKinds[i].form()}, attr); a != nil {
			st.guards = append(st.guards, a)
		}
	case attr.Name == "_id": // never suggested below: editors have many attributes like it
		st.id = strings.TrimSpace(attr.Value)
	case attr.Name == "_autoremap":
		on, err := l.registry.parse(boolType, attr.Value)
		if st.autoremap = on == true; err != nil {
			l.fault(st, attr.ValuePos, "_autoremap: %v", err)
		}
	default:
		names := []string{"_autoremap"}
		for _, g := range guardKinds {
			names = append(names, g.name)
		}
		if advice := document.Suggest(attr.Name, names); advice != "" {
			l.misnamed(st, attr, "there is no attribute", advice)
		}
	}
}

// suggestOr ends a message with the nearest name, or else with other advice.
func suggestOr(name string, candidates []string, advice string) string {
	if suggestion := document.Suggest(name, candidates); suggestion != "" {
		return suggestion
	}
	return "; " + advice
}
