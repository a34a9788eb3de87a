package scenario

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// How a scenario names nodes: by element, name or _id; after the names of nodes above, as in hunt/Chase; and with
// a number, as in Chase#2.

// namesOf returns the names of a node that stands in a file, the most telling first.
func namesOf(n tree.NodeRef) (names []string) {
	source := n.Source()
	if source.Element == "" {
		return nil
	}
	for _, wanted := range []string{"name", "_id", "ID"} {
		for _, a := range source.Attributes {
			if a.Name == wanted && a.Value != "" && !slices.Contains(names, a.Value) {
				names = append(names, a.Value)
			}
		}
	}
	if !slices.Contains(names, source.Element) {
		names = append(names, source.Element)
	}
	return names
}

// find returns the nodes with a name, of which there is at least one.
func (l *loadedTree) find(name text) ([]tree.NodeRef, error) {
	whole := name.unquoted()
	if nodes := l.named[whole]; nodes != nil {
		return nodes, nil
	}
	way, number, hasNumber := strings.Cut(whole, "#")
	var nodes []tree.NodeRef
	above := ""
	for word := range strings.SplitSeq(way, "/") {
		found := l.named[word]
		if found == nil {
			return nil, name.errorf("the tree has no node %q%s", word, document.Suggest(word, slices.Sorted(maps.Keys(l.named))))
		}
		if above != "" {
			if found = under(nodes, found); found == nil {
				return nil, name.errorf("there is no %q under %q", word, above)
			}
		}
		nodes, above = found, word
	}
	if !hasNumber {
		return nodes, nil
	}
	nth, err := strconv.Atoi(number)
	if err != nil || nth < 1 || nth > len(nodes) {
		return nil, name.errorf("the number after %s# must be from 1 to %d", way, len(nodes))
	}
	return nodes[nth-1 : nth], nil
}

// under returns the nodes that are below any of the ancestors. Both lists are in depth-first order.
func under(ancestors, nodes []tree.NodeRef) (found []tree.NodeRef) {
	end := 0
	for _, n := range nodes {
		for ; len(ancestors) > 0 && ancestors[0].Index() < n.Index(); ancestors = ancestors[1:] {
			end = max(end, ancestors[0].Index()+ancestors[0].Size())
		}
		if n.Index() < end {
			found = append(found, n)
		}
	}
	return found
}

// findGameNodes is find for the nodes that are not built in.
func (l *loadedTree) findGameNodes(name text) ([]tree.NodeRef, error) {
	nodes, err := l.find(name)
	own := slices.DeleteFunc(slices.Clone(nodes), func(n tree.NodeRef) bool { return l.partOf[n] == nil })
	if err == nil && len(own) == 0 {
		err = name.errorf("%s is a built-in %s, which does what it always does; only the game's own nodes can be told what to do",
			name.value, nodes[0].Source().Element)
	}
	return own, err
}

// nameOf returns a short name that a written node shares with no other, as a step would have it.
func (l *loadedTree) nameOf(n tree.NodeRef) string {
	names := slices.DeleteFunc(namesOf(n), func(name string) bool { return !isWritable(name) })
	if len(names) == 0 {
		return ""
	}
	candidates := slices.Clone(names)
	for above := n.Parent(); !above.IsZero(); above = above.Parent() {
		if others := namesOf(above); len(others) > 1 && isWritable(others[0]) {
			candidates = append(candidates, others[0]+"/"+names[0])
		}
	}
	for _, name := range candidates {
		if found, _ := l.find(text{value: name}); len(found) == 1 && found[0] == n {
			return quoteName(name)
		}
	}
	last := names[len(names)-1]
	return quoteName(fmt.Sprintf("%s#%d", last, slices.Index(l.named[last], n)+1))
}

// isWritable reports whether a name can stand in a step, with quotes if need be.
func isWritable(name string) bool {
	return len(name) < maxLineBytes/4 && !strings.ContainsAny(name, `"#/`) && !strings.ContainsFunc(name, unicode.IsControl)
}

var (
	plainName     = regexp.MustCompile(`^[\pL\pN_./#-]+$`)
	reservedWords = slices.Concat(firstWords, verbs, []string{"is", "has", "with", "within"})
)

func quoteName(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reservedWords, name) {
		return name
	}
	return `"` + name + `"`
}
