package savefile

import (
	"cmp"
	"iter"
	"strconv"
)

// A Structure is an outline with the links between its nodes. Nodes are numbered as in a save, from 1. Number 0
// stands above the root.
type Structure struct {
	*Outline
	Links []Link   // by number
	paths []string // caches Path
}

// A Link says where a node stands.
type Link struct {
	Parent int
	End    int // just past its subtree
	Index  int // among its siblings
}

// The limits on a tree, which a save is held to as well.
const (
	MaxNodes = 1<<16 - 2
	MaxDepth = 512
)

// Structure links the outline's nodes. It returns an error if they do not make a valid tree.
func (o *Outline) Structure() (*Structure, error) {
	s := &Structure{Outline: o, Links: make([]Link, len(o.Nodes)+1)}
	if len(o.Nodes) == 0 || len(o.Nodes) > MaxNodes || s.link(1, 1) != len(s.Links) {
		return nil, damaged("its outline of a tree makes no sense")
	}
	s.Links[0].End = len(s.Links)
	return s, nil
}

// link links the subtree at id, and returns its end, or zero if the subtree is invalid.
func (s *Structure) link(id, depth int) (end int) {
	role := s.Node(id).Layout().Role
	if isLeaf := role >= Instant && role <= Graft; depth > MaxDepth || role == Unknown || isLeaf != (s.Node(id).Children == 0) {
		return 0
	}
	end = id + 1
	for index := range s.Node(id).Children {
		if end == 0 || end == len(s.Links) {
			return 0
		}
		s.Links[end].Parent, s.Links[end].Index = id, index
		end = s.link(end, depth+1)
	}
	s.Links[id].End = end
	return end
}

// Node returns the node with a number.
func (s *Structure) Node(id int) *Node { return &s.Nodes[id-1] }

// WithoutRegisteredNames returns a copy of s to match with old, which comes from a save that has no registered
// names. It clears those names, with one exception: look-alike nodes that differ only in registered name keep
// it if their number has changed. They then match nothing, rather than the wrong node.
func (s *Structure) WithoutRegisteredNames(old *Structure) *Structure {
	type look struct{ name, label, id, params string }
	type lookAlikes struct {
		surplus  int
		title    string
		areMixed bool
	}
	all := map[look]*lookAlikes{}
	of := func(n *Node) *lookAlikes {
		key := look{n.Name, n.Label, n.ID, n.Params}
		if all[key] == nil {
			all[key] = &lookAlikes{title: n.Title()}
		}
		return all[key]
	}
	for i := range s.Nodes {
		alike := of(&s.Nodes[i])
		alike.surplus, alike.areMixed = alike.surplus+1, alike.areMixed || alike.title != s.Nodes[i].Title()
	}
	for i := range old.Nodes {
		of(&old.Nodes[i]).surplus--
	}
	return &Structure{Links: s.Links, Outline: s.Edited(func(n *Node) {
		if alike := of(n); alike.surplus == 0 || !alike.areMixed {
			n.RegisteredAs = ""
		}
	})}
}

// Holds reports whether id lies in the subtree at root.
func (s *Structure) Holds(root, id int) bool { return root <= id && id < s.Links[root].End }

// Children yields the numbers of a node's children.
func (s *Structure) Children(id int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for child := id + 1; child < s.Links[id].End && yield(child); {
			child = s.Links[child].End
		}
	}
}

// Path returns a node's path, as layout.Tree.Path gave it.
func (s *Structure) Path(id int) string {
	if s.paths == nil {
		s.paths = make([]string, len(s.Links))
		s.paths[0] = s.Name
	}
	if id != 0 && s.paths[id] == "" {
		step := cmp.Or(s.Node(id).Label, s.Node(id).Title())
		if id != 1 {
			step += "[" + strconv.Itoa(s.Links[id].Index) + "]"
		}
		if id != 1 || s.Name != "" {
			step = s.Path(s.Links[id].Parent) + "/" + step
		}
		s.paths[id] = step
	}
	return s.paths[id]
}

// A Scope is a SubTree, or the whole tree, as the names of variables show it.
type Scope struct {
	Node  int               // zero for the whole tree
	inner map[string]*Scope // by their part of a name, as "track#2" in "patrol/track#2/target"
}

// Scopes returns the scope of the whole tree.
func (s *Structure) Scopes() *Scope {
	type namesake struct {
		outer *Scope
		label string
	}
	counts, inside := map[namesake]int{}, make([]*Scope, len(s.Links))
	inside[0] = new(Scope)
	for id := 1; id < len(s.Links); id++ {
		n, outer := s.Node(id), inside[s.Links[id].Parent]
		if inside[id] = outer; n.Name != "SubTree" || n.Layout().Role != Flow {
			continue
		}
		name := n.Label
		if counts[namesake{outer, name}]++; counts[namesake{outer, name}] > 1 {
			name += "#" + strconv.Itoa(counts[namesake{outer, name}])
		}
		if outer.inner == nil {
			outer.inner = map[string]*Scope{}
		}
		inside[id] = &Scope{Node: id}
		outer.inner[name] = inside[id]
	}
	return inside[0]
}

// Split returns the innermost scope that a variable's full name begins with, and the rest of the name.
func (s *Scope) Split(fullName string) (node int, name string) {
	for i, c := range fullName {
		if c == '/' && s.inner[fullName[:i]] != nil {
			return s.inner[fullName[:i]].Split(fullName[i+1:])
		}
	}
	return s.Node, fullName
}
