package main

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A format draws the trees of a document.
type format func(w io.Writer, doc *document.Document)

var formats = map[string]format{"text": outline, "mermaid": mermaid.draw, "dot": dot.draw}

func write(w io.Writer, draw format, doc *document.Document) error {
	buffered := bufio.NewWriter(w)
	draw(buffered, doc)
	return buffered.Flush()
}

func outline(w io.Writer, doc *document.Document) {
	if len(doc.Trees) == 0 {
		fmt.Fprintln(w, "no trees")
	}
	for i, t := range doc.Trees {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, title(doc, t))
		if t.Root != nil {
			branches(w, []*document.Element{t.Root}, "")
		}
	}
}

func branches(w io.Writer, siblings []*document.Element, indent string) {
	for i, e := range siblings {
		branch, below := "├─ ", "│  "
		if i == len(siblings)-1 {
			branch, below = "└─ ", "   "
		}
		fmt.Fprintln(w, indent+branch+strings.Join(label(e), " "))
		branches(w, e.Children, indent+below)
	}
}

func title(doc *document.Document, t *document.Tree) string {
	s := visible(t.ID)
	if t.ID == doc.Main {
		s += " (main)"
	}
	if t.IsFromSibling {
		s += " (in " + visible(path.Base(t.Pos.File)) + ")"
	}
	if t.Root == nil {
		s += " (empty)"
	}
	return s
}

// label describes an element in parts: what it is, its name, and each attribute.
func label(e *document.Element) []string {
	parts := []string{e.Name}
	if name, _ := e.Attr("name"); name.Value != "" {
		parts = append(parts, `"`+name.Value+`"`)
	}
	for _, a := range e.Attrs {
		switch {
		case a.Name == "ID" && e.Kind == document.SubTree:
			parts[0] += " " + a.Value
		case a.Name != "name":
			parts = append(parts, a.Name+`="`+a.Value+`"`)
		}
	}
	for i, part := range parts {
		parts[i] = visible(part)
	}
	return parts
}

// visible spells out, as Go does, the characters that would break a line,
// command a terminal or reorder the text around them.
func visible(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
