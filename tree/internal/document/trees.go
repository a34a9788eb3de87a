package document

import (
	"cmp"
	"slices"
	"strings"
)

// editorAttrs are the attributes that editors and loggers keep for themselves.
var editorAttrs = []string{
	"_description", "_collapsed", "_favorite", "_hardcoded", "_subtreeOnly", "_uid", "_fullpath", "_fullPath", "xmlns",
}

func isEditorAttr(a Attr) bool {
	prefix, _, qualified := strings.Cut(a.Name, ":")
	return slices.Contains(editorAttrs, a.Name) || qualified && slices.Contains([]string{"xml", "xmlns", "xsi"}, prefix)
}

// kindOf returns the kind that a tag's name states.
func kindOf(name string) Kind {
	if name == "SubTreePlus" || name == "Subtree" {
		return SubTree
	}
	return Kind(max(slices.Index(kindTags[:], name), 0))
}

// readTree adds a BehaviorTree element to the Document. It reports an ID that is taken, and then returns
// nil.
func (r *reader) readTree(t *tag, isVersion3 bool) *Tree {
	tree := &Tree{ID: cmp.Or(t.value("ID"), DefaultID), Pos: t.pos}
	tree.Into, _ = findAttr(t.attrs, "into")
	r.warnOfMisspelt(t, "ID", "into")
	for _, a := range t.attrs {
		if a.Name != autoremap && a.Value != "" && slices.Contains(sureVersion4Attrs, a.Name) {
			r.warnf(a.Pos, "%s is ignored on a <BehaviorTree>; move it to the tree's top node", a.Name)
		}
	}
	roots := r.readNodes(t.children, isVersion3)
	if len(roots) > 0 {
		tree.Root = roots[0]
	}
	if len(roots) > 1 {
		r.errorf(roots[1].Pos, "tree %q has %d nodes at its top; put them in one Sequence or Fallback", tree.ID, len(roots))
	}
	if first := r.trees[tree.ID]; first != nil {
		r.errorf(t.pos, "tree %q is already defined at %s; give one of them another ID", tree.ID, first.Pos)
		return nil
	}
	r.trees[tree.ID] = tree
	r.doc.Trees = append(r.doc.Trees, tree)
	return tree
}

func (r *reader) readNodes(tags []*tag, isVersion3 bool) []*Element {
	var nodes []*Element
	for _, t := range tags {
		if t.name == "MetadataFields" {
			continue
		}
		if e := r.readNode(t, isVersion3); e != nil {
			nodes = append(nodes, e)
		}
	}
	return nodes
}

// readNode returns t as an Element in version 4's spelling. It returns nil after reporting that t names
// no node.
func (r *reader) readNode(t *tag, isVersion3 bool) *Element {
	e := &Element{Name: t.name, Kind: kindOf(t.name), Pos: t.pos, IsVersion3: isVersion3}
	e.Attrs = slices.DeleteFunc(slices.Clone(t.attrs), isEditorAttr)
	if e.Kind != Unstated {
		if e.Name = r.requireID(t); e.Name == "" {
			return nil
		}
	}
	switch {
	case e.Kind == SubTree:
		r.readSubTree(e, t, isVersion3)
		return e
	case e.Kind != Unstated && e.Name == SubTree.String():
		r.errorf(t.pos, `SubTree is no %s; write <SubTree ID="name of a tree"/>`, e.Kind)
		return nil
	case e.Kind != Unstated:
		e.remove("ID")
	}
	r.upgradeNode(e)
	e.Children = r.readNodes(t.children, isVersion3)
	return e
}

// requireID returns the ID attribute of t. If there is none, it reports that and returns "".
func (r *reader) requireID(t *tag) string {
	id := t.value("ID")
	if id == "" {
		r.errorf(t.pos, `<%s> has no ID; add ID="name", with ID in capitals`, t.name)
	}
	return id
}

// readSubTree completes e as the use of a subtree.
func (r *reader) readSubTree(e *Element, t *tag, isVersion3 bool) {
	e.Name = SubTree.String()
	e.Attrs[e.index("ID")].set(t.value("ID"))
	for _, child := range t.children {
		if child.name == "remap" {
			r.upgradeRemap(e, child)
		} else if child.name != "MetadataFields" {
			r.errorf(child.pos, "a SubTree has no children; move <%s> into the tree %q", child.name, t.value("ID"))
		}
	}
	upgradeSubtree(e, isVersion3 && t.name != "SubTreePlus")
}

// AsSubTree returns e as a SubTree that calls the tree of e's name. In version 3, a leaf may call a tree
// in that way.
func (e *Element) AsSubTree() *Element {
	use := &Element{Name: SubTree.String(), Kind: SubTree, Pos: e.Pos, IsVersion3: true, Attrs: slices.Clone(e.Attrs)}
	use.remove("ID")
	use.Attrs = append(use.Attrs, Attr{Name: "ID", Value: e.Name, Pos: e.Pos, ValuePos: e.Pos})
	upgradeSubtree(use, true)
	return use
}

// index returns the index of the named attribute, or -1.
func (e *Element) index(name string) int {
	return slices.IndexFunc(e.Attrs, func(a Attr) bool { return a.Name == name })
}

// remove takes the named attribute out of e. It returns the attribute, and whether it was there.
func (e *Element) remove(name string) (Attr, bool) {
	a, ok := e.Attr(name)
	e.Attrs = slices.DeleteFunc(e.Attrs, func(a Attr) bool { return a.Name == name })
	return a, ok
}

// set replaces the value with text that does not come from the file.
func (a *Attr) set(value string) { a.Value, a.written = value, "" }
