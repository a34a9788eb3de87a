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

	// InsideStart is where the start tag ends, and InsideEnd where the end tag begins. Both are zero for
	// <a/>.
	InsideStart, InsideEnd int
	Children               []*Markup
}

// A MarkupAttr is an attribute of a [Markup]. Value is decoded as in an [Attr]. In the text, the value
// lies from ValueStart up to the closing quote at End-1.
type MarkupAttr struct {
	Name, Value            string
	Start, ValueStart, End int
}

// Value returns an attribute's value without surrounding spaces, or "" if the attribute is absent.
func (m *Markup) Value(name string) string {
	for _, a := range m.Attrs {
		if a.Name == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// ReadMarkup parses a text, and returns its outermost element. isVersion3 is what the loader would
// decide for a game with no nodes of its own. The error is an [*Error].
func ReadMarkup(text string) (root *Markup, isVersion3 bool, err error) {
	text = strings.TrimSuffix(text, dosEndOfFile)
	p := parser{
		rest: strings.TrimLeft(text, bom), pos: Position{Line: 1, Column: 1}, end: max(len(text), 1),
		parts: new(int), declaredEntities: map[string]bool{}, warnf: func(Position, string, ...any) {},
	}
	t, err := p.file()
	if err != nil {
		return nil, false, err
	}
	isVersion3 = new(reader).isVersion3(t)
	return t.markup, isVersion3, nil
}

// offset returns the parser's position in bytes. It is valid only while the parser keeps markup.
func (p *parser) offset() int { return p.end - len(p.rest) }

// Text returns a file's contents as UTF-8, and whether they were UTF-8 already. If so, the text is the
// data byte for byte.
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

// DeclaresOtherEncoding reports whether a text's XML declaration names an encoding other than UTF-8.
func DeclaresOtherEncoding(text string) bool {
	m := encodingDeclaration.FindStringSubmatch(strings.TrimLeft(text, bom))
	return m != nil && !strings.EqualFold(m[1], "utf-8")
}

// NodeName returns the name of the node that m stands for: Walk for both <Walk/> and <Action
// ID="Walk"/>. Names from version 3 are not upgraded, except that any use of a subtree is a SubTree.
func (m *Markup) NodeName() string {
	switch kind := kindOf(m.Name); {
	case kind == SubTree:
		return kind.String()
	case kind != Unstated && m.Value("ID") != "":
		return m.Value("ID")
	}
	return m.Name
}
