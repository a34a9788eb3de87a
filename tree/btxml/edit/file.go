// Package edit changes tree files without damaging them. It is the part of the workbench's editor that
// knows XML; games do not need it. It carries no promise of compatibility: any release may change it.
//
// A [File] is a text and the elements in it. A [Change] gives a new one, in which all but the lines of
// the changed elements are as they were, byte for byte. [Check] says what is wrong with a file, and
// what may be written in it.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A File is one tree file. It never changes.
type File struct {
	Text string `json:"text"`

	// IsUTF8 says that Text has exactly the bytes of the file. Any other file cannot be changed.
	IsUTF8 bool `json:"isUTF8"`

	// Elements has the root, its includes, its models without what is in them, its trees and their nodes,
	// each before those in it. An element is known by its place here.
	Elements []Element `json:"elements"`

	markups      []*document.Markup // of those; nil inside a branch that is off
	lines        lines
	isVersion3   bool
	keepsToASCII bool // since it declares another encoding than UTF-8
}

// An Element is one of a [File].
type Element struct {
	Parent     int         `json:"parent"` // -1 for the root
	Name       string      `json:"name"`   // Walk for <Walk/>, and for <Action ID="Walk"/>
	Attributes []Attribute `json:"attributes,omitempty"`

	// IsOff says that it is in a branch that has been switched off, which makes that a comment. All
	// the elements of such a branch have the place of the comment.
	IsOff bool `json:"isOff,omitempty"`

	// Its first character, and the one after its last. Lines and columns count from 1.
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndLine   int `json:"endLine"`
	EndColumn int `json:"endColumn"`

	// The comments that go with it, as they stand before its first character and after its last.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// An Attribute is one of an [Element]. Its value is plain text, without entities.
type Attribute struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Value returns that of an attribute, or "" if it is absent.
func (e Element) Value(name string) string {
	if i := slices.IndexFunc(e.Attributes, func(a Attribute) bool { return a.Name == name }); i >= 0 {
		return e.Attributes[i].Value
	}
	return ""
}

// ErrNoTreeFile says that some XML is of another kind.
var ErrNoTreeFile = errors.New("it is no tree file")

// Parse reads a file. If its XML is broken, the File has only its text.
func Parse(data []byte) (*File, error) {
	text, isUTF8 := document.Text(data)
	return parse(text, isUTF8)
}

func parse(text string, isUTF8 bool) (*File, error) {
	f := &File{Text: text, IsUTF8: isUTF8, Elements: []Element{}, lines: linesOf(text)}
	root, isVersion3, err := document.ReadMarkup(text)
	if broken := (*document.Error)(nil); errors.As(err, &broken) {
		return f, fmt.Errorf("line %d, column %d: %s", broken.Pos.Line, broken.Pos.Column, broken.Msg)
	}
	if root.Name != "root" {
		return f, fmt.Errorf("%w: its outermost element is <%s>, and not <root>", ErrNoTreeFile, root.Name)
	}
	f.isVersion3, f.keepsToASCII = isVersion3, document.DeclaresOtherEncoding(text)
	top := f.add(root, root, -1)
	for _, m := range root.Children {
		switch m.Name {
		case treeTag:
			f.addNodes(m, nil, f.add(m, m, top))
		case "include", "TreeNodesModel", "TreeNodeModel":
			f.add(m, m, top)
		}
	}
	f.findColumns()
	f.findRemarks()
	return f, nil
}

// add adds the element m, which is written at place, or else inside its parent's comment.
func (f *File) add(m, place *document.Markup, parent int) int {
	e := Element{Parent: parent, Name: m.NodeName(), IsOff: m != place}
	for _, a := range m.Attrs {
		if a.Name != "ID" || !isLongForm(m) {
			e.Attributes = append(e.Attributes, Attribute{a.Name, a.Value})
		}
	}
	f.Elements, f.markups = append(f.Elements, e), append(f.markups, place)
	return len(f.Elements) - 1
}

// isLongForm reports whether an element is written like <Action ID="Walk"/>.
func isLongForm(m *document.Markup) bool {
	return slices.Contains([]string{"Action", "Condition", "Control", "Decorator"}, m.Name) && m.Value("ID") != ""
}

// addNodes adds those in an element. text is that of the comment which it is in, if any.
func (f *File) addNodes(in *document.Markup, commentText *string, parent int) {
	for _, m := range in.Children {
		text, place := commentText, m
		if text != nil {
			place = nil
		}
		if m.Name == "" {
			source := f.Text
			if text != nil {
				source = *text
			}
			inner, root := readOffComment(source[m.Start:m.End])
			text, m = &inner, root
		}
		if m != nil && m.Name != "MetadataFields" && m.Name != "remap" {
			f.addNodes(m, text, f.add(m, place, parent))
		}
	}
}

func (f *File) findColumns() {
	starts, ends := f.lines.counter(), f.lines.counter()
	for i, m := range f.markups {
		if e := &f.Elements[i]; m != nil {
			e.Line, e.Column = starts.placeOf(m.Start)
			e.EndLine, e.EndColumn = ends.placeOf(m.End)
		} else {
			above := f.Elements[e.Parent]
			e.Line, e.Column, e.EndLine, e.EndColumn = above.Line, above.Column, above.EndLine, above.EndColumn
		}
	}
}

func (f *File) findRemarks() {
	for i, m := range f.markups {
		if e := &f.Elements[i]; m != nil && i > 0 {
			start, end := f.withRemarks(i)
			e.Before, e.After = f.Text[start:m.Start], f.Text[m.End:end]
		}
	}
}

// topOf returns the child of the root that an element is, or is in.
func (f *File) topOf(element int) int {
	for f.Elements[element].Parent > 0 {
		element = f.Elements[element].Parent
	}
	return element
}

// treeOf returns the ID of the tree that an element is, or is in, or "".
func (f *File) treeOf(element int) string {
	if top := f.topOf(element); f.Elements[top].Name == treeTag {
		return cmp.Or(f.markups[top].Value("ID"), document.DefaultID)
	}
	return ""
}

// endOf returns the first element that comes after one and is not in it.
func (f *File) endOf(element int) int {
	end := element + 1
	for end < len(f.Elements) && f.Elements[end].Parent >= element {
		end++
	}
	return end
}

func (f *File) childrenOf(parent int) (children []int) {
	for i, end := parent+1, f.endOf(parent); i < end; i++ {
		if f.Elements[i].Parent == parent {
			children = append(children, i)
		}
	}
	return children
}

// elementAt returns the innermost element at an offset, or else the root.
func (f *File) elementAt(offset int) (found int) {
	for i, m := range f.markups {
		if m != nil && m.Start <= offset && offset < m.End {
			found = i
		}
	}
	return found
}
