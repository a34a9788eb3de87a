package edit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// New text, in the manner of the file that it goes into.

var xmlName = regexp.MustCompile(`^[\pL_][\pL\pN_.:-]*$`)

func checkName(name string) error {
	if !xmlName.MatchString(name) {
		return fmt.Errorf("%.60q cannot be a name in XML; use letters, digits and _ . - with a letter first", name)
	}
	return nil
}

// escape returns a value as it is written between quotes. A line break in it becomes lineEnd.
func (f *File) escape(value string, quote rune, lineEnd string) (string, error) {
	var out strings.Builder
	for i, r := range value {
		switch {
		case r == '&':
			out.WriteString("&amp;")
		case r == '<':
			out.WriteString("&lt;")
		case r == quote:
			out.WriteString(map[rune]string{'"': "&quot;", '\'': "&apos;"}[r])
		case r == '\n':
			out.WriteString(lineEnd)
		case r == '\r' || r == '\t' && lineEnd == escapedLineEnd || r >= utf8.RuneSelf && f.keepsToASCII ||
			strings.HasPrefix(value[i:], ">>>>>>>") || strings.HasPrefix(value[i:], "|||||||"): // which would pass for a merge's marker
			fmt.Fprintf(&out, "&#%d;", r)
		case r < ' ' && r != '\t' || r == 0xFFFE || r == 0xFFFF:
			return "", fmt.Errorf("XML cannot hold the character %U", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String(), nil
}

const escapedLineEnd = "&#10;"

func (f *File) attributeText(a Attribute) (string, error) {
	value, err := f.escape(a.Value, '"', escapedLineEnd)
	return a.Name + `="` + value + `"`, cmp.Or(checkName(a.Name), err)
}

// startTag returns that of a node without its closing bracket, and the name for its end tag.
func (f *File) startTag(n Node) (text, tag string, err error) {
	tag, attributes := n.Name, n.Attributes
	if checkName(tag) != nil { // a model may declare any name
		tag, attributes = "Action", slices.Concat([]Attribute{{"ID", n.Name}}, attributes)
	}
	text = "<" + tag
	for _, a := range attributes {
		written, err := f.attributeText(a)
		if err != nil {
			return "", "", err
		}
		text += " " + written
	}
	return text, tag, nil
}

// A block is text that can be put at any indentation.
type block struct {
	text   string
	indent string   // of its first line, which the text is without
	values [][2]int // the parts of the text that must stay as they are
	first  int      // the offset of its first element, which comments may come before
}

// blockOf returns the text of a new node.
func (f *File) blockOf(n Node) (block, error) {
	text, tag, err := f.startTag(n)
	if err != nil || len(n.Children) == 0 {
		return block{text: text + "/>"}, err
	}
	text += ">"
	for _, child := range n.Children {
		inner, err := f.blockOf(child)
		if err != nil {
			return block{}, err
		}
		text += "\n" + f.indentUnit() + inner.at(f.indentUnit(), "\n")
	}
	return block{text: text + "\n</" + tag + ">"}, nil
}

// blockIn returns the part of a text from start to end, whose elements are in some markups.
func blockIn(l lines, start, end int, markups ...*document.Markup) block {
	b := block{text: l.text[start:end], indent: l.indentOf(start)}
	var protect func(text string, m *document.Markup, found func(from, to int))
	protect = func(text string, m *document.Markup, found func(from, to int)) {
		for _, a := range m.Attrs {
			if strings.ContainsAny(text[a.ValueStart:a.End], "\r\n") {
				found(a.ValueStart, a.End)
			}
		}
		for _, child := range m.Children {
			protect(text, child, found)
		}
		if inner, root := readOffComment(text[m.Start:m.End]); root != nil {
			protect(inner, root, func(int, int) { found(m.Start, m.End) })
		}
	}
	for _, m := range markups {
		protect(l.text, m, func(from, to int) { b.values = append(b.values, [2]int{from - start, to - start}) })
	}
	return b
}

var lineStart = regexp.MustCompile(`(\r\n|\r|\n)([ \t]*)`)

// at returns the block for a place whose line has an indentation. Its line ends become lineEnd, unless that is "".
func (b block) at(indent, lineEnd string) string {
	var out strings.Builder
	copied := 0
	for _, m := range lineStart.FindAllStringSubmatchIndex(b.text, -1) {
		own, isBlank := b.text[m[4]:m[5]], strings.IndexAny(b.text[m[1]:], "\r\n") == 0
		isInValue := slices.ContainsFunc(b.values, func(v [2]int) bool { return v[0] <= m[0] && m[0] < v[1] })
		if rest, hasIndent := strings.CutPrefix(own, b.indent); hasIndent && !isBlank && !isInValue {
			own = indent + rest
		}
		out.WriteString(b.text[copied:m[0]] + cmp.Or(lineEnd, b.text[m[2]:m[3]]) + own)
		copied = m[1]
	}
	return out.String() + b.text[copied:]
}

// indentUnit returns by how much the file indents an element from its parent.
func (f *File) indentUnit() string {
	for i, m := range f.markups {
		if parent := f.Elements[i].Parent; m != nil && parent >= 0 && f.lines.beginsLine(m.Start) {
			if unit, ok := strings.CutPrefix(f.lines.indentOf(m.Start), f.lines.indentOf(f.markups[parent].Start)); ok && unit != "" {
				return unit
			}
		}
	}
	return "  "
}
