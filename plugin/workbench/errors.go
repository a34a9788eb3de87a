package workbench

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree"
)

const (
	maxErrorGroups = 64

	// maxVariants is how many messages of one node that differ only in their numbers get a group each.
	// The rest share one, so that they do not push other errors out.
	maxVariants = 4
)

// errorGroups count a system's errors since it was attached.
type errorGroups struct {
	groups map[errorKind]*countedError
	total  atomic.Int64 // for any goroutine
}

// An errorFamily is the errors of one node whose messages differ only in their numbers.
type errorFamily struct{ path, source, words string }

type errorKind struct {
	errorFamily
	message string
	isMixed bool // then it has no message
}

type countedError struct {
	tree.AgentError // the latest
	node            tree.NodeRef
	message         string
	time            tree.Time
	count           int
	serial          int64
}

func (g *errorGroups) add(s *system, err error) {
	fault := &tree.AgentError{Err: err}
	errors.As(err, &fault)
	message, node := abridge(fault.Err.Error()), s.nodeOf(fault)
	family := errorFamily{path: fault.Path, words: strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "")}
	if !node.IsZero() {
		family.source = node.Source().String()
	}
	group := g.groupOf(family, message)
	*group = countedError{*fault, node, message, s.bt.Now(), group.count + 1, g.total.Add(1)}
}

func (g *errorGroups) groupOf(family errorFamily, message string) *countedError {
	kind := errorKind{errorFamily: family, message: message}
	if g.groups[kind] == nil && g.variantsOf(family) >= maxVariants {
		kind = errorKind{errorFamily: family, isMixed: true}
	}
	if g.groups[kind] == nil {
		if g.groups == nil {
			g.groups = map[errorKind]*countedError{}
		} else if len(g.groups) == maxErrorGroups {
			oldest := slices.MinFunc(slices.Collect(maps.Keys(g.groups)), func(a, b errorKind) int { return cmp.Compare(g.groups[a].serial, g.groups[b].serial) })
			delete(g.groups, oldest)
		}
		g.groups[kind] = new(countedError)
	}
	return g.groups[kind]
}

func (g *errorGroups) variantsOf(family errorFamily) (count int) {
	for kind := range g.groups {
		if kind.errorFamily == family {
			count++
		}
	}
	return count
}

// listFor returns the groups, the commonest first.
func (g *errorGroups) listFor(v *viewer) []errorGroup {
	list := []errorGroup{}
	for kind, e := range g.groups {
		list = append(list, errorGroup{
			Count: e.count, Time: seconds(e.time), Message: e.message, IsMixed: kind.isMixed && e.count > 1,
			Agent: agentIDOf(e.Entity), Path: e.Path, Node: v.keyOf(e.node), Stack: abridge(string(e.Stack)),
		})
	}
	slices.SortFunc(list, func(a, b errorGroup) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message), cmp.Compare(a.Node, b.Node))
	})
	return list
}

// nodeOf returns the node to blame for an error, from the trees of its agent, or from all that pages
// know if the agent has been removed. It is zero unless the error's path fits just one.
func (s *system) nodeOf(fault *tree.AgentError) (found tree.NodeRef) {
	if fault.Path == "" {
		return found
	}
	trees := s.probe.TreesOf(fault.Entity)
	if trees == nil {
		trees = slices.Collect(maps.Keys(s.catalog.trees))
	}
	for _, t := range trees {
		n := nodeAt(t, fault.Path)
		if !n.IsZero() && !found.IsZero() && n != found {
			return tree.NodeRef{}
		}
		found = cmp.Or(n, found)
	}
	return found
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
