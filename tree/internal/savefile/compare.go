package savefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// ErrTreeChanged says that a tree is not as it was when a save was made.
var ErrTreeChanged = errors.New("the tree has changed since the save")

// Change returns an [ErrTreeChanged] that says how a tree's outline differs from
// the saved one. path names a node of the tree, given its index.
func Change(was, is *Outline, path func(index int) string) error {
	change := ""
	for i := range min(len(was.Nodes), len(is.Nodes)) {
		if change = nodeChange(was.Nodes[i], is.Nodes[i]); change != "" {
			change = path(i) + " " + change
			break
		}
	}
	change = cmp.Or(change,
		itemChange("event", was.Events, is.Events),
		itemChange("variable", was.Variables, is.Variables))
	if change == "" && was.Name != is.Name {
		change = fmt.Sprintf("it is named %q, and was %q", is.Name, was.Name)
	}
	for i := range min(len(was.Nodes), len(is.Nodes)) {
		if change == "" && was.Nodes[i].ID != is.Nodes[i].ID {
			change = fmt.Sprintf("%s has the id %q, and had %q", path(i), is.Nodes[i].ID, was.Nodes[i].ID)
		}
	}
	if change == "" {
		return damaged("its outline of the tree makes no sense")
	}
	return fmt.Errorf("%w: %s", ErrTreeChanged, change)
}

func nodeChange(was, is Node) string {
	switch {
	case is.Name != was.Name || is.Label != was.Label || is.Params != was.Params:
		return fmt.Sprintf("is %v, and was %v", is, was)
	case is.Children != was.Children:
		return fmt.Sprintf("has %d children, and had %d", is.Children, was.Children)
	case is.Data != was.Data:
		return fmt.Sprintf("has the runtime data %s, and had %s", is.Data, was.Data)
	}
	return ""
}

// String returns the node's line in a listing.
func (n Node) String() string {
	line := n.Name
	if n.Params != "" {
		line += "(" + n.Params + ")"
	}
	if n.Label != "" {
		line += fmt.Sprintf(" %q", n.Label)
	}
	return line
}

func itemChange(what string, was, is []Item) string {
	namesake := func(items []Item, item Item) int {
		return slices.IndexFunc(items, func(other Item) bool { return other.Name == item.Name && other.IsStamp == item.IsStamp })
	}
	for _, item := range was {
		switch i := namesake(is, item); {
		case i < 0:
			return fmt.Sprintf("%s %q is gone", what, item.Name)
		case is[i] != item:
			return fmt.Sprintf("%s %q has the type %s, and had %s", what, item.Name, is[i].Signature, item.Signature)
		}
	}
	for _, item := range is {
		if namesake(was, item) < 0 {
			return fmt.Sprintf("%s %q is new", what, item.Name)
		}
	}
	return ""
}
