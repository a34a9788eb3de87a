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
	Type        string   `json:"type"`      // "script" if it takes a script; "" if it is unknown or depends on the node's other ports
	Default     string   `json:"default,omitempty"`
	Required    bool     `json:"required,omitempty"`
	Description string   `json:"description"`
	Choices     []string `json:"choices,omitempty"` // the names of an enum's values
}

// Describe sets the text that says what a node does, for the editor's palette, bt nodes and
// [Registry.WriteModel]. It is a mistake if the game registers no node of that name, before or after.
func (r *Registry) Describe(name, description string) {
	r.prepare()
	r.descriptions[name] = description
}

// Nodes describes every node that r knows, built-in ones included. They are sorted by name, except that
// SubTree comes last.
func (r *Registry) Nodes() (all []NodeInfo) {
	r.prepare()
	for _, name := range sortedKeys(r.nodes) {
		def := r.nodes[name]
		info := NodeInfo{
			Name: name, Kind: def.kind.String(), Description: r.descriptionOf(def), IsBuiltIn: def == r.builtIn[name],
			MinChildren: def.minChildren, MaxChildren: def.maxChildren, Parent: def.parent,
		}
		if def.maxChildren == unlimited {
			info.MaxChildren = -1
		}
		for _, p := range def.ports {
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

func (r *Registry) descriptionOf(def *nodeDefinition) string {
	if def == r.builtIn[def.name] {
		return descriptions[def.name]
	}
	return cmp.Or(r.descriptions[def.name], def.description)
}

var directionNames = map[document.Direction]string{document.Input: "in", document.Output: "out", document.InOut: "inout"}

func (r *Registry) portInfo(p port) PortInfo {
	info := PortInfo{Name: p.name, Direction: directionNames[p.direction], Type: p.modelTypeName, Default: p.defaultText, Required: p.required, Description: p.doc}
	switch {
	case p.form.isScript():
		info.Type = "script"
	case p.typ != nil:
		info.Type, info.Choices = r.nameOf(p.typ), slices.Clone(r.types[p.typ.Type].members)
	}
	return info
}
