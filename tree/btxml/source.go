package btxml

import (
	"github.com/kaiware-bt/kaiware/tree"
)

// withSource records in a node, case, choice or state which element it comes from, for debuggers.
func withSource[Part any](x *expandedNode, part Part) Part {
	name, pos, attrs := x.Name, x.Pos, x.Attrs
	tree.Internal.SetSource(&part, func() tree.Source {
		source := tree.Source{File: pos.File, Line: pos.Line, Column: pos.Column, Element: name}
		for _, a := range attrs {
			source.Attributes = append(source.Attributes, tree.Attribute{Name: a.Name, Value: a.Value})
		}
		return source
	})
	return part
}
