package document

import (
	"strings"
	"unicode/utf8"
)

// Markup is an element or a comment as it stands in a file, for an editor. Its offsets are in bytes.
type Markup struct {
	Name       string // "" for a comment
	Start, End int
	NameEnd    int
	Attrs      []MarkupAttr

	// InsideStart and InsideEnd are where the start tag ends and the end tag begins. They are zero for <a/>.
	InsideStart, InsideEnd int
	Children               []*Markup
}

// A MarkupAttr is an attribute. Its value is read as that of an [Attr], and lies from ValueStart to End-1.
type MarkupAttr struct {
	Name, Value            string
	Start, ValueStart, End int
}

// Value returns that of an attribute without padding, or "" if it is absent.
func (m *Markup) Value(name string) string {
	for _, a := range m.Attrs {
		if a.Name == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// ReadMarkup returns the outermost element of a text, and whether the loader takes that for version 3 if
// the game has no say. The error is an [*Error].
func ReadMarkup(text string) (root *Markup, isVersion3 bool, err error) {
	text = strings.TrimSuffix(text, endOfText)
	p := parser{
		rest: strings.TrimLeft(text, bom), pos: Position{Line: 1, Column: 1}, end: max(len(text), 1),
		parts: new(int), declared: map[string]bool{}, warnf: func(Position, string, ...any) {},
	}
	t, err := p.file()
	if err != nil {
		return nil, false, err
	}
	isVersion3 = new(reader).isVersion3(t)
	return t.markup, isVersion3, nil
}

func (p *parser) offset() int { return p.end - len(p.rest) }

// Text returns a file as UTF-8, and whether it is that already. If so, the text has every byte of it.
func Text(data []byte) (text string, isUTF8 bool) {
	if utf8.Valid(data) {
		return string(data), true
	}
	text, err := Decode(data)
	if err != nil {
		text = string(data)
	}
	return strings.ToValidUTF8(text, "\uFFFD"), false
}

// DeclaresOtherEncoding reports whether a text says that it is not UTF-8.
func DeclaresOtherEncoding(text string) bool {
	m := declaration.FindStringSubmatch(strings.TrimLeft(text, bom))
	return m != nil && !strings.EqualFold(m[1], "utf-8")
}

// NodeName returns the name of the node that an element of a tree is, as the file spells it.
func (m *Markup) NodeName() string {
	switch kind := kindOf(m.Name); {
	case kind == SubTree:
		return kind.String()
	case kind != Unstated && m.Value("ID") != "":
		return m.Value("ID")
	}
	return m.Name
}
