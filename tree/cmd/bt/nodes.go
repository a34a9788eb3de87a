package main

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

func nodes(args []string, stdout io.Writer) error {
	var files disk
	flags := flag.NewFlagSet("nodes", flag.ContinueOnError)
	models, format := modelFlag(flags, &files), flags.String("format", "text", "")
	names, err := operands(flags, args)
	if err != nil {
		return err
	}
	list := map[string]func(io.Writer, []btxml.NodeInfo){"text": listAsText, "markdown": listAsMarkdown}[*format]
	if list == nil {
		return usagef("unknown format %q; use text or markdown", *format)
	}
	registry := btxml.NewRegistry()
	for _, model := range *models {
		if _, err := document.Read(model.FS, model.Name); err != nil {
			return files.asTyped(err)
		}
		registry.StandIns(model, func(string, []tree.Node) tree.Node { return tree.AlwaysFailure() })
	}
	chosen, err := choose(registry.Nodes(), names)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(stdout)
	list(out, chosen)
	return out.Flush()
}

// choose returns the nodes that have some names, or all if there are none.
func choose(all []btxml.NodeInfo, names []string) ([]btxml.NodeInfo, error) {
	var known []string
	for _, n := range all {
		known = append(known, n.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no node %q%s", name, cmp.Or(document.Suggest(name, known), "; name its model with -model"))
		}
	}
	return slices.DeleteFunc(all, func(n btxml.NodeInfo) bool { return len(names) > 0 && !slices.Contains(names, n.Name) }), nil
}

func listAsText(w io.Writer, nodes []btxml.NodeInfo) {
	for i, n := range nodes {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, visible(n.Name+" ("+shapeOf(n)+")"))
		if n.Description != "" {
			fmt.Fprintln(w, "  "+visible(oneLine(n.Description)))
		}
		for _, p := range n.Ports {
			facts := slices.DeleteFunc([]string{typeOf(p), defaultOf(p, "default %s")}, func(s string) bool { return s == "" })
			fmt.Fprintln(w, visible(strings.TrimRight("    "+p.Name+" ("+strings.Join(facts, ", ")+") "+meaningOf(p), " ")))
		}
	}
}

const referenceHeading = `# Node reference

Every node that a [tree file](tree-files.md) can use, with its ports. A duration is in milliseconds, or has a unit, as in
` + "`1.5s`" + `. [Nodes](nodes.md) has the finer points, and the same nodes in Go.

` + "`bt nodes -format markdown`" + ` writes this page, and with ` + "`-model`" + ` adds a game's own nodes.
`

var markdown = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "<", `\<`, "|", `\|`, "&", `\&`, "#", `\#`, "~", `\~`, " _", ` \_`)

func listAsMarkdown(w io.Writer, nodes []btxml.NodeInfo) {
	text := func(s string) string { return markdown.Replace(" " + visible(oneLine(s)))[1:] }
	fmt.Fprint(w, referenceHeading)
	for _, kind := range []string{"Control", "Decorator", "Action", "Condition", "SubTree"} {
		heading := "\n## " + kind + "s\n"
		for _, n := range nodes {
			if n.Kind != kind {
				continue
			}
			fmt.Fprintf(w, "%s\n### %s\n\n*%s.* %s\n", heading, text(n.Name), shapeOf(n), text(n.Description))
			if heading = ""; len(n.Ports) > 0 {
				fmt.Fprint(w, "\n| Port | Type | Default | Meaning |\n| --- | --- | --- | --- |\n")
			}
			for _, p := range n.Ports {
				fmt.Fprintf(w, "| %s | %s | %s | %s |\n", text(p.Name), text(typeOf(p)), text(defaultOf(p, "%s")), text(meaningOf(p)))
			}
		}
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func shapeOf(n btxml.NodeInfo) string {
	switch {
	case n.Parent != "":
		return "Part of a " + n.Parent
	case n.MaxChildren < 0:
		return fmt.Sprintf("%s, %d or more children", n.Kind, n.MinChildren)
	case n.MaxChildren <= 1:
		return n.Kind
	case n.MinChildren == n.MaxChildren:
		return fmt.Sprintf("%s, %d children", n.Kind, n.MinChildren)
	}
	return fmt.Sprintf("%s, %d or %d children", n.Kind, n.MinChildren, n.MaxChildren)
}

func typeOf(p btxml.PortInfo) string {
	return map[string]string{"out": "output, ", "inout": "in and out, "}[p.Direction] + cmp.Or(p.Type, "any")
}

func defaultOf(p btxml.PortInfo, format string) string {
	switch {
	case p.Required:
		return "required"
	case p.Default != "":
		return fmt.Sprintf(format, p.Default)
	}
	return ""
}

func meaningOf(p btxml.PortInfo) string {
	if len(p.Choices) == 0 {
		return oneLine(p.Description)
	}
	return oneLine(p.Description + " One of " + strings.Join(p.Choices, ", ") + ".")
}
