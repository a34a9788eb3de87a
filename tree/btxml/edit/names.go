package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// The names of trees and states. A new name is refused if it is in use, since the references to the two
// could never be told apart again.

// naming gives a tree or a State a name, and makes the file's references follow.
func (f *File) naming(c Change) ([]splice, error) {
	switch e, name := f.Elements[c.Element], strings.TrimSpace(c.Value); {
	case e.Name == treeTag && e.Parent == 0:
		return f.namingTree(c.Element, name, c.Taken)
	case e.Name == "State":
		return f.namingState(c.Element, name)
	default:
		return nil, fmt.Errorf("cannot name a <%s>", e.Name)
	}
}

// checkTreeID refuses an ID that a new or renamed tree cannot have. taken has the IDs in other files.
func (f *File) checkTreeID(id string, taken []string) error {
	switch {
	case id == "":
		return errors.New("a tree needs an ID")
	case strings.ContainsFunc(id, unicode.IsSpace):
		return fmt.Errorf("BehaviorTree.CPP refuses an ID with a space; write %.60q", strings.Join(strings.Fields(id), "_"))
	case slices.Contains(f.treeIDs(), id):
		return fmt.Errorf("the file has a tree %.60q already", id)
	case slices.Contains(taken, id):
		return fmt.Errorf("another file has a tree %.60q already", id)
	}
	return nil
}

func (f *File) namingTree(tree int, id string, taken []string) ([]splice, error) {
	old := f.treeOf(tree)
	if id == old {
		return nil, nil
	}
	if err := f.checkTreeID(id, taken); err != nil {
		return nil, err
	}
	isShared := countOf(f.treeIDs(), old) > 1 // so the references stay with the other tree
	return f.settingEach(f.markups[0], document.MaxDepth, func(m *document.Markup) []Attribute {
		switch {
		case m == f.markups[tree], !isShared && m.NodeName() == "SubTree" && m.Value("ID") == old: // a call, or the tree's model
			return []Attribute{{"ID", id}}
		case m == f.markups[0] && !isShared && m.Value(mainAttribute) == old:
			return []Attribute{{mainAttribute, id}}
		}
		return nil
	})
}

// transitionTarget finds the state after each arrow of a list such as "alarm -> afraid; calm -> idle".
var transitionTarget = regexp.MustCompile(`->\s*[^;\s](?:[^;]*[^;\s])?`)

func (f *File) namingState(state int, name string) ([]splice, error) {
	machine, old := f.Elements[state].Parent, f.markups[state].Value("name")
	var names []string
	for _, sibling := range f.childrenOf(machine) {
		names = append(names, strings.TrimSpace(f.Elements[sibling].Value("name")))
	}
	switch {
	case name == old:
		return nil, nil
	case name == "":
		return nil, errors.New("a state needs a name")
	case strings.Contains(name, ";") || strings.Contains(name, "->"):
		return nil, errors.New("no transition could lead to a state with ; or -> in its name")
	case slices.Contains(names, name):
		return nil, fmt.Errorf("there is a state %.60q already", name)
	}
	retarget := func(arrow string) string {
		if strings.TrimSpace(arrow[len("->"):]) != old {
			return arrow
		}
		return strings.TrimSuffix(arrow, old) + name
	}
	isOnlyOwner := old != "" && countOf(names, old) == 1
	return f.settingEach(f.markups[machine], 1, func(m *document.Markup) (changed []Attribute) {
		if m == f.markups[state] {
			changed = append(changed, Attribute{"name", name})
		}
		for _, a := range m.Attrs {
			switch {
			case !isOnlyOwner:
			case a.Name == "on" || a.Name == "when":
				changed = append(changed, Attribute{a.Name, transitionTarget.ReplaceAllStringFunc(a.Value, retarget)})
			case (a.Name == "on_success" || a.Name == "on_failure") && strings.TrimSpace(a.Value) == old:
				changed = append(changed, Attribute{a.Name, name})
			}
		}
		return changed
	})
}

func countOf(names []string, name string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other != name }))
}
