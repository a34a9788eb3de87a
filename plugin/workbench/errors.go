package workbench

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree"
)

const maxErrorGroups = 64

// errorGroups count a system's errors since it was attached. Those of one group differ only in their
// agent and their numbers.
type errorGroups struct {
	groups  map[errorKind]*countedError
	version int // how many errors there have been
}

type errorKind struct{ path, words string }

type countedError struct {
	tree.AgentError // the latest
	message         string
	time            tree.Time
	count, version  int
}

func (g *errorGroups) add(err error, now tree.Time) {
	fault := &tree.AgentError{Err: err}
	errors.As(err, &fault)
	message := abridge(fault.Err.Error())
	kind := errorKind{fault.Path, strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "")}
	if g.groups[kind] == nil {
		if g.groups == nil {
			g.groups = map[errorKind]*countedError{}
		} else if len(g.groups) == maxErrorGroups {
			oldest := slices.MinFunc(slices.Collect(maps.Keys(g.groups)), func(a, b errorKind) int { return g.groups[a].version - g.groups[b].version })
			delete(g.groups, oldest)
		}
		g.groups[kind] = new(countedError)
	}
	g.version++
	*g.groups[kind] = countedError{*fault, message, now, g.groups[kind].count + 1, g.version}
}

// listFor returns the groups, the commonest first.
func (g *errorGroups) listFor(v *viewer) []errorGroup {
	list := []errorGroup{}
	for _, e := range g.groups {
		group := errorGroup{Count: e.count, Time: seconds(e.time), Message: e.message, Agent: uint32(e.Entity.Id()), Path: e.Path, Stack: abridge(string(e.Stack))}
		for t := range v.system.catalog.trees {
			if n := nodeAt(t, e.Path); !n.IsZero() {
				group.Node = v.keyOf(n)
				break
			}
		}
		list = append(list, group)
	}
	slices.SortFunc(list, func(a, b errorGroup) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return list
}

// nodeAt returns the node of t that has a path, or the zero NodeRef.
func nodeAt(t *tree.Tree, path string) tree.NodeRef {
	for i, end := 0, t.Len(); i < end && strings.HasPrefix(path, t.Name()); {
		switch n, own := t.Node(i), t.Node(i).Path(); {
		case own == path:
			return n
		case strings.HasPrefix(path, own+"/"):
			i, end = i+1, i+n.Size()
		default:
			i += n.Size()
		}
	}
	return tree.NodeRef{}
}
