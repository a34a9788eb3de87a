package edit

import (
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

func attributeOf(m *document.Markup, name string) (document.MarkupAttr, bool) {
	if i := slices.IndexFunc(m.Attrs, func(a document.MarkupAttr) bool { return a.Name == name }); i >= 0 {
		return m.Attrs[i], true
	}
	return document.MarkupAttr{}, false
}

// setting gives an element an attribute. One that it has keeps its place and its quotes.
func (f *File) setting(m *document.Markup, a Attribute) (splice, error) {
	old, exists := attributeOf(m, a.Name)
	if !exists {
		return f.addition(m, a)
	}
	if old.Value == a.Value {
		return splice{}, nil
	}
	lineEnd := escapedLineEnd
	if strings.ContainsAny(f.Text[old.ValueStart:old.End], "\r\n") {
		lineEnd = f.lines.lineEndNear(old.ValueStart)
	}
	value, err := f.escape(a.Value, rune(f.Text[old.End-1]), lineEnd)
	return splice{start: old.ValueStart, end: old.End - 1, text: value}, err
}

// settingEach gives m, and the elements down to so many levels below it, the attributes that wanted returns
// for each. It also reaches into the branches that are off.
func (f *File) settingEach(m *document.Markup, levels int, wanted func(*document.Markup) []Attribute) (splices []splice, err error) {
	if text, root := readOffComment(f.Text[m.Start:m.End]); root != nil {
		branch := &File{Text: text, lines: linesOf(text), keepsToASCII: f.keepsToASCII}
		splices, err = branch.settingEach(root, levels, wanted)
		text, _ = textWith(text, splices)
		return []splice{{start: m.Start, end: m.End, text: offComment(text)}}, err
	}
	for _, a := range wanted(m) {
		s, err := f.setting(m, a)
		if err != nil {
			return nil, err
		}
		splices = append(splices, s)
	}
	for i := 0; levels > 0 && i < len(m.Children); i++ {
		below, err := f.settingEach(m.Children[i], levels-1, wanted)
		if err != nil {
			return nil, err
		}
		splices = append(splices, below...)
	}
	return splices, nil
}

// addition puts a name first, where people look for it, and any other attribute last.
func (f *File) addition(m *document.Markup, a Attribute) (splice, error) {
	at, space := m.NameEnd, " "
	for _, before := range m.Attrs {
		if a.Name == "name" && before.Name != "ID" {
			break
		}
		if at, space = before.End, " "; f.lines.beginsLine(before.Start) {
			space = f.lines.lineEndNear(before.Start) + f.lines.indentOf(before.Start)
		}
	}
	text, err := f.attributeText(a)
	return splice{start: at, end: at, text: space + text}, err
}

func (f *File) unsetting(m *document.Markup, name string) splice {
	a, exists := attributeOf(m, name)
	if !exists {
		return splice{}
	}
	if rest := f.Text[a.End:]; f.lines.beginsLine(a.Start) && strings.IndexAny(strings.TrimLeft(rest, " \t"), "\r\n/>") != 0 {
		return splice{start: a.Start, end: len(f.Text) - len(strings.TrimLeft(rest, " \t"))} // the next takes its place
	}
	return splice{start: len(strings.TrimRight(f.Text[:a.Start], " \t\r\n")), end: a.End}
}

// renaming makes an element another node, in the short form.
func (f *File) renaming(m *document.Markup, name string) ([]splice, error) {
	splices := []splice{{start: m.NameEnd - len(m.Name), end: m.NameEnd, text: name}}
	if m.InsideEnd > 0 {
		start := m.InsideEnd + len("</")
		splices = append(splices, splice{start: start, end: start + len(m.Name), text: name})
	}
	if isLongForm(m) {
		splices = append(splices, f.unsetting(m, "ID"))
	}
	return splices, checkName(name)
}
