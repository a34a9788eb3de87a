package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Change is one edit. Do says what it is, and which other fields count:
//
//	set      Element gets the attribute Name, with Value
//	unset    Element loses the attribute Name
//	rename   Element becomes the node Name, and keeps its attributes and children
//	name     Element, a tree or a State, gets the name Value, and the references to it follow
//	insert   Node goes into Parent, before the child that has the place Index
//	paste    likewise, for the elements in the XML Value
//	move     likewise, for Element and the comments that go with it
//	delete   Element goes, with all that is in it and the comments that go with it
//	wrap     Element gets Node as its parent
//	unwrap   Element goes, and its children take its place
//	off, on  Element is switched off, or on again
//	extract  Element becomes the tree with the ID Name, and a SubTree takes its place
//	tree     the file gets an empty tree with the ID Name
type Change struct {
	Do      string `json:"do"`
	Element int    `json:"element"`
	Parent  int    `json:"parent"`
	Index   int    `json:"index"`
	Name    string `json:"name"`
	Value   string `json:"value"`
	Node    Node   `json:"node"`

	// Taken has the IDs of the trees in other files, which name, extract and tree must not give.
	Taken []string `json:"taken"`
}

// A Node is a new element.
type Node struct {
	Name       string      `json:"name"`
	Attributes []Attribute `json:"attributes"`
	Children   []Node      `json:"children"`
}

// Apply returns the file with some changes, made one after another, and the element that the last has changed
// or put in that one's place. After a delete, that is its parent. The result is well-formed, but may not
// load: see [Check].
//
// A tree that is the main one because no other calls it stays so: where needed, Apply names it in the root.
func (f *File) Apply(changes ...Change) (changed *File, element int, err error) {
	changed = f
	for _, c := range changes {
		if changed, element, err = changed.apply(c); err != nil {
			return nil, 0, err
		}
	}
	changed, err = changed.withMain(f.impliedMain())
	return changed, element, err
}

func (f *File) apply(c Change) (changed *File, element int, err error) {
	if err := f.checkChange(c); err != nil {
		return nil, 0, err
	}
	splices, err := f.splicesFor(c)
	if err != nil {
		return nil, 0, err
	}
	if changed, element, err = f.spliced(splices...); err != nil {
		return nil, 0, fmt.Errorf("the change would break the file: %w", err)
	}
	switch {
	case c.Do == "delete":
		element = f.Elements[c.Element].Parent
	case element < 0:
		element = min(c.Element, len(changed.Elements)-1)
	}
	return changed, element, nil
}

func (f *File) checkChange(c Change) error {
	if !f.IsUTF8 {
		return errors.New("the file is not UTF-8, and so cannot be changed")
	}
	if min(c.Element, c.Parent) < 0 || max(c.Element, c.Parent) >= len(f.Elements) {
		return errors.New("the file has no such element")
	}
	e, isIn := f.Elements[c.Element], func(do ...string) bool { return slices.Contains(do, c.Do) }
	switch {
	case f.Elements[c.Parent].IsOff || f.markups[c.Element] == nil || e.IsOff && !isIn("on", "move", "delete", "wrap"):
		return errors.New("that branch is off; switch it on to change it")
	case c.Do == "on" && !e.IsOff:
		return errors.New("that branch is not off")
	case isIn("rename", "move", "wrap", "unwrap", "off", "extract") && e.Parent <= 0 || c.Do == "delete" && e.Parent < 0:
		return fmt.Errorf("cannot %s a <%s>", c.Do, e.Name)
	case isIn("paste", "move") && c.Parent == 0 || f.Elements[c.Parent].Parent == 0 && f.Elements[c.Parent].Name != treeTag:
		return errors.New("a node belongs in a tree")
	}
	for above := c.Parent; c.Do == "move" && above >= 0; above = f.Elements[above].Parent {
		if above == c.Element {
			return errors.New("a node cannot move into its own branch")
		}
	}
	return nil
}

func (f *File) splicesFor(c Change) ([]splice, error) {
	m := f.markups[c.Element]
	one := func(s splice, err error) ([]splice, error) { return []splice{s}, err }
	switch c.Do {
	case "set":
		return one(f.setting(m, Attribute{c.Name, c.Value}))
	case "unset":
		return one(f.unsetting(m, c.Name), nil)
	case "rename":
		return f.renaming(m, c.Name)
	case "name":
		return f.naming(c)
	case "insert":
		b, err := f.blockOf(c.Node)
		return one(f.insertion(c.Parent, c.Index, b), err)
	case "paste":
		b, err := pasted(c.Value)
		return one(f.insertion(c.Parent, c.Index, b), err)
	case "move":
		return f.moving(c), nil
	case "delete":
		return f.deleting(c.Element), nil
	case "wrap":
		return one(f.wrapping(m, c.Node))
	case "unwrap":
		return one(f.unwrapping(m), nil)
	case "off":
		return one(splice{start: m.Start, end: m.End, text: offComment(f.Text[m.Start:m.End])}, nil)
	case "on":
		inner, _ := readOffComment(f.Text[m.Start:m.End])
		return one(splice{start: m.Start, end: m.End, text: inner}, nil)
	case "extract":
		return f.extracting(c.Element, c.Name, c.Taken)
	case "tree":
		return one(f.addingTree(c.Name, c.Taken))
	}
	return nil, fmt.Errorf("there is no change %.40q", c.Do)
}

func pasted(xml string) (block, error) {
	holder, err := parse("<root><BehaviorTree>\n"+strings.ToValidUTF8(xml, "\uFFFD")+"\n</BehaviorTree></root>", true)
	isForeign := func(e Element) bool { return e.Name == "root" || e.Name == treeTag }
	if err != nil || len(holder.Elements) < 3 || slices.ContainsFunc(holder.Elements[2:], isForeign) {
		return block{}, errors.New("what is pasted is not the XML of nodes")
	}
	all := holder.markups[1].Children
	b := blockIn(holder.lines, all[0].Start, all[len(all)-1].End, all...)
	b.first = holder.markups[2].Start - all[0].Start
	return b, nil
}

func (f *File) moving(c Change) []splice {
	if at := slices.Index(f.childrenOf(c.Parent), c.Element); at >= 0 && (c.Index == at || c.Index == at+1) {
		return nil
	}
	m := f.markups[c.Element]
	start, end := f.withRemarks(c.Element)
	b := blockIn(f.lines, start, end, m)
	b.first = m.Start - start
	return []splice{f.removal(start, end), f.insertion(c.Parent, c.Index, b)}
}

// deleting also takes main_tree_to_execute away with its tree.
func (f *File) deleting(element int) []splice {
	splices := []splice{f.removal(f.withRemarks(element))}
	if slices.Contains(f.trees(), element) && f.markups[0].Value(mainAttribute) == f.treeOf(element) {
		splices = append(splices, f.unsetting(f.markups[0], mainAttribute))
	}
	return splices
}

func (f *File) wrapping(m *document.Markup, parent Node) (splice, error) {
	start, tag, err := f.startTag(parent)
	inner := f.Text[m.Start:m.End]
	if f.lines.beginsLine(m.Start) {
		outer, lineEnd := f.lines.indentOf(m.Start), f.lines.lineEndNear(m.Start)
		indent := outer + f.indentUnit()
		inner = lineEnd + indent + blockIn(f.lines, m.Start, m.End, m).at(indent, "") + lineEnd + outer
	}
	return splice{start: m.Start, end: m.End, text: start + ">" + inner + "</" + tag + ">"}, err
}

func (f *File) unwrapping(m *document.Markup) splice {
	kept := slices.DeleteFunc(slices.Clone(m.Children), func(child *document.Markup) bool { return child.Name == "MetadataFields" })
	if len(kept) == 0 {
		return f.removal(m.Start, m.End)
	}
	inner := blockIn(f.lines, kept[0].Start, kept[len(kept)-1].End, kept...)
	return splice{start: m.Start, end: m.End, text: inner.at(f.lines.indentOf(m.Start), "")}
}
