package savefile

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

// An Outline is what a save says of a tree: enough to tell whether a tree is
// still the same, and if not, what differs. A save refers to nodes, variables
// and events by their places in it.
type Outline struct {
	Name      string
	Nodes     []Node   // depth first
	Variables []Item   // by name
	Events    []Item   // by name
	Shared    []Shared // by name; none before version 3
}

// A Shared is a group or world variable that a tree declares.
type Shared struct {
	Name      string
	IsWorlds  bool
	Signature string
}

// A Node is one node of an outline.
type Node struct {
	Name, Label, Params string
	Data                string // what it keeps while it runs: InstantData, NoData, BuiltInData, a BuiltInAbout or a signature
	Children            int
	ID                  string // its stable id, if it has one
	RegisteredAs        string // its name in tree files, if that differs from Name
}

// Title returns the name by which people know the node.
func (n *Node) Title() string { return cmp.Or(n.RegisteredAs, n.Name) }

// Edited returns a copy of the outline with a change made to each node.
func (o *Outline) Edited(change func(*Node)) *Outline {
	edited := *o
	edited.Nodes = slices.Clone(o.Nodes)
	for i := range edited.Nodes {
		change(&edited.Nodes[i])
	}
	return &edited
}

// An Item is a variable or an event of an outline.
type Item struct {
	Name      string
	IsStamp   bool // whether it is the variable for an event's latest arrival
	Signature string
}

// Encode writes the outline. A string is written out the first time, and after
// that as its number.
func (o *Outline) Encode() string {
	var w codec.Writer
	numbers := map[string]int{}
	text := func(s string) {
		if n, ok := numbers[s]; ok {
			w.Count(n)
			return
		}
		w.Count(len(numbers))
		w.Text(s)
		numbers[s] = len(numbers)
	}
	text(o.Name)
	w.Count(len(o.Nodes))
	for _, n := range o.Nodes {
		for _, s := range []string{n.Name, n.Label, n.Params, n.Data} {
			text(s)
		}
		w.Count(n.Children)
	}
	for _, items := range [][]Item{o.Variables, o.Events} {
		w.Count(len(items))
		for _, item := range items {
			text(item.Name)
			w.Bool(item.IsStamp)
			text(item.Signature)
		}
	}
	for i, n := range o.Nodes {
		if n.ID != "" {
			w.Count(i + 1)
			text(n.ID)
		}
	}
	for i, n := range o.Nodes {
		if n.RegisteredAs != "" {
			w.Count(len(o.Nodes) + i + 1)
			text(n.RegisteredAs)
		}
	}
	for _, v := range o.Shared {
		w.Count(0)
		text(v.Name)
		w.Bool(v.IsWorlds)
		text(v.Signature)
	}
	return string(w.Buf)
}

// DecodeOutline reads what Encode wrote.
func DecodeOutline(encoded []byte) (*Outline, error) {
	r := codec.Reader{Buf: encoded}
	var texts []string
	text := func() string {
		n := r.Below(len(texts)+1, "the number of a string")
		if n == len(texts) {
			texts = append(texts, r.Text())
		}
		return texts[n]
	}
	o := &Outline{Name: text()}
	for n := r.Count(); n > 0 && r.Err == nil; n-- {
		o.Nodes = append(o.Nodes, Node{text(), text(), text(), text(), r.Below(MaxNodes, "a number of children"), "", ""})
	}
	for _, items := range []*[]Item{&o.Variables, &o.Events} {
		for n := r.Count(); n > 0 && r.Err == nil; n-- {
			*items = append(*items, Item{text(), r.Bool(), text()})
		}
	}
	for len(r.Buf) > 0 && r.Err == nil {
		switch id := r.Below(2*len(o.Nodes)+1, "the number of a node"); {
		case id == 0:
			o.Shared = append(o.Shared, Shared{text(), r.Bool(), text()})
		case id <= len(o.Nodes):
			o.Nodes[id-1].ID = text()
		default:
			o.Nodes[id-1-len(o.Nodes)].RegisteredAs = text()
		}
	}
	return o, r.Err
}
