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
	message         string
	time            tree.Time
	count           int
	serial          int64
}

func (g *errorGroups) add(s *system, err error) {
	fault := &tree.AgentError{Err: err}
	errors.As(err, &fault)
	message := abridge(fault.Err.Error())
	family := errorFamily{path: fault.Path, words: strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "")}
	if !fault.Node.IsZero() {
		family.source = fault.Node.Source().String()
	}
	group := g.groupOf(family, message)
	*group = countedError{*fault, message, s.bt.Now(), group.count + 1, g.total.Add(1)}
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
			Agent: agentIDOf(e.Entity), Path: e.Path, Node: v.keyOf(e.Node), Stack: abridge(string(e.Stack)),
		})
	}
	slices.SortFunc(list, func(a, b errorGroup) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message), cmp.Compare(a.Node, b.Node))
	})
	return list
}
