package btxml

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A NodeInfo describes a node that files can use, for palettes and references.
type NodeInfo struct {
	Name        string     `json:"name"`
	Kind        string     `json:"kind"` // Action, Condition, Decorator, Control or SubTree
	Description string     `json:"description"`
	IsBuiltIn   bool       `json:"isBuiltIn"`
	Ports       []PortInfo `json:"ports,omitempty"`

	MinChildren int    `json:"minChildren"`
	MaxChildren int    `json:"maxChildren"`      // -1 for any number
	Parent      string `json:"parent,omitempty"` // the only node that it may stand in, if there is one
}

// A PortInfo describes one port of a node.
type PortInfo struct {
	Name        string   `json:"name"`
	Direction   string   `json:"direction"` // in, out or inout
	Type        string   `json:"type"`      // "script" for one, and "" if it depends on the node's other ports
	Default     string   `json:"default,omitempty"`
	Required    bool     `json:"required,omitempty"`
	Description string   `json:"description"`
	Choices     []string `json:"choices,omitempty"` // the names of an enum
}

// Describe says what a registered node does, for editors and for bt nodes.
func (r *Registry) Describe(name, description string) {
	r.prepare()
	r.descriptions[name] = description
}

// Nodes describes every node that r knows, built-in ones included, by name, and then SubTree.
func (r *Registry) Nodes() (all []NodeInfo) {
	r.prepare()
	for _, name := range sortedKeys(r.kinds) {
		k := r.kinds[name]
		info := NodeInfo{
			Name: name, Kind: k.class.String(), Description: r.descriptionOf(k), IsBuiltIn: k == r.builtIn[name],
			MinChildren: k.fewest, MaxChildren: k.most, Parent: k.parent,
		}
		if k.most == many {
			info.MaxChildren = -1
		}
		for _, p := range k.ports {
			info.Ports = append(info.Ports, r.portInfo(p))
		}
		all = append(all, info)
	}
	return append(all, subTreeInfo())
}

func subTreeInfo() NodeInfo {
	return NodeInfo{
		Name: "SubTree", Kind: "SubTree", IsBuiltIn: true,
		Description: "Runs another tree, which has variables of its own. Any other attribute gives one of them a value, or makes it the caller's {variable}.",
		Ports: []PortInfo{
			{Name: "ID", Direction: "in", Type: "string", Required: true, Description: "The tree to run."},
			{Name: "_autoremap", Direction: "in", Type: "bool", Default: "false", Description: "Whether its other variables are the caller's, unless their names begin with an underscore."},
		},
	}
}

func (r *Registry) descriptionOf(k *kind) string {
	if k == r.builtIn[k.name] {
		return descriptions[k.name]
	}
	return cmp.Or(r.descriptions[k.name], k.description)
}

var directionNames = map[document.Direction]string{document.Input: "in", document.Output: "out", document.InOut: "inout"}

func (r *Registry) portInfo(p port) PortInfo {
	info := PortInfo{Name: p.name, Direction: directionNames[p.direction], Type: p.declared, Default: p.fallback, Required: p.required, Description: p.doc}
	switch {
	case p.form.isScript():
		info.Type = "script"
	case p.typ != nil:
		info.Type, info.Choices = r.nameOf(p.typ), slices.Clone(r.types[p.typ.Type].members)
	}
	return info
}
