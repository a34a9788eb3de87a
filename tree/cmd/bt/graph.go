package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// lineLength is where a label wraps, in characters. Graphviz fails on very long lines.
const lineLength = 200

// A notation is a language for graphs. Trees and nodes go by number in it, so
// that a file's text appears only inside labels.
type notation struct {
	begin, end         string
	beginTree, endTree string // beginTree takes a number and a label
	node, subtree      string // take a number and a label
	edge               string // takes two numbers
	lineBreak          string
	escape             func(string) string
}

var dot = notation{
	begin:     "digraph trees {\n  ordering=out;\n  node [shape=box];\n",
	beginTree: "  subgraph cluster_%d {\n    label=\"%s\";\n",
	node:      "    n%d [label=\"%s\"];\n",
	subtree:   "    n%d [label=\"%s\", peripheries=2];\n",
	edge:      "    n%d -> n%d;\n",
	endTree:   "  }\n",
	end:       "}\n",
	lineBreak: `\n`,
	escape:    strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace,
}

var mermaid = notation{
	begin:     "flowchart TD\n",
	beginTree: "  subgraph t%d [\"%s\"]\n    direction TB\n",
	node:      "    n%d[\"%s\"]\n",
	subtree:   "    n%d[[\"%s\"]]\n",
	edge:      "    n%d --> n%d\n",
	endTree:   "  end\n",
	lineBreak: "<br>",
	escape:    escapeMermaid,
}

// escapeMermaid writes as codes all characters that Mermaid might read as its
// own syntax, Markdown, HTML, math or an icon.
func escapeMermaid(s string) string {
	var b strings.Builder
	for _, r := range s {
		// Mermaid takes any line with "direction TB" for a statement, quoted or not.
		plainSpace := r == ' ' && !strings.HasSuffix(b.String(), "direction")
		if plainSpace || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("=,/{}()?'", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

func (n notation) draw(w io.Writer, doc *document.Document) {
	nodes := 0
	var drawNode func(e *document.Element)
	drawNode = func(e *document.Element) {
		id, shape := nodes, n.node
		nodes++
		if e.Kind == document.SubTree {
			shape = n.subtree
		}
		fmt.Fprintf(w, shape, id, n.text(label(e)...))
		for _, child := range e.Children {
			childID := nodes
			drawNode(child)
			fmt.Fprintf(w, n.edge, id, childID)
		}
	}

	fmt.Fprint(w, n.begin)
	for i, t := range doc.Trees {
		fmt.Fprintf(w, n.beginTree, i, n.text(title(doc, t)))
		if t.Root != nil {
			drawNode(t.Root)
		} else {
			drawNode(&document.Element{Name: "no nodes"}) // an empty group is not drawn
		}
		fmt.Fprint(w, n.endTree)
	}
	fmt.Fprint(w, n.end)
}

// text returns the inside of a label with the given lines.
func (n notation) text(lines ...string) string {
	var escaped []string
	for _, line := range lines {
		for piece := range slices.Chunk([]rune(line), lineLength) {
			escaped = append(escaped, n.escape(string(piece)))
		}
	}
	return strings.Join(escaped, n.lineBreak)
}
